import { useState } from 'preact/hooks';
import { usePage } from '../context';
import type { Visit } from '../visits';
import { useField } from './field';

type End = number | undefined;

interface RangeFieldsProps {
  readonly what: string;
  readonly unit: string;
  readonly values: readonly [End, End];
  /** What an empty field stands for. */
  readonly limits: readonly [number, number];
  /** A range that starts from this value on is refused with the message. One that ends past it has an open end. */
  readonly most: { readonly value: number; readonly message: string };
  readonly onChange: (low: End, high: End) => void;
}

function problemWith(low: number, high: number, most: RangeFieldsProps['most']): string | undefined {
  if (!(low >= 0 && high >= 0)) return 'Type a number from 0 up.';
  if (low >= most.value) return most.message;
  return low < high ? undefined : 'The range must end after it starts.';
}

/** Two number fields that choose a range as a drag does, for the keyboard and for exact numbers. */
export function RangeFields({ what, unit, values, limits, most, onChange }: RangeFieldsProps) {
  const { visit } = usePage();
  // What was refused stays in the fields, to be mended, until the reader undoes it or does anything else.
  const [refused, setRefused] = useState<{ during: Visit; problem?: string }>();
  const problem = refused?.during === visit ? refused.problem : undefined;
  const textOf = (value: End) => (problem ? undefined : String(value ?? ''));
  const fields = [useField(textOf(values[0])), useField(textOf(values[1]))];
  const change = () => {
    const [low, high] = fields.map(({ current }) =>
      current!.value === '' && !current!.validity.badInput ? undefined : current!.valueAsNumber,
    );
    const found = problemWith(low ?? 0, high ?? Infinity, most);
    setRefused({ during: visit, problem: found });
    if (!found) onChange(low, (high ?? 0) > most.value ? undefined : high);
  };
  const undo = () => {
    fields.forEach(({ current }, end) => (current!.value = String(values[end] ?? '')));
    setRefused(undefined);
  };
  const field = (end: number) => (
    <input
      type="number"
      min="0"
      step="any"
      ref={fields[end]}
      aria-label={`${end === 0 ? 'From' : 'To'} ${what}, in ${unit}`}
      aria-invalid={problem !== undefined}
      placeholder={String(Number(limits[end].toPrecision(3)))}
      onChange={change}
      onKeyDown={({ key }) => (key === 'Enter' ? change() : key === 'Escape' && undo())}
    />
  );
  return (
    <>
      <span class="range-fields">
        {field(0)}–{field(1)}
        {unit}
      </span>
      {problem && (
        <p class="problem" role="alert">
          {problem}{' '}
          <button class="link" onClick={undo}>
            Undo
          </button>
        </p>
      )}
    </>
  );
}

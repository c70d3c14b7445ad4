import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { usePage } from '../context';
import type { State } from '../state';

interface ChoiceProps<Value> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [Value, string])[];
  readonly onChange: (value: Value) => void;
}

export function Choice<const Value>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <select aria-label={label} onChange={(event) => onChange(options[event.currentTarget.selectedIndex][0])}>
      {options.map(([one, text]) => (
        <option selected={one === value}>{text}</option>
      ))}
    </select>
  );
}

/** A few choices, all in sight. */
export function Segments<const Value>({ label, value, options, onChange }: ChoiceProps<Value>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([one, text]) => (
        <label>
          <input type="radio" name={name} checked={one === value} onChange={() => onChange(one)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

type Flag = { [Key in keyof State]-?: boolean extends State[Key] ? Key : never }[keyof State];

/** A checkbox for one flag of the state. Each flag changes a flame graph's boxes, so toggling also resets the zoom. */
export function Toggle({ of, children }: { of: Flag; children: ComponentChildren }) {
  const { state, go } = usePage();
  return (
    <label class="toggle">
      <input
        type="checkbox"
        checked={state[of] ?? false}
        onChange={(event) => go({ [of]: event.currentTarget.checked, zoom: undefined })}
      />
      {children}
    </label>
  );
}

/** Keeps an input's value equal to `text`, except while it has the focus: the state lags behind typing. */
function useField(text: string) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement !== field.current) field.current!.value = text;
  });
  return field;
}

export function Search({ placeholder = 'Search names, files and code' }) {
  const { state, go } = usePage();
  return (
    <input
      type="search"
      ref={useField(state.search ?? '')}
      aria-label="Search"
      placeholder={placeholder}
      spellcheck={false}
      onInput={(event) => go({ search: event.currentTarget.value }, 'replace')}
    />
  );
}

type End = number | undefined;

interface RangeFieldsProps {
  readonly what: string;
  readonly unit: string;
  readonly values: readonly [End, End];
  readonly limits: readonly [number, number];
  readonly onChange: (low: End, high: End) => void;
}

/** Two number fields that choose a range as a drag does, for the keyboard and for exact numbers. */
export function RangeFields({ what, unit, values, limits, onChange }: RangeFieldsProps) {
  const fields = [useField(String(values[0] ?? '')), useField(String(values[1] ?? ''))];
  const change = () => {
    const [low, high] = fields.map(({ current }) =>
      current!.value === '' ? undefined : current!.valueAsNumber,
    );
    const isValid = (low ?? 0) >= 0 && (low ?? 0) < (high ?? Infinity);
    for (const { current } of fields)
      current!.setCustomValidity(isValid ? '' : 'The range must end after it starts.');
    if (isValid) onChange(low, high);
  };
  const field = (end: number) => (
    <input
      type="number"
      min="0"
      step="any"
      ref={fields[end]}
      aria-label={`${end === 0 ? 'From' : 'To'} ${what}, in ${unit}`}
      placeholder={String(Number(limits[end].toPrecision(3)))}
      onChange={change}
    />
  );
  return (
    <span class="range-fields">
      {field(0)}–{field(1)}
      {unit}
    </span>
  );
}

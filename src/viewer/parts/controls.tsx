import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { count } from '../../base/numbers';
import { usePage } from '../context';
import type { State } from '../state';
import { isLatest } from '../visits';
import type { Listed } from '../worker/asking';
import { useField } from './field';

interface ChoiceProps<Value> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [Value, string])[];
  readonly onChange: (value: Value) => void;
}

export function Choice<const Value>(props: ChoiceProps<Value> & { readonly class?: string }) {
  const { label, value, options, onChange } = props;
  const { visit } = usePage();
  const menu = useRef<HTMLSelectElement>(null);
  // A choice that the reader took back before its answer came changes no prop, so Preact would leave it in the menu.
  useLayoutEffect(() => {
    if (isLatest(visit))
      menu.current!.selectedIndex = Math.max(
        0,
        options.findIndex(([one]) => one === value),
      );
  });
  return (
    <select
      ref={menu}
      class={props.class}
      aria-label={label}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex][0])}
    >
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

interface SearchProps {
  readonly placeholder?: string;
  /** Whether typing brings a match into sight. */
  readonly seeks?: boolean;
  /** Not called while an answer is awaited, since the matches on screen may be those of another search. */
  readonly onEnter?: () => void;
}

export function Search({ placeholder = 'Search names, files and code', seeks, onEnter }: SearchProps) {
  const { state, visit, go } = usePage();
  return (
    <input
      type="search"
      ref={useField(state.search ?? '')}
      aria-label="Search"
      placeholder={placeholder}
      spellcheck={false}
      onInput={({ currentTarget: { value } }) => go({ search: value }, seeks ? 'seek' : 'replace')}
      onKeyDown={({ key }) => key === 'Enter' && isLatest(visit) && onEnter?.()}
    />
  );
}

/** A button that doubles a table's limit, if it has more rows than that. */
export function ShowMore({
  rows,
  limit,
  setLimit,
}: {
  rows: number;
  limit: number;
  setLimit: (limit: number) => void;
}) {
  if (rows <= limit) return null;
  return (
    <button class="more" onClick={() => setLimit(2 * limit)}>
      Show {count(Math.min(limit, rows - limit))} more
    </button>
  );
}

/** The same, for a list of which the worker sent only the start. */
export function ShowMoreOf({ list: { name, limit, length } }: { list: Listed<unknown> }) {
  const { unfold } = usePage();
  return <ShowMore rows={length} limit={limit} setLimit={(more) => unfold(name, more)} />;
}

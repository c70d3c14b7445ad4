// What is on screen, and how the URL's fragment spells it. Whatever a fragment holds, it reads as a valid state.
import { FILTER_KINDS, TAG_FILTERS } from '../analysis/select/filter';
import { SORTS } from '../analysis/views/views';
import { METRICS } from '../profile/memory';
import { fullTraceId, TRACE_ID } from '../profile/traces';

export const VIEWS = [
  'findings',
  'memory',
  'sites',
  'functions',
  'flame',
  'timeline',
  'source',
  'tests',
  'labels',
  'traces',
  'stalls',
  'calls',
  'diff',
  'samples',
] as const;
export type View = (typeof VIEWS)[number];

/** Undefined for text that is not valid. */
type Reader<Value> = (text: string) => Value | undefined;

const oneOf =
  <const Value extends string>(values: readonly Value[]): Reader<Value> =>
  (text) =>
    values.find((value) => value === text);
const whole: Reader<number> = (text) => (/^\d{1,15}$/.test(text) ? Number(text) : undefined);
const amount: Reader<number> = (text) =>
  /^\d/.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
const flag: Reader<boolean> = (text) => text === '1' || undefined;
const words: Reader<string> = (text) => text || undefined;
const wholes: Reader<readonly number[]> = (text) =>
  /^\d{1,15}(?:\.\d{1,15})*$/.test(text) ? text.split('.').map(Number) : undefined;

const labels: Reader<readonly string[]> = (text) => {
  try {
    const items: unknown = JSON.parse(text);
    const isLabel = (item: unknown) => typeof item === 'string' && /^[^=]/.test(item);
    return Array.isArray(items) && items.length > 0 && items.every(isLabel) ? (items as string[]) : undefined;
  } catch {
    return undefined;
  }
};

const FIELDS = {
  view: oneOf(VIEWS),
  theme: oneOf(['light', 'dark']),

  /** What every view counts. It chooses no samples, so clearing the filters leaves it. */
  metric: oneOf(METRICS),

  // Which samples, in every view.
  from: amount,
  to: amount,
  pid: whole,
  thread: whole,
  clock: oneOf(['wall', 'cpu']),
  kind: oneOf(FILTER_KINDS),
  /** As for `--label`. */
  label: labels,
  trace: (text: string) => (TRACE_ID.test(text) ? fullTraceId(text) : undefined),
  span: words,

  nodeFrames: flag,
  search: words,
  /** The frame whose row is open, or whose source is shown. */
  at: whole,
  /** The line to show of that frame's file, if not the frame's own. */
  line: whole,
  by: oneOf(['function', 'line', 'file', 'package', 'type']),
  sort: oneOf([...SORTS, 'name']),
  reversed: flag,
  parents: whole,
  /** Sites. */
  ticked: wholes,

  boxes: oneOf(['function', 'site']),
  inverted: flag,
  folded: flag,
  /** The keys of the boxes from the root to the one that fills the width. */
  zoom: wholes,
  track: whole,

  name: whole,
  scale: oneOf(['linear', 'log']),
  /** Durations of calls, in microseconds. */
  shortest: amount,
  longest: amount,

  side: oneOf(['before', 'after']),
  ordered: flag,
  page: whole,
  sample: whole,
};

/** A key that is absent has its default. */
export type State = { readonly [Key in keyof typeof FIELDS]?: ReturnType<(typeof FIELDS)[Key]> };

const KEYS = Object.keys(FIELDS) as (keyof State)[];
const FILTER_KEYS = ['from', 'to', 'pid', 'thread', 'clock', 'kind', ...TAG_FILTERS] as const;
/** These mean something else in another view. */
const LEFT_BEHIND: State = {
  search: undefined,
  sort: undefined,
  reversed: undefined,
  zoom: undefined,
  line: undefined,
  nodeFrames: undefined,
};

export const NO_FILTER: State = Object.fromEntries(FILTER_KEYS.map((key) => [key, undefined]));

export function parseState(fragment: string): State {
  const given = new URLSearchParams(fragment.replace(/^#/, ''));
  const entries = KEYS.map((key) => [key, FIELDS[key](given.get(key) ?? '')]);
  const state = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as State;
  return (state.from ?? 0) < (state.to ?? Infinity) ? state : { ...state, from: undefined, to: undefined };
}

export function formatState(state: State): string {
  const parts = new URLSearchParams();
  for (const key of KEYS) {
    const value = state[key] ?? false;
    const text = typeof value === 'object' ? value.join('.') : String(value === true ? 1 : value);
    // A label may hold any character.
    if (value !== false && text !== '') parts.set(key, key === 'label' ? JSON.stringify(value) : text);
  }
  return `#${parts.toString()}`;
}

export function withChange(state: State, change: State): State {
  const isLeaving = change.view !== undefined && change.view !== (state.view ?? 'findings');
  return { ...state, ...(isLeaving && LEFT_BEHIND), ...change };
}

/** The nearest page of samples that exists. Random draws go on for ever, unless one page holds every sample. */
export function pageWithin(page: number, pages: number, isOrdered = false): number {
  return Math.max(1, Math.min(page, isOrdered || pages === 1 ? pages : Infinity));
}

/** Equal for states that choose the same samples, and empty for all of them. */
export function filterKey(state: State): string {
  return formatState(Object.fromEntries(FILTER_KEYS.map((key) => [key, state[key]]))).slice(1);
}

/** Equal for states that show the same figures. */
export function subjectOf(state: State): string {
  return formatState({ ...state, theme: undefined });
}

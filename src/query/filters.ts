// The filters that every question takes, and what an answer says about those that it could not apply.
import { FILTER_KINDS, type FilterKind, TAG_FILTERS } from '../analysis/select/filter';
import type { SampleChoice } from '../analysis/shares/selection';
import {
  listOf,
  oneOf,
  optionError,
  type Rule,
  type Rules,
  textRule,
  wholeNumberFrom,
} from '../base/options';
import { memoryMetricOf, METRICS } from '../profile/memory';
import type { Notice, ProfileData } from '../profile/model';
import { defaultMetric } from '../profile/stream-metrics';
import type { TimeRange } from '../profile/stretch';
import { TRACE_ID } from '../profile/traces';

export type FilterName = keyof SampleChoice;

/** Unlike `instanceof`, this knows a value from another `vm` context, such as Jest's. */
const isA = (type: string, value: unknown) => Object.prototype.toString.call(value) === `[object ${type}]`;

const TIME: Rule = {
  expected: 'a Date, or a number of seconds from 0 up',
  accepts: (value) =>
    typeof value === 'number' ? value >= 0 : isA('Date', value) && !Number.isNaN(Number(value)),
};

export const PATTERN: Rule = {
  expected: 'a name, a path or a regular expression',
  accepts: (value) => (typeof value === 'string' && value !== '') || isA('RegExp', value),
};

export const RANGE_RULES: Rules<TimeRange> = { from: TIME, to: TIME };

export const FILTER_RULES: Rules<SampleChoice> = {
  metric: oneOf(METRICS),
  clock: oneOf(['wall', 'cpu']),
  ...RANGE_RULES,
  thread: listOf(wholeNumberFrom(0)),
  pid: listOf(wholeNumberFrom(0)),
  kind: listOf(oneOf(FILTER_KINDS)),
  label: listOf(textRule("a label such as 'route=/cart'", /^[^=]/)),
  trace: listOf(textRule("a trace's id, of 32 hexadecimal digits", TRACE_ID)),
  span: listOf(textRule("a span's name", /^./s)),
  focus: listOf(PATTERN),
  hide: listOf(PATTERN),
  call: listOf(textRule('a tracked name')),
  duration: textRule("a range such as '50ms..', '..2ms' or '10ms..1s'"),
};

/** The innermost frame of an allocation is of one of these kinds. */
export const KINDS_OF_BYTES: readonly FilterKind[] = ['javascript', 'builtin', 'native', 'wasm'];

/** The options with the profile's default metric written out, if that is not time and they name no other. */
export function withDefaultMetric<Options extends SampleChoice>(
  { streams }: ProfileData,
  options: Options,
): Options {
  const metric = options.metric ?? defaultMetric(streams);
  return metric === 'time' ? options : { ...options, metric };
}

/** Throws if a filter has no meaning for the metric. Many answers are plain lists, with no place for a notice. */
export function checkSuitsMetric(options: SampleChoice): void {
  const metric = memoryMetricOf(options);
  if (!metric) return;
  if (options.clock !== undefined)
    throw optionError(
      `The metric "${metric}" counts bytes, so no clock applies. Leave out the filter "clock".`,
    );
  const kind = options.kind?.find((one) => !KINDS_OF_BYTES.includes(one));
  if (kind) {
    throw optionError(
      `The metric "${metric}" counts bytes, and none are of the kind "${kind}". Their kinds are ${KINDS_OF_BYTES.join(', ')}.`,
    );
  }
}

const FILTER_NAMES = Object.keys(FILTER_RULES) as FilterName[];

/** The filters among some options, copied so that later changes to the options do not reach them. */
export function filtersIn(options: SampleChoice): SampleChoice {
  const copyOf = (value: unknown) =>
    Array.isArray(value) ? [...(value as unknown[])] : isA('Date', value) ? new Date(value as Date) : value;
  return Object.fromEntries(
    FILTER_NAMES.flatMap((name) => (options[name] === undefined ? [] : [[name, copyOf(options[name])]])),
  );
}

/** Equal for options with the same filters, and `{}` for options with none. */
export function filterKeyOf(options: SampleChoice): string {
  return JSON.stringify(filtersIn(options), (_, value: unknown) =>
    isA('RegExp', value) ? { regexp: String(value) } : value,
  );
}

/** The filters that something cannot apply, and why not. */
export interface FilterLimit {
  readonly filters: readonly FilterName[];
  /** Completes the sentence "The filter is not applied: …". */
  readonly reason: string;
}

/** Empty if the options have none of those filters. */
export function unappliedNotices(options: SampleChoice, { filters, reason }: FilterLimit): Notice[] {
  // Time is what the answer counts anyway.
  const asked = { ...options, metric: memoryMetricOf(options) };
  const given = filters.filter((name) => asked[name] !== undefined).map((name) => `"${name}"`);
  if (given.length === 0) return [];
  const subject =
    given.length > 1
      ? `filters ${given.slice(0, -1).join(', ')} and ${given.at(-1)} are`
      : `filter ${given[0]} is`;
  return [{ code: 'unapplied-filter', message: `The ${subject} not applied: ${reason}.` }];
}

export const DURATIONS_LIMIT: FilterLimit = {
  filters: ['metric', 'clock', 'kind', ...TAG_FILTERS, 'focus', 'hide', 'duration'],
  reason: 'durations are clocked, and are kept only by name, thread and file',
};

export const STALLS_LIMIT: FilterLimit = {
  filters: ['metric', 'clock', 'kind', ...TAG_FILTERS, 'focus', 'call', 'duration'],
  reason: 'a stall is all the time for which the event loop was held, whatever ran',
};

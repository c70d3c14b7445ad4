// Checks the options of a Profile's methods. This loads in the profiled process, on first use.
import { isDate } from 'node:util/types';
import { SCALES } from '../analysis/calls/histogram';
import { FILTER_KINDS } from '../analysis/select/filter';
import { GROUPINGS } from '../analysis/shares/grouping';
import { DIRECTIONS } from '../analysis/views/trees';
import { SORTS } from '../analysis/views/views';
import { ProfilerError } from '../base/errors';

type Rule = readonly [isValid: (value: unknown) => boolean, expected: string];

const oneOf = (values: readonly string[]): Rule => [
  (value) => values.some((one) => one === value),
  values.map((one) => `'${one}'`).join(' or '),
];
const listOf = ([isValid, expected]: Rule): Rule => [
  (value) => Array.isArray(value) && value.length > 0 && value.every(isValid),
  `a list of one or more items, each ${expected}`,
];
const wholeFrom = (least: number): Rule => [
  (value) => Number.isSafeInteger(value) && (value as number) >= least,
  `a whole number from ${least} up`,
];
const time: Rule = [
  (value) => (typeof value === 'number' ? value >= 0 : isDate(value) && !Number.isNaN(value.getTime())),
  'a Date, or a number of seconds from 0 up',
];
const pattern: Rule = [
  (value) =>
    (typeof value === 'string' && value !== '') ||
    Object.prototype.toString.call(value) === '[object RegExp]',
  'a name, a path or a regular expression',
];

const isUnits = (value: unknown) =>
  [value].flat().every((count) => typeof count === 'number' && count > 0 && count < Infinity);

const RANGE = { from: time, to: time };
const CHOICE = {
  clock: oneOf(['wall', 'cpu']),
  ...RANGE,
  thread: listOf(wholeFrom(0)),
  pid: listOf(wholeFrom(0)),
  kind: listOf(oneOf(FILTER_KINDS)),
  label: listOf([
    (value) => typeof value === 'string' && /^[^=]/.test(value),
    "a label such as 'route=/cart'",
  ]),
  focus: listOf(pattern),
  hide: listOf(pattern),
  call: listOf([(value) => typeof value === 'string', 'a tracked name']),
  duration: [(value) => typeof value === 'string', "a range such as '50ms..', '..2ms' or '10ms..1s'"] as Rule,
};
const [by, top] = [oneOf(GROUPINGS), wholeFrom(1)];
const nodeFrames: Rule = [(value) => typeof value === 'boolean', 'true or false'];
const OWN_OPTIONS = {
  callSites: {},
  loadProfile: RANGE,
  calls: { ...RANGE, top, scale: oneOf(SCALES), call: CHOICE.call, thread: CHOICE.thread, pid: CHOICE.pid },
  stalls: {
    ...RANGE,
    over: [(value) => typeof value === 'string', "a duration such as '50ms'"],
    top,
    thread: CHOICE.thread,
    pid: CHOICE.pid,
  },
  compareCalls: {},
  findings: { top, nodeFrames },
  view: { by, nodeFrames, top, sort: oneOf(SORTS), parents: wholeFrom(1) },
  labels: { top, key: [(value) => typeof value === 'string' && value !== '', "a label's key"] },
  callers: { by, top },
  callees: { by, top },
  tree: {
    by,
    nodeFrames,
    direction: oneOf(DIRECTIONS),
    minFraction: [(value) => typeof value === 'number' && value >= 0 && value <= 1, 'a number from 0 to 1'],
  },
  diffProfiles: {
    units: [
      (value) =>
        ['before', 'after'].every((side) => isUnits((value as Record<string, unknown> | null)?.[side])),
      '{ before, after }, each a positive number or a list with one for each run',
    ],
  },
  randomSamples: { count: wholeFrom(1), seed: wholeFrom(0) },
} satisfies Record<string, Record<string, Rule>>;

export type Method = keyof typeof OWN_OPTIONS;

/** What these tell is not a share of samples, so most filters cannot narrow it. */
const WITHOUT_FILTERS: readonly Method[] = ['loadProfile', 'calls', 'stalls'];

function check(what: string, value: unknown, [isValid, expected]: Rule): void {
  if (!isValid(value)) throw new ProfilerError('ERR_PROFILER_INVALID_OPTION', `${what} must be ${expected}.`);
}

export function checkPattern(value: unknown): void {
  check('The pattern', value, pattern);
}

export function checkOptions(method: Method, options: unknown): void {
  const rules: Record<string, Rule> = {
    ...OWN_OPTIONS[method],
    ...(!WITHOUT_FILTERS.includes(method) && CHOICE),
  };
  check(`The options of ${method}`, options, [
    (value) =>
      typeof value === 'object' &&
      value !== null &&
      Object.keys(value).every((key) => Object.hasOwn(rules, key)),
    `an object with no key but ${Object.keys(rules).join(', ')}`,
  ]);
  for (const [key, value] of Object.entries(options as object)) {
    if (value !== undefined) check(`The option "${key}"`, value, rules[key]);
  }
}

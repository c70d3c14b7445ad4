// A tool's arguments: their schema, which comes from the query layer's rules, and their way into a question's options.
import {
  checkOptions,
  listOf,
  optionError,
  PATH,
  type Rule,
  textRule,
  wholeNumberFrom,
} from '../base/options';
import type { TimeRange } from '../profile/stretch';
import { parseTime, settledRange } from '../profile/typed-times';
import { type Answer, DEFAULT_BYTES, LEAST_BYTES, MOST_BYTES, type Paging } from './pages';
import type { Profiles } from './profiles';

export type Arguments = Readonly<Record<string, unknown>>;

export interface Tool {
  readonly description: string;
  readonly rules: Readonly<Record<string, Rule>>;
  readonly required: readonly string[];
  /** The arguments have passed the rules. */
  answer(checked: Arguments, profiles: Profiles): Answer;
}

export const PATHS = listOf(PATH);

const PATTERN_FORMS = "a function's name, a path, path:line, path:line:column or /regexp/";

/** Every tool repeats the filters, so these are short. An argument that is not here gets the words of its rule. */
const MEANINGS: Readonly<Record<string, string | undefined>> = {
  paths: 'Profiles, or folders of them, to merge',
  before: 'Profiles from before the change, or a folder with one for each run',
  after: 'The same, from after the change',
  beforeRange: 'The time before the change, in a continuous recording: 13:00..14:00',
  afterRange: 'The time after it: 14:05.. or -30m..',
  units: 'The work done in a run, if it differed: {"before":5000,"after":6200}',
  pattern: `Whose: ${PATTERN_FORMS}`,
  site: `Where: ${PATTERN_FORMS}`,
  around: 'Lines on each side (default 10)',
  top: 'How many findings or rows',
  by: 'Group the rows by this',
  labelKey: 'With by "label": only this key',
  sort: 'Order the table by this',
  parents: 'Split each row by up to this many callers',
  tree: 'Show the call tree',
  min: 'The smallest share in the tree (default 0.01)',
  split: 'Report on each one apart',
  nodeFrames: "Include Node's own code",
  over: 'The shortest stall (default 50ms)',
  scale: 'Of the histograms',
  metric: 'Count time (default), bytes allocated, or bytes still alive',
  clock: 'All busy time, or only time on a CPU',
  from: 'Start at 2.5s (into the recording), -15m (ago) or 2026-03-01T14:30Z',
  to: 'End at such a time',
  thread: 'Only these threads; 0 is the main one',
  pid: 'Only these processes',
  kind: 'Only these kinds of time',
  label: 'Only samples with these labels: key=value',
  trace: 'Only samples of these OpenTelemetry trace ids',
  span: 'Only samples in spans of these names',
  focus: 'Only stacks with this function, path or path:line',
  hide: 'Give the samples of this function or path to its callers',
  call: 'Only tracked calls of these names',
  duration: 'Only tracked calls that took this long: 50ms.. or ..2ms',
  page: 'Which page of a long answer',
  maxBytes: `The size of a page (default ${DEFAULT_BYTES})`,
};

const TYPED_TIME = textRule("a time such as '2.5s', '-15m' or '2026-03-01T14:30Z'");
const PAGING_RULES = { page: wholeNumberFrom(1), maxBytes: wholeNumberFrom(LEAST_BYTES, MOST_BYTES) };

/** JSON has no dates, so times are text, as on the command line. */
function rulesFor({ rules }: Tool): Record<string, Rule> {
  return { ...rules, ...('from' in rules && { from: TYPED_TIME, to: TYPED_TIME }), ...PAGING_RULES };
}

export function inputSchemaOf(tool: Tool): object {
  const properties = Object.entries(rulesFor(tool)).map(([name, { shape, expected }]): [string, object] => [
    name,
    { type: 'string', ...shape, description: MEANINGS[name] ?? expected },
  ]);
  const { required } = tool;
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
}

/** Models write one item for a list and a number for a time, and some fill each unused argument with a blank. */
function tidied(value: unknown, rule: Rule | undefined): unknown {
  if (value === null || value === '' || (Array.isArray(value) && value.length === 0)) return undefined;
  if (rule === TYPED_TIME && typeof value === 'number') return String(value);
  return rule?.shape?.type === 'array' && value !== undefined ? [value].flat() : value;
}

/** Reads an argument that is text, and names it in any error. */
export function parsed<Value>(
  name: string,
  text: unknown,
  parse: (text: string) => Value,
): Value | undefined {
  try {
    return typeof text === 'string' ? parse(text) : undefined;
  } catch (error) {
    throw optionError(`The option "${name}" cannot be read. ${(error as Error).message}`);
  }
}

function rangeIn({ from, to }: Arguments): TimeRange {
  return settledRange(parsed('from', from, parseTime), parsed('to', to, parseTime), new Date());
}

const withoutUndefined = (values: object): Arguments =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));

export function checkedArguments(tool: Tool, given: Arguments): { own: Arguments; paging: Paging } {
  const rules = rulesFor(tool);
  const values = withoutUndefined(
    Object.fromEntries(Object.entries(given).map(([name, value]) => [name, tidied(value, rules[name])])),
  );
  checkOptions<Arguments>(values, rules);
  const missing = tool.required.find((name) => !(name in values));
  if (missing)
    throw optionError(`The option "${missing}" is missing. It must be ${rules[missing].expected}.`);
  const { page, maxBytes, ...own } = values;
  return { own: withoutUndefined({ ...own, ...rangeIn(own) }), paging: { page, maxBytes } as Paging };
}

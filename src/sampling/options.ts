// The settings of sampling, read from an options object, from flags or from variables.
import { durationFrom } from '../base/durations';
import {
  BOOLEAN,
  checkOptions,
  checkValue,
  numberFrom,
  oneOf,
  optionError,
  type Rules,
  textRule,
  wholeNumberFrom,
} from '../base/options';
import { bytesIn, sizeFrom } from '../base/sizes';

export interface SamplingOptions {
  /** Mean samples a second, from 1 to 10,000. The default is 1,000. */
  readonly rate?: number;
  /** What reports count by default: `'wall'` (the default), all busy time, or `'cpu'`, only time on a CPU. */
  readonly clock?: 'wall' | 'cpu';
  /** Whether the profile keeps the text of the scripts that ran. The default is `true`. */
  readonly sources?: boolean;
  /** Whether allocations are sampled too. This changes V8's flags for the rest of the process. */
  readonly memory?: boolean;
  /** The mean bytes between sampled allocations, from `'4KB'` to `'64MB'` (default `'250KB'`). It implies `memory`. */
  readonly memoryEvery?: string;
  /** With `memory`: whether `stop()` and `snapshot()` find what holds each leak. That pauses the thread. */
  readonly holders?: boolean;
  /** Whether every function's calls are counted too, which slows the program unevenly. */
  readonly counts?: boolean;
  /** Whether each sample carries the trace and span that OpenTelemetry has active. */
  readonly traces?: boolean;
  /** Keeps only the samples of a tracked call that meets this condition, such as `'checkout>50ms'`. */
  readonly until?: string;
  /** How many such calls end the sampling, from 1 to 1,000. The default is 1. */
  readonly captures?: number;
  /** Stops sampling after this long, such as `'10s'`, `'500ms'`, `'5m'` or `'1h'`. */
  readonly for?: string;
}

/** The options of a whole run. Only a whole run can have targets, since they are rewritten as their modules load. */
export interface RunOptions extends SamplingOptions {
  readonly track?: readonly string[];
}

export type Settings = RunOptions & Required<Pick<RunOptions, 'rate' | 'clock' | 'sources'>>;

const DEFAULTS: Settings = { rate: 1000, clock: 'wall', sources: true };

const HIGHEST_RATE = 10_000;
const RATE = numberFrom(1, HIGHEST_RATE);

export const SAMPLING_RULES: Rules<SamplingOptions> = {
  rate: { ...RATE, expected: `${RATE.expected} (samples a second)` },
  clock: oneOf(['wall', 'cpu']),
  sources: BOOLEAN,
  memory: BOOLEAN,
  memoryEvery: sizeFrom('4KB', '64MB', '50KB or 1MB'),
  holders: BOOLEAN,
  counts: BOOLEAN,
  traces: BOOLEAN,
  until: textRule('a condition such as "name>50ms"'),
  captures: wholeNumberFrom(1, 1000),
  // Node's timers take at most 596 hours.
  for: durationFrom('1ms', '500h'),
};

const NAMES = Object.keys(SAMPLING_RULES) as (keyof SamplingOptions)[];

const VARIABLES: Record<keyof SamplingOptions, string> = {
  rate: 'PROFILER_RATE',
  clock: 'PROFILER_CLOCK',
  sources: 'PROFILER_SOURCES',
  memory: 'PROFILER_MEMORY',
  memoryEvery: 'PROFILER_MEMORY_EVERY',
  holders: 'PROFILER_HOLDERS',
  counts: 'PROFILER_COUNTS',
  traces: 'PROFILER_TRACES',
  until: 'PROFILER_UNTIL',
  captures: 'PROFILER_CAPTURES',
  for: 'PROFILER_FOR',
};

/** With `until`, the default rate is raised to give the shortest matching call this many samples, if it can be. */
const SAMPLES_PER_CAPTURE = 100;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not run it.
const ranges = () => require('../profile/duration-range') as typeof import('../profile/duration-range');

/** The mean bytes between sampled allocations, or undefined if none are to be sampled. */
export function memoryGapOf({ memory, memoryEvery = '250KB' }: SamplingOptions): number | undefined {
  return memory ? bytesIn(memoryEvery) : undefined;
}

function withDefaults(asked: RunOptions, untilLabel: string): Settings {
  const given = asked.memoryEvery === undefined ? asked : { memory: true, ...asked };
  if (given.memory && given.until !== undefined)
    throw optionError(
      `${untilLabel} keeps the samples of a few calls, so it cannot go with sampling memory.`,
    );
  if (given.holders && !given.memory)
    throw optionError('Holders are found only for sampled allocations, so memory must be sampled too.');
  if (given.until === undefined) {
    if (given.captures === undefined) return { ...DEFAULTS, ...given };
    throw optionError(`${untilLabel} must be given too, to say which calls to capture.`);
  }
  const condition = ranges().parseCondition(given.until, untilLabel);
  const wantedRate = Math.round((SAMPLES_PER_CAPTURE * 1e6) / (condition.lowMicros || condition.highMicros));
  const rate = Math.min(Math.max(wantedRate, DEFAULTS.rate), HIGHEST_RATE);
  return { ...DEFAULTS, rate, ...given, until: ranges().formatCondition(condition) };
}

export function settingsFromOptions(options?: unknown): Settings {
  if (options === undefined) return DEFAULTS;
  checkOptions<SamplingOptions>(options, SAMPLING_RULES);
  const given = NAMES.map((name) => [name, options[name]]).filter(([, value]) => value !== undefined);
  return withDefaults(Object.fromEntries(given) as SamplingOptions, 'The option "until"');
}

/** `label` names the variable in the error. */
function parseSwitch(text: string, label: string): boolean {
  const word = text.trim().toLowerCase();
  const isOn = word === '1' || word === 'true';
  if (!isOn && word !== '0' && word !== 'false') checkValue(label, text, BOOLEAN);
  return isOn;
}

/** A setting as typed in a variable or after a flag. `label` names that variable or flag in the error. */
function parseSetting(name: keyof SamplingOptions, text: string, label: string): unknown {
  if (name === 'until') return ranges().formatCondition(ranges().parseCondition(text, label));
  if (SAMPLING_RULES[name] === BOOLEAN) return parseSwitch(text, label);
  const word = text.trim().toLowerCase();
  const value = /^\d+(\.\d+)?$/.test(word) ? Number(word) : word;
  checkValue(label, value, SAMPLING_RULES[name], text);
  return value;
}

/** The flags that take a value, as they were typed. Each has its option's name. */
export type SamplingFlags = Readonly<
  Partial<Record<'rate' | 'clock' | 'until' | 'captures' | 'for' | 'memoryEvery', string>>
>;

/** Only the options whose flags were given. Switches such as `--counts` are left to the caller. */
export function optionsFromFlags(flags: SamplingFlags): SamplingOptions {
  const options: SamplingOptions = {};
  for (const name of ['rate', 'clock', 'until', 'captures', 'for', 'memoryEvery'] as const) {
    const text = flags[name];
    const flag = `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    if (text !== undefined) Object.assign(options, { [name]: parseSetting(name, text, flag) });
  }
  return options;
}

/** @internal */
export function wantsAppend({ PROFILER_APPEND: text = '' }: NodeJS.ProcessEnv): boolean {
  return text.trim() !== '' && parseSwitch(text, 'PROFILER_APPEND');
}

/**
 * Reads each setting that is not `given` from its variable, such as PROFILER_RATE. An empty variable counts as unset.
 */
export function settingsFromVariables(
  env: Record<string, string | undefined>,
  given: RunOptions = {},
): Settings {
  const settings: RunOptions = {};
  for (const name of NAMES) {
    const variable = VARIABLES[name];
    const text = env[variable];
    const value = given[name] ?? (text ? parseSetting(name, text, variable) : undefined);
    if (value !== undefined) Object.assign(settings, { [name]: value });
  }
  const targets = (given.track ?? env.PROFILER_TRACK?.split(/[,\n]/) ?? []).map((target) => target.trim());
  const track = [...new Set(targets.filter(Boolean))];
  return withDefaults(track.length > 0 ? { ...settings, track } : settings, '--until or PROFILER_UNTIL');
}

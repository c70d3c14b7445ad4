import { ProfilerError } from '../base/errors';
import { millisIn } from './time-limit';

export interface SamplingOptions {
  /** Mean samples a second, from 1 to 10,000. The default is 1,000. */
  readonly rate?: number;
  /** What reports count by default: `'wall'` (the default), all busy time, or `'cpu'`, only time on a CPU. */
  readonly clock?: 'wall' | 'cpu';
  /** Whether the profile keeps the text of the scripts that ran. The default is `true`. */
  readonly sources?: boolean;
  /** Whether every function's calls are counted too, which slows the program unevenly. */
  readonly counts?: boolean;
  /** Keeps only the samples of a tracked call that meets this condition, such as `'checkout>50ms'`. */
  readonly until?: string;
  /** How many such calls end the sampling, from 1 to 1,000. The default is 1. */
  readonly captures?: number;
  /** Stops sampling after this long, such as `'10s'`, `'500ms'`, `'5m'` or `'1h'`. */
  readonly for?: string;
}

/** Targets are found as modules load, so only a whole run can have them. */
export interface RunOptions extends SamplingOptions {
  readonly track?: readonly string[];
}

export type Settings = RunOptions & Required<Pick<RunOptions, 'rate' | 'clock' | 'sources'>>;

const DEFAULTS: Settings = { rate: 1000, clock: 'wall', sources: true };

const SWITCH = { range: 'true or false', accepts: (value: unknown) => typeof value === 'boolean' };

const RULES: Record<keyof SamplingOptions, { range: string; accepts(value: unknown): boolean }> = {
  rate: {
    range: 'a number from 1 to 10000 (samples a second)',
    accepts: (value) => typeof value === 'number' && value >= 1 && value <= 10_000,
  },
  clock: { range: '"wall" or "cpu"', accepts: (value) => value === 'wall' || value === 'cpu' },
  sources: SWITCH,
  counts: SWITCH,
  until: { range: 'a condition such as "name>50ms"', accepts: (value) => typeof value === 'string' },
  captures: {
    range: 'a whole number from 1 to 1000',
    accepts: (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 1000,
  },
  for: { range: 'a time such as 500ms, 10s, 5m or 1h, up to 500h', accepts: (value) => millisIn(value) > 0 },
};

const NAMES = Object.keys(RULES) as (keyof SamplingOptions)[];

/** What the default rate gives the shortest call that `until` can capture, if it can. */
const SAMPLES_PER_CAPTURE = 100;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not load it.
const ranges = () => require('../profile/duration-range') as typeof import('../profile/duration-range');

export function optionError(message: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_INVALID_OPTION', message);
}

export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'an array' : 'an object';
  return String(value);
}

function withDefaults(given: RunOptions, untilLabel: string): Settings {
  if (given.until === undefined) {
    if (given.captures === undefined) return { ...DEFAULTS, ...given };
    throw optionError(`${untilLabel} must be given too, to say which calls to capture.`);
  }
  const condition = ranges().parseCondition(given.until, untilLabel);
  const wantedRate = Math.round((SAMPLES_PER_CAPTURE * 1e6) / (condition.lowMicros || condition.highMicros));
  const rate = Math.min(Math.max(wantedRate, DEFAULTS.rate), 10_000);
  return { ...DEFAULTS, rate, ...given, until: ranges().formatCondition(condition) };
}

/** Throws unless it is an object with none but these keys. */
export function checkOptionNames(options: unknown, names: readonly string[]): asserts options is object {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw optionError(`The options must be an object, such as { rate: 1000 }, not ${shown(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw optionError(`There is no option ${shown(unknown)}. The options are ${names.join(', ')}.`);
  }
}

export function settingsFromOptions(options: unknown = {}): Settings {
  checkOptionNames(options, NAMES);
  const settings: RunOptions = {};
  for (const name of NAMES) {
    const value = (options as SamplingOptions)[name];
    if (value === undefined) continue;
    if (!RULES[name].accepts(value)) {
      throw optionError(`The option "${name}" must be ${RULES[name].range}, not ${shown(value)}.`);
    }
    Object.assign(settings, { [name]: value });
  }
  return withDefaults(settings, 'The option "until"');
}

/** A setting as typed in a variable or after a flag. `label` names that place in the error. */
export function parseSetting<Name extends keyof SamplingOptions>(
  name: Name,
  text: string,
  label: string,
): Settings[Name] {
  if (name === 'until')
    return ranges().formatCondition(ranges().parseCondition(text, label)) as Settings[Name];
  const word = text.trim().toLowerCase();
  let value: unknown = word;
  if ((name === 'rate' || name === 'captures') && /^\d+(\.\d+)?$/.test(word)) value = Number(word);
  if (RULES[name] === SWITCH && /^(0|1|false|true)$/.test(word)) value = word === '1' || word === 'true';
  if (!RULES[name].accepts(value))
    throw optionError(`${label} must be ${RULES[name].range}, not ${shown(text)}.`);
  return value as Settings[Name];
}

/** Reads PROFILER_RATE and its kin for each setting that is not `given`. An empty variable is an unset one. */
export function settingsFromVariables(
  env: Record<string, string | undefined>,
  given: RunOptions = {},
): Settings {
  const settings: RunOptions = {};
  for (const name of NAMES) {
    const variable = `PROFILER_${name.toUpperCase()}`;
    const text = env[variable];
    const value = given[name] ?? (text ? parseSetting(name, text, variable) : undefined);
    if (value !== undefined) Object.assign(settings, { [name]: value });
  }
  const targets = (given.track ?? env.PROFILER_TRACK?.split(/[,\n]/) ?? []).map((target) => target.trim());
  const track = [...new Set(targets.filter(Boolean))];
  return withDefaults(track.length > 0 ? { ...settings, track } : settings, '--until or PROFILER_UNTIL');
}

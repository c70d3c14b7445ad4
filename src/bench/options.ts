import { durationFrom, millisIn } from '../base/durations';
import { checkOptions, numberFrom, optionError, type Rule, type Rules } from '../base/options';
import {
  SAMPLING_RULES,
  type SamplingOptions,
  type Settings,
  settingsFromOptions,
} from '../sampling/options';

export interface BenchmarkOptions extends Pick<SamplingOptions, 'rate' | 'clock' | 'sources' | 'memory'> {
  /** With `memory`: the mean bytes between samples. By default it is chosen to suit the function and `precision`. */
  readonly memoryEvery?: string;
  /** How far any share's interval may reach on each side, from 0.001 to 0.25. The default, 0.02, is ±2 points. */
  readonly precision?: number;
  /** How long the function runs before sampling starts: milliseconds, or a time such as `'2s'`. The default is 500. */
  readonly warmupMs?: number | string;
  /** Sampling ends after this long, whatever precision it has reached. Given as `warmupMs` is. The default is 30,000. */
  readonly timeLimitMs?: number | string;
}

export interface BenchmarkSettings {
  readonly precision: number;
  readonly warmupMs: number;
  readonly timeLimitMs: number;
  readonly sampling: Settings;
}

/** A number of milliseconds or a duration, up to an hour. */
function millisFrom(least: number): Rule {
  const [number, duration] = [numberFrom(least, 3_600_000), durationFrom(`${least}ms`, '1h')];
  return {
    expected: `${number.expected}, or ${duration.expected}`,
    accepts: (value) => number.accepts(value) || duration.accepts(value),
  };
}

const RULES: Rules<BenchmarkOptions> = {
  precision: numberFrom(0.001, 0.25),
  warmupMs: millisFrom(0),
  timeLimitMs: millisFrom(1),
  rate: SAMPLING_RULES.rate,
  clock: SAMPLING_RULES.clock,
  sources: SAMPLING_RULES.sources,
  memory: SAMPLING_RULES.memory,
  memoryEvery: SAMPLING_RULES.memoryEvery,
};

const asMillis = (value: number | string) => (typeof value === 'number' ? value : millisIn(value));

export function benchmarkSettings(fn: unknown, options: unknown = {}): BenchmarkSettings {
  if (typeof fn !== 'function')
    throw optionError('A benchmark must be a function, such as () => parse(text).');
  if (/GeneratorFunction]$/.test(Object.prototype.toString.call(fn)))
    throw optionError('A generator does no work when it is called. Give a function that runs it to its end.');
  checkOptions<BenchmarkOptions>(options, RULES);
  const { precision = 0.02, warmupMs = 500, timeLimitMs = 30_000, ...sampling } = options;
  return {
    precision,
    warmupMs: asMillis(warmupMs),
    timeLimitMs: asMillis(timeLimitMs),
    sampling: settingsFromOptions(sampling),
  };
}

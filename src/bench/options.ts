import { ProfilerError } from '../base/errors';
import { type SamplingOptions, type Settings, settingsFromOptions } from '../sampling/options';

export interface BenchmarkOptions extends Pick<SamplingOptions, 'rate' | 'clock' | 'sources'> {
  /** How far any share's interval may reach on each side, from 0.001 to 0.25. The default, 0.02, is ±2 points. */
  readonly precision?: number;
  /** How long the function runs before sampling starts. The default is 500. */
  readonly warmupMs?: number;
  /** Sampling ends after this long, whatever precision it has reached. The default is 30,000. */
  readonly timeLimitMs?: number;
}

const LIMITS = {
  precision: { least: 0.001, most: 0.25, usual: 0.02 },
  warmupMs: { least: 0, most: 3_600_000, usual: 500 },
  timeLimitMs: { least: 1, most: 3_600_000, usual: 30_000 },
};
const NAMES = [...Object.keys(LIMITS), 'rate', 'clock', 'sources'];

export type BenchmarkSettings = Record<keyof typeof LIMITS, number> & { readonly sampling: Settings };

function invalid(message: string): ProfilerError {
  return new ProfilerError('ERR_PROFILER_INVALID_OPTION', message);
}

export function benchmarkSettings(fn: unknown, options: unknown = {}): BenchmarkSettings {
  if (typeof fn !== 'function') throw invalid('A benchmark must be a function, such as () => parse(text).');
  if (/GeneratorFunction]$/.test(Object.prototype.toString.call(fn)))
    throw invalid('A generator does no work when it is called. Give a function that runs it to its end.');
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw invalid('The options must be an object, such as { precision: 0.02 }.');
  const unknown = Object.keys(options).find((name) => !NAMES.includes(name));
  if (unknown !== undefined)
    throw invalid(`There is no option ${JSON.stringify(unknown)}. The options are ${NAMES.join(', ')}.`);

  const given: BenchmarkOptions = options;
  const checked = (name: keyof typeof LIMITS) => {
    const { least, most, usual } = LIMITS[name];
    const { [name]: value = usual } = given;
    if (typeof value === 'number' && value >= least && value <= most) return value;
    throw invalid(`The option "${name}" must be a number from ${least} to ${most}; the default is ${usual}.`);
  };
  return {
    precision: checked('precision'),
    warmupMs: checked('warmupMs'),
    timeLimitMs: checked('timeLimitMs'),
    sampling: settingsFromOptions({ rate: given.rate, clock: given.clock, sources: given.sources }),
  };
}

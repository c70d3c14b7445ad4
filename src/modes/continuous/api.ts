// `startContinuous`: continuous mode for one thread, started from the program's code.
import { causeOf, codeOf, shareFirstStderr } from '../../base/messages';
import { checkOptions, checkValue, type Rules, textRule } from '../../base/options';
import { SAMPLING_RULES, type SamplingOptions, settingsFromOptions } from '../../sampling/options';
import { sayOnce } from '../../sampling/recorder';
import { followSpansIfAsked } from '../follow-spans';
import { PUSH_OPTION, pushFromOptions, type PushOptions } from '../pushing/settings';
import { DISK_CAP, newRunName, prepareRotation } from './plan';
import { startPushing, startRotating } from './rotating';

export interface ContinuousOptions extends Pick<
  SamplingOptions,
  'rate' | 'clock' | 'sources' | 'memory' | 'memoryEvery' | 'traces'
> {
  /** Where the files go. It is made if it is missing, and may be left out when pushing. */
  readonly folder?: string;
  /** How long each file lasts, from `'1s'` to `'24h'`. The default is `'60s'`, or `'10s'` when pushing. */
  readonly rotate?: string;
  /** Past this size, such as `'500MB'`, the folder's oldest profiles are removed. The default is `'1GB'`. */
  readonly maxDisk?: string;
  /** The Pyroscope server that each file is sent to, or just its address. */
  readonly push?: PushOptions | string;
}

export interface ContinuousSampler {
  /** Finishes the current file. It does not wait for a push, but the program's exit does. */
  stop(): void;
}

const RULES: Rules<ContinuousOptions> = {
  folder: textRule('a path, such as "profiles"', /./s),
  // Its range depends on `push`, so `prepareRotation` checks that.
  rotate: textRule('a time such as 10s or 2m'),
  maxDisk: DISK_CAP,
  push: PUSH_OPTION,
  rate: SAMPLING_RULES.rate,
  clock: SAMPLING_RULES.clock,
  sources: SAMPLING_RULES.sources,
  memory: SAMPLING_RULES.memory,
  memoryEvery: SAMPLING_RULES.memoryEvery,
  traces: SAMPLING_RULES.traces,
};

export function startContinuous(options: unknown): ContinuousSampler {
  checkOptions<ContinuousOptions>(options, RULES);
  const { folder, rotate, maxDisk, push: askedPush, ...sampling } = options;
  const settings = settingsFromOptions(sampling);
  const push = pushFromOptions(askedPush);
  // Only pushing can do without a folder.
  if (!push) checkValue('The option "folder"', folder, RULES.folder);
  shareFirstStderr();
  const run = newRunName();
  const rotation = prepareRotation({
    folder,
    push,
    rotate: ['The option "rotate"', rotate],
    maxDisk: ['The option "maxDisk"', maxDisk],
  });
  const plan = { ...settings, sources: settings.sources && folder !== undefined, run, rotation };
  let rotating: ContinuousSampler;
  try {
    rotating = startRotating({ ...plan, engine: process.env.PROFILER_ENGINE });
  } catch (error) {
    if (codeOf(error) !== 'ERR_PROFILER_NO_ENGINE') throw error;
    sayOnce(`${causeOf(error)}. Nothing is sampled.`);
    return { stop: () => undefined };
  }
  followSpansIfAsked(settings);
  const pushing =
    push && startPushing(push, { folder: rotation.folder, run, isTemporary: folder === undefined });
  return {
    stop() {
      rotating.stop();
      pushing?.stop();
    },
  };
}

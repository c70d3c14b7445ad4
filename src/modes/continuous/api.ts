import { ProfilerError } from '../../base/errors';
import {
  checkOptionNames,
  optionError,
  type SamplingOptions,
  settingsFromOptions,
  shown,
} from '../../sampling/options';
import { sayOnce } from '../../sampling/recorder';
import { pushFromOptions, type PushOptions } from '../pushing/settings';
import { newRunName, prepareRotation } from './plan';
import { startPushing, startRotating } from './rotating';

export interface ContinuousOptions extends Pick<SamplingOptions, 'rate' | 'clock' | 'sources'> {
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

const NAMES = ['folder', 'rotate', 'maxDisk', 'push', 'rate', 'clock', 'sources'];

export function startContinuous(options: unknown): ContinuousSampler {
  checkOptionNames(options, NAMES);
  const { folder, rotate, maxDisk, push: askedPush, rate, clock, sources } = options as ContinuousOptions;
  const settings = settingsFromOptions({ rate, clock, sources });
  const push = pushFromOptions(askedPush);
  if (folder === undefined ? !push : typeof folder !== 'string' || folder === '')
    throw optionError(`The option "folder" must be a path, such as "profiles", not ${shown(folder)}.`);

  const run = newRunName();
  const rotation = prepareRotation({
    folder,
    push,
    rotate: ['The option "rotate"', rotate],
    maxDisk: ['The option "maxDisk"', maxDisk],
  });
  const engine = process.env.PROFILER_ENGINE;
  const rotating = startRotating({
    ...settings,
    sources: settings.sources && folder !== undefined,
    run,
    rotation,
    engine,
  });
  if (typeof rotating !== 'string') {
    const pushing =
      push && startPushing(push, { folder: rotation.folder, run, isTemporary: folder === undefined });
    return {
      stop() {
        rotating.stop();
        pushing?.stop();
      },
    };
  }
  if (engine === 'native') throw new ProfilerError('ERR_PROFILER_NO_NATIVE_ENGINE', rotating);
  sayOnce(`${rotating} Nothing is sampled.`);
  return { stop: () => undefined };
}

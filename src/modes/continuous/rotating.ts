// Starts this thread's series of files and their pushing, and finishes both when the thread ends.
import { hostname } from 'node:os';
import { causeOf, say } from '../../base/messages';
import type { Recording } from '../../sampling/engine';
import { startRecording } from '../../sampling/recorder';
import type { PushedRun } from '../pushing/protocol';
import type { PushSettings } from '../pushing/settings';
import type { Pushing } from '../pushing/start';
import { atThreadEnd } from '../whole-run/thread-end';
import type { ContinuousPlan } from './plan';

const activeRecordings = new Set<Recording>();
const activePushes = new Set<Pushing>();
let isEndHooked = false;

function finish(recording: Recording): void {
  try {
    if (activeRecordings.delete(recording)) recording.stop();
  } catch (error) {
    say(`The last profile may lack its end (${causeOf(error)}).`);
  }
}

/** Finishes this thread's files, then waits for their push. Call it before dying of a signal, which runs no hook. */
export function finishContinuous(): void {
  activeRecordings.forEach(finish);
  let spentMillis = 0;
  // The newest run is waited for first, as the older ones have already had time to push.
  for (const pushing of [...activePushes].reverse()) spentMillis += pushing.waitAtExit(spentMillis);
  activePushes.clear();
}

/** Adds the hook only once, however many recordings come and go. */
function hookThreadEnd(): void {
  if (!isEndHooked) atThreadEnd(finishContinuous);
  isEndHooked = true;
}

/** Pushes the run's files until `stop` or the end of the thread. */
export function startPushing(settings: PushSettings, pushed: PushedRun): Pushing {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only a thread that pushes loads it.
  const { Pushing } = require('../pushing/start') as typeof import('../pushing/start');
  const pushing: Pushing = new Pushing(settings, pushed, () => activePushes.delete(pushing));
  activePushes.add(pushing);
  hookThreadEnd();
  return pushing;
}

export function hostName(): string | undefined {
  try {
    return hostname();
  } catch {
    return undefined;
  }
}

/** Records a series of files until `stop` or the end of the thread. Throws if no engine can run. */
export function startRotating(plan: ContinuousPlan, quiet = false): { stop(): void } {
  const recording = startRecording({ ...plan, quiet, host: hostName() });
  activeRecordings.add(recording);
  hookThreadEnd();
  return { stop: () => finish(recording) };
}

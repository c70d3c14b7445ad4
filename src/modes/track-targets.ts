import { asOwnTime } from '../sampling/own-time';
import { describeStream, type RecorderRequest } from '../sampling/recorder';
import type { RecordingPlan } from './whole-run/run';

type Request = Omit<RecorderRequest, 'output'> & Partial<Pick<RecordingPlan, 'output' | 'countsFor'>>;

/** Starts tracking the run's targets on this thread, unless the run only counts calls. */
export function trackTargets({ output, ...request }: Request): void {
  const { track: targets, countsFor } = request;
  if (!targets || countsFor) return;
  asOwnTime(() => {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Plain sampling does not load it.
    const { instrument } = require('../instrument/index') as typeof import('../instrument/index');
    instrument({ targets, output, description: describeStream(request, 'inspector') });
  });
}

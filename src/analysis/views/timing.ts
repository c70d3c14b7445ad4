import { span } from '../../base/numbers';
import { hasPoorTiming, signalDelayBound } from '../../profile/timing';
import type { Selection } from '../shares/selection';
import type { Overview } from './overview';

const WITHHELD =
  'A wait for a CPU counts as running, even under --clock cpu. So CPU time, the cost of sampling and what limits ' +
  "the run are left out, and the thread pool's CPU time is rough.";

/** What the system's clock and signals do to the numbers. Bytes depend on neither. */
export function timingNotices({ metric }: Overview, { streams }: Selection): string[] {
  const poor = metric ? [] : streams.filter(hasPoorTiming);
  if (poor.length === 0) return [];
  const stepMicros = poor.reduce((most, { timing }) => Math.max(most, timing!.cpuClockStepMicros), 0);
  const bound = signalDelayBound(poor, 0.5);
  const faults = [
    ...(stepMicros > 0 ? [`its CPU clock moves in steps of ${span(stepMicros / 1000)}`] : []),
    ...(bound === null ? [] : [`half of its signals came ${span(bound / 2000)} late or more`]),
  ];
  return [
    `Approximate: the system keeps time poorly, as a sandbox such as gVisor does: ${faults.join(', and ')}. ` +
      `Short bursts of work can be missed or misplaced, so no interval is guaranteed.${stepMicros > 0 ? ` ${WITHHELD}` : ''}`,
  ];
}

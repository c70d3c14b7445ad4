import { duration } from '../../base/numbers';
import type { Notice, Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { coveredMillis } from '../../profile/stretch';

/** For how long any of these threads was absent. Threads that were absent together count once. */
function absentMillis(streams: readonly Stream[]): number {
  const stretches = [];
  for (const { startedAt, samples } of streams) {
    const { kind, timeMicros, spanMicros, weight } = samples;
    for (let row = -1; (row = kind.indexOf(SampleKind.absent, row + 1)) >= 0;) {
      const from = startedAt + timeMicros[row] / 1000;
      // A row outside the chosen range of time has no weight.
      if (weight[row] > 0) stretches.push({ from, to: from + spanMicros[row] / 1000 });
    }
  }
  return coveredMillis(stretches);
}

/** `consequence` is a sentence on what the absences mean for the figures that the notice stands beside. */
export function absenceNotices(streams: readonly Stream[], consequence: string): Notice[] {
  const millis = absentMillis(streams);
  if (millis === 0) return [];
  const cause = 'it was stopped, frozen, or long without a CPU';
  return [
    { code: 'absent', message: `The program did not run for ${duration(millis)}: ${cause}. ${consequence}` },
  ];
}

// The notice that a recording has no end, which reports, `calls` and `stalls` share.
import type { Notice, Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';

/** Samples and calls are written within this time, so a thread that was idle for so long has lost none of that work. */
const QUIET_END = { micros: 500_000, leastIdleShare: 0.9 };

/** It looks only at idle time, which no filter on the work removes. */
function endsIdle({ samples, durationMicros, clip }: Stream): boolean {
  if (clip) return false;
  const { kind, timeMicros, spanMicros } = samples;
  const quietFrom = durationMicros - QUIET_END.micros;
  let idleMicros = 0;
  for (let row = 0; row < kind.length; row++) {
    if (kind[row] === SampleKind.idle)
      idleMicros += Math.max(0, timeMicros[row] + spanMicros[row] - Math.max(timeMicros[row], quietFrom));
  }
  return idleMicros >= QUIET_END.leastIdleShare * QUIET_END.micros;
}

/** Whether each thread that was cut off had come to rest, as a server has that gets Ctrl+C after a load test. */
export function wasCutOffAtRest(streams: readonly Stream[]): boolean {
  return streams.every((stream) => stream.ended || endsIdle(stream));
}

/** `lost` names what may be missing. */
export function cutOffNotices(streams: readonly Stream[], lost: 'calls' | 'moments'): Notice[] {
  const cut = streams.filter(({ ended, inProgress }) => !ended && !inProgress);
  if (cut.length === 0) return [];
  const message = `The recording is cut off: it was killed or still running. The last ${lost} may be missing.`;
  return [{ code: 'cut-off', message, ...(wasCutOffAtRest(cut) && { minor: true }) }];
}

// The CPU time of the process that no sample stands for. A gain in "CPU time" is a share of that too.
import { tellsTime, timeAt } from '../../profile/metric';
import type { Stream } from '../../profile/model';
import type { Tally } from '../select/tally';
import { unsampledCpuOf } from '../select/usage';

/** In hits, as if it had been sampled. */
export interface UnsampledHits {
  readonly all: number;
  /** The part of it on V8's helper threads. */
  readonly helpers: number;
}

/** `tally` has the streams' samples of CPU time. Null unless those are whole processes whose CPU time is known. */
export function unsampledHitsOf(
  streams: readonly Stream[],
  allStreams: readonly Stream[],
  tally: Tally,
): UnsampledHits | null {
  const processes = tellsTime(streams) && unsampledCpuOf(streams, allStreams);
  if (!processes) return null;
  const time = timeAt(tally.rate!, 'µs');
  let [all, helpers] = [0, 0];
  for (const { micros, helperOwnMicros = 0, helperMicros = 0, poolMicros = 0 } of processes) {
    // The pool's work has samples.
    all += time.hitsIn(micros - helperOwnMicros - poolMicros);
    helpers += time.hitsIn(helperMicros);
  }
  return { all: Math.max(all, helpers), helpers };
}

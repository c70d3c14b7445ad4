// The CPU time of the process that no sample stands for. A gain in "CPU time" is a share of that too.
import { tellsTime, timeAt } from '../../profile/metric';
import type { Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import type { Tally } from '../select/tally';
import { unsampledCpuOf } from '../select/usage';
import { weightWhere } from './breakdown';

/** In hits, as if it had been sampled. */
export interface UnsampledHits {
  readonly all: number;
  /** The least and the most that `all` may be. */
  readonly range: readonly [number, number];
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
  for (const { micros, helperOwnMicros = 0, helperMicros = 0 } of processes) {
    all += time.hitsIn(micros - helperOwnMicros);
    helpers += time.hitsIn(helperMicros);
  }
  // The pool's CPU time is known only by its samples. A rest that their luck explains is most likely not there.
  const pool = weightWhere(tally, tally.kind, SampleKind.pool);
  const [rest, luck] = [Math.max(0, all - helpers - pool), 2 * Math.sqrt(pool)];
  return {
    all: helpers + (rest > luck ? rest : 0),
    range: [helpers + Math.max(0, rest - luck), helpers + rest],
    helpers,
  };
}

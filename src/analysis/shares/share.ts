import { NONE } from '../../profile/model';
import type { Interval } from '../../stats/share';
import { unpositionedFrames } from './call-sites';
import type { Selection } from './selection';
import { StackFlag } from './stack-facts';

export interface Share {
  hits: number;
  fraction: number;
  /** The 95% confidence interval of `fraction`. */
  interval: Interval;
}

/**
 * `tops` are the nodes whose subtrees hold the hits, where there are such. `unplaced` are the samples that may be
 * hits at an unknown position, where that is known to be fewer than all.
 */
export type Measure = (hits: number, tops?: () => ArrayLike<number>, unplaced?: number) => Share;

/** Shares whose high ends allow for every sample with unread frames and, if it matters, unknown positions. */
export function measurer(selection: Selection, needsPositions: boolean): Measure {
  const { samples } = selection.tally;
  const unreadable = selection.weightFlagged(StackFlag.unreadable);
  const unknown = needsPositions
    ? selection.weightFlagged(StackFlag.unreadable | StackFlag.unpositioned)
    : unreadable;
  return (hits, tops, unplaced = unknown) => ({
    hits,
    fraction: samples > 0 ? hits / samples : 0,
    interval: selection.intervals.of(hits, Math.min(unknown, unreadable + unplaced, samples - hits), tops),
  });
}

/** For each key, the most samples that held it unseen, as a function of its frames was at an unknown position. */
export function unplacedByKey(selection: Selection, keyOfFrame: Int32Array, keyCount: number): Float64Array {
  const { frames } = selection.data;
  const sums = new Float64Array(keyCount);
  if (selection.weightFlagged(StackFlag.unpositioned) === 0) return sums;
  const byFunction = unpositionedFrames(selection).hits(selection.totals);
  /** By function: the keys that have had its samples, starting with those that its unplaced frames count for. */
  const served = new Map<number, Set<number>>();
  for (const isPlaced of [false, true]) {
    keyOfFrame.forEach((key, frame) => {
      const fn = frames.function[frame];
      if (key === NONE || byFunction[fn] === 0 || (frames.site[frame] !== NONE) !== isPlaced) return;
      const keys = served.get(fn) ?? new Set();
      if (isPlaced && !keys.has(key)) sums[key] += byFunction[fn];
      served.set(fn, keys.add(key));
    });
  }
  return sums;
}

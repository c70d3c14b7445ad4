import { NONE } from '../../profile/model';
import type { HitNodes, Interval } from '../../stats/share';
import { ByteMeter, type Bytes, hidesInlinedBytes } from './bytes';
import { unpositionedFrames } from './call-sites';
import type { Selection } from './selection';
import { StackFlag } from './stack-facts';

export interface Share extends Partial<Bytes> {
  hits: number;
  fraction: number;
  /** The 95% confidence interval of `fraction`. */
  interval: Interval;
}

/**
 * Turns hits into a share. `where` lets the interval of an imported profile follow the order of its samples, and
 * so be narrower. `unplaced` is the most samples that may be further hits at an unknown position. By default, that is
 * every sample with an unknown position.
 */
export type Measure = (hits: number, where?: HitNodes, unplaced?: number) => Share;

/**
 * The high end of each interval allows for every sample with unread frames. With `needsPositions`, as for rows that are
 * sites or lines, it also allows for frames at unknown positions.
 */
export function measurer(selection: Selection, needsPositions: boolean): Measure {
  const { samples } = selection.tally;
  const unreadable = selection.weightFlagged(StackFlag.unreadable);
  const mayBeAnywhere = hidesInlinedBytes(selection.streams);
  const unknown =
    needsPositions || mayBeAnywhere
      ? selection.weightFlagged(StackFlag.unreadable | StackFlag.unpositioned)
      : unreadable;
  const meter = ByteMeter.of(selection);
  return (hits, where, unplaced = unknown) => {
    const possibleHits = Math.min(unknown, mayBeAnywhere ? unknown : unreadable + unplaced, samples - hits);
    return {
      hits,
      fraction: samples > 0 ? hits / samples : 0,
      interval: selection.intervals.of(hits, possibleHits, where),
      ...meter?.at(hits, possibleHits, where),
    };
  };
}

/** For each key, the most samples that may have held it unseen, because one of its functions had no position. */
export function unplacedByKey(selection: Selection, keyOfFrame: Int32Array, keyCount: number): Float64Array {
  const { frames } = selection.data;
  const sums = new Float64Array(keyCount);
  if (selection.weightFlagged(StackFlag.unpositioned) === 0) return sums;
  const byFunction = unpositionedFrames(selection).hits(selection.totals);
  /**
   * For each function, the keys that already count its unplaced samples. The first pass adds the keys of the unplaced
   * frames themselves, which have those samples as hits.
   */
  const countedKeys = new Map<number, Set<number>>();
  for (const isPlaced of [false, true]) {
    keyOfFrame.forEach((key, frame) => {
      const fn = frames.function[frame];
      if (key === NONE || byFunction[fn] === 0 || (frames.site[frame] !== NONE) !== isPlaced) return;
      const keys = countedKeys.get(fn) ?? new Set();
      if (isPlaced && !keys.has(key)) sums[key] += byFunction[fn];
      countedKeys.set(fn, keys.add(key));
    });
  }
  return sums;
}

/** Lists the indexes at which `keys` holds a key. Only imports and bytes need such lists, so they are made on first use. */
export function indexesByKey(keys: Int32Array): (key: number) => readonly number[] {
  let lists: Map<number, number[]> | undefined;
  return (wanted) => {
    if (!lists) {
      lists = new Map();
      for (const [index, key] of keys.entries()) if (!lists.get(key)?.push(index)) lists.set(key, [index]);
    }
    return lists.get(wanted) ?? [];
  };
}

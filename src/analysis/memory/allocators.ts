// The sites that allocate most, and what each costs in collections.
import { firstRows } from '../../base/cut-lists';
import { addTo } from '../../base/sums';
import { varianceOf } from '../../profile/memory';
import { NONE, type ProfileData, type Stretch } from '../../profile/model';
import type { Interval } from '../../stats/share';
import { gammaInterval } from '../../stats/weighted-count';
import { ownerOf } from '../select/code-owner';
import { mainPackageAmong } from '../select/main-package';
import { clippedTo } from '../select/time-window';
import type { Blame, BlameKey, MemorySite } from './blame';
import { type CostShares, costSharesOf } from './collection-cost';
import { collectorSamplesOf, type Generation, GENERATIONS } from './collections';
import { collectionsSurvived, type FilteredPart, forEachMade, type Lives, type Recorded } from './lives';

export interface Allocator {
  site: MemorySite;
  bytes: number;
  /** The 95% confidence interval of `bytes`. */
  bytesInterval: Interval;
  /** Of all the bytes that were allocated. */
  fraction: number;
  /** The share of its bytes that did not die in their first collection. */
  survivingFraction: number;
  /** An estimate of its part of the time in collections. Null under a filter that leaves allocations out. */
  collectionMs: number | null;
}

export interface Allocators {
  allocatedBytes: number;
  /** The time that the sampled threads spent in collections. Null under a filter that leaves allocations out. */
  collectionMs: number | null;
  /** Most bytes first. There are `top` of them, by default 5. */
  allocators: Allocator[];
}

/** The milliseconds in each kind of collection. */
function collectionTimeOf(data: ProfileData, { parts, from, to }: Lives): Record<Generation, number> {
  const time = { young: 0, full: 0 };
  for (const { at, generation, ms } of collectorSamplesOf(data, parts))
    if (at >= from && at <= to) time[generation] += ms;
  return time;
}

/** The package that counts as the program, as it does in the findings of `--metric allocated`. */
export function mainAllocatingPackage(
  { stacks, frames, sites, functions }: ProfileData,
  filtered: readonly FilteredPart[],
  stretch: Stretch,
): string | undefined {
  const isOutsideNode = sites.map(({ file }) => ownerOf(file) !== 'node');
  const innermost = new Int32Array(stacks.frame.length);
  stacks.frame.forEach((frame, stack) => {
    const [site, parent] = [frames.site[frame], stacks.parent[stack]];
    if (site !== NONE && isOutsideNode[site]) innermost[stack] = sites[site].function;
    else innermost[stack] = parent === NONE ? NONE : innermost[parent];
  });
  const byFunction = new Float64Array(functions.length);
  let all = 0;
  forEachMade(filtered, stretch, ({ part, stack }, row) => {
    const bytes = part.allocations.rows.bytes[row];
    all += bytes;
    if (stack[row] !== NONE && innermost[stack[row]] !== NONE) byFunction[innermost[stack[row]]] += bytes;
  });
  return mainPackageAmong(functions, byFunction, all)?.name;
}

/** Sums by the site that is blamed. */
class Sums {
  readonly bytes = new Map<BlameKey, number>();
  readonly variance = new Map<BlameKey, number>();
  readonly surviving = new Map<BlameKey, number>();
  readonly collectionMs = new Map<BlameKey, number>();

  constructor(private readonly blame: Blame) {}

  /** Returns the bytes that each site allocated on the heap. */
  addAllocations(filtered: readonly FilteredPart[], stretch: Stretch): Map<BlameKey, number> {
    const onHeap = new Map<BlameKey, number>();
    forEachMade(filtered, stretch, ({ part: { allocations }, stack }, row) => {
      const [key, bytes] = [this.blame.keyOf(stack[row]), allocations.rows.bytes[row]];
      addTo(this.bytes, key, bytes);
      addTo(this.variance, key, varianceOf(allocations, row));
      if (!allocations.rows.offHeap[row]) addTo(onHeap, key, bytes);
    });
    return onHeap;
  }

  addSurvivors(recording: Lives): void {
    for (const life of recording.lives) {
      // One that has met no collection yet has not died in any.
      if (life.born >= recording.from && (life.died === Infinity || collectionsSurvived(life, recording) > 0))
        addTo(this.surviving, this.blame.keyOf(life.stack), life.bytes);
    }
  }

  /** Sites set collections off as often as they allocate on the heap. */
  addCollections(ms: number, { setOff, owed }: CostShares, onHeap: Map<BlameKey, number>): void {
    const allOnHeap = [...onHeap.values()].reduce((a, b) => a + b, 0);
    for (const [key, bytes] of onHeap) addTo(this.collectionMs, key, (ms * setOff * bytes) / allOnHeap);
    for (const [stack, { all }] of owed) addTo(this.collectionMs, this.blame.keyOf(stack), ms * all);
  }
}

/**
 * `data` has the stacks of the samples of time. Collections are charged only if `hasAllAllocations`, since the time
 * cannot be divided among some of those that caused it.
 */
export function allocatorsOf(
  data: ProfileData,
  recorded: readonly Recorded[],
  blame: Blame,
  { stretch, top, hasAllAllocations }: { stretch: Stretch; top: number; hasAllAllocations: boolean },
): Allocators {
  const sums = new Sums(blame);
  let collectionMs = 0;
  for (const { filtered, recording } of recorded) {
    const onHeap = sums.addAllocations(filtered, stretch);
    sums.addSurvivors(recording);
    const time = collectionTimeOf(data, recording);
    const shares = costSharesOf(clippedTo(recording.parts, stretch), recording);
    for (const generation of GENERATIONS) sums.addCollections(time[generation], shares[generation], onHeap);
    collectionMs += time.young + time.full;
  }
  const allocatedBytes = [...sums.bytes.values()].reduce((a, b) => a + b, 0);
  const gap = Math.max(...recorded.map(({ recording }) => recording.gap));
  const largest = [...sums.bytes].filter(([key]) => key !== NONE).sort((a, b) => b[1] - a[1]);
  const allocators = firstRows(largest, top, ([key, bytes]): Allocator => {
    const [low, high] = gammaInterval(bytes, sums.variance.get(key)!, gap);
    return {
      site: blame.describe(key),
      bytes: Math.round(bytes),
      bytesInterval: [Math.floor(low), Math.ceil(high)],
      fraction: bytes / allocatedBytes,
      survivingFraction: Math.min(1, (sums.surviving.get(key) ?? 0) / bytes),
      collectionMs: hasAllAllocations ? (sums.collectionMs.get(key) ?? 0) : null,
    };
  });
  return {
    allocatedBytes: Math.round(allocatedBytes),
    collectionMs: hasAllAllocations ? collectionMs : null,
    allocators,
  };
}

// The sites that allocate most, and what each costs in collections.
import { addTo } from '../../base/sums';
import { varianceOf } from '../../profile/memory';
import { NONE, type ProfileData, type Stretch } from '../../profile/model';
import type { Interval } from '../../stats/share';
import { gammaInterval } from '../../stats/weighted-count';
import { ownerOf } from '../select/code-owner';
import { mainPackageAmong } from '../select/main-package';
import { unixTime } from '../select/on-metric';
import type { Blame, BlameKey, MemorySite } from './blame';
import { collectorSamplesOf } from './collections';
import { aliveAt, bytesOf, collectionsSurvived, type FilteredPart, type Lives } from './lives';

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
  allocators: Allocator[];
}

/** A scavenge copies each survivor, and V8 promotes one at its second. A dead byte costs about this share of a copy. */
const SCAVENGE = { copies: 2, costOfDeadByte: 0.01 };

/** The milliseconds in scavenges, and in marking or compacting the whole heap. */
function collectionTimeOf(data: ProfileData, { parts, from, to }: Lives) {
  const time = { scavenges: 0, full: 0 };
  for (const { at, isScavenge, ms } of collectorSamplesOf(data, parts))
    if (at >= from && at <= to) time[isScavenge ? 'scavenges' : 'full'] += ms;
  return time;
}

/** Visits each allocation that was made in the stretch and passes the filters. */
function forEachMade(
  filtered: readonly FilteredPart[],
  { from, to }: Stretch,
  visit: (part: FilteredPart, row: number) => void,
): void {
  for (const one of filtered) {
    const { bornMicros, carried } = one.part.allocations.rows;
    for (let row = 0; row < one.weight.length; row++) {
      const born = unixTime(one.part, bornMicros[row]);
      if (one.weight[row] > 0 && !carried[row] && born >= from && born < to) visit(one, row);
    }
  }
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

  /** Divides the time in scavenges by the bytes that they had to copy. */
  addScavenges(recording: Lives, onHeap: Map<BlameKey, number>, ms: number): void {
    const work = new Map([...onHeap].map(([key, bytes]) => [key, SCAVENGE.costOfDeadByte * bytes]));
    for (const life of recording.lives) {
      const survived = life.born < recording.from ? 0 : collectionsSurvived(life, recording);
      const key = this.blame.keyOf(life.stack);
      // One that has met no collection yet has not died in any.
      const isSurvivor = life.born >= recording.from && (survived > 0 || life.died === Infinity);
      if (isSurvivor) addTo(this.surviving, key, life.bytes);
      if (!life.isOffHeap) addTo(work, key, Math.min(survived, SCAVENGE.copies) * life.bytes);
    }
    this.#divide(
      ms,
      work,
      [...work.values()].reduce((a, b) => a + b, 0),
    );
  }

  /** Divides the time in full collections by the bytes that they found alive. Unsampled bytes keep their part. */
  addFullCollections({ fullCollections, lives }: Lives, ms: number): void {
    // A long recording has thousands, and 32 of them give much the same shares.
    const chosen = fullCollections.filter((_, index) => index % Math.ceil(fullCollections.length / 32) === 0);
    const work = new Map<BlameKey, number>();
    let all = 0;
    for (const { ended, heapBytes } of chosen) {
      const marked = aliveAt(lives, ended).filter(({ isOffHeap }) => !isOffHeap);
      for (const { stack, bytes } of marked) addTo(work, this.blame.keyOf(stack), bytes);
      all += Math.max(heapBytes, bytesOf(marked));
    }
    this.#divide(ms, work, all);
  }

  #divide(ms: number, work: Map<BlameKey, number>, all: number): void {
    if (all > 0) for (const [key, amount] of work) addTo(this.collectionMs, key, (ms * amount) / all);
  }
}

export interface Recorded {
  readonly filtered: readonly FilteredPart[];
  readonly recording: Lives;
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
    const { scavenges, full } = collectionTimeOf(data, recording);
    sums.addScavenges(recording, sums.addAllocations(filtered, stretch), scavenges);
    sums.addFullCollections(recording, full);
    collectionMs += scavenges + full;
  }
  const allocatedBytes = [...sums.bytes.values()].reduce((a, b) => a + b, 0);
  const gap = Math.max(...recorded.map(({ recording }) => recording.gap));
  const largest = [...sums.bytes].filter(([key]) => key !== NONE).sort((a, b) => b[1] - a[1]);
  const allocators = largest.slice(0, top).map(([key, bytes]): Allocator => {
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

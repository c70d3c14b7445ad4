import type { Durations } from '../../profile/calls';
import type { DurationRange } from '../../profile/duration-range';
import type { Stream } from '../../profile/model';
import { seriesOf } from '../../profile/threads';

/** Calls whose durations lie between two bounds. They are taken to be evenly spread. */
export interface Bin {
  readonly low: number;
  readonly high: number;
  readonly count: number;
}

const BISECTIONS = 40;

/**
 * Merges the bins of several streams, adding up those with equal bounds. Each stream's shortest and longest call are
 * known exactly, so each gets a bin of its own.
 */
function binsOf(parts: readonly Durations[]): Bin[] {
  const byLowEnd = new Map<number, { low: number; high: number; count: number }[]>();
  const add = (low: number, high: number, count: number) => {
    const alike = byLowEnd.get(low);
    const same = alike?.find((bin) => bin.high === high);
    if (same) same.count += count;
    else if (!alike?.push({ low, high, count })) byLowEnd.set(low, [{ low, high, count }]);
  };
  for (const { bins, count: calls, shortestMicros, longestMicros } of parts) {
    const clamp = (micros: number) => Math.min(longestMicros, Math.max(shortestMicros, micros));
    const first = bins.count.findIndex((count) => count > 0);
    const last = calls > 1 ? bins.count.findLastIndex((count) => count > 0) : -1;
    if (first < 0) continue;
    add(shortestMicros, shortestMicros, 1);
    for (let bin = first; bin < bins.count.length; bin++) {
      const count = bins.count[bin] - Number(bin === first) - Number(bin === last);
      if (count > 0) add(clamp(bins.low[bin]), clamp(bins.high[bin]), count);
    }
    if (calls > 1) add(longestMicros, longestMicros, 1);
  }
  return [...byLowEnd.values()].flat();
}

/** How many of a bin's calls are shorter than this. */
export function shorterIn({ low, high, count }: Bin, micros: number): number {
  if (micros <= low) return 0;
  return micros >= high ? count : Math.round((count * (micros - low)) / (high - low));
}

function noLongerIn(bin: Bin, micros: number): number {
  return micros >= bin.high ? bin.count : shorterIn(bin, micros);
}

/** The durations of some calls, from any number of streams. Times are in microseconds. */
export class Distribution {
  readonly count: number;
  readonly open: number;
  readonly total: number;
  /** Infinity and 0 without calls. */
  readonly shortest: number;
  readonly longest: number;
  readonly blockMedians: readonly number[];
  /** In order of their low ends. Bins from different streams may overlap. */
  readonly bins: readonly Bin[];
  readonly #byHighEnd: readonly Bin[];

  constructor(parts: readonly Durations[]) {
    const ended = parts.filter((part) => part.count > 0);
    this.count = ended.reduce((sum, part) => sum + part.count, 0);
    this.open = parts.reduce((sum, part) => sum + part.open, 0);
    this.total = ended.reduce((sum, part) => sum + part.totalMicros, 0);
    this.shortest = ended.reduce((least, part) => Math.min(least, part.shortestMicros), Infinity);
    this.longest = ended.reduce((most, part) => Math.max(most, part.longestMicros), 0);
    this.blockMedians = ended.flatMap((part) => part.blockMediansMicros).sort((a, b) => a - b);
    this.bins = binsOf(ended).sort((a, b) => a.low - b.low);
    this.#byHighEnd = this.bins.toSorted((a, b) => a.high - b.high);
  }

  static of(streams: readonly Stream[], isWanted: (name: string) => boolean): Distribution {
    const durationsOf = ({ tracked }: Stream) =>
      tracked?.durations.filter(({ name }) => isWanted(name)) ?? [];
    // A call that is open when a file rotates goes on in the next part, so only the last part's open calls count.
    const ofSeries = (parts: Stream[]) =>
      parts.flatMap((part) =>
        durationsOf(part).map((one) => (part === parts.at(-1) ? one : { ...one, open: 0 })),
      );
    return new Distribution(seriesOf(streams).flatMap(ofSeries));
  }

  countIn({ lowMicros, highMicros }: DurationRange): number {
    return this.bins.reduce((sum, bin) => sum + noLongerIn(bin, highMicros) - shorterIn(bin, lowMicros), 0);
  }

  /** Whether `countIn` is exact: no end of the range cuts through a bin. */
  countsExactly({ lowMicros, highMicros }: DurationRange): boolean {
    return !this.bins.some(({ low, high }) => [lowMicros, highMicros].some((end) => low < end && end < high));
  }

  /** The time in the calls of a range, as closely as the bins tell. */
  timeIn({ lowMicros, highMicros }: DurationRange): number {
    if (lowMicros <= this.shortest && highMicros >= this.longest) return this.total;
    const time = this.bins.reduce((sum, bin) => {
      const calls = noLongerIn(bin, highMicros) - shorterIn(bin, lowMicros);
      return sum + (calls * (Math.max(bin.low, lowMicros) + Math.min(bin.high, highMicros))) / 2;
    }, 0);
    return Math.min(time, this.total);
  }

  /** Bounds on the duration of the call at a rank, from 1 for the shortest. */
  boundsAt(rank: number): [low: number, high: number] {
    const binAt = (bins: readonly Bin[]) => {
      let passed = 0;
      return bins.find(({ count }) => (passed += count) >= rank) ?? bins[bins.length - 1];
    };
    return [binAt(this.bins).low, binAt(this.#byHighEnd).high];
  }

  /** The shortest duration such that a share `q` of the calls take no longer. */
  quantile(q: number): number {
    // The margin undoes rounding error: 0.07 × 100 is just over 7, which would give rank 8.
    const rank = Math.max(1, Math.ceil(q * this.count * (1 - 1e-14)));
    const [low, high] = this.boundsAt(rank);
    return leastWhere(low, high, (highMicros) => this.countIn({ lowMicros: 0, highMicros }) >= rank);
  }
}

/** Finds by bisection the least value at which `holds` is true. It must be true from there up to `high`. */
export function leastWhere(low: number, high: number, holds: (value: number) => boolean): number {
  for (let step = 0; step < BISECTIONS && low < high; step++) {
    const middle = (low + high) / 2;
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

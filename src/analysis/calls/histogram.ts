import { type Distribution, shorterIn } from './distribution';

export const SCALES = ['linear', 'log'] as const;
export type Scale = (typeof SCALES)[number];

/** The number of calls in each bucket of duration. There are 100 buckets, or one if all calls took the same time. */
export interface Histogram {
  scale: Scale;
  /** One more than there are buckets. A bucket holds its low edge, and the last its high edge too. */
  edgesMs: number[];
  counts: number[];
  /** False if calls that were recorded in one bin had to be spread over neighbouring buckets. */
  exact: boolean;
}

const BUCKETS = 100;
/** A log scale cannot start at 0, so it starts at a nanosecond, which is the least that a clock can measure. */
const SHORTEST_MICROS = 0.001;

/** In microseconds. Each bucket is 1% of the way from the shortest call to the longest. */
export function bucketEdges({ count, shortest, longest }: Distribution, scale: Scale): number[] {
  if (count === 0) return [];
  if (shortest === longest) return [shortest, longest];
  const from = Math.max(shortest, Math.min(SHORTEST_MICROS, longest / 2));
  return Array.from({ length: BUCKETS + 1 }, (_, edge) => {
    if (edge === 0 || edge === BUCKETS) return edge === 0 ? shortest : longest;
    return scale === 'log'
      ? from * (longest / from) ** (edge / BUCKETS)
      : shortest + ((longest - shortest) * edge) / BUCKETS;
  });
}

/** The edges may be those of a wider distribution, so that captures can be laid over each other. */
export function histogramOf({ bins }: Distribution, edges: readonly number[], scale: Scale): Histogram {
  const counts = edges.slice(1).map(() => 0);
  const last = counts.length - 1;
  let exact = true;
  let first = 0;
  for (const bin of bins) {
    while (first < last && edges[first + 1] <= bin.low) first++;
    for (let bucket = first, placed = 0; placed < bin.count; bucket++) {
      const isCut = bucket < last && edges[bucket + 1] < bin.high;
      const upToEdge = isCut ? shorterIn(bin, edges[bucket + 1]) : bin.count;
      counts[bucket] += upToEdge - placed;
      placed = upToEdge;
      exact &&= !isCut;
    }
  }
  return { scale, edgesMs: edges.map((micros) => micros / 1000), counts, exact };
}

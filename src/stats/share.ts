import { betaQuantile } from './beta';

export type Interval = [low: number, high: number];

/**
 * Gives the call-tree nodes that some hits lie under. Hits that are not whole subtrees, such as self time, are given
 * as the nodes at which their samples end.
 */
export type HitNodes = () => ArrayLike<number> | { readonly ends: ArrayLike<number> };

const ALPHA = 0.05;
const Z = 1.959964;

function lowerBound(hits: number, samples: number, alpha: number): number {
  return hits <= 0 ? 0 : betaQuantile(alpha / 2, hits, samples - hits + 1);
}

function upperBound(hits: number, samples: number, alpha: number): number {
  return hits >= samples ? 1 : 1 - lowerBound(samples - hits, samples, alpha);
}

/** The Clopper-Pearson interval for a share. Counts may be fractional; with no samples it is [0, 1]. */
export function clopperPearson(hits: number, samples: number, alpha = ALPHA): Interval {
  return [lowerBound(hits, samples, alpha), upperBound(hits, samples, alpha)];
}

/** 95% intervals for many shares of the same samples. */
export class ShareIntervals {
  readonly #lows = new Map<number, number>();
  readonly #highs = new Map<number, number>();

  /**
   * `lost` counts sampling instants that are not among `samples`. The low bound assumes that none of them was a hit,
   * and the high bound that all were.
   */
  constructor(
    private readonly samples: number,
    private readonly lost = 0,
    /**
     * How many samples are worth one independent sample, for a share with this many hits. `where` says where in the
     * call tree the hits are.
     */
    readonly inflationOf: (hits: number, where?: HitNodes) => number = () => 1,
  ) {}

  /** `possibleHits` are samples that may or may not have been hits. */
  of(hits: number, possibleHits = 0, where?: HitNodes): Interval {
    const inflation = this.inflationOf(hits, where);
    if (inflation > 1) {
      const worth = (this.samples + this.lost) / inflation;
      const most = (hits + possibleHits + this.lost) / inflation;
      return [lowerBound(hits / inflation, worth, ALPHA), upperBound(most, worth, ALPHA)];
    }
    return [
      this.#bound(this.#lows, lowerBound, hits),
      this.#bound(this.#highs, upperBound, hits + possibleHits + this.lost),
    ];
  }

  /** Like `of`, but widened so that the intervals of `count` shares all hold at once 95% of the time (Bonferroni). */
  amongMany(count: number, hits: number, possibleHits = 0, where?: HitNodes): Interval {
    const inflation = this.inflationOf(hits, where);
    const worth = (this.samples + this.lost) / inflation;
    const most = (hits + possibleHits + this.lost) / inflation;
    return [lowerBound(hits / inflation, worth, ALPHA / count), upperBound(most, worth, ALPHA / count)];
  }

  #bound(known: Map<number, number>, compute: typeof lowerBound, hits: number): number {
    let bound = known.get(hits);
    if (bound === undefined) known.set(hits, (bound = compute(hits, this.samples + this.lost, ALPHA)));
    return bound;
  }
}

/** How many times faster the work would be without this share of it. Null if the share is all of it. */
export function speedupOf(share: number): number | null {
  return share < 1 ? 1 / (1 - share) : null;
}

/** The samples that make every 95% interval at most this wide on each side, whatever the share. */
export function samplesForHalfWidth(halfWidth: number): number {
  return Math.ceil((Z / (2 * halfWidth)) ** 2 + 1 / halfWidth);
}

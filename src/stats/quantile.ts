import { betaCdf } from './beta';

const ALPHA = 0.05;

/**
 * The least j for which `passes` is true of P(X ≤ j), where X is Binomial(count, q). `passes` must stay true for
 * every larger j.
 */
function leastPassing(count: number, q: number, passes: (probability: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (passes(betaCdf(1 - q, count - middle, middle + 1))) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The ranks, from 1, of the sorted independent values between which quantile `q` lies 95% of the time.
 * An end is null where there are too few values to bound it.
 */
export function quantileRanks(count: number, q: number): [low: number | null, high: number | null] {
  const low = leastPassing(count, q, (probability) => probability > ALPHA / 2);
  const high = 1 + leastPassing(count, q, (probability) => probability >= 1 - ALPHA / 2);
  return [low === 0 ? null : low, high > count ? null : high];
}

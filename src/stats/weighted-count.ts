import { betaQuantile } from './beta';
import type { Interval } from './share';

const ALPHA = 0.05;
/** A sum with a larger shape is known to within 0.2%. Its quantiles would take long to find. */
const LARGEST_SHAPE = 1e6;

/**
 * A quantile of the gamma distribution with this mean and variance. It uses a beta distribution with a huge second
 * parameter, which is a scaled gamma.
 */
function gammaQuantile(probability: number, mean: number, variance: number): number {
  const shape = Math.min(mean ** 2 / variance, LARGEST_SHAPE);
  const huge = 1e7 + 1e3 * shape;
  const quantile = betaQuantile(probability, shape, huge);
  return ((huge * quantile) / (1 - quantile)) * (mean / shape);
}

/** The 95% gamma interval of a sum with this variance. Its high end allows for one more event of the heaviest weight. */
export function gammaInterval(sum: number, variance: number, heaviest: number): Interval {
  return [
    sum > 0 && variance > 0 ? gammaQuantile(ALPHA / 2, sum, variance) : sum,
    gammaQuantile(1 - ALPHA / 2, sum + heaviest, variance + heaviest ** 2),
  ];
}

/** A sum over events that come at random instants, each with a weight of its own. */
export class WeightedCount {
  sum = 0;
  #variance = 0;

  add(events: number, weight: number): void {
    this.sum += events * weight;
    this.#variance += events * weight ** 2;
  }

  /** The 95% interval of the expected sum. */
  interval(heaviest: number): Interval {
    return gammaInterval(this.sum, this.#variance, heaviest);
  }
}

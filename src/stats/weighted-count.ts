import { betaQuantile } from './beta';
import type { Interval } from './share';

const ALPHA = 0.05;

/**
 * A quantile of the gamma distribution with this mean and variance. It uses a beta distribution with a huge second
 * parameter, which is a scaled gamma.
 */
function gammaQuantile(probability: number, mean: number, variance: number): number {
  const shape = mean ** 2 / variance;
  const huge = 1e7 + 1e3 * shape;
  const quantile = betaQuantile(probability, shape, huge);
  return ((huge * quantile) / (1 - quantile)) * (variance / mean);
}

/** A sum over events that come at random instants, each with a weight of its own. */
export class WeightedCount {
  sum = 0;
  #variance = 0;

  add(events: number, weight: number): void {
    this.sum += events * weight;
    this.#variance += events * weight ** 2;
  }

  /** The 95% gamma interval of the expected sum. Its high end allows for one more event of the heaviest weight. */
  interval(heaviest: number): Interval {
    return [
      this.sum > 0 ? gammaQuantile(ALPHA / 2, this.sum, this.#variance) : 0,
      gammaQuantile(1 - ALPHA / 2, this.sum + heaviest, this.#variance + heaviest ** 2),
    ];
  }
}

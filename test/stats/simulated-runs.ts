// Seeded runs of a made-up program, for measuring how often a test errs.
import { seededRandom } from '../../src/base/seeded-random';

export interface Machine {
  /** Standard deviations of the logarithm of a whole run's time, and of each site's within it. */
  readonly perRun: number;
  readonly perSite: number;
  /** The chance that a site is compiled badly in a run, and takes half as long again. */
  readonly slowMode: number;
}

export const QUIET: Machine = { perRun: 0.03, perSite: 0.05, slowMode: 0 };
export const NOISY: Machine = { perRun: 0.1, perSite: 0.1, slowMode: 0.1 };

export class Simulation {
  readonly #random: () => number;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
  }

  /** The hits of sites that do not overlap, in each of `runs` runs. */
  runs(runs: number, means: readonly number[], { perRun, perSite, slowMode }: Machine): number[][] {
    return Array.from({ length: runs }, () => {
      const speed = perRun * this.#normal();
      return means.map((mean) =>
        this.#poisson(
          mean * Math.exp(speed + perSite * this.#normal()) * (this.#uniform() < slowMode ? 1.5 : 1),
        ),
      );
    });
  }

  /** Never 0, which has no logarithm. */
  #uniform(): number {
    return this.#random() + 2 ** -33;
  }

  #normal(): number {
    return Math.sqrt(-2 * Math.log(this.#uniform())) * Math.cos(2 * Math.PI * this.#uniform());
  }

  /** Exact, by inversion. A sum of Poisson counts is one too, which keeps the first term from underflowing. */
  #poisson(mean: number): number {
    if (mean > 500) return this.#poisson(mean / 2) + this.#poisson(mean / 2);
    let [count, term, left] = [0, Math.exp(-mean), this.#uniform()];
    while ((left -= term) > 0 && term > 0) term *= mean / ++count;
    return count;
  }
}

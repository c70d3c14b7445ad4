// How many times longer something takes after a change than before it.
import { betaCdf } from './beta';
import { clopperPearson, type Interval } from './share';
import { studentCritical, studentTail } from './student';

/** One entry for each run. A run's hits divided by its exposure is proportional to its time per unit of work. */
export interface Counts {
  readonly hits: readonly number[];
  readonly exposures: readonly number[];
}

export interface RatioTest {
  /** After over before. Infinite if there was nothing before, and NaN if there is nothing on either side. */
  readonly ratio: number;
  /** At 95%. The high end may be infinite. */
  readonly interval: Interval;
  /** Two-sided, against a ratio of 1. */
  readonly pValue: number;
  /** One-sided, against a ratio of at most `limit`. */
  pValueAbove(limit: number): number;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function twoSided(above: number, below = 1 - above): number {
  return Math.min(1, 2 * above, 2 * below);
}

/** Treats both sides as one binomial experiment: of all the hits, how many fell after the change? */
function pool(before: Counts, after: Counts) {
  const later = sum(after.hits);
  const all = sum(before.hits) + later;
  const odds = sum(after.exposures) / sum(before.exposures);
  return {
    later,
    all,
    ratio: later / (all - later) / odds,
    shareAt: (ratio: number) => (ratio * odds) / (1 + ratio * odds),
    ratiosAt: (shares: Interval) => shares.map((share) => share / (1 - share) / odds) as Interval,
  };
}

function binomialTail(atLeast: number, trials: number, chance: number): number {
  return atLeast <= 0 ? 1 : betaCdf(chance, atLeast, trials - atLeast + 1);
}

/** Exact for the runs at hand. It allows for sampling alone, not for how runs differ. */
export function ratioOfTheseRuns(before: Counts, after: Counts): RatioTest {
  const { later, all, ratio, shareAt, ratiosAt } = pool(before, after);
  const pValueAbove = (limit: number) => binomialTail(later, all, shareAt(limit));
  return {
    ratio,
    get interval() {
      return ratiosAt(clopperPearson(later, all));
    },
    pValue: twoSided(pValueAbove(1), binomialTail(all - later, all, 1 - shareAt(1))),
    pValueAbove,
  };
}

/** Pearson's chi-squared statistic of one side's runs, against their common rate. */
function pearson({ hits, exposures }: Counts): number {
  const rate = sum(hits) / sum(exposures);
  if (rate === 0) return 0;
  return sum(hits.map((seen, run) => (seen - rate * exposures[run]) ** 2 / (rate * exposures[run])));
}

/** How many times more the runs vary than sampling explains. Never below 1. */
export function dispersion(before: Counts, after: Counts): number {
  return Math.max(1, (pearson(before) + pearson(after)) / (before.hits.length + after.hits.length - 2));
}

/** Wilson's score interval for a share. */
function wilson(hits: number, trials: number, z: number): Interval {
  if (trials === 0) return [0, 1];
  const middle = hits + (z * z) / 2;
  const reach = z * Math.sqrt((hits * (trials - hits)) / trials + (z * z) / 4);
  const scale = trials + z * z;
  return [hits > 0 ? (middle - reach) / scale : 0, hits < trials ? (middle + reach) / scale : 1];
}

/** A quasi-Poisson test, which allows both for sampling and for how runs differ. It needs two runs on each side. */
export function ratioAcrossRuns(before: Counts, after: Counts): RatioTest {
  const { later, all, ratio, shareAt, ratiosAt } = pool(before, after);
  const df = before.hits.length + after.hits.length - 2;
  const spread = dispersion(before, after);
  const pValueAbove = (limit: number) => {
    const share = shareAt(limit);
    return studentTail((later - all * share) / Math.sqrt(spread * all * share * (1 - share)) || 0, df);
  };
  return {
    ratio,
    interval: ratiosAt(wilson(later / spread, all / spread, studentCritical(df))),
    pValue: twoSided(pValueAbove(1)),
    pValueAbove,
  };
}

/** The ratio of geometric means, by a pooled t test on logarithms. Needs two positive times a side. */
export function ratioOfTimes(before: readonly number[], after: readonly number[]): RatioTest {
  const [earlier, later] = [before, after].map((times) => {
    const logs = times.map(Math.log);
    const mean = sum(logs) / logs.length;
    return { mean, squares: sum(logs.map((log) => (log - mean) ** 2)) };
  });
  const df = before.length + after.length - 2;
  const shift = later.mean - earlier.mean;
  const variance = ((earlier.squares + later.squares) / df) * (1 / before.length + 1 / after.length);
  // The error has a floor. Otherwise, with identical times, a rounding error would look like a significant change.
  const error = Math.max(Math.sqrt(variance), 1e-9);
  const reach = studentCritical(df) * error;
  const pValueAbove = (limit: number) => studentTail((shift - Math.log(limit)) / error, df);
  return {
    ratio: Math.exp(shift),
    interval: [Math.exp(shift - reach), Math.exp(shift + reach)],
    pValue: twoSided(pValueAbove(1)),
    pValueAbove,
  };
}

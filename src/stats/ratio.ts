// How many times longer something takes after a change than before it.
import type { Interval } from './share';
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

/** Noise that is assumed, since few runs cannot show it. Both are variances of a logarithm. */
export interface Allowance {
  /** Of one run's time. It averages out over runs, and gives way to the spread that they show. */
  readonly perRun: number;
  /** Of the ratio, however many runs there are. */
  readonly perComparison: number;
  /** Whether it can only widen an interval. Otherwise it also stands in for runs that are missing. */
  readonly onlyWidens?: boolean;
}

/** An allowance is a judgement, so it is trusted only as much as a variance with these degrees of freedom. */
const ALLOWANCE_DF = 12;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function testWith(ratio: number, interval: Interval, pValueAbove: (limit: number) => number): RatioTest {
  const above = pValueAbove(1);
  return { ratio, interval, pValue: Math.min(1, 2 * above, 2 * (1 - above)), pValueAbove };
}

/** The same test, where something other than the change may have multiplied the ratio by any factor in a range. */
export function allowingFor(test: RatioTest, [least, most]: Interval): RatioTest {
  const pValueAbove = (limit: number) => test.pValueAbove(limit * most);
  return {
    ratio: test.ratio,
    interval: [test.interval[0] / most, test.interval[1] / least],
    pValue: Math.min(1, 2 * pValueAbove(1), 2 * (1 - test.pValueAbove(least))),
    pValueAbove,
  };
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

/** Pearson's chi-squared statistic of one side's runs, against their common rate. */
function pearson({ hits, exposures }: Counts): number {
  const rate = sum(hits) / sum(exposures);
  if (rate === 0) return 0;
  return sum(hits.map((seen, run) => (seen - rate * exposures[run]) ** 2 / (rate * exposures[run])));
}

/** How many times more the runs vary than sampling explains. Never below 1. */
export function dispersion(before: Counts, after: Counts): number {
  const df = before.hits.length + after.hits.length - 2;
  return df > 0 ? Math.max(1, (pearson(before) + pearson(after)) / df) : 1;
}

/** Wilson's score interval for a share. */
function wilson(hits: number, trials: number, z: number): Interval {
  if (trials === 0) return [0, 1];
  const middle = hits + (z * z) / 2;
  const reach = z * Math.sqrt((hits * (trials - hits)) / trials + (z * z) / 4);
  const scale = trials + z * z;
  return [hits > 0 ? (middle - reach) / scale : 0, hits < trials ? (middle + reach) / scale : 1];
}

/**
 * A quasi-Poisson test, which allows both for sampling and for how runs differ. Without an allowance it needs three
 * runs in all.
 */
export function ratioAcrossRuns(
  before: Counts,
  after: Counts,
  allowance?: Allowance,
  alpha = 0.05,
): RatioTest {
  const { later, all, ratio, shareAt, ratiosAt } = pool(before, after);
  const seenDf = before.hits.length + after.hits.length - 2;
  const df = seenDf + (allowance && !allowance.onlyWidens ? ALLOWANCE_DF : 0);
  let spread = dispersion(before, after);
  if (allowance) {
    const samplingVariance = 1 / (all * shareAt(1) * (1 - shareAt(1)));
    const assumed =
      1 + (allowance.perRun * (1 / before.hits.length + 1 / after.hits.length)) / samplingVariance;
    const blended = (seenDf * spread + ALLOWANCE_DF * assumed) / (seenDf + ALLOWANCE_DF);
    spread = Math.max(spread, blended) + allowance.perComparison / samplingVariance;
  }
  return testWith(
    ratio,
    ratiosAt(wilson(later / spread, all / spread, studentCritical(df, alpha))),
    (limit) => {
      const share = shareAt(limit);
      return studentTail((later - all * share) / Math.sqrt(spread * all * share * (1 - share)) || 0, df);
    },
  );
}

const meanLog = (times: readonly number[]) => sum(times.map(Math.log)) / times.length;

/** Taken against the first time, so that equal times give that very time. */
export const geometricMean = (times: readonly number[]) =>
  times[0] * Math.exp(meanLog(times.map((time) => time / times[0])));

/** The variance of the logarithm of a run's time, pooled over both sides. It is 0 with one run a side. */
export function varianceOfTimes(before: readonly number[], after: readonly number[]): number {
  const squares = [before, after].flatMap((times) => {
    const mean = meanLog(times);
    return times.map((time) => (Math.log(time) - mean) ** 2);
  });
  return sum(squares) / Math.max(1, squares.length - 2);
}

/**
 * The ratio of geometric means, by a pooled t test on logarithms. `assumed` is a variance to add to that of the
 * ratio's logarithm. Times must be positive, and without `assumed` there must be three in all.
 */
export function ratioOfTimes(
  before: readonly number[],
  after: readonly number[],
  { assumed = 0, alpha = 0.05 } = {},
): RatioTest {
  const shift = meanLog(after) - meanLog(before);
  const seenDf = before.length + after.length - 2;
  const seen = varianceOfTimes(before, after) * (1 / before.length + 1 / after.length);
  // Satterthwaite's degrees of freedom for a sum of two variances.
  const df =
    assumed > 0
      ? Math.round((seen + assumed) ** 2 / (seen ** 2 / Math.max(1, seenDf) + assumed ** 2 / ALLOWANCE_DF))
      : seenDf;
  // The error has a floor. Otherwise, with identical times, a rounding error would look like a significant change.
  const error = Math.max(Math.sqrt(seen + assumed), 1e-9);
  const reach = studentCritical(df, alpha) * error;
  return testWith(Math.exp(shift), [Math.exp(shift - reach), Math.exp(shift + reach)], (limit) =>
    studentTail((shift - Math.log(limit)) / error, df),
  );
}

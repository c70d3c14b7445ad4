// Quantiles and outliers of the durations of tracked calls.
import { quantileRanks } from '../../stats/quantile';
import { type Distribution, leastWhere } from './distribution';

export interface Quantile {
  /** 0.5 for the median. */
  quantile: number;
  ms: number;
  /** The 95% confidence interval. An end is null where the calls are too few to bound it. */
  intervalMs: [low: number | null, high: number | null];
  /** Whether the interval takes calls to be independent. Slow ones tend to come together, which makes it too narrow. */
  approximate: boolean;
}

export interface DurationStats {
  /** Calls that ended. */
  count: number;
  /** Calls that had not ended when the recording did. They are in no other figure. */
  open: number;
  totalMs: number;
  /** These three are null, and there are no quantiles, if no call ended. */
  meanMs: number | null;
  shortestMs: number | null;
  longestMs: number | null;
  /** At 0.5, 0.9, 0.99 and 0.999. */
  quantiles: Quantile[];
}

const QUANTILES = [0.5, 0.9, 0.99, 0.999];
/** From this many calls, blocks of consecutive calls are long enough for their medians to be nearly independent. */
const FEWEST_FOR_BLOCKS = 1000;
const FEWEST_FOR_OUTLIERS = 5;
/** An outlier takes at least this many times the median. */
const OUTLIER_TIMES_MEDIAN = 3;
/** It also lies this many median absolute deviations above the median: five standard deviations of a normal curve. */
const OUTLIER_DEVIATIONS = 7.5;

function quantileOf(calls: Distribution, quantile: number): Quantile {
  const [lowRank, highRank] = quantileRanks(calls.count, quantile);
  let low = lowRank === null ? null : calls.boundsAt(lowRank)[0];
  let high = highRank === null ? null : calls.boundsAt(highRank)[1];
  let approximate = true;
  if (quantile === 0.5 && calls.count >= FEWEST_FOR_BLOCKS && low !== null && high !== null) {
    const [lowBlock, highBlock] = quantileRanks(calls.blockMedians.length, 0.5);
    if (lowBlock !== null && highBlock !== null) {
      low = Math.min(low, calls.blockMedians[lowBlock - 1]);
      high = Math.max(high, calls.blockMedians[highBlock - 1]);
      approximate = false;
    }
  }
  const inMs = (micros: number | null) => (micros === null ? null : micros / 1000);
  return { quantile, ms: calls.quantile(quantile) / 1000, intervalMs: [inMs(low), inMs(high)], approximate };
}

export function durationStats(calls: Distribution): DurationStats {
  const { count, open, total, shortest, longest } = calls;
  const inMs = (micros: number) => (count > 0 ? micros / 1000 : null);
  return {
    count,
    open,
    totalMs: total / 1000,
    meanMs: inMs(total / count),
    shortestMs: inMs(shortest),
    longestMs: inMs(longest),
    quantiles: count > 0 ? QUANTILES.map((quantile) => quantileOf(calls, quantile)) : [],
  };
}

/** Rounds to a few significant digits, so that the user can type the result into a flag. */
function rounded(micros: number, digits: number, round: (value: number) => number): number {
  const exponent = Math.max(-3, Math.floor(Math.log10(micros)) - digits + 1);
  return Number(`${round(micros / 10 ** exponent)}e${exponent}`);
}

/**
 * The duration from which a call is an outlier, in microseconds. Null with too few calls to say. It depends only on the
 * half of the calls nearest the median, since one stall can make a quarter of a busy server's requests slow.
 */
export function outlierFence(calls: Distribution): number | null {
  if (calls.count < FEWEST_FOR_OUTLIERS) return null;
  const median = calls.quantile(0.5);
  const deviation = leastWhere(
    0,
    median,
    (distance) =>
      calls.countIn({ lowMicros: median - distance, highMicros: median + distance }) >= calls.count / 2,
  );
  return median > 0
    ? rounded(Math.max(OUTLIER_TIMES_MEDIAN * median, median + OUTLIER_DEVIATIONS * deviation), 2, Math.ceil)
    : null;
}

/**
 * The suggested cut-off for `--duration`, in microseconds. Many outliers are barely past the fence and not worth a
 * look. So this finds the duration that splits the outliers' total time in two, and takes half of that duration.
 * Without outliers, it is the 90th percentile.
 */
export function slowCutOff(calls: Distribution, fence: number | null): number | null {
  if (fence === null) return null;
  if (calls.longest < fence) {
    const cutOff = rounded(calls.quantile(0.9), 2, Math.floor);
    return cutOff > calls.quantile(0.5) ? cutOff : null;
  }
  const timeUpTo = (highMicros: number) => calls.timeIn({ lowMicros: fence, highMicros });
  const half = timeUpTo(Infinity) / 2;
  const middle = leastWhere(fence, calls.longest, (micros) => timeUpTo(micros) >= half);
  return Math.max(fence, rounded(middle / 2, 1, Math.floor));
}

import { holm } from './multiplicity';
import type { RatioTest } from './ratio';

/** The significance level. It bounds the chance that a comparison of unchanged code raises any alarm. */
export const LEVEL = 0.05;
export const FEWEST_GATE_RUNS = 3;
/** The gate tests only sites with at least this share of all samples, because each further test weakens the others. */
export const LEAST_GATED_SHARE = 0.01;

/** Which ratios are significantly above 1 + `margin`. The chance of any false alarm among them is at most `LEVEL`. */
export function pastMargin(tests: readonly RatioTest[], margin: number): boolean[] {
  return holm(tests.map((test) => test.pValueAbove(1 + margin))).map((pValue) => pValue <= LEVEL);
}

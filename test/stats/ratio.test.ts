import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holm, weightedBonferroni } from '../../src/stats/multiplicity';
import { allowingFor, type Counts, dispersion, ratioAcrossRuns, ratioOfTimes } from '../../src/stats/ratio';
import { studentCritical, studentTail } from '../../src/stats/student';

const counts = (hits: number[], exposure = 1): Counts => ({ hits, exposures: hits.map(() => exposure) });
const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 5) as unknown);

describe('with an allowance for noise', () => {
  const allowance = { perRun: 0.01, perComparison: 0.02 };

  test('one run a side has the variance of sampling and of the allowance', () => {
    // Sampling gives the logarithm a variance of 4 / 400, and the allowance 2 × 0.01 + 0.02.
    const { ratio, pValue } = ratioAcrossRuns(counts([100]), counts([300]), allowance);
    expect([ratio, pValue]).toEqual(near(3, 2 * studentTail(10 / Math.sqrt(5), 12)));
  });

  test('no number of samples makes a small difference between two runs sure', () => {
    expect(ratioAcrossRuns(counts([1e8]), counts([1.2e8]), allowance).pValue).toBeGreaterThan(0.3);
  });

  test('sees no change in twice the hits from twice the exposure, or in no hits', () => {
    for (const hits of [100, 0])
      expect(ratioAcrossRuns(counts([hits]), counts([2 * hits], 2), allowance).pValue).toBeCloseTo(1, 6);
  });

  test('bounds a site that is on one side only', () => {
    const come = ratioAcrossRuns(counts([0]), counts([10]), allowance);
    expect([come.ratio, come.interval[1]]).toEqual([Infinity, Infinity]);
    expect(ratioAcrossRuns(counts([10]), counts([0]), allowance).interval).toEqual(
      near(0, 1 / come.interval[0]),
    );
  });

  test('a factor that may be anywhere in a range widens the interval, and the test with it', () => {
    const plain = ratioOfTimes([10], [20], { assumed: 0.01 });
    const widened = allowingFor(plain, [0.5, 1.25]);
    expect(widened.interval).toEqual(near(plain.interval[0] / 1.25, plain.interval[1] / 0.5));
    expect(widened.pValue).toBeCloseTo(2 * studentTail(Math.log(1.6) / 0.1, 12), 9);
    expect(allowingFor(plain, [1, 3]).pValue).toBe(1);
  });
});

describe('several runs a side', () => {
  const [before, after] = [counts([100, 110, 90, 105, 95]), counts([130, 160, 120, 150, 140])];

  test('gives the golden values', () => {
    const result = ratioAcrossRuns(before, after);
    expect([dispersion(before, after), result.ratio, ...result.interval]).toEqual(
      near(1.205357, 1.4, 1.207274, 1.623493),
    );
    expect(result.pValueAbove(1.05)).toBeCloseTo(0.001014, 6);
    expect(result.pValueAbove(1.05)).toBeCloseTo(studentTail(4.490502, 8), 8);
  });

  test('never takes runs to vary less than sampling makes them', () => {
    expect(dispersion(counts([50, 50, 50]), counts([0, 0, 0]))).toBe(1);
  });

  test('swapping the sides inverts the result, and the interval agrees with the test', () => {
    const side = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 2, maxLength: 6 });
    fc.assert(
      fc.property(side, side, fc.integer({ min: 1, max: 9 }), (a, b, exposure) => {
        const there = ratioAcrossRuns(counts(a), counts(b, exposure));
        const back = ratioAcrossRuns(counts(b, exposure), counts(a));
        expect([there.ratio * back.ratio, there.interval[0] * back.interval[1], there.pValue]).toEqual(
          near(1, 1, back.pValue),
        );
        expect(there.pValueAbove(there.interval[0])).toBeCloseTo(0.025, 6);
      }),
      { seed: 1 },
    );
  });

  test('compares totals by a t test on logarithms', () => {
    // Means 2 and 5, each variance 1: t is 3 / sqrt(2/3), with 4 degrees of freedom.
    const { ratio, interval, pValue } = ratioOfTimes([1, 2, 3].map(Math.exp), [4, 5, 6].map(Math.exp));
    const reach = 2.776445 * Math.sqrt(2 / 3);
    expect([...[ratio, ...interval].map(Math.log), pValue]).toEqual(near(3, 3 - reach, 3 + reach, 0.021312));
    expect(ratioOfTimes([7, 7], [7, 7]).pValue).toBe(1);
  });
});

test("Student's t agrees with its closed forms and its tables", () => {
  for (const t of [-30, -1, 0, 0.5, 4]) {
    expect(studentTail(t, 1)).toBeCloseTo(0.5 - Math.atan(t) / Math.PI, 10);
    expect(studentTail(t, 2)).toBeCloseTo(0.5 - t / (2 * Math.sqrt(2 + t * t)), 10);
  }
  expect([2, 8, 19].map((df) => studentCritical(df))).toEqual(near(4.302653, 2.306004, 2.093024));
});

test('corrects for the number of tests with the golden values', () => {
  expect(holm([0.01, 0.04, 0.03])).toEqual(near(0.03, 0.06, 0.06));
  expect(weightedBonferroni([0.01, 0.04, 0.3, 0], [1, 8, 1, 0])).toEqual(near(0.1, 0.05, 1, 1));
  expect([holm([0.6, 0.9]), holm([]), weightedBonferroni([], [])]).toEqual([[1, 1], [], []]);
});

// Seeded. Each limit is one that a rate as promised would pass with any seed but once in 1e9.
import { describe, expect, test } from 'vitest';
import { LEVEL, pastMargin } from '../../src/stats/gate';
import { weightedBonferroni } from '../../src/stats/multiplicity';
import { ratioAcrossRuns, ratioOfTimes, sum } from '../../src/stats/ratio';
import { type Machine, NOISY, QUIET, Simulation } from './simulated-runs';

/** 5,000 samples in 13 sites. */
const MEANS = [1500, 1000, 600, 450, 350, 275, 225, 175, 125, 100, 80, 65, 55];
/** What a diff allows a site that calls others, in runs by turns. */
const ALLOWANCE = { perRun: 0.08 ** 2, perComparison: 0, onlyWidens: true };
const REPEATS = 1000;
/** Of 1,000, at a true rate of 5% and of 1.5%. */
const AT_MOST_5_PERCENT = 96;
const AT_MOST_1_5_PERCENT = 44;

const column = (runs: number[][], site: number) => ({
  hits: runs.map((hits) => hits[site]),
  exposures: runs.map(() => 1),
});

function times(happens: (simulation: Simulation) => boolean, repeats = REPEATS): number {
  const simulation = new Simulation(20);
  return Array.from({ length: repeats }, () => happens(simulation)).filter(Boolean).length;
}

function failedGates(runs: number, machine: Machine, slowed: number[]): number {
  return times((simulation) => {
    const [before, after] = [MEANS, slowed].map((means) => simulation.runs(runs, means, machine));
    const sites = MEANS.map((_, site) =>
      ratioAcrossRuns(column(before, site), column(after, site), ALLOWANCE),
    );
    return pastMargin([ratioOfTimes(before.map(sum), after.map(sum)), ...sites], 0.05).includes(true);
  });
}

describe('the gate', () => {
  test.each([3, 5, 10])('seldom fails identical code with %i runs a side', (runs) => {
    expect(failedGates(runs, QUIET, MEANS)).toBeLessThanOrEqual(AT_MOST_1_5_PERCENT);
    expect(failedGates(runs, NOISY, MEANS)).toBeLessThanOrEqual(AT_MOST_1_5_PERCENT);
  });

  test.each([QUIET, NOISY])('fails at most 5% of the time at the margin itself, on %o', (machine) => {
    expect(
      failedGates(
        5,
        machine,
        MEANS.map((mean) => 1.05 * mean),
      ),
    ).toBeLessThanOrEqual(AT_MOST_5_PERCENT);
  });

  test('catches a site of 4.5% that doubles', () => {
    const slowed = MEANS.with(6, 2 * MEANS[6]);
    expect(failedGates(5, QUIET, slowed)).toBeGreaterThan(REPEATS - AT_MOST_1_5_PERCENT);
    expect(failedGates(5, NOISY, slowed)).toBeGreaterThan(0.7 * REPEATS);
  });
});

test('the interval across runs covers the true ratio', () => {
  const missed = times((simulation) => {
    const [before, after] = [1000, 1300].map((mean) => column(simulation.runs(5, [mean], QUIET), 0));
    const [low, high] = ratioAcrossRuns(before, after).interval;
    return low > 1.3 || high < 1.3;
  });
  expect(missed).toBeLessThanOrEqual(AT_MOST_5_PERCENT);
});

test('among 100 unchanged sites the table seldom flags any, and would mostly without its correction', () => {
  const means = Array<number>(100).fill(30);
  const flagged = (adjust: (pValues: number[]) => number[]) =>
    times((simulation) => {
      const [before, after] = [means, means].map((side) => simulation.runs(5, side, QUIET));
      const pValues = means.map(
        (_, site) => ratioAcrossRuns(column(before, site), column(after, site)).pValue,
      );
      return adjust(pValues).some((pValue) => pValue <= LEVEL);
    }, 200);
  expect(flagged((pValues) => weightedBonferroni(pValues, means))).toBeLessThanOrEqual(33);
  expect(flagged((pValues) => pValues)).toBeGreaterThan(100);
});

// Statistics of a few measurements. Each is NaN where there are too few, and is then left out of the tables.
import { require } from '../lib/project.mjs';

const { betaQuantile } = require('../../dist/stats/beta.js');

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const mean = (values) => sum(values) / values.length;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2;
}

/** The mean, and the half-width of its 95% interval by Student's t. */
export function estimate(values) {
  const centre = mean(values);
  const freedom = values.length - 1;
  if (freedom < 1) return { mean: centre, margin: NaN };
  const variance = sum(values.map((value) => (value - centre) ** 2)) / freedom;
  const t = Math.sqrt(freedom * (1 / betaQuantile(0.05, freedom / 2, 0.5) - 1));
  return { mean: centre, margin: t * Math.sqrt(variance / values.length) };
}

/** One figure from each round that has it. A round lacks the runs that failed. */
export const perRound = (rounds, figureOf) => rounds.map(figureOf).filter(Number.isFinite);

export const medianOf = (rounds, figureOf) => median(perRound(rounds, figureOf));

export const estimateOf = (rounds, figureOf) => estimate(perRound(rounds, figureOf));

export const percentOver = (value, base) => 100 * (value / base - 1);

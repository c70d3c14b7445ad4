import { require } from '../lib/project.mjs';

const { studentCritical } = require('../../dist/stats/student.js');

/** Readings a second apart are not independent, so the line is fitted to the means of this many stretches. */
const STRETCHES = 12;
const WARM_UP = 0.2;
/** How far the last third may lie above the first, where the slope is also clearly above 0. */
export const MOST_GROWTH = 0.03;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function cut(readings, count) {
  const at = (index) => Math.round((index * readings.length) / count);
  return Array.from({ length: count }, (_, index) => readings.slice(at(index), at(index + 1)));
}

const meanMegabytes = (readings) => mean(readings.map(({ megabytes }) => megabytes));

/** From readings of `{ minutes, megabytes }`. The slope and its 95% interval are in MB a minute. */
export function trendOf(readings) {
  const warm = readings.slice(Math.floor(WARM_UP * readings.length));
  const points = cut(warm, STRETCHES).map((some) => [
    mean(some.map(({ minutes }) => minutes)),
    meanMegabytes(some),
  ]);
  const [meanX, meanY] = [0, 1].map((axis) => mean(points.map((point) => point[axis])));
  const spread = mean(points.map(([x]) => (x - meanX) ** 2));
  const slope = mean(points.map(([x, y]) => (x - meanX) * (y - meanY))) / spread;
  const scatter = mean(points.map(([x, y]) => (y - meanY - slope * (x - meanX)) ** 2));
  const margin = studentCritical(STRETCHES - 2) * Math.sqrt(scatter / spread / (STRETCHES - 2));
  const [first, , last] = cut(warm, 3).map(meanMegabytes);
  const isFlat = slope - margin <= 0 || last <= first * (1 + MOST_GROWTH);
  return {
    tenths: cut(readings, 10).map(meanMegabytes),
    slope,
    low: slope - margin,
    high: slope + margin,
    first,
    last,
    isFlat,
  };
}

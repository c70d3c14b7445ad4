import { expect, test } from 'vitest';
import { Metric, timeAt } from '../../src/profile/metric';

test('turns samples into time in any unit, and back', () => {
  expect((['s', 'ms', 'µs'] as const).map((unit) => timeAt(250, unit).amountOf(50))).toEqual([0.2, 200, 2e5]);
  expect(timeAt(250, 'ms').hitsIn(200)).toBe(50);
});

test('gives a quantity its unit and its interval, also for one of many calls', () => {
  const perCall = new Metric('ms', 2000, 400).per(10);
  expect(perCall.quantityOf(100, [80, 130])).toEqual({ unit: 'ms', value: 50, interval: [40, 65] });
});

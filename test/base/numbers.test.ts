import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bound, duration, factor, span, spanWithin, tick } from '../../src/base/numbers';

const MS_IN: Record<string, number> = { ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3, min: 6e4, h: 3.6e6 };
/** From 1 ns to 11 days. */
const anyMs = fc.double({ min: -6, max: 9, noNaN: true }).map((power) => 10 ** power);

test.for<[number, string, string, string]>([
  [0, '0 µs', '0.0 ms', '0.0 ms'],
  [0.00025, '250 ns', '0.0 ms', '0.0 ms'],
  [0.99996, '1.00 ms', '1.0 ms', '0.9 ms'],
  [9.996, '10.0 ms', '10 ms', '9.9 ms'],
  [999.6, '1.00 s', '1.0 s', '999 ms'],
  [119_000, '119 s', '119 s', '119 s'],
  [150_000, '2.50 min', '3 min', '150 s'],
  [9_000_000, '2.50 h', '2.5 h', '9,000 s'],
])('writes %d ms as a span, a rough duration and a lower bound', ([ms, ...texts]) => {
  expect([span(ms), duration(ms), bound(ms)]).toEqual(texts);
});

test('writes ratios to three digits, and ticks with all of theirs', () => {
  expect([0, 0.456, 9.996, 123.4].map((value) => factor(value))).toEqual(['0.00', '0.46', '10.0', '123']);
  expect([0, 0.0025, 1.25, 150_000].map(tick)).toEqual(['0', '2.5 µs', '1.25 ms', '150 s']);
});

test('a span is within half a percent, and its printed interval covers the real one', () => {
  const spread = fc.double({ min: 1, max: 50, noNaN: true });
  const property = fc.property(anyMs, spread, (ms, times) => {
    const text = spanWithin(ms, [ms / times, ms * times]);
    const [, value, unit, low, high] = /^(\S+) (\S+) \((\S+)–(\S+)\)$/.exec(text)!;
    const inMs = (amount: string) => Number(amount) * MS_IN[unit];
    expect(`${value} ${unit}`).toBe(span(ms));
    expect(Math.abs(inMs(value) / ms - 1)).toBeLessThan(0.00501);
    expect(inMs(low)).toBeLessThanOrEqual((ms / times) * (1 + 1e-9));
    expect(inMs(high)).toBeGreaterThanOrEqual(ms * times * (1 - 1e-9));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

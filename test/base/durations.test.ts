import fc from 'fast-check';
import { expect, test } from 'vitest';
import { durationFrom, microsIn, millisIn, secondsIn } from '../../src/base/durations';

const NANOS_IN = {
  ns: 1,
  us: 1e3,
  µs: 1e3,
  μs: 1e3,
  ms: 1e6,
  s: 1e9,
  m: 6e10,
  min: 6e10,
  h: 3.6e12,
  d: 8.64e13,
};
const unit = fc.constantFrom(...Object.entries(NANOS_IN));
const seeded = { seed: 1, numRuns: 2000 };

test.each([
  ['1.1ms', 1100],
  ['.5s', 500_000],
  ['5.s', 5e6],
  ['1.5 min', 9e7],
  [' 10S\r\n', 1e7],
  ['0ns', 0],
])('%j is exactly %d µs', (text, micros) => expect(microsIn(text)).toBe(micros));

test.each([
  '',
  '5',
  's',
  '.s',
  '-1s',
  '+1s',
  '1e3s',
  '1,5s',
  '1  s',
  '1 sec',
  '1m30s',
  '1constructor',
  5,
  null,
])('%j is no duration', (text) => expect(microsIn(text)).toBeNaN());

test('an amount too large for a number is no duration', () =>
  expect(secondsIn(`${'9'.repeat(400)}s`)).toBeNaN());

test('any amount of any unit is read, with or without a space, in each scale', () => {
  const amount = fc.tuple(fc.nat(1e6), fc.stringMatching(/^(\.\d{0,6})?$/)).map((parts) => parts.join(''));
  const property = fc.property(amount, fc.constantFrom('', ' '), unit, (typed, space, [name, size]) => {
    const text = typed + space + name;
    const nanos = Number(typed) * size;
    for (const read of [1e3 * microsIn(text), 1e6 * millisIn(text), 1e9 * secondsIn(text)])
      expect(Math.abs(read - nanos)).toBeLessThanOrEqual(1e-15 * nanos);
  });
  fc.assert(property, seeded);
});

test('any value gives NaN or a finite duration that is not negative', () => {
  const nearMiss = fc.string({ unit: fc.constantFrom(...'0123456789. -emsinµhd'), maxLength: 6 });
  const isSound = (micros: number) => Number.isNaN(micros) || (micros >= 0 && micros < Infinity);
  fc.assert(
    fc.property(fc.oneof(fc.anything(), nearMiss), (value) => isSound(microsIn(value))),
    seeded,
  );
});

test('a rule allows both its limits, however they are spelled', () => {
  const { accepts } = durationFrom('1s', '24h');
  expect(['1000ms', '1000000000ns', '1d', '1440 min'].filter((text) => !accepts(text))).toEqual([]);
  expect(['999.9ms', '86401s', '5', 5000].filter(accepts)).toEqual([]);
});

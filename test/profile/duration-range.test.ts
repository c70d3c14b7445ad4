import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  formatCondition,
  formatRange,
  isInRange,
  parseCondition,
  parseRange,
} from '../../src/profile/duration-range';

describe('a range of durations', () => {
  test.each([
    ['50ms..', 50_000, Infinity],
    ['..2ms', 0, 2000],
    ['10ms..1s', 10_000, 1e6],
    [' 1.1 ms .. 2s ', 1100, 2e6],
    ['500ns..20us', 0.5, 20],
    ['.5µs..3μs', 0.5, 3],
  ])('reads %s', (text, lowMicros, highMicros) => {
    expect(parseRange(text, '--duration')).toEqual({ lowMicros, highMicros });
  });

  test.each([
    '',
    '..',
    '50ms',
    '50..',
    '1ms..2ms..3ms',
    '1ms...5ms',
    '-1ms..',
    '1sec..',
    '1e3ms..',
    50,
    null,
  ])('refuses %j, and names the flag', (text) =>
    expect(() => parseRange(text, '--duration')).toThrow(/^--duration must be a range such as/),
  );

  test('refuses ends in the wrong order', () => {
    expect(() => parseRange('1s..1ms', '--duration')).toThrow('shorter end first, not "1s..1ms"');
  });

  test('holds both its ends, and no call that is still open', () => {
    const range = parseRange('1ms..2ms', '');
    expect([999, 1000, 2000, 2001, NaN].map((micros) => isInRange(micros, range))).toEqual([
      false,
      true,
      true,
      false,
      false,
    ]);
  });
});

describe('a condition', () => {
  test.each([
    ['GET /orders/:id>50ms', 'GET /orders/:id', 50_000, Infinity],
    ['parse < 1ms', 'parse', 0, 1000],
    ['a>=2s', 'a', 2e6, Infinity],
    ['GET /?a=b=10ms..1s', 'GET /?a=b', 10_000, 1e6],
    ['<anonymous>>1us', '<anonymous>', 1, Infinity],
    ['>50ms', undefined, 50_000, Infinity],
  ])('reads %s', (text, name, lowMicros, highMicros) => {
    expect(parseCondition(text, '--until')).toEqual({ name, lowMicros, highMicros });
  });

  test.each(['', 'name', 'name>', 'name>50', 'name=50ms', 'name>1ms..2ms', '50ms..', undefined])(
    'refuses %j',
    (text) => expect(() => parseCondition(text, '--until')).toThrow(/^--until must be a condition such as/),
  );

  test('is read back as it was printed', () => {
    const micros = fc.integer({ min: 0, max: 1e12 }).map((nanos) => Number(`${nanos}e-3`));
    const name = fc.string({ minLength: 1 }).filter((text) => text === text.trim());
    fc.assert(
      fc.property(name, micros, fc.option(micros, { nil: Infinity }), (name, a, b) => {
        const range = { lowMicros: Math.min(a, b), highMicros: Math.max(a, b) };
        expect(parseRange(formatRange(range), '')).toEqual(range);
        expect(parseCondition(formatCondition({ name, ...range }), '')).toEqual({ name, ...range });
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

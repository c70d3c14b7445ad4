import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Activity, activityOf, CATEGORIES, originOf, wholeRange } from '../../src/html/activity';
import type { ProfileData } from '../../src/profile/model';
import { draw, drawStream, fileOf, read } from '../support/drawn';

const secondsIn = ({ lanes }: Activity) =>
  Object.fromEntries(CATEGORIES.map((name, lane) => [name, lanes[lane].reduce((a, b) => a + b, 0)]));

test('a sample goes to the owner of its innermost JavaScript, unless native code or the collector ran', () => {
  const data = draw(`
    main:1 x1
    main:1 > builtin/LoadIC x2 builtin
    main:1 > get:1@/srv/node_modules/db/get.js x4
    main:1 > read:1@node:fs x8
    main:1 > native/read x16 native
    main:1 > gc/scavenge x32 gc
    - x64 idle
    - x128 dropped
    - x256 own`);
  const seconds = secondsIn(activityOf(data, data.streams, originOf(data.streams), wholeRange(data.streams)));
  const ms = Object.fromEntries(
    Object.entries(seconds).map(([name, value]) => [name, Math.round(1000 * value)]),
  );
  expect(ms).toEqual({
    program: 3,
    package: 4,
    node: 8,
    native: 16,
    gc: 32,
    idle: 64,
    unknown: 128,
    filtered: 0,
  });
});

test('streams lie where they began', () => {
  const data = read(
    fileOf(
      drawStream('- x1000 idle', { startedAt: 5000 }),
      drawStream('a:1 x500', { startedAt: 8000, rate: 500, pid: 2 }),
    ),
  );
  expect(wholeRange(data.streams)).toEqual([0, 4]);
  const { lanes } = activityOf(data, data.streams, 5000, [2, 4]);
  expect(lanes[0].findIndex((seconds) => seconds > 0) / lanes[0].length).toBeCloseTo(0.5, 1);
});

test('a row that spans time is spread over it, and cut at the ends of the range', () => {
  const drawn = draw('- x1000 idle');
  const [stream] = drawn.streams;
  const data: ProfileData = {
    ...drawn,
    streams: [{ ...stream, samples: { ...stream.samples, spanMicros: Float64Array.of(1e6) } }],
  };
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 999 }), fc.integer({ min: 1, max: 2000 }), (from, length) => {
      const activity = activityOf(data, data.streams, stream.startedAt, [
        from / 1000,
        (from + length) / 1000,
      ]);
      expect(secondsIn(activity).idle).toBeCloseTo(Math.min(length, 1000 - from) / 1000, 9);
    }),
    { seed: 7 },
  );
});

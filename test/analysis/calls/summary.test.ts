import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { callsOf } from '../../../src/analysis/calls/summary';
import { parseRange } from '../../../src/profile/duration-range';
import { quantileRanks } from '../../../src/stats/quantile';
import { draw } from '../../support/drawn';
import { drawCalls, durationsOf, serviceScript, withDurations } from '../../support/drawn-calls';

const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);
const times = (count: number, micros: (index: number) => number) =>
  Array.from({ length: count }, (_, at) => micros(at));
const summary = (micros: number[]) =>
  callsOf(withDurations({ durations: [durationsOf('f', micros)] })).names[0];

const someThreads = fc.array(
  fc.array(fc.integer({ min: 0, max: 50_000 }), { minLength: 1, maxLength: 120, size: 'max' }),
  {
    minLength: 1,
    maxLength: 3,
  },
);
const scales = fc.constantFrom('linear' as const, 'log' as const);

function merged(threads: number[][], scale: 'linear' | 'log', binWidth = 0) {
  const streams = threads.map((micros, threadId) => ({
    threadId,
    durations: [durationsOf('f', micros, binWidth)],
  }));
  return {
    calls: callsOf(withDurations(...streams), { scale }).names[0],
    sorted: threads.flat().sort((a, b) => a - b),
  };
}

describe('against a sorted list of the durations', () => {
  test('exact bins give the same quantiles, intervals, buckets and outliers', () => {
    fc.assert(
      fc.property(someThreads, scales, (threads, scale) => {
        const { calls, sorted } = merged(threads, scale);
        const ms = sorted.map((micros) => micros / 1000);
        expect(calls).toMatchObject({ count: ms.length, shortestMs: ms[0], longestMs: ms.at(-1) });
        for (const { quantile, ms: estimate, intervalMs } of calls.quantiles) {
          expect(estimate).toBe(ms.find((_, index) => (index + 1) / ms.length >= quantile));
          expect(intervalMs).toEqual(quantileRanks(ms.length, quantile).map((rank) => rank && ms[rank - 1]));
        }
        const { edgesMs, counts, exact } = calls.histogram;
        const bucketOf = (one: number) =>
          Math.min(
            counts.length - 1,
            edgesMs.findLastIndex((edge) => edge <= one),
          );
        expect(counts).toEqual(
          counts.map((_, bucket) => ms.filter((one) => bucketOf(one) === bucket).length),
        );
        expect([exact, edgesMs[0], edgesMs.at(-1)]).toEqual([true, ms[0], ms.at(-1)]);
        const { outliers } = calls;
        if (outliers) expect(outliers.count).toBe(ms.filter((one) => one >= outliers.fromMs).length);
      }),
      { seed: 6, numRuns: 150 },
    );
  });

  test('wide bins lose no call, and widen the intervals', () => {
    fc.assert(
      fc.property(someThreads, scales, (threads, scale) => {
        const [{ calls }, { calls: truth }] = [merged(threads, scale, 700), merged(threads, scale)];
        expect(sum(calls.histogram.counts)).toBe(truth.count);
        expect(Math.min(calls.histogram.counts[0], calls.histogram.counts.at(-1)!)).toBeGreaterThan(0);
        calls.quantiles.forEach(({ ms, intervalMs: [low, high] }, index) => {
          const exact = truth.quantiles[index];
          expect(Math.abs(ms - exact.ms)).toBeLessThanOrEqual(0.7);
          expect(low ?? 0).toBeLessThanOrEqual(exact.intervalMs[0] ?? 0);
          expect(high ?? Infinity).toBeGreaterThanOrEqual(exact.intervalMs[1] ?? Infinity);
        });
      }),
      { seed: 7, numRuns: 100 },
    );
  });
});

describe('durations', () => {
  test('have buckets of 1% of their range', () => {
    const { edgesMs, counts } = summary([2000, 2999, 3000, 102_000]).histogram;
    expect(edgesMs).toEqual(times(101, (edge) => 2 + edge));
    expect([counts[0], counts[1], counts[99]]).toEqual([2, 1, 1]);
  });

  test('that drift get a median whose interval reaches the medians of their blocks', () => {
    const [median, p90] = summary(times(1000, (index) => 1000 + index)).quantiles;
    expect(median).toEqual({ quantile: 0.5, ms: 1.499, intervalMs: [1.15, 1.85], approximate: false });
    expect(p90.approximate).toBe(true);
  });

  test('show a stall as outliers though it made a quarter of the calls slow', () => {
    const { outliers, slowRange } = summary(
      times(1000, (index) => (index % 4 ? 1000 + index : 40_000 + index)),
    );
    expect(outliers).toMatchObject({ count: 250, timeFraction: expect.closeTo(0.9, 2) });
    expect(slowRange).toBe('20ms..');
  });

  test('get a cut-off above the many calls that are barely outliers', () => {
    const { outliers, slowRange } = summary(
      times(2000, (index) => (index % 200 ? (index % 20 ? 100 : 600) : 41_000)),
    );
    expect(outliers?.count).toBe(100);
    expect(parseRange(slowRange, '').lowMicros).toBe(20_000);
  });

  test('that are all alike, few or unfinished claim nothing', () => {
    expect(summary(times(50, () => 7))).toMatchObject({
      outliers: { count: 0 },
      slowRange: null,
      histogram: { counts: [50] },
    });
    expect(summary([1, 9000])).toMatchObject({ outliers: null, slowRange: null });
    const [open] = callsOf(drawCalls([{ name: 'f', at: 0, steps: [['run', 'f:1', 5]], open: true }])).names;
    expect(open).toMatchObject({
      count: 0,
      open: 1,
      longestMs: null,
      quantiles: [],
      slowest: [],
      waiting: null,
    });
  });

  test('list the slowest calls with their times, and the names by their time', () => {
    const { names } = callsOf(drawCalls(serviceScript(10)));
    expect(names.map(({ name }) => name)).toEqual(['GET /orders/:id', 'GET /health']);
    expect(names[0].slowest.slice(0, 3).map(({ ms, time }) => [ms, time])).toEqual([
      [41, 0.451],
      [41, 0.951],
      [1, 0],
    ]);
  });

  test('are refused where nothing was tracked, and a wrong name gets the right ones', () => {
    const targeted = draw('main:1 x5', { track: ['http'] });
    expect(() => callsOf(targeted)).toThrow('recorded with --track http, but');
    expect(() => callsOf({ ...targeted, notices: [{ code: 'target', message: 'No such file.' }] })).toThrow(
      'call. No such file.',
    );
    expect(() => callsOf(draw('main:1 x5'))).toThrow('Record with --track http');
    expect(callsOf(drawCalls(serviceScript(1)), { call: ['GET /'] }).notices[0].message).toBe(
      'No tracked call is named "GET /". The names are "GET /orders/:id", "GET /health".',
    );
  });
});

describe('captures', () => {
  const stream = (startedAt: number, calls: number, more: object = {}) => ({
    startedAt,
    durations: [
      durationsOf(
        'f',
        times(calls, (index) => startedAt + index),
      ),
    ],
    ...more,
  });
  const countsOf = (...streams: ReturnType<typeof stream>[]) =>
    callsOf(withDurations(...streams)).names[0].captures.map(({ count }) => count);

  test('are runs, even runs at the same time', () => {
    expect(
      countsOf(
        stream(0, 1, { run: 'a' }),
        stream(1, 2, { run: 'b', pid: 2 }),
        stream(9000, 4, { run: 'a', pid: 3 }),
      ),
    ).toEqual([5, 2]);
  });

  test('are otherwise the samplers that ran at once on different threads', () => {
    expect(countsOf(stream(0, 1), stream(500, 2, { threadId: 1 }), stream(2000, 4), stream(3000, 8))).toEqual(
      [3, 4, 8],
    );
  });

  test('share the buckets of the whole', () => {
    const { histogram, captures } = callsOf(withDurations(stream(0, 30), stream(5000, 70))).names[0];
    expect(histogram.counts).toEqual(
      captures[0].counts.map((count, bucket) => count + captures[1].counts[bucket]),
    );
    expect([captures[0].counts[0], captures[1].counts[0]]).toEqual([30, 0]);
  });

  test('that timed one thread at once are warned of', () => {
    const codes = (second: number) =>
      callsOf(withDurations(stream(0, 1), stream(second, 1))).notices.map(({ code }) => code);
    expect([codes(500), codes(1000)]).toEqual([['overlapping-captures'], []]);
  });
});

import { describe, expect, test } from 'vitest';
import { type DiffOptions, diffRuns, gateRuns } from '../../../src/analysis/diff/diff';
import type { Diff } from '../../../src/analysis/diff/result';
import { type RunInput, runsIn } from '../../../src/analysis/diff/runs';
import { headline, totalSentence } from '../../../src/phrases/diff';
import type { Stream } from '../../../src/profile/model';
import { draw } from '../../support/drawn';
import { drawCalls, durationsOf, type ScriptedCall } from '../../support/drawn-calls';

const HANDLE = 'parserOnIncoming:9@node:_http_server > handle:2';
const HTTP = { track: ['http'] };
let runs = 0;

const runOf = (script: readonly ScriptedCall[], changes: Partial<Stream> = HTTP) =>
  runsIn(drawCalls(script, { id: String(runs++), ...changes }));

/** Requests back to back for two seconds. Each takes `priceMs`, and 2 ms that no change touches. */
function load(priceMs: number, nameOf: (index: number) => string | null = () => 'GET /a'): ScriptedCall[] {
  return Array.from({ length: 2000 / (priceMs + 2) }, (_, index) => ({
    name: nameOf(index),
    at: index * (priceMs + 2),
    steps: [
      ['run', `${HANDLE} > price:3`, priceMs],
      ['run', `${HANDLE} > render:4`, 2],
    ],
  }));
}

const diff = (before: RunInput[], after: RunInput[], options?: DiffOptions) =>
  diffRuns({ before, after }, options);
const noticeOf = ({ notices }: Diff, wanted: string) => notices.find(({ code }) => code === wanted)?.message;
const unitsOf = ({ unit, counted, before, after }: Diff) => [unit, counted, before.units, after.units];
const PER_RUN = ['run', null, 1, 1];

describe('with tracked requests', () => {
  const [slow, fast] = [runOf(load(8)), runOf(load(3))];

  test('a fix that doubles the requests served halves the time, and no site gets slower', () => {
    const result = diff(slow, fast);
    expect(unitsOf(result)).toEqual(['unit', 'request', 200, 400]);
    expect(result.total).toMatchObject({ beforeMs: 10, afterMs: 5, change: 'faster' });
    expect(result.causes).toMatchObject([{ after: { function: 'price' }, change: 'faster' }]);
    expect(headline(result)).toContain('time per request, from 1 run (200 requests, 2,000 samples) before');
    expect(noticeOf(result, 'no-work-count')).toBeUndefined();
  });

  test('given units overrule them, and a gate keeps to whole runs', () => {
    expect(unitsOf(diff(slow, fast, { units: { before: 1, after: 1 } }))).toEqual(['unit', null, 1, 1]);
    const side = (priceMs: number) => [0, 1, 2].flatMap(() => runOf(load(priceMs)));
    const gated = gateRuns({ before: side(8), after: side(3) }, 0.05);
    expect([gated.unit, noticeOf(gated, 'no-work-count')]).toEqual(['run', undefined]);
  });

  test('a helper inside them is not counted', () => {
    const [
      {
        data,
        streams: [stream],
      },
    ] = runOf(load(3));
    const durations = [...stream.tracked!.durations, durationsOf('app.js:price', Array<number>(900).fill(5))];
    const withHelper = runsIn({
      ...data,
      streams: [{ ...stream, tracked: { ...stream.tracked!, durations } }],
    });
    expect(unitsOf(diff(slow, withHelper))).toEqual(['unit', 'request', 200, 400]);
  });

  test('a range of time counts those that ended in it', () => {
    const result = diff(slow, fast, { from: 0.501 });
    expect(unitsOf(result)).toEqual(['unit', 'request', 150, 300]);
    expect(noticeOf(result, 'estimated-requests')).toBeUndefined();
  });

  test('a range that reaches the end of a file counts a request that ended just past it', () => {
    const cutEarly = runOf(load(3), { ...HTTP, durationMicros: 1_999_000 });
    expect(unitsOf(diff(slow, cutEarly, { from: 0.501 }))).toEqual(['unit', 'request', 150, 300]);
  });

  test('a count that rests on a lot says its error, or is not used', () => {
    const drawn = (weight: number) =>
      runOf(load(3).map((call, index) => ({ ...call, weight: index % weight === 0 ? weight : 0 })));
    const result = diff(slow, drawn(2), { from: 0.501 });
    expect(unitsOf(result)).toEqual(['unit', 'request', 150, 300]);
    expect(noticeOf(result, 'estimated-requests')).toContain('off by 6.5%');
    expect(noticeOf(diff(slow, drawn(50), { from: 0.501 }), 'no-work-count')).toContain('too short to count');
  });

  test('another mix of routes is told of, and --call counts one route', () => {
    const mixed = runOf(load(3, (index) => (index % 2 ? 'GET /a' : 'GET /b')));
    expect(noticeOf(diff(slow, mixed), 'request-mix')).toContain(
      '"GET /a" is 100% of them before and 50% after',
    );
    const one = diff(slow, mixed, { call: ['GET /a'] });
    expect([one.after.units, one.total.afterMs, noticeOf(one, 'request-mix')]).toEqual([200, 5, undefined]);
  });

  test("a batch job's health checks are no measure of its work", () => {
    const job = (checks: number) =>
      runOf([
        ...Array.from({ length: checks }, (_, at): ScriptedCall => ({
          name: 'GET /health',
          at,
          steps: [['run', 'health:2', 1]],
        })),
        { name: null, at: checks, steps: [['run', 'crunch:2', 50 * checks]] },
      ]);
    const result = diff(job(20), job(40));
    expect([unitsOf(result), result.total.ratio]).toEqual([PER_RUN, 2]);
    expect(noticeOf(result, 'requests-not-counted')).toContain('most of the busy time was outside them');
  });
});

describe('with no count of work', () => {
  const untracked = (priceMs: number) =>
    runOf(
      load(priceMs, () => null),
      {},
    );

  test('calls of a function are not taken for one', () => {
    const helper = (priceMs: number) =>
      runOf(
        load(priceMs, () => 'app.js:price'),
        { track: ['app.js:price'] },
      );
    expect(unitsOf(diff(helper(8), helper(3)))).toEqual(PER_RUN);
  });

  test('servers that ran equally long get no verdict, and are told how to get one', () => {
    const result = diff(untracked(8), untracked(3));
    expect(totalSentence(result)).toContain('cannot tell which side is faster');
    expect(noticeOf(result, 'no-work-count')).toMatch(/--track http.*--units/);
    expect(noticeOf(diff(runOf(load(8)), untracked(3)), 'no-work-count')).toContain('only some runs');
  });

  test('other programs, and servers that ran for different times, keep their verdict', () => {
    const run = (drawing: string) => runsIn(draw(drawing));
    const loadsHttp = ':1@node:_http_server x20\nmain:2 x900';
    for (const result of [
      diff(run(loadsHttp), run(loadsHttp)),
      diff(run(`${HANDLE} x900`), run(`${HANDLE} x500`)),
    ])
      expect([unitsOf(result), noticeOf(result, 'no-work-count')]).toEqual([PER_RUN, undefined]);
  });
});

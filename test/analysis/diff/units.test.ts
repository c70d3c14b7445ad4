import { describe, expect, test } from 'vitest';
import { type DiffOptions, diffRuns } from '../../../src/analysis/diff/diff';
import type { Diff } from '../../../src/analysis/diff/result';
import { type RunInput, runsIn } from '../../../src/analysis/diff/runs';
import { basisSentences, verdictSentence } from '../../../src/phrases/diff';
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
      ['run', 'parserOnIncoming:9@node:_http_server > handle:3 > render:4', 2],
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

  test('the advice on noise is one that a server can follow', () => {
    expect(noticeOf(diff(slow, fast), 'one-run')).toMatch(/several load tests into it with -o\./);
  });

  test('a fix that doubles the requests served halves the time, and no site gets slower', () => {
    const result = diff(slow, fast);
    expect(unitsOf(result)).toEqual(['unit', 'request', 200, 400]);
    expect(result.total).toMatchObject({ beforeMs: 10, afterMs: 5, change: 'faster' });
    expect(result.causes).toMatchObject([{ after: { function: 'price' }, change: 'faster' }]);
    expect(verdictSentence(result)).toContain('Faster: busy time per request went from 10.0 ms to 5.00 ms');
    expect(basisSentences(result)[0]).toContain('1 run (200 requests, 2,000 samples) before');
    expect(noticeOf(result, 'no-work-count')).toBeUndefined();
  });

  test('given units overrule them', () => {
    expect(unitsOf(diff(slow, fast, { units: { before: 1, after: 1 } }))).toEqual(['unit', null, 1, 1]);
  });

  test('a gate counts them only if their number varies, as it does under a load of fixed length', () => {
    const side = (priceMs: number, fewer: number[]) =>
      fewer.flatMap((from) => runOf(load(priceMs).slice(from)));
    const gated = (fewer: number[]) => diff(side(3, fewer), side(8, fewer), { gate: {} });
    expect(gated([0, 0, 0])).toMatchObject({ unit: 'run', verdict: 'no-clear-change' });
    expect(gated([0, 1, 2])).toMatchObject({ counted: 'request', gate: { passed: false } });
  });

  test('neither start-up nor a timer gets faster because more requests were served', () => {
    const served = (requests: number) =>
      runOf([
        { name: null, at: 0, steps: [['run', 'boot:2', 1000]] },
        ...load(3)
          .slice(0, requests)
          .map((call) => ({ ...call, at: 1000 + call.at })),
        { name: null, at: 3000, steps: [['run', 'tick:2 > flush:2', 1000]] },
      ]);
    const result = diff(served(50), served(400));
    expect(result).toMatchObject({ verdict: 'no-clear-change', total: { beforeMs: 25, afterMs: 7.5 } });
    expect(result.sites.filter(({ change }) => change)).toEqual([]);
  });

  test('a label is said not to choose among them', () => {
    expect(noticeOf(diff(slow, fast, { label: ['tenant='] }), 'unapplied-filter')).toContain(
      'divided by all',
    );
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

describe('with other tracked calls', () => {
  const jobs = (count: number, priceMs: number, name = 'job'): ScriptedCall[] =>
    Array.from({ length: count }, (_, index) => ({
      name,
      at: index * (priceMs + 2),
      steps: [
        ['run', 'work:2 > price:3', priceMs],
        ['run', 'work:3 > render:4', 2],
      ],
    }));
  const worker = (script: ScriptedCall[]) => runOf(script, {});

  test('those that hold most of the time count the work', () => {
    const result = diff(worker(jobs(100, 18)), worker(jobs(400, 3)));
    expect(unitsOf(result)).toEqual(['unit', 'call', 100, 400]);
    expect(verdictSentence(result)).toContain(
      'Faster: busy time per call of "job" went from 20.0 ms to 5.00 ms',
    );
    expect(result.causes).toMatchObject([{ after: { function: 'price' } }]);
    expect(noticeOf(result, 'call-count')).toBeUndefined();
  });

  test('a count that the change itself may have altered is told of', () => {
    expect(noticeOf(diff(worker(jobs(400, 3)), worker(jobs(100, 3))), 'call-count')).toMatch(
      /400 .* 100 .*--units 1/,
    );
  });

  test('calls inside them are not counted', () => {
    const withQueries = (each: number) =>
      worker(
        jobs(100, 8).flatMap((job, index) => [
          job,
          ...Array.from({ length: each }, (_, query): ScriptedCall => ({
            name: 'query',
            at: job.at + query,
            parent: index * (each + 1),
            steps: [['run', 'work:2 > price:3', 1]],
          })),
        ]),
      );
    expect(diff(withQueries(8), withQueries(2))).toMatchObject({
      countedNames: ['job'],
      before: { units: 100 },
      after: { units: 100 },
    });
  });

  test('a helper that holds less of the time is not counted, nor are names that differ between the sides', () => {
    const program = (calls: number) =>
      worker([
        ...jobs(calls, 3, 'app.js:price'),
        { name: null, at: 5 * calls, steps: [['run', 'main:9', 1500]] },
      ]);
    expect(unitsOf(diff(program(200), program(20)))).toEqual(PER_RUN);
    expect(unitsOf(diff(worker(jobs(100, 3)), worker(jobs(200, 3, 'other'))))).toEqual(PER_RUN);
  });

  test('a gate fails fixed work that makes more of them', () => {
    const side = (calls: number) => [0, 1, 2].flatMap(() => worker(jobs(calls, 3)));
    expect(diff(side(100), side(200), { gate: {} })).toMatchObject({ unit: 'run', gate: { passed: false } });
  });
});

describe('with no count of work', () => {
  const untracked = (priceMs: number) =>
    runOf(
      load(priceMs, () => null),
      {},
    );

  test('servers that ran equally long get no verdict, and are told how to get one', () => {
    const result = diff(untracked(8), untracked(3));
    expect(result).toMatchObject({ verdict: 'cannot-tell', total: { change: null }, causes: [] });
    expect(diff(untracked(98), untracked(3)).sites.filter(({ change }) => change)).toEqual([]);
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

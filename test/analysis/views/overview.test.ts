import { describe, expect, test } from 'vitest';
import { Selection } from '../../../src/analysis/shares/selection';
import { noticesOf } from '../../../src/analysis/views/notices';
import { overviewOf } from '../../../src/analysis/views/overview';
import type { ProfileData } from '../../../src/profile/model';
import { draw, drawStream, fileOf, read } from '../../support/drawn';

const overview = (data: ProfileData, clock?: 'cpu') => overviewOf(new Selection(data, { clock }));

test('every instant is accounted for', () => {
  const data = draw(`a:1 > b:1 x50
    a:1 > b x10
    a > b:1 x4
    unreadable/ > b:1 x6
    native/uv_run x30 native blocked
    - x90 idle
    - x3 own
    - x8 dropped
    - x2 missed`);
  expect(overview(data)).toMatchObject({
    samples: 100,
    instants: { placed: 80, unplaced: 20, idle: 90, own: 3, dropped: 8, missed: 2, offCpu: 0 },
    idleFraction: 0.45,
    callerColumnFraction: 0.9,
    outsideJavaScript: { hits: 30, leaves: [{ name: 'uv_run', hits: 30 }] },
    unplacedFunctions: [
      { function: 'b', hits: 10 },
      { function: 'a', hits: 4 },
    ],
  });
  expect(overview(data, 'cpu')).toMatchObject({ samples: 70, instants: { offCpu: 30 }, idleFraction: 0.45 });
});

test('a caller with a line and no column does not count as having one', () => {
  expect(overview(draw('a:1:0 > b:1 x1\na:2 > b:1:0 x3')).callerColumnFraction).toBe(0.75);
});

test('a speedup is of the run only when one thread was busy nearly throughout', () => {
  expect(overview(draw('a:1 x99\n- x1 idle')).speedupOf).toBe('run');
  expect(overview(draw('a:1 x80\n- x20 idle')).speedupOf).toBe('busy time');
  expect(overview(draw('a:1 x80\na:1 x20 native blocked'), 'cpu').speedupOf).toBe('sampled CPU time');
  expect(overview(read(fileOf(drawStream('a:1 x9'), drawStream('a:1 x9', { threadId: 1 })))).speedupOf).toBe(
    'busy time',
  );
});

describe('CPU and cost', () => {
  function measured(startMs: number, ms: number, processMs: number, threadMs: number, identity: object = {}) {
    const writer = drawStream('a:1 x1', { startedAt: startMs, ...identity });
    writer.usage({
      timeMicros: 1000 * ms,
      processCpuMicros: 1000 * processMs,
      threadCpuMicros: 1000 * threadMs,
      threadSystemMicros: 1000,
      collectorCpuMicros: 5000,
      handlerMicros: 8 * ms,
      otherOwnMicros: 2 * ms,
      signals: ms,
    });
    return writer;
  }

  test('of one thread', () => {
    expect(overview(read(fileOf(measured(0, 1000, 1500, 900))))).toMatchObject({
      cpu: { sampledThreadsMs: 900, sampledSystemMs: 1, otherThreadsMs: 595 },
      cost: { handlerMs: 8, otherMs: 2, fraction: 0.01, collectorMs: 5, signals: 1000 },
    });
  });

  test.each([
    ['a worker', () => measured(200, 500, 1000, 400, { threadId: 1 }), 1300, 190],
    ['another process', () => measured(200, 500, 1000, 400, { pid: 11 }), 1300, 1190],
    ['a later recording', () => measured(1000, 1000, 1000, 400), 1300, 1190],
    ['an overlapping sampler', () => measured(200, 500, 1000, 400), 900, 595],
    ['a worker sampled at another time', () => measured(5000, 500, 1000, 400, { threadId: 1 }), 1300, null],
  ])('counts nothing twice with %s', (_, other, sampledThreadsMs, otherThreadsMs) => {
    const { cpu } = overview(read(fileOf(measured(0, 1000, 1500, 900), other())));
    expect(cpu).toMatchObject({ sampledThreadsMs, otherThreadsMs });
  });

  test('stay unknown where they were not recorded', () => {
    expect(overview(draw('a:1 x1'))).toMatchObject({ cpu: null, cost: null });
  });
});

describe('notices', () => {
  const noticesIn = (data: ProfileData) => noticesOf(overview(data), new Selection(data));

  test.each([
    ['few-samples', 'about 25 s', () => draw('a:1 x100\n- x900 idle')],
    ['few-samples', 'No busy sample', () => draw('- x900 idle')],
    [
      'approximate',
      'inspector engine ran instead of the native one (no addon)',
      () => draw('a:1 x500', { engine: 'inspector', engineReason: 'no addon.' }),
    ],
    ['crowded', '40%', () => draw('a:1 x300\na:1 x200 javascript waitingForCpu')],
    ['dropped', '1 sample.', () => draw('a:1 x500\n- x1 dropped')],
    ['missed', '2.0%', () => draw('a:1 x490\n- x10 missed')],
    ['unplaced', '10% in b (/srv/b.js:1)', () => draw('a:1 x450\na:1 > b x50')],
    ['deep-stacks', '500 samples', () => draw('a:1 > omitted/ > b:1 x500')],
    [
      'mixed-rates',
      '100 a second',
      () => read(fileOf(drawStream('a:1 x500', { rate: 100 }), drawStream('a:1 x9'))),
    ],
  ])('%s: %s', (code, text, data) => {
    expect(noticesIn(data())).toMatchObject([{ code, message: expect.stringContaining(text) }]);
  });

  test('a sound profile has none', () => {
    expect(noticesIn(draw('a:1 x500\na x1\n- x1 missed'))).toEqual([]);
  });
});

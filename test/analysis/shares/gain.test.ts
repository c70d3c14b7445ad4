import { describe, expect, test } from 'vitest';
import type { SampleChoice } from '../../../src/analysis/shares/selection';
import { croppedToRange } from '../../../src/analysis/select/time-window';
import { wholeRunSentences } from '../../../src/phrases/run';
import type { ProfileData } from '../../../src/profile/model';
import { SampleKind } from '../../../src/profile/records';
import { gainFromSites } from '../../../src/query/follow-ups';
import { ask } from '../../../src/query/questions';
import { Reader } from '../../../src/query/reader';
import type { StreamWriter } from '../../../src/wire/stream-writer';
import { drawStream, fileOf, read } from '../../support/drawn';
import { type DrawnUsage, withUsage } from '../../support/drawn-usage';

const START = 1_700_000_000_000;
const HALVES = 'a:1 x500\nb:1 x500';

const thread = (usage: Partial<DrawnUsage>, description: object = {}) =>
  withUsage(drawStream(HALVES, description), { at: 1000, process: 2000, thread: 1000, ...usage });
const dataOf = (...writers: StreamWriter[]) => read(fileOf(...writers));

function reportOn(data: ProfileData, filters: SampleChoice = {}) {
  return ask(new Reader(data), 'report', { clock: 'cpu', size: 'complete', ...filters });
}

/** The speedup from removing `a`, and what it is of. */
function gainOfA(data: ProfileData, filters?: SampleChoice) {
  const { sites, overview } = reportOn(data, filters);
  const { speedup } = sites.find((site) => site.function === 'a')!;
  return [speedup && Number(speedup.toFixed(3)), overview.speedupOf];
}

describe('a gain under the CPU clock', () => {
  test("is of the process's CPU time, in findings, joint gains and sites alike", () => {
    const data = dataOf(thread({}));
    const { findings, sites } = reportOn(data);
    expect(gainOfA(data)).toEqual([1.333, 'CPU time']);
    expect(findings[0].site).toEqual(sites[0]);
    expect(findings[1].joint).toMatchObject({ fraction: 1, speedup: 2 });
    expect(gainFromSites(new Reader(data).scope({ clock: 'cpu' }), [0, 1]).speedup).toBe(2);
    const [low, high] = sites[0].speedupInterval;
    expect([low, high!].map((end) => end.toFixed(2))).toEqual(['1.30', '1.37']);
  });

  test("leaves out the profiler's own collection", () => {
    expect(gainOfA(dataOf(thread({ helpers: [0, 1000] })))).toEqual([2, 'CPU time']);
  });

  test("counts the thread pool's samples once", () => {
    const data = dataOf(thread({}));
    const [stream] = data.streams;
    const kind = stream.samples.kind.map((one, row) => (row === 0 ? SampleKind.pool : one));
    const gainWith = (processCpuMicros: number) => {
      const usage = { ...stream.usage!, threadCpuMicros: 500_000, poolMicros: 530_000, processCpuMicros };
      return gainOfA({ ...data, streams: [{ ...stream, usage, samples: { ...stream.samples, kind } }] })[0];
    };
    // The pool's 530 ms drew 500 samples by chance. The difference is no further work.
    expect([2_030_000, 1_030_000].map(gainWith)).toEqual([1.333, 2]);
  });

  test("may reach as far as if V8's helpers shrank in step", () => {
    const [{ speedup, speedupInterval }] = reportOn(dataOf(thread({ helpers: [1000, 0, 0, 0, 1000] }))).sites;
    expect([speedup, ...speedupInterval].map((value) => value!.toFixed(1))).toEqual(['1.3', '1.3', '2.1']);
  });

  test.each([
    ['two processes', [thread({}), thread({ process: 1000 }, { pid: 11 })], {}, 1.5],
    ['one of two processes', [thread({}), thread({ process: 1000 }, { pid: 11 })], { pid: [11] }, 2],
    ['two threads', [thread({ process: 3000 }), thread({ process: 3000 }, { threadId: 1 })], {}, 1.5],
    [
      'rotated files',
      [0, 1].map((part) =>
        thread({ process: 1000 + 2000 * part }, { series: '0000000a', part, startedAt: START + 1000 * part }),
      ),
      {},
      1.333,
    ],
  ])('counts each process once with %s', (_, writers, filters, speedup) => {
    expect(gainOfA(dataOf(...writers), filters)).toEqual([speedup, 'CPU time']);
  });

  describe('with a range of time', () => {
    // Other threads work only in the second half.
    const data = dataOf(
      withUsage(
        drawStream('a:1 x250\nb:1 x250\na:1 x250\nb:1 x250'),
        { at: 500, process: 500, thread: 500 },
        { at: 1000, process: 1500, thread: 1000 },
      ),
    );

    test('is of the CPU time in that range', () => {
      expect(gainOfA(data, { to: 0.5 })).toEqual([2, 'CPU time']);
      expect(gainOfA(data, { from: 0.5 })).toEqual([1.333, 'CPU time']);
      const cropped = croppedToRange({ ...data, range: { from: START + 500, to: Infinity } });
      expect(gainOfA(cropped)).toEqual([1.333, 'CPU time']);
    });

    test('has no CPU time if the range misses the recording', () => {
      expect(reportOn(data, { from: 5 }).overview.cpu).toBeNull();
    });

    test('is of the selected time if the range is too short to tell that', () => {
      expect(gainOfA(data, { from: 0.5, to: 0.6 })[1]).toBe('selected time');
    });
  });

  test("says what it is of where the process's CPU time is not known", () => {
    const workers = dataOf(thread({}), thread({}, { threadId: 1 }));
    expect(gainOfA(workers, { thread: [1] })).toEqual([2, 'selected time']);
    expect(gainOfA(dataOf(drawStream(`${HALVES}\n- x500 idle`)))).toEqual([2, 'sampled CPU time']);
    expect(gainOfA(dataOf(thread({})), { clock: 'wall' })).toEqual([2, 'run']);
  });
});

test.each([
  [[900, 0, 200, 400, 250], "900 ms on V8's helpers (600 ms collecting, 250 ms compiling), 100 ms on others"],
  [[1000, 0], "1.0 s on V8's helpers"],
  [undefined, "1.0 s on others (libuv's pool, V8's helpers)"],
])('the CPU time of other threads is divided as far as it was measured: %j', (helpers, phrase) => {
  const report = reportOn(dataOf(thread({ helpers })));
  expect(report.overview.cpu!.otherThreadsMs).toBe(1000);
  expect(wholeRunSentences(report)).toContain(`CPU: 1.0 s on sampled threads, ${phrase}.`);
});

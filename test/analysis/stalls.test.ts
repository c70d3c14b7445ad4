import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type Stalls, stallsOf } from '../../src/analysis/stalls/stalls';
import { SampleKind } from '../../src/profile/records';
import { stallsReport } from '../../src/report/stalls';
import { Terminal } from '../../src/report/terminal';
import { TerminalLayout } from '../../src/report/terminal-layout';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream, draw, drawnTraceId, fileOf, read } from '../support/drawn';
import { drawSeries, START } from '../support/drawn-series';
import { textReport } from '../support/printed';

const terminal = new Terminal({ columns: 200 });
/** A sample each millisecond. */
const busy = (line: string, count: number) => `${line.replace(/( \w+ \w+)?$/, ' x1$1')}\n`.repeat(count);
const IDLE = '^ - x1 idle\n'.repeat(600);
const partsOf = (drawings: string[], skipped = -1) =>
  read(Buffer.concat(Object.values(drawSeries(drawings)).filter((_, part) => part !== skipped)));
const textOf = (stalls: Stalls) => stallsReport(stalls, new TerminalLayout(terminal));

describe('a stall', () => {
  test('names the traces that held the loop, if any did', () => {
    const inTraces = 'f:1 x1 {@a1=x}\nf:1 x1 {@a2=y}\nf:1 x1 {@a1=x}\nf:1 x1 {@b1=x}\n'.repeat(20);
    const all = stallsOf(partsOf([IDLE + inTraces + IDLE + busy('f:1', 60) + IDLE]));
    const [a, b] = ['a', 'b'].map(drawnTraceId);
    expect(all.stalls.map(({ traces }) => traces)).toEqual([
      [
        { traceId: a, hits: 60 },
        { traceId: b, hits: 20 },
      ],
      undefined,
    ]);
    expect(textOf(all)).toContain(`Traces: ${a} 75%; ${b} 25%.`);
  });

  test('has bounds, and the site worth changing rather than the root', () => {
    const data = partsOf([
      IDLE +
        busy('main:1 > route:2 > parse:3 > native/Parse native user', 80) +
        busy('main:1 > route:3', 5) +
        IDLE,
    ]);
    const [stall] = stallsOf(data).stalls;
    expect(stall).toMatchObject({
      startedAt: START + 600,
      ms: 84,
      atMostMs: 86,
      samples: 85,
      startUp: false,
      ongoing: false,
    });
    expect(stall.sites).toMatchObject([{ function: 'parse', line: 3, hits: 80 }]);
    expect(stallsOf(data, { over: '85ms' }).count).toBe(0);
    expect(textOf(stallsOf(data))).toContain('1. 84 to 86 ms at 2026-03-01 14:00:00.600 UTC');
    expect(textReport(data, {}, terminal)).toMatch(
      /The event loop stalled once, for 84 ms. 94% of that was in .*parse.js:3:1/,
    );
  });

  test('is not a run of short turns', () => {
    expect(stallsOf(partsOf([IDLE + `^ ${busy('a:1', 40)}`.repeat(10)])).count).toBe(0);
  });

  test('is joined across parts, but not across a missing one', () => {
    const parts = [IDLE + busy('a:1', 60), busy('a:1', 30), busy('a:1', 70) + IDLE];
    expect(stallsOf(partsOf(parts)).stalls).toMatchObject([{ ms: 159, atMostMs: 161, samples: 160 }]);
    expect(stallsOf(partsOf(parts), { from: 0.67, to: 0.68 }).stalls).toMatchObject([{ ms: 159 }]);
    expect(stallsOf(partsOf(parts), { from: 0.8 }).count).toBe(0);
    expect(stallsOf(partsOf(parts, 1))).toMatchObject({
      stalls: [
        { ms: 69, atMostMs: null, ongoing: false, startUp: false },
        { ms: 59, atMostMs: null, ongoing: true },
      ],
      notices: [{ code: 'missing-parts' }],
    });
  });

  test('at start-up, or in a script, is left out of the default report', () => {
    const loading = busy('run:1@node:internal/modules/esm/module_job > top:1', 100);
    const scripts = [busy('top:1', 100) + IDLE, `${busy('boot:1', 2)}^ - x1 idle\n${loading}${IDLE}`];
    for (const script of scripts)
      expect(stallsOf(partsOf([script])).stalls).toMatchObject([{ startUp: true }]);
    expect(stallsOf(partsOf([`boot:1 x1\n${IDLE}serve:1 x1\n${IDLE}${loading}`])).stalls).toMatchObject([
      { startUp: false },
    ]);
    for (const script of [...scripts, `boot:1 x1\n^ - x5 idle\n${busy('compute:1', 900)}`])
      expect(textReport(partsOf([script]), {}, terminal)).not.toContain('stalled');
  });

  test('tells a starved process, and many callbacks, when the samples do', () => {
    const textFor = (stall: string) => textOf(stallsOf(partsOf([IDLE + stall + IDLE])));
    expect(textFor(busy('a:1 javascript waitingForCpu', 60))).toContain('starved of CPU');
    expect(textFor((busy('a:1', 4) + busy('b:1', 4)).repeat(10))).toContain('many short callbacks');
    expect(textFor((busy('a:1 > b:1', 4) + busy('a:2 > c:1', 4)).repeat(10))).not.toMatch(
      /many short|starved/,
    );
  });

  test('is summed up with the others of its site', () => {
    const turn = (site: string, ms: number) =>
      `^ ${busy(`main:1 > ${site} > native/Run native user`, ms + 1)}`;
    const stalls = stallsOf(partsOf([IDLE + turn('route:1', 60).repeat(30) + turn('route:2', 400) + IDLE]), {
      top: 2,
    });
    expect(stalls).toMatchObject({
      count: 31,
      totalMs: 2200,
      longestMs: 400,
      stalls: [{ ms: 400 }, { ms: 60 }],
    });
    expect(stalls.causes).toMatchObject([
      { line: 1, stalls: 30, longestMs: 60 },
      { line: 2, stalls: 1, longestMs: 400 },
    ]);
  });

  test.each([
    [{ engine: 'inspector' }, 'the inspector engine does not mark them'],
    [{ turns: true, until: 'a>1ms' }, 'a conditional capture'],
    [{}, 'the recording does not mark them'],
  ])('cannot be told from %o', (description, why) => {
    expect(() => stallsOf(draw(busy('a:1', 100), description))).toThrow(why);
  });

  test('lies within its bounds, wherever samples and cuts fall', () => {
    const turn = fc.record({
      idle: fc.oneof(fc.constant(0), fc.nat(20_000)),
      work: fc.integer({ min: 1, max: 40_000 }),
    });
    const gaps = fc.array(fc.integer({ min: 100, max: 9000 }), { minLength: 5 });
    const property = fc.property(
      fc.array(turn, { minLength: 5 }),
      gaps,
      fc.integer({ min: 9000, max: 90_000 }),
      (turns, gaps, period) => {
        let end = 0;
        const work = turns.map(({ idle, work }) => ({ from: (end += idle), to: (end += work) }));
        const writers = Array.from({ length: Math.ceil(end / period) }, (_, part) => {
          return new StreamWriter(
            describeStream({ turns: true, series: 'a', part, startedAt: (part * period) / 1000 }),
          );
        });
        const seen = work.map((): number[] => []);
        for (let [time, count, last] = [0, 0, -1]; time < end; time += gaps[count++ % gaps.length]) {
          const index = work.findIndex(({ to }) => time < to);
          const kind = time < work[index].from ? SampleKind.idle : SampleKind.native;
          if (kind !== SampleKind.idle) seen[index].push(time);
          writers[Math.floor(time / period)].sample({
            kind,
            timeMicros: time % period,
            newTurn: index !== last,
          });
          last = index;
        }
        for (const writer of writers) writer.end(period);
        const { stalls } = stallsOf(read(fileOf(...writers)), { over: '9999.5us' });
        expect(stalls.length).toBe(seen.filter((times) => times.at(-1)! - times[0] >= 10_000).length);
        for (const { startedAt, ms, atMostMs } of stalls) {
          const { from, to } = work.find(({ to }) => Math.round(1000 * startedAt) < to)!;
          expect([ms <= (to - from) / 1000, (atMostMs ?? Infinity) >= (to - from) / 1000]).toEqual([
            true,
            true,
          ]);
        }
      },
    );
    fc.assert(property, { seed: 8, numRuns: 100 });
  });
});

import { describe, expect, test } from 'vitest';
import { diffRuns, gateRuns } from '../../../src/analysis/diff/diff';
import type { SiteChange } from '../../../src/analysis/diff/result';
import { runsIn } from '../../../src/analysis/diff/runs';
import { QUIET, Simulation } from '../../stats/simulated-runs';
import { draw, drawStream, fileOf, read } from '../../support/drawn';

/** Milliseconds by stack. */
type Program = Record<string, number>;

function runOf(program: Program, description?: object) {
  const lines = Object.entries(program).map(([stack, ms]) => `${stack} x${Math.round(ms)}`);
  return runsIn(draw(lines.join('\n'), description));
}

/** Five runs that differ by a few percent. */
function runsOf(program: Program, description?: object) {
  return [1, 1.02, 0.98, 1.01, 0.99].flatMap((speed) =>
    runOf(Object.fromEntries(Object.entries(program).map(([stack, ms]) => [stack, speed * ms])), description),
  );
}

const nameOf = ({ before, after }: SiteChange) => `${(after ?? before)!.function}:${(after ?? before)!.line}`;
const codesOf = ({ notices }: { notices: { code: string }[] }) => notices.map(({ code }) => code);

const SIGN = 'main:2 > handle:3 > sign:4 > hash:5';
const CACHE = 'main:2 > handle:4 > cache:4 > hash:5';
const PARSE = 'main:2 > handle:5 > parse:2';
const shop = { [SIGN]: 200, [CACHE]: 300, [PARSE]: 500 };

describe('diff', () => {
  test('compares times, so that removing one site leaves the others unchanged', () => {
    const diff = diffRuns({ before: runsOf(shop), after: runsOf({ [SIGN]: 200, [CACHE]: 300 }) });
    expect(diff.total).toMatchObject({ ratio: expect.closeTo(0.5, 3), change: 'faster' });
    expect(diff.causes).toMatchObject([{ before: { function: 'parse' }, after: null, ratio: 0, afterMs: 0 }]);
    expect(diff.sites.find((site) => nameOf(site) === 'sign:4')).toMatchObject({
      beforeMs: 200,
      afterMs: 200,
      change: null,
    });
  });

  test('gives the golden values through a whole profile', () => {
    const side = (hits: number[]) => hits.flatMap((ms) => runOf({ 'main:2': ms }));
    const { sites } = diffRuns({
      before: side([100, 110, 90, 105, 95]),
      after: side([130, 160, 120, 150, 140]),
    });
    expect(sites[0].ratioInterval).toEqual([expect.closeTo(1.207274, 5), expect.closeTo(1.623493, 5)]);
  });

  test('tests a chain of calls once, and says what one run cannot tell', () => {
    const chain = 'a:2 > b:2 > c:2 > d:2';
    const diff = diffRuns({ before: runOf({ [chain]: 100 }), after: runOf({ [chain]: 150 }) });
    expect(diff.sites.map(({ pValue }) => pValue)).toEqual(Array(4).fill(expect.closeTo(0.001883, 6)));
    expect(diff.runNoiseKnown).toBe(false);
    expect(codesOf(diff)).toContain('one-run');
  });

  test('corrects for the number of sites', () => {
    const others = Object.fromEntries(Array.from({ length: 99 }, (_, site) => [`other${site}:2`, 50]));
    const { sites } = diffRuns({
      before: runOf({ ...others, 'a:2': 100 }),
      after: runOf({ ...others, 'a:2': 150 }),
    });
    expect(sites[0]).toMatchObject({ pValue: expect.closeTo(0.1883, 3), change: null });
  });

  test('divides by the units of work, given or recorded', () => {
    const [half, whole] = [{ 'a:2': 500 }, { 'a:2': 1000 }];
    const same = { beforeMs: 5, afterMs: 5, change: null };
    const given = diffRuns(
      { before: runOf(half), after: runOf(whole) },
      { units: { before: 100, after: [200] } },
    );
    expect(given).toMatchObject({ unit: 'unit', total: same });
    const [before, after] = [runOf(half, { iterations: 100 }), runOf(whole, { iterations: 200 })];
    expect(diffRuns({ before, after })).toMatchObject({ unit: 'iteration', total: same });
    expect(() => diffRuns({ before, after: runOf(whole) })).toThrow('Only some of the runs are benchmarks');
    expect(() => diffRuns({ before, after }, { from: 0.1 })).toThrow('range of time');
    expect(() => diffRuns({ before, after }, { units: { before: [1, 2], after: 1 } })).toThrow('there are 1');
  });

  test('is not misled by the rate, idle time or lost samples', () => {
    const before = runOf({ 'a:2': 1000 });
    const totalAfter = (drawing: string, rate = 1000) =>
      diffRuns({ before, after: runsIn(draw(drawing, { rate })) }).total.afterMs;
    expect(totalAfter('a:2 x250', 250)).toBeCloseTo(1000);
    expect(totalAfter('a:2 x1000\n- x3000 idle\n- x200 own')).toBeCloseTo(1000);
    expect(totalAfter('a:2 x500\n- x500 dropped')).toBeCloseTo(1000);
    expect(totalAfter('a:2 x500\n- x500 missed')).toBeCloseTo(1000);
  });

  test('keeps times true under a filter and the CPU clock', () => {
    const sides = { before: runOf(shop), after: runsIn(draw(`${SIGN} x400\n${PARSE} x500 native blocked`)) };
    expect(diffRuns(sides, { focus: ['sign'] }).total).toMatchObject({ beforeMs: 200, afterMs: 400 });
    expect(diffRuns(sides, { clock: 'cpu' }).total).toMatchObject({ beforeMs: 1000, afterMs: 400 });
    expect(() => diffRuns(sides, { thread: [7] })).toThrow('no busy sample');
  });

  test('tells runs in one file apart, and keeps the threads of each together', () => {
    const streams = ['a', 'a', 'b', 'b'].map((run, threadId) => drawStream('work:2 x100', { run, threadId }));
    const runs = runsIn(read(fileOf(...streams)));
    expect(diffRuns({ before: runs, after: runs })).toMatchObject({
      before: { runs: 2 },
      total: { beforeMs: expect.closeTo(200) },
    });
    expect(() => diffRuns({ before: [runs[0], runs[0]], after: runs })).toThrow('given twice');
  });

  test('takes fixed-period profiles only with several runs a side', () => {
    const before = runsOf(shop, { engine: 'inspector' });
    expect(() => diffRuns({ before, after: before.slice(0, 1) })).toThrow('at least 2 runs a side');
    expect(diffRuns({ before, after: before.slice(0, 2) }).approximate).toBe(true);
  });

  test('warns of runs that were not interleaved, and of differing recordings', () => {
    const before = runsOf(shop, { node: '20.0.0' });
    expect(codesOf(diffRuns({ before, after: before }))).toEqual([]);
    const after = runsOf(shop, { node: '22.0.0', startedAt: 1_800_000_000_000 });
    expect(codesOf(diffRuns({ before, after }))).toEqual(['not-interleaved', 'mixed-recordings']);
  });
});

describe('the gate', () => {
  const gate = (before: Program, after: Program, margin = 0.05) =>
    gateRuns({ before: runsOf(before), after: runsOf(after) }, margin).gate;
  const named = (before: Program, after: Program) => gate(before, after).regressions.map(nameOf);

  test('names the call, and neither its callers nor the helper that it shares', () => {
    expect(gate(shop, { ...shop, [SIGN]: 400 })).toMatchObject({
      passed: false,
      totalFailed: true,
      regressions: [
        { after: { function: 'sign', line: 4 }, ratio: 2, callers: [{ function: 'handle', line: 3 }] },
      ],
    });
  });

  test('names the helper when it is slower for all its callers', () => {
    expect(named(shop, { ...shop, [SIGN]: 400, [CACHE]: 600 })).toEqual(['hash:5']);
  });

  test('names each of several changes', () => {
    const program = {
      'main:2 > run:2': 200,
      'main:2 > run:3': 190,
      'main:2 > run:4': 180,
      'main:2 > run:5': 430,
    };
    const slower = { ...program, 'main:2 > run:2': 400, 'main:2 > run:3': 380, 'main:2 > run:4': 360 };
    expect(named(program, slower)).toEqual(['run:2', 'run:3', 'run:4']);
  });

  test('names the call when everything below it slowed down, though unevenly', () => {
    const parts = (a: number, b: number) => ({ 'main:2 > work:2': a, 'main:2 > work:3': b, 'main:3': 800 });
    expect(named(parts(100, 100), parts(260, 180))).toEqual(['main:2']);
  });

  test("names the program's call, not the package or Node below it", () => {
    const stack = 'main:2 > load:3 > read:9@/srv/node_modules/io/index.js > open:7@node:fs';
    expect(named({ ...shop, [stack]: 100 }, { ...shop, [stack]: 300 })).toEqual(['load:3']);
  });

  test('fails a slower site even if another got faster by as much', () => {
    expect(gate(shop, { ...shop, [SIGN]: 400, [PARSE]: 300 })).toMatchObject({
      passed: false,
      totalFailed: false,
    });
  });

  test('fails new work, but not a rename', () => {
    expect(named(shop, { ...shop, 'main:2 > handle:9 > audit:2': 40 })).toEqual(['audit:2']);
    const renamed = { [SIGN]: 200, [CACHE]: 300, 'main:2 > handle:7 > decode:2': 500 };
    expect(gate(shop, renamed).passed).toBe(true);
  });

  test('does not let rare sites that were missed by chance excuse new work', () => {
    const rare = (side: string) =>
      Object.fromEntries(Array.from({ length: 60 }, (_, site) => [`${side}${site}:2`, 1]));
    expect(named({ ...shop, ...rare('a') }, { ...shop, ...rare('b'), 'audit:2': 40 })).toEqual(['audit:2']);
  });

  test('allows the margin, and needs three runs a side', () => {
    expect(gate(shop, { ...shop, [SIGN]: 400 }, 1.5)).toMatchObject({ passed: true, regressions: [] });
    expect(() => gateRuns({ before: runsOf(shop).slice(3), after: runsOf(shop) }, 0.05)).toThrow(
      'at least 3',
    );
  });

  // Seeded. Rates of 5% would pass either limit but once in 1e9.
  test('in noisy runs, seldom fails identical code and nearly always names a doubled site', () => {
    const simulation = new Simulation(5);
    const stacks = [SIGN, SIGN.replace(/5$/, '6'), CACHE, CACHE.replace(/5$/, '6'), PARSE];
    const side = (factor: number) =>
      simulation
        .runs(5, [120 * factor, 80 * factor, 180, 120, 500], QUIET)
        .flatMap((hits) => runOf(Object.fromEntries(stacks.map((stack, site) => [stack, hits[site]]))));
    const gates = (factor: number) =>
      Array.from({ length: 100 }, () => gateRuns({ before: side(1), after: side(factor) }, 0.05).gate);
    expect(gates(1).filter(({ passed }) => passed).length).toBeGreaterThanOrEqual(78);
    expect(
      gates(2).filter(({ regressions }) => regressions.map(nameOf).join() === 'sign:4').length,
    ).toBeGreaterThanOrEqual(78);
  });
});

import { describe, expect, test } from 'vitest';
import { diffRuns } from '../../../src/analysis/diff/diff';
import type { GateOptions } from '../../../src/analysis/diff/gate';
import type { Diff, SiteChange } from '../../../src/analysis/diff/result';
import { runsIn } from '../../../src/analysis/diff/runs';
import { type Usage, USAGE_FIELDS } from '../../../src/profile/records';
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

const NO_USAGE = Object.fromEntries(USAGE_FIELDS.map((field) => [field, 0])) as unknown as Usage;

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

  test('tests a chain of calls once, and names it once', () => {
    const diffOf = (chain: string) =>
      diffRuns({ before: runOf({ ...shop, [chain]: 100 }), after: runOf({ ...shop, [chain]: 600 }) });
    const [short, long] = ['c:2 > d:2', 'a:2 > b:2 > c:2 > d:2'].map(diffOf);
    expect(long.causes).toMatchObject([{ after: { function: 'd' }, pValue: short.causes[0].pValue }]);
    expect(long.causes[0].callers.map((caller) => caller.function)).toEqual(['a', 'b', 'c']);
  });

  test('corrects for the number of sites', () => {
    const pValueAmong = (sites: number) => {
      const others = Object.fromEntries(Array.from({ length: sites }, (_, site) => [`other${site}:2`, 50]));
      const [before, after] = [100, 400].map((ms) => runOf({ ...others, 'a:2 > b:2': ms }));
      return diffRuns({ before, after }).sites[0].pValue;
    };
    expect(pValueAmong(200)).toBeGreaterThan(5 * pValueAmong(20));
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

  test('says one thing of noise, and warns of differing recordings', () => {
    const before = runsOf(shop, { node: '20.0.0' });
    expect(codesOf(diffRuns({ before, after: before }))).toEqual([]);
    const after = runsOf(shop, { node: '22.0.0', startedAt: 1_800_000_000_000 });
    expect(codesOf(diffRuns({ before, after }))).toEqual(['not-interleaved', 'mixed-recordings']);
    const short = runOf({ 'a:2': 50 });
    expect(diffRuns({ before: short, after: short })).toMatchObject({
      runNoiseKnown: false,
      notices: [{ code: 'one-run', message: expect.stringContaining('under 405 samples') }],
    });
  });

  test('says so if a range of time cuts the sides unequally', () => {
    const lines = (seconds: number) =>
      Array<string>(10 * seconds)
        .fill('a:2 x100')
        .join('\n');
    const sides = { before: runsIn(draw(lines(3))), after: runsIn(draw(lines(2))) };
    expect(diffRuns(sides, { to: 2 }).notices[0]).toEqual({
      code: 'uneven-range',
      message: expect.stringContaining('leaves out 1.0 s of a run before and nothing of a run after'),
    });
    for (const range of [{}, { from: 0.5 }, { to: 3 }])
      expect(codesOf(diffRuns(sides, range))).toEqual(['one-run']);
  });
});

describe('what did not change is never named', () => {
  test("a total that grew as much as the signal handler's time did", () => {
    const runAt = (work: number, handlerMicros: number) => {
      const data = draw(`${PARSE} x${1000 * work}`);
      const usage = { ...NO_USAGE, signals: 1000, handlerMicros };
      return runsIn({ ...data, streams: data.streams.map((stream) => ({ ...stream, usage })) });
    };
    const verdictAt = (handlerMicros: number) =>
      diffRuns({ before: runAt(1, 4000), after: runAt(2, handlerMicros) }).verdict;
    expect([verdictAt(4000), verdictAt(7500), verdictAt(2000)]).toEqual([
      'slower',
      'no-clear-change',
      'slower',
    ]);
  });

  const scaled = (program: Program, factor: number) =>
    Object.fromEntries(Object.entries(program).map(([stack, ms]) => [stack, factor * ms]));
  const flaggedIn = ({ total, collections, sites }: Diff) =>
    [total, collections, ...sites].filter(({ change }) => change);

  test('on a machine that ran a quarter slower, however long the runs', () => {
    const diff = diffRuns({ before: runOf(scaled(shop, 1000)), after: runOf(scaled(shop, 1250)) });
    expect([diff.verdict, flaggedIn(diff)]).toEqual(['no-clear-change', []]);
  });

  test('after a drift between two batches, which runs by turns would not have had', () => {
    const verdict = (startedAt: number) =>
      diffRuns({
        before: runsOf(shop, { startedAt: 1e12 }),
        after: runsOf(scaled(shop, 1.07), { startedAt }),
      }).verdict;
    expect([verdict(2e12), verdict(1e12)]).toEqual(['no-clear-change', 'slower']);
  });

  test('while the thread waited for a CPU, unless that is asked for', () => {
    const crowded = (waitingMs: number) =>
      runsIn(draw(`${SIGN} x1000\n${PARSE} x1000\n${SIGN} x${waitingMs} javascript waitingForCpu`));
    const sides = { before: crowded(500), after: crowded(6000) };
    const diff = diffRuns(sides);
    expect([diff.total.ratio, flaggedIn(diff), diff.after.waitingForCpuFraction]).toEqual([1, [], 0.75]);
    expect(diffRuns(sides, { kind: ['waitingForCpu'] }).total.ratio).toBeCloseTo(12);
  });

  test('when collections move to it, or when its function is compiled anew', () => {
    const run = (gcAt: string, [first, second]: number[]) =>
      runsIn(
        draw(
          `${SIGN} x100\n${PARSE} x100\n${gcAt} > gc/scavenge x900 gc\nmain:3 > loop:2 x${first}\nmain:3 > loop:3 x${second}\ntop:2 x${first}\ntop:3 x${second}`,
        ),
      );
    const sides = { before: run(SIGN, [800, 200]), after: run(PARSE, [200, 800]) };
    const diff = diffRuns(sides);
    expect([diff.collections.beforeMs, diff.total.beforeMs, flaggedIn(diff)]).toEqual([900, 3100, []]);
    expect(diffRuns(sides, { kind: ['gc'] }).sites.map(nameOf)).toContain('parse:2');
  });

  test('after a short wait for a lock, though a long new wait is named', () => {
    const run = (ms: number) =>
      runsIn(draw(`${SIGN} x500\n${PARSE} x500\nmain:3 > lock:2 x${ms} native blocked`));
    const named = (ms: number) => diffRuns({ before: run(1), after: run(ms) }).causes.map(nameOf);
    expect([named(70), named(800)]).toEqual([[], ['lock:2']]);
  });

  test('on a busy machine, whose speed varies more', () => {
    const run = (ms: number, waitingMs: number) =>
      runsIn(draw(`${SIGN} x${ms}\n${SIGN} x${waitingMs} javascript waitingForCpu`));
    const verdict = (waitingMs: number) =>
      diffRuns({ before: run(1800, waitingMs), after: run(1000, 1) }).verdict;
    expect([verdict(1), verdict(5000)]).toEqual(['faster', 'no-clear-change']);
  });

  // Seeded. A true rate of 5% would pass 33 of 200 but once in 1e9.
  test.each([1, 3])('in all but 1 of 20 comparisons on a noisy machine, with %i runs a side', (runs) => {
    const simulation = new Simulation(7);
    const means = [3000, 2000, 1200, 800, 500, 300, 200, 100];
    const side = () =>
      simulation
        .runs(runs, means, { perRun: 0.1, perSite: 0.08, slowMode: 0.01 })
        .flatMap((hits) =>
          runOf(Object.fromEntries(hits.map((ms, site) => [`main:${site + 1} > work${site}:2`, ms]))),
        );
    const diffs = Array.from({ length: 200 }, () => diffRuns({ before: side(), after: side() }));
    expect(diffs.filter((diff) => flaggedIn(diff).length > 0).length).toBeLessThanOrEqual(33);
  });
});

describe('the changes that explain a verdict', () => {
  const causesOf = (before: Program, after: Program) =>
    diffRuns({ before: runsOf(before), after: runsOf(after) }).causes;
  const inPackage = (name: string) => `${name}:9@/srv/node_modules/lib/${name}.js`;

  test('one run a side finds a large change, under any number of frames of Node', () => {
    const loader = Array.from({ length: 15 }, (_, at) => `load${at}:2@node:internal/modules/cjs/loader`).join(
      ' > ',
    );
    const run = (ms: number) => runOf({ [`${loader} > ${SIGN}`]: ms, [`${loader} > ${PARSE}`]: 500 });
    const diff = diffRuns({ before: run(1500), after: run(200) });
    expect([diff.verdict, diff.causes.map(nameOf)]).toEqual(['faster', ['hash:5']]);
  });

  test('a call that is nearly the whole of a changed total needs no more evidence than the total', () => {
    const run = (ms: number) => runOf({ 'a:2 > b:2': 0.9 * ms, 'a:2 > b:3': 0.1 * ms });
    const { verdict, causes } = diffRuns({ before: run(100), after: run(50) });
    expect([verdict, causes.length, causes[0].pValue > 0.05]).toEqual(['faster', 1, true]);
  });

  test("a loop in a callback is named, and never the frame of Node's that calls it", () => {
    const run = (lines: number, ms: number) =>
      runOf({
        ...shop,
        ...Object.fromEntries(
          Array.from({ length: lines }, (_, at) => [`timers:5@node:timers > tick:${at + 2}`, ms / lines]),
        ),
      });
    const named = (lines: number) =>
      diffRuns({ before: run(lines, 200), after: run(lines, 1000) }).causes.map(nameOf);
    expect([named(2), named(100)]).toEqual([['tick:2', 'tick:3'], []]);
  });

  test("several changes in a package are the program's one call to it", () => {
    const program = (ms: number) => ({
      ...shop,
      [`main:3 > ${inPackage('lex')}`]: ms,
      [`main:3 > ${inPackage('emit')}`]: ms,
      [`main:3 > ${inPackage('check')}`]: 200,
    });
    expect(causesOf(program(100), program(400)).map(nameOf)).toEqual(['main:3']);
  });

  test("a change too small to show in the program's call still leads back to it", () => {
    const program = (ms: number) => ({
      [`main:3 > ${inPackage('lex')} > ${inPackage('next')}`]: ms,
      [`main:3 > ${inPackage('check')}`]: 9000,
    });
    expect(causesOf(program(100), program(400))).toMatchObject([
      { after: { function: 'next' }, callers: [{ function: 'main', line: 3 }, { function: 'lex' }] },
    ]);
  });

  test('a caller is not named beside a change within it', () => {
    const program = (inner: number, rest: number) => ({
      'main:2 > work:2': inner,
      'main:2': rest,
      'main:3': 5000,
    });
    expect(causesOf(program(100, 1000), program(3000, 2000)).map(nameOf)).toEqual(['work:2']);
  });

  test('garbage collection is a change of its own', () => {
    const side = (ms: number) =>
      [0, 1, 2, 3, 4].flatMap((run) => runsIn(draw(`${SIGN} x500\n${SIGN} > gc/scavenge x${ms + run} gc`)));
    expect(diffRuns({ before: side(500), after: side(50) })).toMatchObject({
      verdict: 'faster',
      collections: { change: 'faster', beforeMs: 502, afterMs: 52 },
      causes: [],
    });
  });
});

describe('the gate', () => {
  const gate = (before: Program, after: Program, options: GateOptions = {}) =>
    diffRuns({ before: runsOf(before), after: runsOf(after) }, { gate: options }).gate!;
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

  test('passes a faster total with a slower site in it, unless every site is to be held', () => {
    const fixed = { [SIGN]: 400, [CACHE]: 50, [PARSE]: 50 };
    expect(gate(shop, fixed)).toMatchObject({ passed: true, regressions: [], sites: [] });
    const strict = gate(shop, fixed, { everySite: true });
    expect([strict.passed, strict.regressions.map(nameOf)]).toEqual([false, ['sign:4']]);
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
    expect(gate(shop, { ...shop, [SIGN]: 400 }, { margin: 1.5 })).toMatchObject({
      passed: true,
      regressions: [],
    });
    expect(() => diffRuns({ before: runsOf(shop).slice(3), after: runsOf(shop) }, { gate: {} })).toThrow(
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
      Array.from(
        { length: 100 },
        () => diffRuns({ before: side(1), after: side(factor) }, { gate: {} }).gate!,
      );
    expect(gates(1).filter(({ passed }) => passed).length).toBeGreaterThanOrEqual(78);
    expect(
      gates(2).filter(({ regressions }) => regressions.map(nameOf).join() === 'sign:4').length,
    ).toBeGreaterThanOrEqual(78);
  });
});

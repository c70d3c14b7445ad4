import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Kept } from '../../src/profile/calls';
import { runNode, start, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { runRegistered } from '../support/reports';
import {
  countsIn,
  durationsOf,
  functionsOf,
  HAS_HOOKS,
  load,
  ownersOf,
  PRELUDE,
  programPath,
  rowsNamed,
  runProgram,
  sampled,
  trackedIn,
} from './support';

describe('the wrapper', () => {
  const transcript = async (mode: string, env = {}) =>
    (await succeeded(runNode([programPath('transparent.cjs'), mode], { env }))).stdout;

  test('changes nothing that a program can see', async () => {
    const bare = await transcript('bare');
    expect(bare).toContain('unhandled: lost');
    expect(await transcript('idle')).toBe(bare);
    expect(await transcript('sampled')).toBe(bare);
    expect(await transcript('sampled', { PROFILER_ENGINE: 'inspector' })).toBe(bare);
  });

  test('refuses what is not a name and a function', async () => {
    await runProgram(`for (const args of [[], ['', spin], [1, spin], ['name'], [spin]])
      assert.throws(() => track(...args), { code: 'ERR_PROFILER_INVALID_OPTION', message: /a name and a function/ });`);
  });

  test.runIf(platformHasAddon)('leaves no frame in stacks', async () => {
    const { data } = await sampled(`const inner = track('inner', function work() { spin(30); });
      (function caller() { inner(); })();`);
    const stacks = [...data.streams[0].samples.stack].map((stack) => functionsOf(data, stack).join(' '));
    expect(new Set(stacks.flatMap((stack) => /caller.* spin/.exec(stack) ?? []))).toEqual(
      new Set(['caller work spin']),
    );
    expect(data.trackedFunctions?.map((row) => data.functions[row].name)).toContain('work');
  });

  test('uses async hooks only while an async call is both tracked and sampled', async () => {
    await runProgram(`
      const hooked = ${HAS_HOOKS};
      let sampler = startSampling();
      assert.deepEqual(Object.keys(require.cache).filter((path) => /dist.tracking/.test(path)), []);
      sampler.stop();
      const [now, later] = [track('now', () => 1), track('later', () => sleep(1))];
      await later();
      assert.equal(await hooked(), false);
      sampler = startSampling();
      now();
      assert.equal(await hooked(), false);
      await later();
      assert.equal(await hooked(), true);
      sampler.stop();
      assert.equal(await hooked(), false);`);
  });
});

describe.each(['native', 'inspector'])('durations with the %s engine', (engine) => {
  const options = { env: { PROFILER_ENGINE: engine === 'native' ? undefined : engine } };

  test('cover every way that a call can end', async () => {
    const { data, stdout } = await sampled(
      `const clocked = {};
      const kinds = {
        timer: () => sleep(20),
        awaits: async () => { await sleep(10); await sleep(10); },
        returnsPromise: async () => sleep(20),
        rejects: async () => { await sleep(20); throw new Error(); },
        native: () => sleep(20).then(() => require('node:fs/promises').stat('.')),
        thenable: () => ({ then: (resolve) => setTimeout(resolve, 20) }),
        otherRealm: () => require('node:vm').runInNewContext('(async () => { await sleep(20); })()', { sleep }),
        throws: () => { for (const end = performance.now() + 20; performance.now() < end; ); throw new Error(); },
      };
      for (const [name, fn] of Object.entries(kinds)) {
        const before = performance.now();
        try { await track(name, fn)(); } catch {}
        clocked[name] = performance.now() - before;
      }
      await track('stat', () => require('node:fs/promises').stat('.'))();
      await track('settled', async () => 1)();
      ({ then() {}, chained: track('chained', function () { return this; }) }).chained();
      const same = sleep(5), twice = track('twice', () => same);
      await Promise.all([twice(), twice()]);
      track('never', () => new Promise(() => {}))();
      console.log(JSON.stringify(clocked));`,
      options,
    );
    const [stream] = data.streams;
    for (const [name, millis] of Object.entries(JSON.parse(stdout) as Record<string, number>)) {
      const [call] = rowsNamed(trackedIn(data), name);
      const { startMicros, endMicros, durationMicros } = trackedIn(data).calls;
      expect(durationsOf(stream, name), name).toMatchObject({
        count: 1,
        longestMicros: durationMicros[call],
      });
      expect(durationMicros[call], name).toBeLessThanOrEqual(1000 * millis);
      // Timers count whole milliseconds, so each may fire up to one early.
      expect(endMicros[call] - startMicros[call], name).toBeGreaterThan(15_000);
    }
    expect(countsIn(stream)).toMatchObject({ stat: 1, settled: 1, chained: 1, twice: 2, never: 0 });
    expect(stream.tracked?.durations.filter(({ open }) => open > 0)).toMatchObject([
      { name: 'never', open: 1 },
    ]);
    expect(stream.notices.some((notice) => notice.includes('cannot tell which call'))).toBe(
      stream.engine !== 'native',
    );
  });

  test('go to each sampler that runs as a call ends', async () => {
    const { folder } = await runProgram(
      `const step = track('step', () => {}), repeat = (times) => { while (times--) step(); };
      repeat(1);
      const first = startSampling(); repeat(20);
      const across = track('across', sleep)(5);
      const second = startSampling({ rate: 100 }); repeat(300);
      second.snapshot().save('snapshot.prof');
      await across;
      first.stop().save('first.prof'); repeat(4000);
      second.stop().save('second.prof'); repeat(1);
      const third = startSampling(); repeat(5); third.stop().save('third.prof', { sources: false });`,
      options,
    );
    const counts = (name: string) => countsIn(load(folder, `${name}.prof`).streams[0]);
    expect(['first', 'snapshot', 'second', 'third'].map(counts)).toEqual([
      { step: 320, across: 1 },
      { step: 300, across: 0 },
      { step: 4300, across: 1 },
      { step: 5 },
    ]);
  });
});

test.runIf(platformHasAddon)("the profiler's own time is taken out", async () => {
  const { data } = await sampled(`track('call', () => spin(100))()`, {}, '{ rate: 10000 }');
  const [{ usage, tracked }] = data.streams;
  const { startMicros, endMicros, durationMicros } = tracked!.calls;
  const removed = endMicros[0] - startMicros[0] - durationMicros[0];
  // Each signal costs a microsecond or more, and the call takes about 1,000 of them.
  expect(removed).toBeGreaterThan(100);
  expect(removed).toBeLessThan(usage!.handlerMicros + usage!.otherOwnMicros + 1000);
});

test('many calls take little room, and the slowest are kept', async () => {
  const { data } = await sampled(
    `const wait = (ms) => { for (const end = performance.now() + ms; performance.now() < end; ); };
    const call = track('call', (ms) => ms && wait(ms));
    for (let i = 1; i <= 1e6; i++) call(i % 1e5 === 0 ? 3 : 0);`,
    {},
    '{ rate: 1 }',
  );
  const { bins, count, blockMediansMicros, shortestMicros, longestMicros } = durationsOf(
    data.streams[0],
    'call',
  );
  expect([count, bins.count.reduce((sum, calls) => sum + calls), blockMediansMicros.length]).toEqual([
    1e6, 1e6, 10,
  ]);
  expect(bins.low.every((low, bin) => bins.high[bin] - low <= (longestMicros - shortestMicros) / 256)).toBe(
    true,
  );
  const { kept, durationMicros } = trackedIn(data).calls;
  expect(kept.length).toBeLessThan(30_000);
  const slowest = durationMicros.filter((_, call) => kept[call] & Kept.slowest).sort();
  expect([slowest.length, slowest.at(-1)]).toEqual([100, longestMicros]);
  const slowerCalls = bins.count.filter((_, bin) => bins.low[bin] > slowest[0]);
  expect(slowerCalls.reduce((sum, calls) => sum + calls)).toBeLessThan(100);
});

test('the profile names the calls that could not be watched or followed', async () => {
  const { data } = await sampled(`const mixed = track('mixed', (isAsync) => isAsync && sleep(1));
    mixed(false);
    await mixed(true);
    await track('proxy', () => new Proxy({ then: (resolve) => resolve() }, {}))();`);
  expect(countsIn(data.streams[0])).toEqual({ mixed: 2, proxy: 1 });
  expect(data.streams[0].notices).toEqual(
    expect.arrayContaining([
      expect.stringContaining('One call of "mixed" returned a promise'),
      expect.stringContaining('"proxy" were timed only until they returned'),
    ]),
  );
});

test('names past the limit are counted together', async () => {
  const { data } = await sampled(`for (let i = 0; i < 1500; i++) track('name ' + i, () => {})();`);
  expect(Object.keys(countsIn(data.streams[0]))).toHaveLength(1001);
  expect(countsIn(data.streams[0])).toMatchObject({ 'name 999': 1, '(other names)': 500 });
  expect(data.streams[0].notices).toContainEqual(expect.stringContaining('More than 1000 names'));
});

test("calls at the stack's limit all end, and the host lives", async () => {
  const { data } = await sampled(`
    const down = track('down', () => down() + 1);
    await track('outer', async () => { await null; for (let i = 0; i < 3; i++) assert.throws(down, RangeError); })();`);
  expect(durationsOf(data.streams[0], 'outer')).toMatchObject({ count: 1, open: 0 });
  expect(durationsOf(data.streams[0], 'down').count).toBeGreaterThan(1000);
  expect(durationsOf(data.streams[0], 'down').open).toBeLessThan(100);
});

test('under register, each thread has its own calls, and nothing keeps the process alive', async () => {
  const folder = tempFolder({
    'app.js': `${PRELUDE}
      const { Worker, isMainThread } = require('node:worker_threads');
      if (isMainThread) new Worker(__filename);
      track(isMainThread ? 'main' : 'worker', sleep)(5);`,
  });
  await succeeded(runRegistered(folder, ['app.js']));
  expect(load(folder).streams.map(countsIn)).toEqual([{ main: 1 }, { worker: 1 }]);
});

test.runIf(platformHasAddon)("two copies of the package see each other's calls", async () => {
  const copy = tempFolder();
  for (const part of ['dist', 'prebuilds', 'package.json'])
    cpSync(join(projectRoot, part), join(copy, part), { recursive: true, dereference: true });
  symlinkSync(join(projectRoot, 'node_modules'), join(copy, 'node_modules'));
  const { folder } = await runProgram(`
    const other = require(${JSON.stringify(copy)});
    const samplers = [other.startSampling(), startSampling()];
    await track('ours', async function ours() { await sleep(1); spin(40); })();
    await other.track('theirs', async function theirs() { await sleep(1); spin(40); })();
    samplers.forEach((sampler, index) => sampler.stop().save(index + '.prof'));`);
  for (const data of [load(folder, '0.prof'), load(folder, '1.prof')]) {
    expect([ownersOf(data, 'ours'), ownersOf(data, 'theirs')]).toEqual([['ours'], ['theirs']]);
  }
});

test.runIf(platformHasAddon)('a killed process keeps its calls', async () => {
  const folder = tempFolder({
    'app.js': `${PRELUDE} const step = track('step', () => spin(1)); track('forever', () => { for (;;) step(); })(); `,
  });
  const child = start(process.execPath, ['-r', registerPath, 'app.js'], {
    cwd: folder,
    env: { PROFILER_OUTPUT: 'out.prof' },
  });
  const steps = () => {
    try {
      return countsIn(load(folder).streams[0]).step ?? 0;
    } catch {
      return 0;
    }
  };
  while (steps() < 50 && child.process.exitCode === null && !child.process.killed) await sleep(100);
  child.process.kill('SIGKILL');
  await child.ended;
  const data = load(folder);
  expect(data.streams[0].ended).toBe(false);
  expect(steps()).toBeGreaterThanOrEqual(50);
  expect(durationsOf(data.streams[0], 'forever')).toMatchObject({ count: 0, open: 1 });
  expect(ownersOf(data, 'spin')).toContain('step');
});

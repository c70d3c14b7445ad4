// `spin(20)` at 2,000 samples a second draws 40 samples on average, and none less than once in 10^17 runs.
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { select } from '../../src/analysis/shares/selection';
import { labelRowsOf } from '../../src/analysis/views/labels';
import { loadProfileData } from '../../src/formats/load';
import type { ProfileData } from '../../src/profile/model';
import { succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath, platformHasAddon, projectRoot } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';
import { framesOf, functionsOf, HAS_HOOKS, load, runProgram, sampled } from '../tracking/support';

const IMPORT = `const { withLabels, startContinuous } = require(${JSON.stringify(indexPath)});`;

/** The distinct sets of labels that the samples inside one of the program's functions have. */
function labelsIn(data: ProfileData, name: string, streams = data.streams): string[] {
  const sets = new Set<string>();
  const isIn = (frame: number) => {
    const fn = data.functions[data.frames.function[frame]];
    return fn.name === name && /(app\.js|service\.cjs)$/.test(fn.file ?? '');
  };
  for (const { samples } of streams) {
    samples.stack.forEach((stack, row) => {
      const set = data.labelSets?.[samples.labelSet?.[row] ?? 0] ?? [];
      if (framesOf(data, stack).some(isIn)) sets.add([...set].map((pair) => pair.join('=')).join());
    });
  }
  return [...sets].sort();
}

function expectLabels(data: ProfileData, expected: Record<string, string>): void {
  const names = Object.keys(expected);
  expect(names.map((name) => [name, labelsIn(data, name)])).toEqual(
    names.map((name) => [name, [expected[name]]]),
  );
}

test.each(['', 'startSampling();'])(
  'it returns and throws what the function does, after "%s"',
  async (start) => {
    const { stdout } = await runProgram(`${IMPORT} ${start}
    const [promise, error] = [Promise.resolve(), new Error('mine')];
    assert.strictEqual(withLabels({ a: 1 }, () => promise), promise);
    assert.throws(() => withLabels({ a: 1 }, () => { throw error; }), (thrown) => thrown === error);
    assert.deepStrictEqual(withLabels({}, function () { 'use strict'; return [this, [...arguments]]; }), [undefined, []]);
    for (const args of [[null, spin], ['a', spin], [[], spin], [{}, 'f'], [spin, {}], []])
      assert.throws(() => withLabels(...args), { code: 'ERR_PROFILER_INVALID_OPTION' });
    const { proxy } = Proxy.revocable({}, { ownKeys() { throw error; } });
    assert.strictEqual(withLabels(proxy, () => 1), 1);
    const recurse = (depth) => withLabels({ depth }, () => recurse(depth + 1));
    assert.throws(() => recurse(0), RangeError);
    process.once('unhandledRejection', (reason) => console.log(reason.message));
    withLabels({ a: 1 }, async () => { throw error; });
  `);
    expect(stdout).toBe('mine\n');
  },
);

test('a fallback engine says that it has no labels', async () => {
  const { data } = await sampled(
    `${IMPORT} withLabels({ a: 1 }, () => spin(5)); withLabels({ a: 2 }, () => {})`,
    {
      env: { PROFILER_ENGINE: 'inspector' },
    },
  );
  expect(data.labelSets).toBeUndefined();
  expect(data.streams[0].notices).toEqual([expect.stringContaining('cannot tell which samples had them')]);
});

describe.skipIf(!platformHasAddon)('with the native engine', () => {
  test('labels follow awaits, timers and I/O, nest, and end with their scope', async () => {
    const { data } = await sampled(`${IMPORT}
      const later = (start) => new Promise((resolve) => start(resolve));
      const pending = withLabels({ a: 1, b: 1 }, async () => {
        withLabels({ b: 2 }, function inner() { spin(20); });
        try { withLabels({ b: 3 }, () => { throw 0; }); } catch { (function caught() { spin(20); })(); }
        await withLabels({ c: 1 }, () => sleep(1));
        (function resumed() { spin(20); })();
        await later((done) => setTimeout(function timer() { done(spin(20)); }));
        await later((done) => process.nextTick(function tick() { done(spin(20)); }));
        await later((done) => require('node:fs').readFile(__filename, function read() { done(spin(20)); }));
      });
      (function beside() { spin(20); })();
      await pending;
      (function after() { spin(20); })();
    `);
    const outer = 'a=1,b=1';
    expectLabels(data, { inner: 'a=1,b=2', caught: outer, resumed: outer, timer: outer, tick: outer });
    expectLabels(data, { read: outer, beside: '', after: '' });
    expect(
      functionsOf(
        data,
        data.streams[0].samples.stack.find((stack) => functionsOf(data, stack).includes('inner'))!,
      ).join(),
    ).not.toContain('withLabels');
  });

  test('a server and a pooled socket do not keep the labels that they were opened under', async () => {
    const { data } = await sampled(`${IMPORT}
      const [http, net, { once }] = ['node:http', 'node:net', 'node:events'].map(require);
      const server = withLabels({ who: 'opener' }, () =>
        http.createServer(function serve(_, response) { spin(20); response.end(); }).listen(0, '127.0.0.1'));
      await once(server, 'listening');
      const options = { ...server.address(), host: '127.0.0.1', agent: new http.Agent({ keepAlive: true, maxSockets: 1 }) };
      const get = (who, work) => new Promise((resolve) => withLabels({ who }, () =>
        http.get(options, (response) => { work(); response.resume().on('close', resolve); })));
      await get('first', function first() { spin(20); });
      await get('second', function second() { spin(20); });
      const socket = withLabels({ who: 'opener' }, () => net.connect(options.port, options.host));
      socket.on('data', function onData() { spin(20); });
      await withLabels({ who: 'user' }, async () => {
        socket.write('GET / HTTP/1.0\\r\\n\\r\\n');
        await once(socket, 'data');
        (function answered() { spin(20); })();
      });
      options.agent.destroy();
      server.close();
    `);
    expectLabels(data, {
      serve: '',
      first: 'who=first',
      second: 'who=second',
      onData: '',
      answered: 'who=user',
    });
  });

  test('a sampler that starts inside a scope sees it, and one that stops inside leaves nothing behind', async () => {
    const { folder } = await runProgram(`${IMPORT}
      const hasHooks = ${HAS_HOOKS};
      assert(!(await withLabels({ a: 0 }, hasHooks)));
      await withLabels({ a: 1 }, () => withLabels({ b: 1 }, async () => {
        const sampler = startSampling({ rate: 2000 });
        (function atOnce() { spin(20); })();
        await sleep(1);
        (function resumed() { spin(20); })();
        sampler.stop().save('first.prof');
      }));
      await sleep(1);
      assert(!(await hasHooks()));
      const sampler = startSampling({ rate: 2000 });
      (function outside() { spin(20); })();
      withLabels({ a: 1, b: 1 }, function again() { spin(20); });
      sampler.stop().save('second.prof');
    `);
    expectLabels(load(folder, 'first.prof'), { atOnce: 'a=1,b=1', resumed: 'a=1,b=1' });
    expectLabels(load(folder, 'second.prof'), { outside: '', again: 'a=1,b=1' });
  });

  test('two copies of the package share labels, and neither shows in stacks', async () => {
    const copy = tempFolder({});
    for (const name of ['dist', 'prebuilds', 'package.json'])
      cpSync(join(projectRoot, name), join(copy, name), { recursive: true, dereference: true });
    symlinkSync(join(projectRoot, 'node_modules'), join(copy, 'node_modules'));
    const { data, folder } = await sampled(`${IMPORT}
      const other = require(${JSON.stringify(copy)});
      const second = other.startSampling({ rate: 2000 });
      await other.withLabels({ a: 1 }, () => withLabels({ b: 1 }, async function both() {
        spin(20);
        await null;
        spin(20);
      }));
      second.stop().save('other.prof');
    `);
    for (const one of [data, load(folder, 'other.prof')]) {
      expectLabels(one, { both: 'a=1,b=1' });
      const stacks = [...one.streams[0].samples.stack].map((stack) => functionsOf(one, stack));
      expect(stacks.flat().filter((name) => name.includes('withLabels'))).toEqual([]);
    }
  });

  test('a small hot function stays the program’s own time', async () => {
    const { data } = await sampled(`${IMPORT}
      function hot() { let x = 0; for (let i = 0; i < 5000; i++) x += Math.sqrt(i); globalThis.sink = x; }
      const labels = { a: 1 };
      withLabels(labels, hot);
      for (const end = cpuMs() + 300; cpuMs() < end; ) for (let i = 0; i < 500; i++) withLabels(labels, hot);
    `);
    // Over 95% of the time is in `hot`, so of 300 samples or more, under half are less than once in 10^100 runs.
    const { tally } = select(data, { focus: ['hot'], label: ['a=1'] });
    expect(tally.samples).toBeGreaterThan(tally.others.own);
  });

  test('what the first call loads is the profiler’s own time', async () => {
    const folder = tempFolder({ 'app.js': `${IMPORT} withLabels({ a: 1 }, () => {});` });
    const { output } = await runRegistered(folder, ['app.js'], { env: { PROFILER_RATE: '10000' } });
    const data = loadProfileData([output]);
    const names = [...data.streams[0].samples.stack].flatMap((stack) => functionsOf(data, stack));
    expect(names.filter((name) => /^(asOwnWork|withRequire|loadLabels)$/.test(name))).toEqual([]);
    expect(select(data, {}).tally.others.own).toBeGreaterThan(0);
  });

  test('a flood of huge values is counted as overflow, and is not kept', async () => {
    const { data } = await sampled(
      `${IMPORT}
      const heap = () => (gc(), process.memoryUsage().heapUsed);
      withLabels({ user: 'early' }, () => {});
      const before = heap();
      for (let i = 0; i < 1200; i++) withLabels({ user: (i + 'x'.repeat(1e5)).slice(0, 100) }, () => {});
      for (let i = 0; i < 1e5; i++) withLabels({ user: 'u' + i, ['k' + i]: 1 }, () => {});
      assert(heap() - before < 10e6, 'The heap grew by ' + (heap() - before));
      withLabels({ user: 'early' }, function early() { spin(20); });
      withLabels({ user: 'late' }, function late() { spin(20); });
    `,
      { flags: ['--expose-gc'] },
    );
    expectLabels(data, { early: 'user=early', late: 'user=(other)' });
  });

  test('a Fastify service’s interleaved requests keep their own labels, in shares that match its clocks', async () => {
    const running = runRegistered(
      tempFolder({}),
      [...NO_EXIT_REPORT, join(__dirname, 'programs', 'service.cjs')],
      {
        env: { PROFILER_RATE: '2000' },
      },
    );
    const clocked = JSON.parse((await succeeded(running)).stdout) as { small: number; large: number };
    const data = loadProfileData([(await running).output]);
    const routes = ['route=/cart', 'route=/orders/:id'];
    expect(labelsIn(data, 'forLarge')).toEqual(routes.map((route) => `${route},tenant=large`));
    expect(new Set(labelsIn(data, 'forSmall').map((set) => set.split(',')[1]))).toEqual(
      new Set(['tenant=small']),
    );

    const selection = select(data, { focus: ['compute'] });
    const { samples, others } = selection.tally;
    const large = labelRowsOf(selection, { key: 'tenant' }).find(({ value }) => value === 'large')!;
    // By Hoeffding's bound, chance passes this less than once in 10^7 runs. Instants with no stack may be either's.
    const margin = Math.sqrt(Math.log(2e7) / (2 * samples)) + (others.missed + others.dropped) / samples;
    expect(Math.abs(large.total.fraction - clocked.large / (clocked.large + clocked.small))).toBeLessThan(
      margin,
    );
  });

  test('each part has the labels of a loop that is stuck across rotations', async () => {
    const { folder, stdout } = await runProgram(`${IMPORT}
      const continuous = startContinuous({ folder: 'parts', rotate: '1s' });
      await withLabels({ job: 'export' }, async () => {
        await sleep(1);
        withLabels({ step: 2 }, function stuck() {
          const parts = () => require('node:fs').readdirSync('parts').filter((name) => name.endsWith('.prof')).length;
          const next = Math.max(parts(), 1);
          require('node:fs').writeSync(1, String(next));
          // A late cut can make one part short, but not two in a row.
          while (parts() < next + 3) { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50); }
        });
      });
      await continuous.stop();
    `);
    const whole = loadProfileData([join(folder, 'parts')]);
    const middle = whole.streams.filter(({ part }) => [0, 1].includes(part! - Number(stdout)));
    expect(labelsIn(whole, 'stuck', middle)).toEqual(['job=export,step=2']);
    expect(
      middle
        .flatMap(({ samples }) => [...samples.stack])
        .flatMap((stack) => functionsOf(whole, stack))
        .join(),
    ).not.toContain('withLabels');
  });
});

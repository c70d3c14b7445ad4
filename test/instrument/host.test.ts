// A program must print the same with and without targets.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needsHooksThread } from '../../src/instrument/loader-support';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';
import { durationsOf, load, ownersOf, PRELUDE, waitsOf } from '../tracking/support';
import { callsIn, runTracked, runTrackedAndReport } from './tracking';

const program = (name: string) => join(__dirname, 'programs', name);

async function callsOfUnchanged(file: string, targets: readonly string[]) {
  const cwd = tempFolder();
  const plain = await succeeded(runNode([program(file)], { cwd }));
  // Few samples spare the reports from parsing every package.
  const tracked = await runTracked(cwd, targets, [program(file)], { PROFILER_RATE: '1' });
  expect(tracked.stdout).toBe(plain.stdout);
  return callsIn(cwd);
}

describe('a function that is a target', () => {
  test('keeps its caller, kind, text, private members and order of promise jobs', async () => {
    const calls = Object.entries({
      ...{ asksCaller: 1, makesFunction: 1, double: 0, 'Counter.next': 2, 'Counter.#bump': 2 },
      ...{ waits: 8, passesOn: 6, reads: 4 },
    }).map(([name, count]) => [`transparent.cjs:${name}`, count] as const);
    const { counts, untracked } = await callsOfUnchanged(
      'transparent.cjs',
      calls.map(([target]) => target),
    );
    expect(untracked).toEqual([]);
    expect(counts).toEqual(Object.fromEntries(calls.filter(([, count]) => count > 0)));
  });

  test('works as before in real packages', async () => {
    const calls = {
      'qs/lib/parse.js:default': 1,
      'semver/classes/range.js:Range.constructor': 1,
      'acorn/dist/acorn.js:parseBlock': 1,
      'p-limit/index.js:run': 1,
      'tinyglobby/dist/index.mjs:glob': 1,
      'fastify/lib/reply.js:Reply.send': 1,
    };
    expect(await callsOfUnchanged('packages.cjs', Object.keys(calls))).toMatchObject({
      counts: calls,
      untracked: [],
    });
  });

  // 40 ms at this rate go unsampled less than once in 10^30 runs.
  test.runIf(platformHasAddon)(
    'has its own samples and waits, and its caller’s are not its own',
    async () => {
      const folder = tempFolder({
        'app.js': `${PRELUDE}
        const before = () => spin(40), after = () => spin(40), outside = () => spin(40), last = () => spin(40);
        async function* slowly() { yield sleep(30); }
        async function awaits() { before(); await sleep(30); after(); return sleep(30).then(last); }
        async function iterates() { for await (const _ of slowly()) after(); }
        (async () => { for (const fn of [awaits, iterates]) { const result = fn(); outside(); await result; } })();`,
      });
      const env = { PROFILER_TRACK: 'app.js:awaits,app.js:iterates', PROFILER_RATE: '2000' };
      await succeeded(runRegistered(folder, [...NO_EXIT_REPORT, 'app.js'], { env }));
      const data = load(folder);
      expect(['before', 'after', 'last', 'outside'].map((name) => ownersOf(data, name))).toEqual([
        ['app.js:awaits'],
        ['app.js:awaits', 'app.js:iterates'],
        ['app.js:awaits'],
        ['none'],
      ]);
      expect([...waitsOf(data, 'app.js:awaits').keys()]).toContain('await result > await sleep(30)');
      for (const name of ['app.js:awaits', 'app.js:iterates'])
        expect(durationsOf(data.streams[0], name)).toMatchObject({ count: 1, open: 0 });
    },
  );

  test('does not make a preload run twice', async () => {
    const cwd = tempFolder({
      'preload.cjs': "require('node:fs').writeSync(1, 'preloaded\\n');",
      'app.mjs': 'function f() {} f();',
    });
    const { stdout, stderr } = await runTrackedAndReport(
      cwd,
      ['app.mjs:f'],
      ['-r', './preload.cjs', 'app.mjs'],
    );
    expect(stdout).toBe('preloaded\n');
    if (needsHooksThread())
      expect(stderr.replace(/\s+/g, ' ')).toContain('would run the preload ./preload.cjs twice');
    else expect(callsIn(cwd).counts).toEqual({ 'app.mjs:f': 1 });
  });
});

describe('--track http', () => {
  test('adds no listener or key, and ends a request whose listeners were removed', async () => {
    const { counts } = await callsOfUnchanged('listeners.cjs', ['http']);
    expect(counts).toEqual({ 'GET /*': 2, 'GET (no route)': 1 });
  });

  test("leaves other wrappers of a response's emit working, and ends each request under them", async () => {
    const { counts } = await callsOfUnchanged('response-emit.cjs', ['http']);
    expect(counts).toEqual({ 'GET (no route)': 9 });
  });

  test('keeps nothing of routes past the limit of names', async () => {
    const cwd = tempFolder();
    const { stdout } = await runTracked(cwd, ['http'], ['--expose-gc', program('new-routes.cjs')]);
    // A leaked route takes over 4,000 bytes.
    expect(Number(stdout)).toBeLessThan(1500);
    expect(callsIn(cwd).counts['(other names)']).toBeGreaterThan(1000);
  });
});

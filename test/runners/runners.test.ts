// The real runners, plain and profiled.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Profile, Tests } from '../../src/index';
import { type Ending, runCli, runNode, start, succeeded } from '../support/children';
import { makeFolder, removeFolder, tempFolder } from '../support/folders';
import { indexPath, nodeMajor, platformHasAddon, registerPath } from '../support/paths';
import { NO_EXIT_REPORT, runCliUnreported, runRegistered } from '../support/reports';
import { HOSTILE, jest, nodeTest, type Reported, type Runner, vitest } from './suites';

const { loadProfile } = createRequire(indexPath)(indexPath) as typeof import('../../src/index');

/** A runner that we start must not take itself for a part of the one that runs this file. */
const env = { VITEST: undefined, VITEST_POOL_ID: undefined, VITEST_WORKER_ID: undefined, TEST: undefined };

/** These depend on whether two timers were due at once. */
const TIMER_FRAMES = /\n.*node:internal\/(process\/task_queues|timers):.*/g;

const profiled = (folder: string, args: readonly string[]) =>
  runCliUnreported(['run', '-o', 'out.prof', '--', 'node', ...args], { cwd: folder, env });

const named = ({ tests }: Tests, name: string) => tests.find((one) => one.name === name)!;
const timesOf = (folder: string) => loadProfile(join(folder, 'out.prof')).tests();

const RUNNERS: (Runner & { isComparedWithPlain?: true })[] = [
  { ...vitest('--pool=forks'), isComparedWithPlain: true },
  vitest('--pool=threads', '--no-isolate', '--no-file-parallelism'),
  { ...jest('--runInBand', '--detectOpenHandles'), isComparedWithPlain: true },
  jest('--maxWorkers=2', '--workerIdleMemoryLimit=2GB'),
  { ...nodeTest(), isComparedWithPlain: true },
];

// At 1,000 samples a second, the chance that 60 ms of CPU time gets no sample is below 1e-15.
describe.runIf(platformHasAddon).each(RUNNERS)('under $name', (runner) => {
  const folder = makeFolder(runner.files);
  const isJest = runner.name.startsWith('Jest');
  let ending: Ending;
  let reported: Reported[];
  let profile: Profile;
  let timed: Tests;
  beforeAll(async () => {
    ending = await profiled(folder, runner.args);
    reported = runner.reported(folder);
    profile = loadProfile(join(folder, 'out.prof'));
    timed = profile.tests();
  });
  afterAll(() => removeFolder(folder));

  const hitsIn = (name: string, label?: string[]) =>
    profile.callers(name, { label, by: 'function' }).total.hits;

  test('each test that ran has its name, and its outcome', () => {
    const ran = reported.filter(({ status }) => status === 'passed' || status === 'failed');
    const failed = ran.filter(({ status }) => status === 'failed').map(({ name }) => name);
    expect(failed.sort()).toEqual(['fails', 'times out']);
    expect(ran.map(({ name }) => name)).toEqual(expect.arrayContaining([HOSTILE, 'times out', 'each 2']));
    expect(timed.tests.map(({ name, outcome }) => `${name} ${outcome}`).sort()).toEqual(
      ran.map(({ name, status }) => `${name} ${status}`).sort(),
    );
  });

  // The two clocks are read moments apart, and a crowded machine may stop the thread between them for
  // several milliseconds. So the best test shows a constant error, and the median one any that is of a test's length.
  test("the durations are the runner's own", () => {
    const gaps = reported
      // Jest reports only a test's last try, and only the wait that was left of a concurrent one.
      .filter(({ name }) => named(timed, name) && !(isJest && /retried|together/.test(name)))
      .map(({ name, ms }) => Math.abs(named(timed, name).ms - ms!))
      .sort((a, b) => a - b);
    expect(gaps[0]).toBeLessThan(2);
    expect(gaps[gaps.length >> 1]).toBeLessThan(20);
  });

  test('waiting, hooks and retries are part of a test', () => {
    const least = { 'outer > sleeps': 495, 'outer > inner > has a hook': 45, 'together > waits': 295 };
    for (const [name, ms] of Object.entries(least)) expect(named(timed, name).ms).toBeGreaterThan(ms);
    if ('reporter.mjs' in runner.files)
      expect(named(timed, 'parent').busyMs).toBeGreaterThanOrEqual(named(timed, 'parent > child').busyMs!);
    else expect(named(timed, 'is retried')).toMatchObject({ runs: 3, file: 'c.test.js' });
  });

  test('a file has its time outside its tests', () => {
    expect(timed.files.map(({ file }) => file).sort()).toEqual(['a.test.js', 'b.test.js', 'c.test.js']);
    const { ms, outsideMs } = timed.files.find(({ file }) => file === 'a.test.js')!;
    const inTests = timed.tests.reduce((sum, one) => sum + (one.file === 'a.test.js' ? one.ms : 0), 0);
    expect(outsideMs).toBeGreaterThan(95);
    expect(inTests + outsideMs).toBeCloseTo(ms, 1);
    expect(profile.notices.map(({ code }) => code)).not.toContain('cut-off');
  });

  test('labels keep the samples of one test, or those of a file outside its tests', () => {
    const hits = (label?: string[]) => ['spinAlone', 'spinOnLoad'].map((name) => hitsIn(name, label));
    const [alone, onLoad] = hits();
    expect(Math.min(alone, onLoad)).toBeGreaterThan(0);
    expect(hits(['test=outer > spins'])).toEqual([alone, 0]);
    expect(hits(['test-file=a.test.js', 'test='])).toEqual([0, onLoad]);
    const samples = profile.labels({ key: 'test' }).find(({ value }) => value === 'outer > spins')!.total
      .hits;
    const { ms, busyMs } = named(timed, 'outer > spins');
    expect(busyMs).toBeCloseTo(Math.min(samples, ms), 3);
  });

  test("a concurrent test does not get another's samples", () => {
    const hits = (name: string) => hitsIn('spinBeside', [`test=together > ${name}`]);
    expect(hits('waits')).toBe(0);
    // Jest 29 gives no sign of which of them has the thread.
    if (isJest) expect(named(timed, 'together > waits').busyMs).toBeNull();
    else expect(hits('works')).toBe(hitsIn('spinBeside'));
  });

  test.runIf(runner.isComparedWithPlain)(
    'the results, stack traces and exit code are as without us',
    async () => {
      const plain = await runNode(runner.args, { cwd: folder, env });
      const resultsOf = (all: Reported[]) =>
        all
          .map(({ name, status, failures }) => ({
            name,
            status,
            stacks: failures.join().replace(TIMER_FRAMES, ''),
          }))
          .sort((a, b) => a.name.localeCompare(b.name));
      expect(resultsOf(reported)).toEqual(resultsOf(runner.reported(folder)));
      expect([ending.code, plain.code]).toEqual([1, 1]);
    },
  );
});

describe.runIf(platformHasAddon)('a small run', () => {
  const SLEEPS = `const { test } = require('node:test');
    test(${JSON.stringify(HOSTILE)}, () => new Promise((resolve) => setTimeout(resolve, 50)));`;

  test('has its tests in the report at exit and in each output, with their names as text', async () => {
    const folder = tempFolder({ 'a.test.js': SLEEPS });
    const run = await succeeded(
      runCli(['run', '-o', 'out.prof', '--no-sources', 'a.test.js'], { cwd: folder, env }),
    );
    const report = async (...flags: string[]) =>
      (await succeeded(runCli(['report', 'out.prof', ...flags], { cwd: folder }))).stdout;
    const texts = [
      run.stderr,
      await report(),
      await report('--by', 'test'),
      await report('--by', 'test', '--markdown'),
    ];
    for (const text of texts) {
      expect(text).toContain('a=b \\x1b[2J <img src=x>');
      expect(text).not.toContain('\u001b[2J');
    }
    expect(texts[1]).toContain('Slowest tests');
    expect(texts[1]).not.toContain('By test-file');
    expect(JSON.parse(await report('--json'))).toMatchObject({
      tests: [{ file: 'a.test.js', name: HOSTILE, outcome: 'passed', runs: 1 }],
      testFiles: [{ file: 'a.test.js', tests: 1 }],
    });
  });

  test('is not misled by a clock that was faked before the first test', async () => {
    const folder = tempFolder({
      'a.test.js': `require('node:test'); process.hrtime = () => [0, 0]; ${SLEEPS}`,
    });
    await succeeded(runRegistered(folder, [...NO_EXIT_REPORT, 'a.test.js']));
    expect(named(timesOf(folder), HOSTILE).ms).toBeGreaterThan(45);
  });

  test('has them under a fallback engine', async () => {
    const folder = tempFolder({ 'a.test.js': SLEEPS });
    const options = { env: { PROFILER_ENGINE: 'inspector' } };
    await succeeded(runRegistered(folder, [...NO_EXIT_REPORT, 'a.test.js'], options));
    expect(named(timesOf(folder), HOSTILE).ms).toBeGreaterThan(45);
  });

  test.runIf(nodeMajor >= 22)('tells files apart that share a process', async () => {
    const folder = tempFolder({ 'a.test.js': SLEEPS, 'b.test.js': SLEEPS });
    await succeeded(profiled(folder, ['--test', '--experimental-test-isolation=none']));
    expect(
      timesOf(folder)
        .tests.map(({ file }) => file)
        .sort(),
    ).toEqual(['a.test.js', 'b.test.js']);
  });

  test('names the test that hung until its process was killed', async () => {
    const folder = tempFolder({
      'a.test.js': `require('node:test').test('hangs', () => { require('node:fs').writeSync(1, 'begun'); for (;;); });`,
    });
    const options = { cwd: folder, env: { PROFILER_OUTPUT: 'out.prof' } };
    const child = start(process.execPath, ['--require', registerPath, 'a.test.js'], options);
    await child.printed('begun');
    const hasBegun = () => readFileSync(join(folder, 'out.prof'), 'latin1').includes('\u0014hangs');
    await expect.poll(hasBegun, { timeout: 60_000 }).toBe(true);
    child.process.kill('SIGKILL');
    await child.ended;
    expect(timesOf(folder).tests).toMatchObject([{ name: 'hangs', outcome: 'unfinished' }]);
  });

  test("leaves Jest's check for leaks content", async () => {
    const runner = jest('--runInBand', '--detectLeaks');
    const folder = tempFolder({
      'package.json': runner.files['package.json'],
      'a.test.js': `test('one', () => {}); test.concurrent('two', async () => {});`,
    });
    await succeeded(profiled(folder, runner.args));
    expect(timesOf(folder).testCount).toBe(2);
  });
});

describe('a process that only looks like a runner', () => {
  const LOADED = `console.log(Object.keys(require.cache).filter((path) => /[\\\\/]runners[\\\\/]/.test(path)).length);`;

  test('loads none of this', async () => {
    const folder = tempFolder({
      'jest.js': `require('node:vm').createContext(); require('node:vm').runInThisContext('1');
        const resource = new (require('node:async_hooks').AsyncResource)('mine');
        resource.startTime = 5;
        require('node:assert').deepStrictEqual(Object.entries(resource), [['startTime', 5]]);
        ${LOADED}`,
    });
    const options = { env: { NODE_TEST_CONTEXT: 'child-v8' } };
    const { stdout } = await succeeded(runRegistered(folder, [...NO_EXIT_REPORT, 'jest.js'], options));
    expect(stdout).toBe('0\n');
  });

  test.each([
    'module.exports = null',
    `exports.default = class { _testPath = 'a.js'; _environment = {}; resetModules() {} teardown() {} }`,
  ])('gets no figures, and runs on, with a runtime of another shape: %s', async (runtime) => {
    const folder = tempFolder({
      'node_modules/jest-runtime/build/index.js': runtime,
      'jest.js': `const Runtime = require('jest-runtime/build')?.default;
          require('node:vm').createContext();
          if (Runtime) { const runtime = new Runtime(); runtime.resetModules(); runtime.teardown(); }`,
    });
    await succeeded(runRegistered(folder, [...NO_EXIT_REPORT, 'jest.js']));
    expect(timesOf(folder)).toMatchObject({ tests: [], files: [], notices: [{ code: 'no-match' }] });
  });
});

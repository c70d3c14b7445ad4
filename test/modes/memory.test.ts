// Memory sampling in each mode. Bytes are compared as `expectBytes` says.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { alive, expectBytes, FLAGS_LINE, KNOWN_BYTES, readAllocations, under } from '../capture/allocations';
import { runCli, start, succeeded } from '../support/children';
import { linkedProject } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { NO_EXIT_REPORT, readCalls, readReport, runCliUnreported, runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';

const MB = 1e6;
const GAP = 20_000;
const VARIABLES = { PROFILER_MEMORY: '1', PROFILER_MEMORY_EVERY: '20KB' };
const WORK = `const { keep, discard } = require(${JSON.stringify(KNOWN_BYTES)});`;
const WAITING = { timeout: 100_000, interval: 50 };

const timesSaid = (stderr: string) => stderr.split(FLAGS_LINE).length - 1;

async function runWithMemory(source: string, ...flags: string[]) {
  const cwd = linkedProject({ 'app.js': `${WORK}\n${source}` });
  const args = ['run', '-o', 'out.prof', '--memory-every', '20KB', ...flags, 'app.js'];
  const { stderr } = await succeeded(runCliUnreported(args, { cwd }));
  expect(timesSaid(stderr)).toBe(1);
  return join(cwd, 'out.prof');
}

/** The function that retains most. Its site would not do, since Node 20 cannot place what optimized code allocates. */
async function topRetainer(path: string) {
  const { view } = await readReport(path, '--metric', 'retained', '--by', 'function');
  return (view as object[])[0];
}

const FAMILY = `
  const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
  keep(5e6);
  if (workerData === 'endless') {
    parentPort.postMessage('kept');
    for (;;) discard(1e3);
  } else if (isMainThread && !process.send) {
    require('node:child_process').fork(__filename);
    new Worker(__filename);
    const endless = new Worker(__filename, { workerData: 'endless' });
    endless.on('message', () => endless.terminate());
  }`;

function expectFamily(path: string): void {
  const kept = alive(under(readAllocations(path), 'keep'));
  const streams = new Set(kept.map(({ stream }) => stream));
  expect(streams.size).toBe(4);
  for (const one of streams)
    expectBytes(
      kept.filter(({ stream }) => stream === one),
      5 * MB,
      GAP,
    );
}

describe.runIf(platformHasAddon)('memory sampling', () => {
  test('run follows a child, a worker and a terminated worker', async () => {
    expectFamily(await runWithMemory(FAMILY));
  });

  test('so does register', PORTABLE, async () => {
    const folder = linkedProject({ 'app.js': WORK + FAMILY });
    const { output, stderr } = await runRegistered(folder, [...NO_EXIT_REPORT, 'app.js'], { env: VARIABLES });
    expect(timesSaid(stderr)).toBe(1);
    expectFamily(output);
  });

  test('--repeat samples each run, --counts adds none, and --track changes no site', PORTABLE, async () => {
    const source = 'function job() { keep(5e6); }\njob();';
    const path = await runWithMemory(source, '--repeat', '2', '--counts', '--track', 'app.js:job');
    expect(loadProfileData([path]).streams.map(({ allocations }) => allocations?.gap)).toEqual([GAP, GAP]);
    expectBytes(under(under(readAllocations(path), 'job'), 'keep'), 10 * MB, GAP);
    expect(readCalls(path).names).toMatchObject([{ count: 2 }]);
  });

  test('a time limit ends with a collection, and what comes later is left out', async () => {
    const folder = linkedProject({
      'app.js': `${WORK} discard(5e6); keep(5e6); setTimeout(keep, 100, 5e6);`,
    });
    const env = { ...VARIABLES, PROFILER_FOR: '10ms' };
    const all = readAllocations((await runRegistered(folder, [...NO_EXIT_REPORT, 'app.js'], { env })).output);
    expectBytes(alive([...under(all, 'keep'), ...under(all, 'discard')]), 5 * MB, GAP);
  });

  test.each([
    [['--memory-every', '1KB'], '--memory-every must be a size such as 50KB or 1MB, from 4KB to 64MB'],
    [['--memory', '--until', 'http>5ms'], 'cannot go with sampling memory'],
  ])('run %j is refused', PORTABLE, async (flags, message) => {
    const { code, stderr } = await runCli(['run', ...flags, 'app.js'], { cwd: linkedProject({}) });
    expect(code).toBe(1);
    expect(stderr).toContain(message);
  });

  test.each([
    [
      'whose young objects would not fit the old generation',
      ['--max-old-space-size=16', '--min-semi-space-size=64', '--max-semi-space-size=64'],
    ],
    ['whose flags are frozen', ['--freeze-flags-after-init']],
  ])('a process %s ends as it would alone', async (_, flags) => {
    const folder = linkedProject({
      'app.js': 'globalThis.kept = Array.from({ length: 3000 }, () => new Array(1000).fill(0));',
    });
    const { output, code } = await runRegistered(folder, [...flags, ...NO_EXIT_REPORT, 'app.js'], {
      env: VARIABLES,
    });
    expect(code).toBe(0);
    expect(alive(readAllocations(output)).length).toBeGreaterThan(500);
  });

  test('a process that dies at its heap limit leaves a profile that names the site', async () => {
    const folder = linkedProject({ 'app.js': `${WORK} for (;;) { keep(1e5); discard(1e5); }` });
    const args = ['--max-old-space-size=32', '--max-semi-space-size=2', 'app.js'];
    const { output, signal } = await runRegistered(folder, args, { env: { PROFILER_MEMORY: '1' } });
    expect(signal).toBe('SIGABRT');
    expect(await topRetainer(output)).toMatchObject({ function: 'keep', file: KNOWN_BYTES });
  });

  test('so does one that is killed', async () => {
    const cwd = linkedProject({ 'app.js': `${WORK} discard(50e6); keep(50e6); for (;;);` });
    const output = join(cwd, 'out.prof');
    const env = { PROFILER_MEMORY: '1', PROFILER_OUTPUT: output };
    const child = start(process.execPath, ['--require', registerPath, 'app.js'], { cwd, env });
    try {
      await vi.waitFor(
        () => expect(under(readAllocations(output), 'keep').length).toBeGreaterThan(110),
        WAITING,
      );
    } finally {
      child.process.kill('SIGKILL');
    }
    await child.ended;
    expect(await topRetainer(output)).toMatchObject({ function: 'keep', file: KNOWN_BYTES });
  });

  // The code that allocated is gone, and was made by code that is gone too.
  const EARLY = `${WORK}
    const evaluate = (source) => eval(source);
    require('profiler').withLabels({ job: 'early' }, () =>
      evaluate('eval("(function evaluated() { keep(5e6); })")()'));
    globalThis.freed = (function dropped() { return Buffer.alloc(5e6); })();
    setTimeout(() => { globalThis.freed = null; gc(); }, 1100);
    process.on('SIGTERM', () => process.exit());
    setInterval(() => {}, 1000);`;
  const OPTIONS = { folder: 'profiles', rotate: '1s', memoryEvery: '20KB' };

  test.each([
    ['variables', ['-r', registerPath], { ...VARIABLES, PROFILER_ROTATE: '1s' }, ''],
    ['startContinuous', [], {}, `require('profiler').startContinuous(${JSON.stringify(OPTIONS)});`],
  ] as const)('continuous mode by %s carries what is alive into each file', async (_, flags, env, first) => {
    const cwd = linkedProject({ 'app.js': first + EARLY });
    const child = start(process.execPath, ['--expose-gc', ...flags, 'app.js'], { cwd, env });
    onTestFinished(() => void child.process.kill('SIGKILL'));
    const folder = join(cwd, 'profiles');
    const paths = () =>
      (existsSync(folder) ? readdirSync(folder).sort() : []).map((name) => join(folder, name));
    const buffersIn = (path: string) =>
      under(readAllocations(path), 'dropped').filter(({ size }) => size === 5 * MB);
    await vi.waitFor(() => expect(buffersIn(folder).some(({ isAlive }) => !isAlive)).toBe(true), WAITING);
    const enough = paths().length + 2;
    await vi.waitFor(() => expect(paths().length).toBeGreaterThanOrEqual(enough), WAITING);
    child.process.kill('SIGTERM');
    expect(timesSaid((await succeeded(child.ended)).stderr)).toBe(1);

    const born = under(readAllocations(folder), 'keep').filter(({ isCarried }) => !isCarried);
    expectBytes(born, 5 * MB, GAP);
    for (const path of paths().slice(0, -1)) rmSync(path);
    expect(buffersIn(folder)).toEqual([]);
    const kept = alive(under(under(readAllocations(folder), 'evaluated'), 'keep'));
    const isWhole = (one: (typeof kept)[0]) =>
      one.isCarried && one.type === 'Object' && one.labels?.has('job');
    expectBytes(kept.filter(isWhole), 5 * MB, GAP);
    expect(await topRetainer(folder)).toMatchObject({ function: 'keep' });
  });
});

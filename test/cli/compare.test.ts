import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import type { AnyDiff, Diff } from '../../src/analysis/diff/result';
import { interleavedOrder } from '../../src/cli/interleaved-runs';
import { loadProfileData } from '../../src/formats/load';
import { runCli, runNode, start, succeeded } from '../support/children';
import { linkedProject, tempFolder } from '../support/folders';
import { cliPath, platformHasAddon } from '../support/paths';

/** It blocks by the clock, so that a loaded machine hardly changes how long the call takes. */
const program = (ms: number, heading = '') => `${heading}const MS = ${ms};
require('fs').appendFileSync('order.txt', require('path').basename(__filename)[0]);
function pause() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, MS);
}
pause();
console.log('noise');
`;
const programs = { 'a.js': program(100), 'b.js': program(900, '// Moved.\n\n') };

describe('compare', () => {
  test.runIf(platformHasAddon)('fails on a regression, names it, and keeps the runs for diff', async () => {
    const cwd = tempFolder(programs);
    const ending = await runCli(['compare', '--json', '-o', 'kept', 'a.js', 'node b.js'], { cwd });
    const { gate, ...diff } = JSON.parse(ending.stdout) as Diff;
    expect(ending).toMatchObject({ code: 1, stderr: '' });
    expect(gate?.regressions[0]).toMatchObject({
      text: expect.stringContaining('Atomics.wait('),
      before: { line: 4 },
      after: { line: 6, function: 'pause' },
    });
    expect(readFileSync(join(cwd, 'order.txt'), 'utf8')).toMatch(/^(ab|ba){10}$/);

    const again = await succeeded(runCli(['diff', '--json', 'kept/before.prof', 'kept/after.prof'], { cwd }));
    expect(JSON.parse(again.stdout)).toMatchObject({
      before: diff.before,
      total: { ratio: diff.total.ratio },
    });
  });

  test.runIf(platformHasAddon)(
    'samples memory by itself for --metric, and names what retains more',
    async () => {
      const keeping = 'globalThis.kept = [Buffer.alloc(4e6)];\n';
      const cwd = tempFolder({ 'a.js': keeping, 'b.js': `${keeping}kept.push(new Uint8Array(8e6));\n` });
      const flags = ['--metric', 'retained', '--memory-every', '50KB', '--runs', '3'];
      const { code, stdout } = await runCli(['compare', ...flags, 'a.js', 'b.js'], { cwd });
      expect(stdout).toMatch(
        /^More memory: bytes retained per run[^]*Past the margin:\n.*\n +new Uint8Array\(8e6\)/,
      );
      expect(code).toBe(1);
    },
  );

  test.runIf(platformHasAddon)('times runs that sample no memory, and fails if any metric does', async () => {
    const cwd = tempFolder({
      'a.js': program(100),
      'b.js': program(1, 'globalThis.kept = Buffer.alloc(8e6);'),
    });
    const flags = ['--metric', 'retained,time', '--metric', 'allocated', '--clock', 'wall', '--runs', '3'];
    const { code, stdout } = await runCli(['compare', ...flags, '--json', '-o', 'kept', 'a.js', 'b.js'], {
      cwd,
      env: { PROFILER_MEMORY_EVERY: '50KB' },
    });
    const diffs = JSON.parse(stdout) as AnyDiff[];
    expect(diffs.map(({ metric }) => metric)).toEqual(['retained', undefined, 'allocated']);
    expect([code, diffs[0].gate?.passed]).toEqual([1, false]);
    const sampleMemory = (name: string) =>
      loadProfileData([join(cwd, 'kept', name)]).streams.map(({ allocations }) => Boolean(allocations));
    expect(sampleMemory('after.prof')).toEqual([false, false, false]);
    expect(sampleMemory('after-memory.prof')).toEqual([true, true, true]);
  });

  test.runIf(platformHasAddon)('still fails when its reader has left', async () => {
    const child = start(process.execPath, [cliPath, 'compare', 'a.js', 'b.js'], {
      cwd: tempFolder(programs),
    });
    child.process.stdout.destroy();
    expect(await child.ended).toMatchObject({ code: 1, stderr: '' });
  });

  test('passes within the margin, prints Markdown, and leaves no file behind', async () => {
    const [cwd, TMPDIR] = [tempFolder(programs), tempFolder()];
    const flags = ['--runs', '3', '--margin', '100000%', '--every-site', '--markdown'];
    const { stdout } = await succeeded(
      runCli(['compare', ...flags, 'a.js', 'a.js'], { cwd, env: { TMPDIR } }),
    );
    expect(stdout).toMatch(/^### .*\n\n\*\*Gate passed: no slowdown past/);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  test.each([
    [['bad.js', 'bad.js'], /"bad\.js" failed with exit code 1\. Its last output:\n[^]*no database/],
    [['echo', 'echo'], /started no Node\.js process/],
    [['', 'bad.js'], /is empty/],
    [['--runs', '2', 'a', 'b'], /from 3 up/],
    [['--margin', '0.05', 'a', 'b'], /percentage/],
    [['--rate', '0', 'a', 'b'], /--rate must be/],
    [['--metric', 'time,bytes', 'a', 'b'], /one of time, allocated, retained/],
    [['--focus', '/(/', 'a', 'b'], /Invalid regular expression/],
    [['--units', '1,2:1', 'a', 'b'], /one for each of the 10 runs/],
    [['bad.js'], /missing required argument/],
  ])('exits with 2, not as a regression does, on %j', async (args, message) => {
    const cwd = tempFolder({ 'bad.js': 'throw new Error("no database")' });
    expect(await runCli(['compare', ...args], { cwd })).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test.runIf(platformHasAddon).for(['time', 'allocated'])(
    'does not pass a gate on %s if --focus matches nothing, and says so',
    async (metric) => {
      const cwd = tempFolder({ 'a.js': program(20) });
      const flags = ['--metric', metric, '--focus', 'absent', '--runs', '3'];
      expect(await runCli(['compare', ...flags, 'a.js', 'a.js'], { cwd })).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/Nothing in the profile matches.*absent/),
      });
    },
  );

  test.skipIf(process.platform === 'win32')(
    'takes the running command with it when it is stopped',
    async () => {
      const script = `const { writeFileSync } = require('fs');
      process.on('SIGTERM', () => { writeFileSync('stopped', ''); process.exit(); });
      writeFileSync('started', '');
      setTimeout(() => {}, 100_000);`;
      const [cwd, TMPDIR] = [tempFolder({ 'wait.js': script }), tempFolder()];
      const command = 'node wait.js; true';
      const child = start(process.execPath, [cliPath, 'compare', command, command], { cwd, env: { TMPDIR } });
      const appears = (name: string) => vi.waitUntil(() => existsSync(join(cwd, name)), { timeout: 60_000 });
      await appears('started');
      child.process.kill('SIGTERM');
      expect((await child.ended).signal).toBe('SIGTERM');
      await appears('stopped');
      expect(readdirSync(TMPDIR)).toEqual([]);
    },
  );

  // One of four orders missing from 200 draws: 4e-25.
  test('draws the order of each pair anew', () => {
    expect(new Set(Array.from({ length: 200 }, () => interleavedOrder(2).join())).size).toBe(4);
  });
});

describe('run --repeat and diff', () => {
  test('records runs that a diff tells apart, in the terminal and the API', async () => {
    const cwd = linkedProject(programs);
    const ran = await succeeded(runCli(['run', '--repeat', '3', '-o', 'a.prof', 'a.js'], { cwd }));
    expect(ran.stdout).toBe('noise\n'.repeat(3));
    expect(ran.stderr.match(/Full report/g)).toHaveLength(1);

    const { stdout } = await succeeded(
      runCli(['diff', '--json', '--units', '1:4', 'a.prof', 'a.prof'], { cwd }),
    );
    const diff = JSON.parse(stdout) as Diff;
    expect(diff).toMatchObject({
      before: { runs: 3 },
      runNoiseKnown: true,
      total: { ratio: expect.closeTo(0.25) },
    });
    const script = `const { diffProfiles, loadProfile } = require('profiler');
      JSON.stringify(diffProfiles(loadProfile('a.prof'), ['a.prof'], {
        units: { before: 1, after: 4 },
        gate: { margin: 0.1, everySite: true },
      }))`;
    const { gate, ...fromApi } = JSON.parse(
      (await succeeded(runNode(['-p', script], { cwd }))).stdout,
    ) as Diff;
    expect([fromApi, gate]).toEqual([
      diff,
      expect.objectContaining({ passed: true, margin: 0.1, everySite: true }),
    ]);
  });

  test('stops repeating at the first failure', async () => {
    const cwd = tempFolder({ 'bad.js': 'console.log("ran"); process.exitCode = 3' });
    const ending = await runCli(['run', '--repeat', '5', 'bad.js'], { cwd });
    expect(ending).toMatchObject({
      code: 3,
      stdout: 'ran\n',
      stderr: expect.stringContaining('after run 1 of 5'),
    });
  });

  test.skipIf(process.platform === 'win32')(
    'stops repeating on a signal that the program survives',
    async () => {
      const script =
        'process.on("SIGINT", () => process.exit(0)); console.log("up"); setTimeout(() => {}, 100_000)';
      const child = start(process.execPath, [cliPath, 'run', '--repeat', '5', 'app.js'], {
        cwd: tempFolder({ 'app.js': script }),
      });
      await child.printed('up');
      child.process.kill('SIGINT');
      expect(await child.ended).toMatchObject({ code: 0, stdout: 'up\n' });
    },
  );

  test("compares folders of Node's own profiles, but not single ones", async () => {
    const cwd = tempFolder({ 'app.js': 'const end = Date.now() + 100; while (Date.now() < end);' });
    mkdirSync(join(cwd, 'runs'));
    for (const name of ['1', '2'])
      await succeeded(
        runNode(['--cpu-prof', '--cpu-prof-dir=runs', `--cpu-prof-name=${name}`, 'app.js'], { cwd }),
      );
    const { stdout } = await succeeded(runCli(['diff', 'runs', 'runs'], { cwd }));
    expect(stdout).toMatch(/From 2 runs .*\(approximate\)/);
    expect(await runCli(['diff', 'runs/1', 'runs/2'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('at least 2 runs a side'),
    });
  });
});

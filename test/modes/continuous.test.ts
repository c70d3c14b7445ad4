import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import type { Stream } from '../../src/profile/model';
import { BUSY_KINDS, SampleKind } from '../../src/profile/records';
import { runCli, runNode, start, succeeded } from '../support/children';
import { type Files, linkedProject } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';
import { busyFunction, busyProgram, expectSampled, messagesIn } from '../support/workloads';

const ROTATING = { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: 'profiles' };
const STUCK = `${busyFunction('spin')} for (;;) spin();`;

/** Leaves a program running in continuous mode, until the test kills it or ends. */
function serve(files: Files, env: NodeJS.ProcessEnv = {}) {
  const cwd = linkedProject(files);
  const child = start(process.execPath, ['--require', registerPath, 'app.js'], {
    cwd,
    env: { ...ROTATING, ...env },
  });
  const kill = () => (child.process.kill('SIGKILL'), child.ended);
  onTestFinished(async () => void (await kill()));
  const folder = join(cwd, 'profiles');
  const paths = () =>
    readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  const lastPart = () => Math.max(...paths().map((path) => Number(/(\d+)\.prof$/.exec(path)?.[1] ?? -1)));
  const reaches = (part: number) =>
    vi.waitFor(() => expect(lastPart()).toBeGreaterThanOrEqual(part), { timeout: 100_000, interval: 100 });
  return { cwd, child, folder, paths, lastPart, reaches, kill };
}

function weightOf({ samples }: Stream, isCounted: (kind: number) => boolean = () => true): number {
  return samples.weight.reduce((sum, weight, row) => sum + (isCounted(samples.kind[row]) ? weight : 0), 0);
}

/**
 * The parts meet, and each accounts for all its instants. A Poisson count strays by 7 deviations and 20 more less
 * than once in 10^10.
 */
function expectNoGap(parts: readonly Stream[]): void {
  expect(parts.map(({ part }) => part)).toEqual(parts.map((_, index) => index));
  parts.slice(0, -1).forEach((part, index) => {
    expect(part.ended).toBe(true);
    expect(parts[index + 1].startedAt - part.startedAt).toBeCloseTo(part.durationMicros / 1000, 2);
    // The first has the start itself, which can wait for a CPU before the timer runs.
    if (index === 0) return;
    const expected = (part.rate * part.durationMicros) / 1e6;
    expect(Math.abs(weightOf(part) - expected)).toBeLessThan(7 * Math.sqrt(expected) + 20);
  });
}

describe.runIf(platformHasAddon)('continuous mode', () => {
  test('rotates with no gap while JavaScript is stuck, and each file opens alone', async () => {
    const service = serve({ 'app.js': STUCK });
    await service.reaches(4);
    const { stderr } = await service.kill();
    expect(messagesIn(stderr)).toEqual([expect.stringMatching(/profiles every 1 s.*1 GB.*source text/)]);
    expectNoGap(loadProfileData([service.folder]).streams);

    const third = service.paths().find((path) => path.endsWith('-3.prof'))!;
    const report = await readReport(third);
    expect(report.sites).toContainEqual(
      expect.objectContaining({ file: join(service.cwd, 'app.js'), line: 2, text: 'spin()' }),
    );
  });

  test('rotates while the loop sleeps, and counts that time as idle', async () => {
    const service = serve({ 'app.js': 'setTimeout(() => {}, 1e6);' });
    await service.reaches(4);
    await service.kill();
    const { streams } = loadProfileData([service.folder]);
    expectNoGap(streams);
    expect(weightOf(streams[3], (kind) => kind === SampleKind.dropped)).toBe(0);
    expect(weightOf(streams[3], (kind) => kind < BUSY_KINDS)).toBeLessThan(weightOf(streams[3]) / 2);
  });

  test(
    'keeps the source map that the running code came with, after a deploy replaces it',
    PORTABLE,
    async () => {
      const map = (source: string) =>
        JSON.stringify({
          version: 3,
          sources: [source],
          sourcesContent: ['a\nb'],
          names: [],
          mappings: 'AAAA;AACA',
        });
      const service = serve({ 'app.js': `${STUCK}\n//# sourceMappingURL=app.map`, 'app.map': map('old.ts') });
      await vi.waitFor(
        () => expect(service.paths().some((path) => readFileSync(path).includes('old.ts'))).toBe(true),
        100_000,
      );
      writeFileSync(join(service.cwd, 'app.map'), map('new.ts'));
      const later = service.lastPart() + 1;
      await service.reaches(later + 1);
      await service.kill();
      const { sites } = await readReport(service.paths().find((path) => path.endsWith(`-${later}.prof`))!);
      expect(sites.map(({ file }) => file)).toContain(join(service.cwd, 'old.ts'));
    },
  );

  test('removes its oldest files past the cap, and nothing else', PORTABLE, async () => {
    // The comment is random, so that packing leaves each file large.
    const service = serve(
      {
        'app.js': `${STUCK} // ${randomBytes(300_000).toString('base64')}`,
        'profiles/notes.txt': 'x'.repeat(2e6),
      },
      { PROFILER_MAX_DISK: '1 MB' },
    );
    await service.reaches(5);
    await service.kill();
    const [notes, ...profiles] = service.paths();
    expect(notes).toMatch(/notes\.txt$/);
    const finished = profiles.slice(0, -1).map((path) => statSync(path).size);
    expect(finished.length).toBeGreaterThan(0);
    expect(finished.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1e6);
  });

  test('warns once while the folder cannot be written, and goes on when it can', PORTABLE, async () => {
    const service = serve({ 'app.js': STUCK });
    let stderr = '';
    service.child.process.stderr.on('data', (text: string) => (stderr += text));
    await service.reaches(0);
    await vi.waitFor(() => {
      rmSync(service.folder, { recursive: true, force: true });
      writeFileSync(service.folder, '');
    });
    await vi.waitFor(() => expect(stderr).toContain('cannot write'), 100_000);
    await new Promise((resolve) => setTimeout(resolve, 1500));
    rmSync(service.folder);
    await service.reaches(0);
    await service.reaches(service.lastPart() + 1);
    expect(messagesIn((await service.kill()).stderr).slice(1)).toEqual([
      expect.stringContaining('Not a directory'),
    ]);
    expectSampled(await readReport(service.folder), 'spin');
  });

  test('follows workers and children, each into its own series, and finishes every file', async () => {
    const cwd = linkedProject({
      'app.js': `${busyProgram('inMain')}
        new (require('node:worker_threads').Worker)('./worker.js');
        require('node:child_process').fork('child.js', { env: {} });
        process.exitCode = 3;`,
      'worker.js': busyProgram('inWorker'),
      'child.js': `${busyProgram('inChild')} process.exit();`,
    });
    const { code, stderr } = await runCli(['run', '--rotate', '1h', '-o', 'a/b', 'app.js'], { cwd });
    expect([code, messagesIn(stderr).length]).toEqual([3, 1]);
    const { streams } = loadProfileData([join(cwd, 'a/b')]);
    expect(new Set(streams.map(({ series }) => series)).size).toBe(3);
    expect(new Set(streams.map(({ run, ended }) => `${run} ${ended}`))).toEqual(
      new Set([`${streams[0].run} true`]),
    );
    expectSampled(await readReport(join(cwd, 'a/b')), 'inMain', 'inWorker', 'inChild');
  });

  test('the API overlaps other samplers, leaves nothing behind, and finishes its file at exit', async () => {
    const cwd = linkedProject({
      'app.js': `const { startContinuous, startSampling } = require('profiler');
        const { readdirSync } = require('node:fs');
        const count = () => ['fd', 'task'].map((name) => readdirSync('/proc/self/' + name).length).join();
        const both = () => { const a = startContinuous({ folder: 'many' }); startSampling({ rate: 50 }).stop(); a.stop(); a.stop(); };
        both();
        const before = count();
        for (let i = 0; i < 20; i++) both();
        // A thread stays listed for a moment after it is joined.
        while (count() > before);
        startContinuous({ folder: 'left', sources: false });
        ${busyProgram('last')}
        process.exit();`,
    });
    expect((await succeeded(runNode(['app.js'], { cwd }))).stderr).toBe('');
    expect(new Set(loadProfileData([join(cwd, 'many')]).streams.map(({ series }) => series)).size).toBe(21);
    expect(loadProfileData([join(cwd, 'left')]).streams.at(-1)).toMatchObject({
      ended: true,
      sources: false,
    });
    expectSampled(await readReport(join(cwd, 'left')), 'last');
  });

  test.each([
    [{ PROFILER_MODE: 'always' }, /PROFILER_MODE must be one of run, continuous, standby/],
    [{ PROFILER_ROTATE: '10' }, /PROFILER_ROTATE must be a time such as 10s/],
    [{ PROFILER_ROTATE: '999ms' }, /from 1s to 24h/],
    [{ PROFILER_MAX_DISK: '5' }, /PROFILER_MAX_DISK must be a size/],
    [{ PROFILER_ROTATE: '1s', PROFILER_FOR: '1m' }, /PROFILER_FOR cannot go with continuous mode/],
    [{ PROFILER_MODE: 'standby', PROFILER_TRACK: 'http' }, /PROFILER_TRACK cannot go with standby mode/],
    [
      { PROFILER_MODE: 'continuous', PROFILER_OUTPUT: 'app.js' },
      /it is a file, and continuous mode needs a folder/,
    ],
    [
      { PROFILER_MODE: 'standby', PROFILER_ENGINE: 'inspector' },
      /cannot be attached to: PROFILER_ENGINE is inspector/,
    ],
  ])('with %j the host runs on, after one warning', async (env, warning) => {
    const cwd = linkedProject({ 'app.js': 'console.log("ran")' });
    const { stdout, stderr } = await succeeded(runRegistered(cwd, ['app.js'], { env }));
    expect([stdout, messagesIn(stderr)]).toEqual(['ran\n', [expect.stringMatching(warning)]]);
    expect(readdirSync(cwd).sort()).toEqual(['app.js', 'node_modules']);
  });

  test('standby leaves another profiler its samples of an idle loop', async () => {
    const cwd = linkedProject({
      'app.js': `const session = new (require('node:inspector').Session)();
        session.connect();
        session.post('Profiler.enable');
        setTimeout(() => {
          session.post('Profiler.start');
          console.log('waiting');
          setTimeout(() => {}, 1e6);
        });`,
    });
    const child = start(process.execPath, ['--require', registerPath, 'app.js'], {
      cwd,
      env: { PROFILER_MODE: 'standby' },
    });
    onTestFinished(() => void child.process.kill('SIGKILL'));
    await child.printed('waiting');
    // Each of its signals wakes the thread, unless the loop holds them back.
    const wakes = () =>
      Number(
        /^voluntary_ctxt_switches:\s*(\d+)/m.exec(
          readFileSync(`/proc/${child.process.pid}/status`, 'utf8'),
        )?.[1],
      );
    const before = wakes();
    await vi.waitFor(() => expect(wakes()).toBeGreaterThan(before + 500), 60_000);
  });

  test('a file that outgrows the cap ends early', PORTABLE, async () => {
    const service = serve(
      {
        'app.js': `for (let n = 0; ; n++) new Function('for (const end = Date.now() + 2; Date.now() < end;); //' + n)();`,
      },
      { PROFILER_ROTATE: '24h', PROFILER_MAX_DISK: '1MB', PROFILER_RATE: '10000' },
    );
    await service.reaches(1);
    await service.kill();
    expect(statSync(service.paths()[0]).size).toBeLessThan(1e6);
  });

  test.each(['standby', 'off'])(
    'the mode %s overrules the variables that imply another',
    PORTABLE,
    async (mode) => {
      const cwd = linkedProject({ 'app.js': busyProgram('work') });
      mkdirSync(join(cwd, 'profiles'));
      const { stderr } = await succeeded(
        runRegistered(cwd, ['app.js'], { env: { ...ROTATING, PROFILER_MODE: mode } }),
      );
      expect([stderr, readdirSync(join(cwd, 'profiles'))]).toEqual(['', []]);
    },
  );

  test.each(['me:hunter2@HOST', 'HOST/?token=hunter2'])(
    'run keeps the secret in %s out of ps',
    async (form) => {
      const server = createServer((request, response) => request.resume().on('end', () => response.end()));
      await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
      onTestFinished(() => void server.close());
      const url = `http://${form.replace('HOST', `127.0.0.1:${(server.address() as AddressInfo).port}`)}`;
      const cwd = linkedProject({
        'app.js': 'console.log(require("fs").readFileSync(`/proc/${process.ppid}/cmdline`, "utf8"))',
      });
      const { stdout } = await succeeded(runCli(['run', '--push', url, 'app.js'], { cwd }));
      expect(stdout.replaceAll('\0', '').trim()).toBe('profiler run');
    },
  );

  test('the API refuses bad options before it makes anything', PORTABLE, async () => {
    const cwd = linkedProject({
      'app.js': `for (const options of [undefined, {}, { folder: 1 }, { folder: 'a', rotate: 10 }, { folder: 'a', maxDisk: '1KB' },
          { folder: 'a', rate: 0 }, { folder: 'a', until: 'a>1s' }, { folder: 'app.js/a' }]) {
        try { require('profiler').startContinuous(options); } catch (error) { console.log(error.code); }
      }`,
    });
    const { stdout } = await succeeded(runNode(['app.js'], { cwd }));
    expect(stdout).toBe(`${'ERR_PROFILER_INVALID_OPTION\n'.repeat(7)}ERR_PROFILER_OUTPUT\n`);
    expect(readdirSync(cwd).sort()).toEqual(['app.js', 'node_modules']);
  });
});

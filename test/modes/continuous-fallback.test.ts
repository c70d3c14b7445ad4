// Continuous mode as macOS and Windows have it.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { outlineOf } from '../../src/formats/read/rotated-file';
import { hasFileModes } from '../../src/base/private-modes';
import { localTotals, serve, until } from '../push/support';
import { type Ending, runCli, runNode, succeeded } from '../support/children';
import { engines } from '../support/engines';
import { linkedProject, makeFolder, removeFolder } from '../support/folders';
import { registerPath } from '../support/paths';
import { readCalls, readReport, reportOf } from '../support/reports';
import { PORTABLE } from '../support/tags';
import { busyFunction, busyProgram, expectSampled, messagesIn } from '../support/workloads';

const INSPECTOR = { PROFILER_ENGINE: 'inspector' };
const ROTATING = { ...INSPECTOR, PROFILER_ROTATE: '1s', PROFILER_OUTPUT: 'profiles' };

/** Source of a service. Each turn calls `spin` and then runs `each`, until it has done so in the part `lastPart`. */
const service = (lastPart: number, each = '') => `${busyFunction('spin')}
  const fs = require('node:fs');
  const newestPart = () => {
    try { return Math.max(...fs.readdirSync('profiles').map((name) => +(/-(\\d+)\\.prof$/.exec(name)?.[1] ?? -1))); }
    catch { return -1; }
  };
  (function turn() { const part = newestPart(); spin(); ${each}; if (part < ${lastPart}) setTimeout(turn, 100); })();`;

const pathsIn = (folder: string) =>
  readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));

const runService = (cwd: string, env: NodeJS.ProcessEnv) =>
  succeeded(runNode(['--require', registerPath, 'app.js'], { cwd, env: { ...ROTATING, ...env } }));

describe.each(engines.filter((engine) => engine !== 'native'))('a service on the %s engine', (engine) => {
  const map = (source: string) =>
    JSON.stringify({ version: 3, sources: [source], sourcesContent: ['a\nb'], names: [], mappings: 'AAAA' });
  let cwd: string;
  let folder: string;
  let ending: Ending;

  beforeAll(async () => {
    cwd = makeFolder({
      'app.js': `const kept = []; const { step, hold } = require('./steps.js');
        ${service(4, `step(); hold(kept); if (part > 1) fs.writeFileSync('steps.map', ${JSON.stringify(map('new.ts'))})`)}
        process.on('exit', () => console.log(kept.length));`,
      'steps.js': `${busyFunction('step')}function hold(kept) { kept.push(new Array(1e6).fill(0.5)); }
        module.exports = { step, hold };\n//# sourceMappingURL=steps.map`,
      'steps.map': map('old.ts'),
    });
    folder = join(cwd, 'profiles');
    ending = await runService(cwd, {
      PROFILER_ENGINE: engine,
      PROFILER_MEMORY: '1',
      PROFILER_TRACK: 'app.js:spin',
    });
  });
  afterAll(() => removeFolder(cwd));

  test('says where it writes and which engine runs, and lets the process end', () => {
    expect(messagesIn(ending.stderr)).toEqual([
      expect.stringMatching(/profiles every 1 s/),
      expect.stringContaining(`sampling with the ${engine} engine`),
    ]);
  });

  test('writes private files that meet, and whose ends can be found unread', () => {
    const { streams } = loadProfileData([folder]);
    expect(streams.map(({ part, ended }) => [part, ended])).toEqual(streams.map((_, index) => [index, true]));
    streams.slice(1).forEach(({ startedAt }, index) => {
      expect(startedAt - streams[index].startedAt).toBeCloseTo(streams[index].durationMicros / 1000, 2);
    });
    for (const path of pathsIn(folder)) {
      expect(outlineOf(path)?.endedAt).toBeLessThan(Infinity);
      if (hasFileModes()) expect(statSync(path).mode & 0o777).toBe(0o600);
    }
  });

  test('gives each file its own scripts, with the map that the running code came with', async () => {
    const last = pathsIn(folder).find((path) => path.endsWith('-4.prof'))!;
    expectSampled(await readReport(last), 'spin');
    const saved = readFileSync(last, 'latin1');
    expect(['function step()', 'old.ts'].filter((text) => !saved.includes(text))).toEqual([]);
    expect(saved).not.toContain('"new.ts"]');
  });

  test('counts every tracked call once', () => {
    expect(readCalls(folder).names.map(({ count }) => count)).toEqual([Number(ending.stdout)]);
  });

  test('carries what is alive into each file, and counts it once in the folder', () => {
    const retained = (path: string) => reportOf(path, { metric: 'retained' }).samples;
    expect(retained(folder)).toBeGreaterThan(0);
    expect(retained(pathsIn(folder).at(-1)!)).toBe(retained(folder));
  });
});

test('no sample is lost at a save or a cut, even at a low rate', async () => {
  // V8 takes a sample, and files it a period later. Snapshots come more often, so each sample is filed after one.
  const cwd = linkedProject({
    'app.js': `const sampler = require('profiler').startSampling({ rate: 10 });
      const sleep = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
      for (let round = 0; round < 40; round++) { sleep(); sampler.snapshot(); }
      sampler.stop().save('out.prof');`,
  });
  await succeeded(runNode(['app.js'], { cwd, env: INSPECTOR }));
  expectSampled(await readReport(join(cwd, 'out.prof')), 'sleep');
});

test('workers, children and the API each write a series, and the user is told once', async () => {
  const cwd = linkedProject({
    'app.js': `${busyProgram('inMain')}
      new (require('node:worker_threads').Worker)('./worker.js');
      require('node:child_process').fork('child.js');`,
    'worker.js': busyProgram('inWorker'),
    'child.js': `${busyProgram('inChild')} process.exit();`,
    'api.js': `const { startContinuous } = require('profiler');
      const first = startContinuous({ folder: 'api' }); first.stop(); first.stop();
      startContinuous({ folder: 'api' });
      ${busyProgram('last')}`,
  });
  const options = { cwd, env: INSPECTOR };
  const { stderr } = await succeeded(runCli(['run', '--rotate', '1h', '-o', 'run', 'app.js'], options));
  await succeeded(runNode(['api.js'], options));
  expect(messagesIn(stderr)).toEqual([
    expect.stringContaining('every 3600 s'),
    expect.stringContaining('a fallback engine'),
  ]);
  for (const [name, series, functions] of [
    ['run', 3, ['inMain', 'inWorker', 'inChild']],
    ['api', 2, ['last']],
  ] as const) {
    const { streams } = loadProfileData([join(cwd, name)]);
    expect([new Set(streams.map((one) => one.series)).size, streams.every(({ ended }) => ended)]).toEqual([
      series,
      true,
    ]);
    expectSampled(await readReport(join(cwd, name)), ...functions);
  }
});

test('past the cap the oldest files go, and nothing else', PORTABLE, async () => {
  const cwd = linkedProject({
    'app.js': `${service(5)} // ${'x'.repeat(350_000)}`,
    'profiles/notes.txt': 'x'.repeat(2e6),
  });
  await runService(cwd, { PROFILER_MAX_DISK: '1MB' });
  const [notes, ...profiles] = pathsIn(join(cwd, 'profiles'));
  expect([notes.endsWith('notes.txt'), profiles[0].endsWith('-0.prof')]).toEqual([true, false]);
  expect(profiles.slice(0, -1).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThanOrEqual(1e6);
});

test('a folder that cannot be written is warned of once, and written when it can be', PORTABLE, async () => {
  const cwd = linkedProject({
    'app.js': `const fs = require('node:fs');
      fs.rmSync('profiles', { recursive: true });
      fs.writeFileSync('profiles', '');
      setTimeout(() => { fs.rmSync('profiles'); require('./service.js'); }, 2500);`,
    'service.js': service(0),
  });
  const { stderr } = await runService(cwd, {});
  expect(messagesIn(stderr).slice(2)).toEqual([expect.stringContaining('cannot write')]);
  expectSampled(await readReport(join(cwd, 'profiles')), 'spin');
});

// On Windows the exit cannot wait, and the uploader finishes by itself.
test.for([process.platform, 'win32'])('every sample is pushed on %s', PORTABLE, async (platform, context) => {
  const { url, total } = await serve(context);
  const cwd = linkedProject({
    'app.js': `const sampler = require('profiler');
      Object.defineProperty(process, 'platform', { value: '${platform}' });
      sampler.startContinuous({ folder: 'profiles', rotate: '1s', push: { url: '${url}', wait: '90s' } });
      ${service(1)}`,
  });
  await succeeded(runNode(['app.js'], { cwd, env: INSPECTOR }));
  const { wall } = localTotals(join(cwd, 'profiles'));
  await until(() => total() >= wall);
  expect([wall > 0, total()]).toEqual([true, wall]);
});

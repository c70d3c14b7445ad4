import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { Calls } from '../../src/analysis/calls/summary';
import { runCli, runNode, succeeded } from '../support/children';
import { linkedProject, writeFiles } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';

/** Makes as many calls as its argument says, on each of the main thread, a worker and a child process. */
const threeThreads = `
  const { Worker, isMainThread } = require('node:worker_threads');
  const step = require('profiler').track('step', () => Math.random());
  for (let i = 0; i < Number(process.argv[2]); i++) step();
  if (isMainThread && !process.send) {
    new Worker(__filename, { argv: [process.argv[2]] });
    require('node:child_process').fork(__filename, [process.argv[2]]);
  }`;

/** Its second timer is set after the limit's, and for longer, so it fires after that whatever the load. */
const outlivesTheLimit = `
  const { track } = require('profiler');
  track('early', () => {})();
  setTimeout(() => {
    track('late', () => {})();
    new (require('node:worker_threads').Worker)("require('profiler').track('later', () => {})()", { eval: true });
    console.log('ran on');
  }, 5100);`;

async function callsIn(cwd: string, ...files: string[]): Promise<Calls> {
  return JSON.parse((await succeeded(runCli(['calls', ...files, '--json'], { cwd }))).stdout) as Calls;
}

const countsOf = ({ names }: Calls) => names[0].captures.map(({ count }) => count);

describe('further captures', PORTABLE, () => {
  test('are listed apart, each with all its threads and processes', async () => {
    const cwd = linkedProject({ 'app.js': threeThreads });
    await succeeded(runCli(['run', '-o', 'out.prof', '--append', 'app.js', '10'], { cwd }));
    await succeeded(runCli(['run', '-o', 'out.prof', '--append', 'app.js', '20'], { cwd }));
    await succeeded(runRegistered(cwd, ['app.js', '30'], { env: { PROFILER_APPEND: '1' } }));
    await succeeded(runCli(['run', '-o', 'other.prof', 'app.js', '40'], { cwd }));

    const calls = await callsIn(cwd, 'other.prof', 'out.prof');
    expect(calls.captures.map(({ threads }) => threads)).toEqual([3, 3, 3, 3]);
    expect(countsOf(calls)).toEqual([30, 60, 90, 120]);
    expect(calls.names[0].count).toBe(300);
    const { stdout } = await succeeded(runCli(['calls', 'out.prof'], { cwd }));
    expect(stdout).toMatch(/^90 .* 3: .* on 3 threads$/m);
    expect(stdout).toMatch(/Bars\sare\scapture\s1/);
  });

  test('can follow one that was cut off', async () => {
    const cwd = linkedProject({ 'app.js': threeThreads });
    await succeeded(runCli(['run', '-o', 'out.prof', 'app.js', '10'], { cwd }));
    writeFiles(cwd, { 'out.prof': readFileSync(join(cwd, 'out.prof')).subarray(0, -5) });
    await succeeded(runCli(['run', '-o', 'out.prof', '--append', 'app.js', '20'], { cwd }));
    const calls = await callsIn(cwd, 'out.prof');
    expect(countsOf(calls).at(-1)).toBe(60);
    expect(calls.notices.map(({ code }) => code)).toContain('torn');
  });

  test('leave alone a file that is no plain profile, and a profile whose command cannot be run', async () => {
    const cwd = linkedProject({ 'app.js': '', 'notes.txt': 'keep me' });
    await succeeded(runCli(['run', '-o', 'out.prof', 'app.js'], { cwd }));
    const profile = readFileSync(join(cwd, 'out.prof'));
    writeFiles(cwd, { 'out.gz': gzipSync(profile) });
    for (const name of ['notes.txt', 'out.gz']) {
      const before = readFileSync(join(cwd, name));
      const { stderr } = await runCli(['run', '-o', name, '--append', 'app.js'], { cwd });
      expect(stderr).toContain('captures can be added only to a profile');
      expect(readFileSync(join(cwd, name))).toEqual(before);
    }
    expect((await runCli(['run', '-o', 'out.prof', '--append', '--', 'no-such-command'], { cwd })).code).toBe(
      127,
    );
    expect(readFileSync(join(cwd, 'out.prof')).subarray(0, profile.length)).toEqual(profile);
  });

  test.each([
    [['--append'], 'needs the profile to add to'],
    [['--for', '10'], '--for must be a time such as'],
    [['--for', '0s'], '--for must be a time such as'],
    [['--for', '600h'], '--for must be a time such as'],
    [['--for', '1s', '--counts'], 'cannot go with --counts'],
  ])('are refused with %j', async (flags, message) => {
    const ending = await runCli(['run', ...flags, 'app.js'], {
      cwd: linkedProject({ 'app.js': 'console.log(1)' }),
    });
    expect(ending).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('a capture for a set time', () => {
  test.each(['run', 'register'])('ends under %s, and the program runs on', PORTABLE, async (way) => {
    const cwd = linkedProject({ 'app.js': outlivesTheLimit });
    const ending = await succeeded(
      way === 'run'
        ? runCli(['run', '-o', 'out.prof', '--for', '5s', 'app.js'], { cwd })
        : runRegistered(cwd, ['app.js'], { env: { PROFILER_FOR: '5s' } }),
    );
    expect(ending.stdout).toBe('ran on\n');
    expect(ending.stderr.match(/Sampled for 5s/g)).toHaveLength(1);
    const calls = await callsIn(cwd, 'out.prof');
    expect(calls.names.map(({ name }) => name)).toEqual(['early']);
    expect(calls.notices).toHaveLength(platformHasAddon ? 0 : 1);
  });

  test('is made and added to a first by the API, and keeps no process alive', async () => {
    const cwd = linkedProject({
      'notes.txt': 'keep me',
      'app.mjs': `
        import { loadProfile, startSampling, track } from 'profiler';
        const step = track('step', () => {});
        const alive = setInterval(() => {}, 1000);
        let profile;
        for (const calls of [3, 5]) {
          const sampler = startSampling({ for: '20ms' });
          for (let i = 0; i < calls; i++) step();
          profile = await sampler.done;
          step();
          profile.save('out.prof', { append: true });
        }
        clearInterval(alive);
        try { profile.save('notes.txt', { append: true }); } catch (error) { console.error(error.message); }
        startSampling({ for: '1h' });
        console.log(JSON.stringify(loadProfile('out.prof').calls()));`,
    });
    const { stdout, stderr } = await succeeded(runNode(['app.mjs'], { cwd }));
    expect(countsOf(JSON.parse(stdout) as Calls)).toEqual([3, 5]);
    expect(JSON.parse(stdout)).toEqual(await callsIn(cwd, 'out.prof'));
    expect(stderr).toContain('captures can be added only to a profile');
    expect(readFileSync(join(cwd, 'notes.txt'), 'utf8')).toBe('keep me');
  });
});

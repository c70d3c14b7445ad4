// The known answer's verdict is 'wrong' by chance less than once in a million runs. A crowded machine may make it
// 'unsure', so these tests allow that.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import type { Diagnosis } from '../../src/doctor/check';
import { runCli, start } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, platformHasAddon } from '../support/paths';
import { PORTABLE } from '../support/tags';

async function doctor(env: NodeJS.ProcessEnv = {}) {
  const folder = tempFolder();
  const { code, stdout, stderr } = await runCli(['doctor', '--json'], {
    cwd: folder,
    env: { TMPDIR: folder, ...env },
  });
  expect([stderr, readdirSync(folder)]).toEqual(['', []]);
  const diagnosis = JSON.parse(stdout) as Diagnosis;
  expect(code).toBe({ ok: 0, failed: 1, limited: 2 }[diagnosis.status]);
  return {
    ...diagnosis,
    ...Object.fromEntries(diagnosis.checks.map((check) => [`${check.name} check`, check])),
  };
}

const NOT_WRONG = {
  'known-answer check': { message: expect.stringMatching(/^(Right|The machine was too busy)/) },
};
const OK = { status: 'ok' };

/** NODE_OPTIONS that run this in each process but the doctor's own. */
function preloading(source: string): NodeJS.ProcessEnv {
  const folder = tempFolder({ 'preload.js': `if (!process.argv.includes('doctor')) { ${source} }` });
  return { NODE_OPTIONS: `--require ${JSON.stringify(join(folder, 'preload.js'))}` };
}

describe.runIf(platformHasAddon)('where there is a native engine, the doctor', () => {
  test("finds that all works, whatever the user's variables would send where", async () => {
    expect(await doctor({ PROFILER_OUTPUT: 'mine', PROFILER_MODE: 'continuous' })).toMatchObject({
      ...{ engine: 'native', node: process.versions.node, ...NOT_WRONG },
      ...{ 'engine check': OK, 'memory check': OK, 'continuous check': OK, 'attach check': OK },
    });
  });

  test('gives the reason and the fix that a fallback gives on stderr', PORTABLE, async () => {
    const { code, stdout } = await runCli(['doctor'], {
      env: { NODE_OPTIONS: '--no-addons', COLUMNS: '500' },
    });
    expect(stdout).toMatch(
      /^limited +Engine +The inspector engine.*told to load no addons\.\n +Fix: .*--no-addons/m,
    );
    expect(stdout).toMatch(/^limited +Attach .*need the native engine/m);
    expect(code).toBe(2);
  });

  test('fails if no engine may run', PORTABLE, async () => {
    expect(
      await doctor({ NODE_OPTIONS: '--no-addons', PROFILER_ENGINE: 'native', PROFILER_RATE: '0' }),
    ).toMatchObject({
      ...{ status: 'failed', engine: null },
      'engine check': { code: 'addons-disabled', message: expect.stringContaining('leave out --no-addons') },
      'variables check': { code: 'invalid', message: expect.stringContaining('PROFILER_RATE') },
    });
  });

  test('survives an addon that kills its process', PORTABLE, async () => {
    const env = preloading(`process.dlopen = () => process.kill(process.pid, 'SIGKILL');`);
    expect(await doctor(env)).toMatchObject({
      status: 'failed',
      'engine check': {
        ...{ code: 'crashed', message: 'A sampled program died of SIGKILL.' },
        fix: expect.stringContaining('PROFILER_ENGINE=inspector'),
      },
    });
  });

  test('fails if the profile and the clock disagree', PORTABLE, async () => {
    const env = preloading(
      'const now = performance.now.bind(performance); performance.now = () => now() / 3;',
    );
    expect(await doctor(env)).toMatchObject({ status: 'failed', 'known-answer check': { code: 'wrong' } });
  });
});

test('the doctor judges a portable engine by what that promises', async () => {
  expect(await doctor({ PROFILER_ENGINE: 'inspector' })).toMatchObject({
    ...{ status: 'limited', engine: 'inspector', ...NOT_WRONG },
    'engine check': { code: 'chosen', fix: expect.stringContaining('Unset PROFILER_ENGINE') },
    'memory check': { code: 'approximate' },
  });
});

test('a signal ends the doctor with no verdict, and leaves nothing behind', PORTABLE, async () => {
  const folder = tempFolder();
  const child = start(process.execPath, [cliPath, 'doctor'], { env: { TMPDIR: folder } });
  const hasBegun = () =>
    readdirSync(folder, { recursive: true }).some((name) => String(name).endsWith('.prof'));
  await vi.waitUntil(hasBegun, { timeout: 60_000 });
  child.process.kill('SIGTERM');
  expect(await child.ended).toMatchObject({ signal: 'SIGTERM', stdout: '', stderr: '' });
  expect(readdirSync(folder).filter((name) => name.includes('doctor'))).toEqual([]);
});

test('the doctor says when it has nowhere to write', PORTABLE, async () => {
  const { code, stderr } = await runCli(['doctor'], { env: { TMPDIR: join(tempFolder(), 'absent') } });
  expect([code, stderr]).toEqual([1, expect.stringContaining('Set TMPDIR')]);
});

// Each function that is looked for runs for 30 samples on average, and so has none once in 10^13 runs.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startTarget } from '../attach/support';
import { run, runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { readReport } from '../support/reports';
import { busyFunction, expectSampledNatively } from '../support/workloads';

/** Closes every descriptor that Node itself does not need, and opens files of its own under their numbers. */
const TAKES_OVER = `
  const fs = require('node:fs');
  ${busyFunction('before')}${busyFunction('after')}
  function takeOver() {
    const isNodes = (fd) => process.env.NODES_OWN.includes('[' + fd + ']');
    for (let fd = 0; fd < 64; fd++) try { if (!isNodes(fd)) fs.closeSync(fd); } catch {}
    return Array.from({ length: 16 }, (_, i) => fs.openSync('own/' + i, 'w+'));
  }`;

const LISTS_DESCRIPTORS = `
  const fs = require('node:fs');
  const isOpen = (fd) => fs.existsSync('/proc/self/fd/' + fd);
  fs.writeSync(1, Array.from({ length: 64 }, (_, fd) => (isOpen(fd) ? '[' + fd + ']' : '')).join(''));`;

async function prepare(rest: string) {
  const cwd = tempFolder({ 'app.js': TAKES_OVER + rest, 'list.js': LISTS_DESCRIPTORS, 'own/0': '' });
  const { stdout } = await succeeded(run(process.execPath, ['list.js'], { cwd }));
  const bytesInOwnFiles = () =>
    readdirSync(join(cwd, 'own')).reduce((sum, name) => sum + statSync(join(cwd, 'own', name)).size, 0);
  return { cwd, NODES_OWN: stdout, bytesInOwnFiles };
}

describe.runIf(platformHasAddon)('a program that closes our descriptors and opens its own', () => {
  // The pauses let the collector finish, so that the program does not close a file that is being read.
  const WORKS_ON = `
    before();
    setTimeout(() => {
      const own = takeOver();
      after();
      process.on('exit', () => own.forEach((fd) => fs.fstatSync(fd)));
    }, 500);`;

  test.each([
    ['one file', { PROFILER_OUTPUT: 'out' }, []],
    ['continuous mode', { PROFILER_OUTPUT: 'out', PROFILER_MODE: 'continuous' }, []],
    ['memory read through a pipe', { PROFILER_OUTPUT: 'out' }, ['process_vm_readv']],
  ])('gets no byte of ours, and loses no sample: %s', async (_, env, forbidden) => {
    const { cwd, NODES_OWN, bytesInOwnFiles } = await prepare(WORKS_ON);
    const command = [process.execPath, '--require', registerPath, 'app.js'];
    if (forbidden.length > 0) {
      await succeeded(run('cc', [join(__dirname, 'programs/forbid.c'), '-o', join(cwd, 'forbid')]));
      command.unshift(join(cwd, 'forbid'), ...forbidden);
    }
    await succeeded(run(command[0], command.slice(1), { cwd, env: { ...env, NODES_OWN } }));
    expect(bytesInOwnFiles()).toBe(0);
    expectSampledNatively(await readReport(join(cwd, 'out')), 'before', 'after');
  });

  test('can still be attached to', async () => {
    const { cwd, NODES_OWN, bytesInOwnFiles } = await prepare(
      `takeOver(); fs.writeSync(1, 'ready'); for (;;) after();`,
    );
    const { pid } = await startTarget(process.execPath, ['--require', registerPath, 'app.js'], {
      cwd,
      env: { PROFILER_MODE: 'standby', NODES_OWN },
    });
    await succeeded(runCli(['attach', pid, '--for', '500ms', '-o', 'out.prof'], { cwd }));
    expectSampledNatively(await readReport(join(cwd, 'out.prof')), 'after');
    expect(bytesInOwnFiles()).toBe(0);
  });
});

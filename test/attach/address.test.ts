import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, platformHasAddon, projectRoot } from '../support/paths';
import { standBy } from './support';

/** Runs a script that takes its libuv for one that refuses the address. The oldest Nodes 22 and 24 have such a one. */
function underRefusingLibuv(source: string, args: string[] = [], flags: string[] = []) {
  const script = `Object.defineProperty(process.versions, 'uv', { value: '1.49.1' });\n${source}`;
  const cwd = tempFolder({ 'script.js': script });
  return runNode([...flags, 'script.js', ...args], { cwd });
}

const COMMAND = `require(${JSON.stringify(cliPath)});`;

describe.runIf(platformHasAddon)('with a libuv that refuses zeros in an address', () => {
  test('attach connects through the addon', async () => {
    const { pid } = await standBy('endless');
    const { stderr } = await succeeded(underRefusingLibuv(COMMAND, ['attach', pid, '--for', '500ms']));
    expect(stderr).toContain('findRoot');
  });

  test('without the addon, attach says so and does not blame the process', async () => {
    const { pid } = await standBy('idle');
    const { code, stderr } = await underRefusingLibuv(COMMAND, ['attach', pid], ['--no-addons']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/needs the addon to connect.*profiler doctor/)]);
  });

  test('a failure to connect comes as it does from net.connect', async () => {
    const { stdout } = await underRefusingLibuv(`
      require(${JSON.stringify(join(projectRoot, 'dist/attach/address.js'))})
        .connectToListener('profiler-test-' + process.pid)
        .on('error', (error) => console.log(error.code))
        .on('close', () => console.log('closed'));`);
    expect(stdout).toBe('ECONNREFUSED\nclosed\n');
  });
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runNode, succeeded } from '../support/children';
import { indexPath, platformHasAddon } from '../support/paths';

test.runIf(platformHasAddon)('no loop of unusual calls fails the proof of optimized code', async () => {
  const args = ['--allow-natives-syntax', join(__dirname, 'programs/odd-code.cjs'), indexPath];
  const { stdout } = await succeeded(runNode(args, { env: { PROFILER_ENGINE: 'native' } }));
  expect(stdout.replaceAll('Maglev is not enabled.\n', '')).toBe('sampled\n');
});

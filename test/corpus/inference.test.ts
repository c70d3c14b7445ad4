// Inferred call sites against the native engine's exact ones, on real packages. The calls are taken out of a native
// recording and inferred again, so each frame has a known answer whatever the samples were.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { NO_EXIT_REPORT } from '../support/reports';

type Score = Record<'calls' | 'inferred' | 'wrong', number> & { faults: string[] };

// The work is fixed, and takes over 300 samples of dozens of frames each on any machine.
const PROGRAM = `
const load = require('node:module').createRequire(${JSON.stringify(join(projectRoot, 'package.json'))});
const text = require('node:fs').readFileSync(load.resolve('fastify/lib/reply.js'), 'utf8');
const linter = new (load('eslint').Linter)();
for (let round = 0; round < 5; round++) linter.verify(text, { rules: { 'no-unused-vars': 2, 'no-shadow': 2 } });
load('typescript').transpileModule(text, {});
`;

test.runIf(platformHasAddon)('inferred sites are right in ESLint and TypeScript', async () => {
  const folder = tempFolder({ 'app.cjs': PROGRAM });
  const file = join(folder, 'run.prof');
  const env = { PROFILER_OUTPUT: file, PROFILER_ENGINE: 'native' };
  await succeeded(runNode([...NO_EXIT_REPORT, '--require', registerPath, join(folder, 'app.cjs')], { env }));
  const { stdout } = await succeeded(
    runNode([join(projectRoot, 'scripts/check-inference.mjs'), '--json', file]),
  );
  const [{ calls, inferred, wrong, faults }] = JSON.parse(stdout) as Score[];
  // None has been seen. The margin is for code that is sampled once in a great many runs, and so in few frames.
  expect(wrong, faults.join('\n')).toBeLessThan(inferred / 100);
  // About two thirds are.
  expect(inferred).toBeGreaterThan(calls / 4);
});

// Runs before each file of `npm run test:quick`, and fails the file if it starts a process or loads the build.
import childProcess from 'node:child_process';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { join, sep } from 'node:path';
import { afterAll, expect } from 'vitest';
import { projectRoot } from './paths';

const STARTERS = ['exec', 'execFile', 'execFileSync', 'execSync', 'fork', 'spawn', 'spawnSync'] as const;

/** Kept as well as thrown, since the code under test may catch the error. */
const refusals: string[] = [];

for (const name of STARTERS) {
  Reflect.set(childProcess, name, (command: string) => {
    refusals.push(`A quick test called ${name}(${command}). Start processes with test/support/children.ts.`);
    throw new Error(refusals.at(-1));
  });
}
syncBuiltinESMExports();

afterAll(() => {
  expect(refusals).toEqual([]);
  const loaded = Object.keys(createRequire(__filename).cache);
  expect(
    loaded.filter((path) => path.startsWith(join(projectRoot, 'dist') + sep)),
    'A quick test loaded the build. Name it by indexPath, from test/support/paths.ts',
  ).toEqual([]);
});

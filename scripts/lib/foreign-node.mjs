// Runs tests on a Node that cannot run Vitest itself, as Vitest's own native modules are for the host.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { root, run } from './project.mjs';

/**
 * Vitest stays on the host. Its tests take `node` for the running Node, and so start that. `folder` gets the
 * configuration, and `settings` are added to it. The tests are `test/capture` unless `args` has some.
 */
export function testOnForeignNode(node, folder, args, settings) {
  const ask = (name) => JSON.parse(execFileSync(node, ['-p', `JSON.stringify(process.${name})`]));
  const pretence = {
    execPath: { value: node },
    versions: { value: ask('versions') },
    config: { value: ask('config') },
  };
  const setup = join(folder, 'setup.mjs');
  fs.writeFileSync(setup, `Object.defineProperties(process, ${JSON.stringify(pretence)});`);
  const limits = { testTimeout: 600_000, hookTimeout: 600_000 };
  const test = {
    include: ['test/**/*.test.ts'],
    setupFiles: [setup],
    strictTags: false,
    ...limits,
    ...settings,
  };
  const path = join(folder, 'vitest.config.mjs');
  fs.writeFileSync(path, `export default ${JSON.stringify({ root, test })};`);
  run(process.execPath, [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--config',
    path,
    ...(args.length > 0 ? args : ['test/capture']),
  ]);
}

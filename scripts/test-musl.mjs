// Tests the engine on musl, on Debian x64 with musl-tools, patchelf and micromamba. It leaves its Node in
// .cache/musl/node/bin.
// Usage: npm run test:musl -- [imports] [source] [stress] [tests] [-- Vitest's arguments]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { builtAddons, builtFrom } from './lib/addon.mjs';
import { testOnForeignNode } from './lib/foreign-node.mjs';
import { pinnedInstall } from './lib/pinned-install.mjs';
import { main, require, root, run } from './lib/project.mjs';
import { makeMuslNode, MUSL, MUSL_CACHE, MUSL_NODE_MAJOR } from './musl/node.mjs';
import { dynamicSymbols } from './prebuilds/portability.mjs';
import { toolchainFolder } from './prebuilds/toolchain.mjs';

/** Only one build can be run here. For the others, this shows that musl has all that they take from glibc. */
function checkImports() {
  const inMusl = new Set(dynamicSymbols(MUSL).map(({ name }) => name));
  const shipped = builtAddons().filter((addon) => builtFrom(addon).recipe);
  for (const addon of shipped) {
    const missing = dynamicSymbols(addon)
      .filter(({ name, version }) => version?.startsWith('GLIBC_') && !inMusl.has(name))
      .map(({ name }) => name);
    if (missing.length > 0) throw new Error(`musl lacks ${missing.join(', ')}, which ${addon} imports`);
  }
  console.log(`musl has all that the ${shipped.length} builds import.`);
}

/** What an install from git does: the install script compiles against musl's headers. */
function buildFromSource({ node, prefix }) {
  const copy = join(MUSL_CACHE, 'package');
  fs.rmSync(copy, { recursive: true, force: true });
  for (const name of ['package.json', ...require('../../package.json').files]) {
    if (name !== 'prebuilds') fs.cpSync(join(root, name), join(copy, name), { recursive: true });
  }
  const env = { ...process.env, CXX: 'g++', npm_config_nodedir: prefix, PROFILER_ENGINE: 'native' };
  run(node, ['scripts/install.mjs'], { cwd: copy, env });
  const demo = join(root, 'examples/orders.js');
  run(node, ['dist/cli/main.js', 'run', '-o', 'demo.prof', demo], { cwd: copy, env });
  const [top] = require('../../dist').loadProfile(join(copy, 'demo.prof')).findings().findings;
  if (!top?.site.text.startsWith('customers.find(')) throw new Error("the demo's slow call was not found");
}

function stress({ node }) {
  const slice = ['--processes', '24', '--long', '1', '--scale', '0.02'];
  run(process.execPath, ['scripts/stress.mjs', '--node', node, ...slice]);
}

function runTests({ node, prefix, args }) {
  // Some tests start Vitest. Its bundler would choose its addon by this machine's C library.
  const name = '@rolldown/binding-linux-x64-musl';
  const modules = pinnedInstall(MUSL_CACHE, { [name]: require('rolldown/package.json').version }, [
    '--force',
  ]);
  const env = { NAPI_RS_NATIVE_LIBRARY_PATH: join(modules, name) };
  // As in CI's other runs, a test that a busy machine upsets gets a second try.
  testOnForeignNode(node, prefix, args, {
    env,
    isolate: false,
    maxWorkers: 4,
    retry: process.env.CI ? 1 : 0,
  });
}

const STEPS = { imports: checkImports, source: buildFromSource, stress, tests: runTests };

await main(() => {
  const given = [...process.argv.slice(2), '--'];
  const [named, args] = [given.slice(0, given.indexOf('--')), given.slice(given.indexOf('--') + 1, -1)];
  const unknown = named.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) throw new Error(`${unknown} is not a step: choose from ${Object.keys(STEPS).join(', ')}`);
  if (!fs.existsSync(MUSL) || ['musl-gcc', 'patchelf'].some((tool) => spawnSync(tool, ['--version']).error))
    throw new Error("this needs Linux x64, with Debian's musl-tools and patchelf");
  const toolchain = toolchainFolder();
  if (!toolchain) throw new Error('put micromamba on PATH');

  run(process.execPath, ['scripts/setup.mjs', '--no-addon']);
  run(process.execPath, ['scripts/build-prebuilds.mjs', '--arch', 'x64', MUSL_NODE_MAJOR]);
  const prefix = makeMuslNode(toolchain);
  process.env.PATH = join(prefix, 'bin') + delimiter + process.env.PATH;
  for (const name of named.length > 0 ? named : Object.keys(STEPS))
    STEPS[name]({ prefix, node: join(prefix, 'bin/node'), args });
});

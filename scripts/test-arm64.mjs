// Cross-builds the addon for Linux arm64 and runs the capture tests on it under qemu, on a Linux x64 machine:
// `node scripts/test-arm64.mjs <folder of an unpacked arm64 Node> [Vitest's arguments]`.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { addonPath, prepareBuildFolder } from './lib/addon.mjs';
import { gypEnvironment, headersIn } from './lib/node-gyp.mjs';
import { main, require, root, run } from './lib/project.mjs';

const TARGET = 'aarch64-linux-gnu';

function crossBuild(headers, folder) {
  prepareBuildFolder(folder);
  const compilers = { CC: `${TARGET}-gcc`, CXX: `${TARGET}-g++` };
  const env = { ...gypEnvironment(headers), ...compilers, npm_config_arch: 'arm64' };
  // Signed return addresses, as some distributions build everything, so that the tests meet them.
  env.CXXFLAGS = `${env.CXXFLAGS ?? ''} -mbranch-protection=standard`;
  const nodeGyp = require.resolve('node-gyp/bin/node-gyp.js');
  run(process.execPath, [nodeGyp, 'configure', 'build'], { cwd: folder, env });
  const target = addonPath(headers.abi, 'arm64');
  fs.mkdirSync(dirname(target), { recursive: true });
  fs.copyFileSync(join(folder, 'build/Release/profiler.node'), target);
  return target;
}

/** A `node` that the host can start, with no help from the kernel's binfmt_misc. */
function writeLauncher(headers, folder) {
  const node = `'${join(headers.prefix, 'bin/node').replaceAll("'", `'\\''`)}'`;
  const launcher = join(folder, 'node');
  // qemu's own signing algorithm is much faster to emulate than Arm's.
  const qemu = `qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/${TARGET}`;
  fs.writeFileSync(launcher, `#!/bin/sh\nexec ${qemu} ${node} "$@"\n`, { mode: 0o755 });
  return launcher;
}

/** Vitest stays on the host. Its tests take the emulated Node for the running one, and so start that. */
function writeConfiguration(launcher, folder) {
  const ask = (name) => JSON.parse(execFileSync(launcher, ['-p', `JSON.stringify(process.${name})`]));
  const setup = join(folder, 'setup.mjs');
  const pretence = {
    execPath: { value: launcher },
    versions: { value: ask('versions') },
    config: { value: ask('config') },
  };
  fs.writeFileSync(setup, `Object.defineProperties(process, ${JSON.stringify(pretence)});`);
  const test = { include: ['test/**/*.test.ts'], setupFiles: [setup], maxWorkers: 1, maxConcurrency: 1 };
  const path = join(folder, 'vitest.config.mjs');
  const limits = { testTimeout: 600_000, hookTimeout: 600_000 };
  const configuration = { root, test: { ...test, ...limits, strictTags: false } };
  fs.writeFileSync(path, `export default ${JSON.stringify(configuration)};`);
  return path;
}

await main(() => {
  const [prefix, ...chosen] = process.argv.slice(2);
  const headers = prefix && headersIn(resolve(prefix));
  if (!headers) throw new Error('name the folder of a Node for linux-arm64, which holds bin/ and include/');
  if ([`${TARGET}-g++`, 'qemu-aarch64'].some((tool) => spawnSync(tool, ['--version']).status !== 0)) {
    throw new Error(`install qemu-user and g++-${TARGET}`);
  }
  run('npm', ['run', '--silent', 'build:ts']);
  const folder = join(root, '.cache/addon', `${headers.abi}-arm64`);
  const addon = crossBuild(headers, folder);
  try {
    const configuration = writeConfiguration(writeLauncher(headers, folder), folder);
    const tests = chosen.length > 0 ? chosen : ['test/capture'];
    run('npx', ['--no', '--', 'vitest', 'run', '--config', configuration, ...tests]);
  } finally {
    // Nothing would notice it go stale, and `npm pack` would ship it.
    fs.rmSync(addon);
  }
});

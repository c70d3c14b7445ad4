// Runs the capture tests under qemu on the arm64 addon that ships, on a Linux x64 machine:
// `node scripts/test-arm64.mjs <folder of an unpacked arm64 Node> [Vitest's arguments]`.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { testOnForeignNode } from './lib/foreign-node.mjs';
import { headersIn } from './lib/node-gyp.mjs';
import { main, root, run } from './lib/project.mjs';

/** Where Debian's libstdc++6-arm64-cross puts that library and glibc. */
const LIBRARIES = '/usr/aarch64-linux-gnu';

/** A `node` that the host can start, with no help from the kernel's binfmt_misc. */
function writeLauncher(headers, folder) {
  const node = `'${join(headers.prefix, 'bin/node').replaceAll("'", `'\\''`)}'`;
  const launcher = join(folder, 'node');
  // qemu's own signing algorithm is much faster to emulate than Arm's.
  const qemu = `qemu-aarch64 -cpu max,pauth-impdef=on -L ${LIBRARIES}`;
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(launcher, `#!/bin/sh\nexec ${qemu} ${node} "$@"\n`, { mode: 0o755 });
  return launcher;
}

await main(() => {
  const [prefix, ...args] = process.argv.slice(2);
  const headers = prefix && headersIn(resolve(prefix));
  if (!headers) throw new Error('name the folder of a Node for linux-arm64, which holds bin/ and include/');
  if (spawnSync('qemu-aarch64', ['--version']).status !== 0 || !fs.existsSync(LIBRARIES))
    throw new Error('install qemu-user, libstdc++6-arm64-cross and libatomic1-arm64-cross');
  run(process.execPath, ['scripts/setup.mjs', '--no-addon']);
  run(process.execPath, ['scripts/build-prebuilds.mjs', '--arch', 'arm64', headers.version.split('.')[0]]);
  const folder = join(root, '.cache/arm64');
  testOnForeignNode(writeLauncher(headers, folder), folder, args, { maxWorkers: 1, maxConcurrency: 1 });
});

// Checks the C++ with clang-format and clang-tidy.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ownHeaders } from './lib/node-gyp.mjs';
import { main, require, root, run } from './lib/project.mjs';

const files = ['native', 'test/native']
  .filter((folder) => existsSync(join(root, folder)))
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.(cc|h)$/.test(file));

function compilerFlags() {
  const headers = ownHeaders();
  if (!headers) throw new Error('clang-tidy needs a Node that ships its headers');
  const libraries = [join(headers.prefix, 'include/node'), dirname(require.resolve('node-addon-api'))];
  return [
    ...[
      '-std=c++20',
      '-Inative',
      '-Itest/native',
      '-DNAPI_DISABLE_CPP_EXCEPTIONS',
      '-DNODE_GYP_MODULE_NAME=profiler',
    ],
    ...libraries.flatMap((folder) => ['-isystem', folder]),
    ...['-idirafter', join(headers.prefix, 'include')],
  ];
}

/** Each processor's file is checked as that processor's, whichever this machine has. */
function targetOf(file) {
  const cpu = { x64: 'x86_64', arm64: 'aarch64' }[/_(x64|arm64)\.cc$/.exec(file)?.[1]];
  return cpu ? [`--target=${cpu}-linux-gnu`] : [];
}

await main(async () => {
  run('clang-format', ['--dry-run', '--Werror', ...files]);
  const flags = compilerFlags();
  const waiting = files.filter((file) => file.endsWith('.cc'));
  const failed = [];
  async function checkWaiting() {
    for (let file; (file = waiting.shift());) {
      const args = ['--quiet', '--warnings-as-errors=*', file, '--', ...flags, ...targetOf(file)];
      await promisify(execFile)('clang-tidy', args, { cwd: root, maxBuffer: Infinity }).catch((error) => {
        console.error(error.stdout || error.message);
        failed.push(file);
      });
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, checkWaiting));
  if (failed.length > 0) throw new Error(`clang-tidy found faults in ${failed.join(', ')}`);
});

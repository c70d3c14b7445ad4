import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { run, runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, projectRoot } from '../support/paths';
import { PORTABLE } from '../support/tags';

const checker = pathToFileURL(join(projectRoot, 'scripts/prebuilds/portability.mjs')).href;

/** What the check says of an addon that calls a function of this version in this library. */
async function faultOf(library: string, version: string, ...flags: string[]): Promise<string> {
  const cwd = tempFolder({
    'library.c': 'void wanted(void) {}',
    'library.map': `${version} { global: wanted; };`,
    'addon.c': 'void wanted(void); void start(void) { wanted(); }',
  });
  const link = (...args: string[]) =>
    succeeded(run('cc', ['-shared', '-fPIC', '-nostdlib', ...args], { cwd }));
  await link('library.c', `-Wl,-soname,${library},--version-script=library.map`, '-o', 'library.so');
  await link('addon.c', 'library.so', ...flags, '-o', 'addon.node');
  const check = `import('${checker}').then((m) => m.checkPortability('addon.node')).catch((e) => console.log(e.message))`;
  return (await succeeded(runNode(['-e', check], { cwd }))).stdout.trim().replace(/.* needs /, '');
}

test.runIf(platformHasAddon)('a build may need only what official Node does', PORTABLE, async () => {
  expect(await faultOf('libc.so.6', 'GLIBC_2.28')).toBe('');
  expect(await faultOf('libc.so.6', 'GLIBC_2.3.4')).toBe('');
  expect(await faultOf('libc.so.6', 'GLIBC_2.29')).toBe('wanted@GLIBC_2.29');
  expect(await faultOf('libc.so.6', 'GLIBC_PRIVATE')).toBe('wanted@GLIBC_PRIVATE');
  expect(await faultOf('libstdc++.so.6', 'GLIBCXX_3.4.22')).toBe('wanted@GLIBCXX_3.4.22');
  expect(await faultOf('ld-linux-x86-64.so.2', 'GLIBC_2.3')).toBe('ld-linux-x86-64.so.2');
  expect(await faultOf('libc.so.6', 'GLIBC_2.28', '-Wl,-rpath,/opt')).toBe('the folder /opt');
});

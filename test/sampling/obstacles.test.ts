import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addonPath } from '../../src/base/location';
import type { Obstacle } from '../../src/sampling/obstacles';
import { OLDEST_NODE } from '../../src/sampling/runtime';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, projectRoot } from '../support/paths';
import { PORTABLE } from '../support/tags';

const ADDON = `prebuilds/${basename(dirname(addonPath()))}/${basename(addonPath())}`;
const TOOLS = { 'bin/g++': '', 'bin/make': '', 'bin/python3': '' };

/** What an installed copy with these further files makes of it when it cannot load the addon. */
async function obstacleIn(files: Record<string, string>, pretence = '', failure = ''): Promise<Obstacle> {
  const cwd = tempFolder(files);
  for (const folder of ['dist/base', 'dist/sampling']) {
    mkdirSync(join(cwd, folder), { recursive: true });
    cpSync(join(projectRoot, folder), join(cwd, folder), { recursive: true });
  }
  const source = `${pretence};
    try { ${failure}; require('./dist/sampling/addon').loadAddon(); }
    catch (error) { console.log(JSON.stringify(require('./dist/sampling/obstacles').obstacleOf(error))); }`;
  const env = { PATH: join(cwd, 'bin'), CXX: undefined, MAKE: undefined, PYTHON: undefined };
  return JSON.parse((await succeeded(runNode(['-e', source], { cwd, env }))).stdout) as Obstacle;
}

const pretend = (object: string, values: Record<string, string>) =>
  Object.entries(values)
    .map(([key, value]) => `Object.defineProperty(${object}, '${key}', { value: '${value}' })`)
    .join(';');

test('the oldest Node is the one that package.json admits', PORTABLE, () => {
  const manifest: unknown = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
  expect(manifest).toMatchObject({ engines: { node: `>=${OLDEST_NODE}` } });
});

describe.runIf(platformHasAddon)('the obstacle', PORTABLE, () => {
  test.each([
    ['18.20.0', 'use Node 20.19 or later'],
    ['21.7.3', 'use Node 22'],
    ['23.11.1', 'use Node 24'],
    ['25.0.0', 'use Node 26'],
    ['27.0.0', 'use Node 26, or look for a newer release of profiler'],
    ['28.0.0', 'use Node 26, or look for a newer release of profiler'],
  ])('on Node %s is not one that a rebuild would remove', async (node, fix) => {
    const obstacle = await obstacleIn(TOOLS, pretend('process.versions', { node }));
    expect(obstacle).toEqual({
      code: 'node-version',
      reason: expect.stringContaining(`Node ${parseInt(node)}`),
      fix,
    });
  });

  test.each([
    ['process', { platform: 'win32' }, 'platform', 'WSL 2'],
    ['process', { platform: 'darwin' }, 'platform', 'Linux'],
    ['process', { arch: 's390x' }, 'platform', 'x64 or arm64'],
    ['process.versions', { electron: '33.0.0' }, 'runtime', 'use Node'],
  ])('with %s as %j', async (object, values, code, fix) => {
    expect(await obstacleIn(TOOLS, pretend(object, values))).toMatchObject({
      code,
      fix: expect.stringContaining(fix),
    });
  });

  test.each([
    ['no-compiler', { 'bin/make': '' }, /g\+\+,? python3.*npm rebuild profiler.*tarball/],
    ['scripts-skipped', TOOLS, /install-scripts approve profiler.*npm rebuild profiler/],
    [
      'build-failed',
      { ...TOOLS, [`.cache/addon/${process.versions.modules}/binding.gyp`]: '' },
      /foreground-scripts/,
    ],
    [
      'not-built',
      { ...TOOLS, [`${dirname(ADDON)}/profiler.abi1.node`]: '' },
      /npm rebuild profiler` under this Node/,
    ],
    ['not-built', { 'tsconfig.json': '' }, /npm run build:addon/],
  ])('is %s where there is no addon (%#)', async (code, files, fix) => {
    expect(await obstacleIn(files)).toMatchObject({ code, fix: expect.stringMatching(fix) });
  });

  test("has the loader's reason for an addon that does not load", async () => {
    expect(await obstacleIn({ ...TOOLS, [ADDON]: 'not a library'.repeat(100) })).toEqual({
      code: 'not-loaded',
      reason: expect.stringMatching(/did not load.*(invalid ELF header|Exec format error)/),
      fix: expect.stringContaining('npm rebuild profiler'),
    });
  });

  test.each([
    ['ERR_DLOPEN_FAILED', 'a.node: undefined symbol: _ZN2v82V810GetVersionEv', 'node-build', 'official'],
    [
      'ERR_DLOPEN_FAILED',
      'Error relocating a.node: napi_create_buffer: symbol not found',
      'node-build',
      'official',
    ],
    ['ERR_DLOPEN_FAILED', 'a.node: failed to map segment from shared object', 'not-loaded', 'noexec'],
    ['', 'this build of Node does not export v8dbg_TaggedSize', 'node-build', 'official'],
    ['', 'timer_create failed: Operation not permitted', 'sandbox', 'allow timer_create'],
    ['', 'timer_create failed: Resource temporarily unavailable', 'sandbox', 'ulimit -i'],
  ])('for %s %s', async (errorCode, message, code, fix) => {
    const failure = `throw Object.assign(new Error('${message}'), { code: '${errorCode}' })`;
    expect(await obstacleIn(TOOLS, '', failure)).toMatchObject({ code, fix: expect.stringContaining(fix) });
  });
});

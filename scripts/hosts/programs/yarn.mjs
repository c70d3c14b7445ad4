// Turns a program into one that Yarn installs and runs with Plug'n'Play.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { cache, installedPackages, pinned, versions } from '../install.mjs';

const SETTINGS = {
  YARN_ENABLE_TELEMETRY: 'false',
  YARN_ENABLE_SCRIPTS: 'false',
  YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
  YARN_ENABLE_HARDENED_MODE: 'false',
  YARN_NODE_LINKER: 'pnp',
  // Packages are copied from the cache into the project, which can then be moved.
  YARN_GLOBAL_FOLDER: join(cache, 'yarn'),
  YARN_ENABLE_GLOBAL_CACHE: 'false',
};

function install(packages, { folder, node, profiler }) {
  const yarn = join(installedPackages(['@yarnpkg/cli-dist']), '@yarnpkg/cli-dist/bin/yarn.js');
  fs.copyFileSync(yarn, join(folder, 'yarn.cjs'));
  fs.copyFileSync(profiler.tarball, join(folder, 'profiler.tgz'));
  const dependencies = { ...pinned(packages), profiler: 'file:./profiler.tgz' };
  // On Node 22, Yarn's loader for ES modules leaves Next with no `require.cache`, even when it is not profiled.
  // Next runs without that loader if its files are unpacked.
  const isNode22 = execFileSync(node, ['--version'], { encoding: 'utf8' }).startsWith('v22.');
  const dependenciesMeta = isNode22 ? { next: { unplugged: true } } : undefined;
  fs.writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({ name: 'app', private: true, dependencies, dependenciesMeta }),
  );
  fs.writeFileSync(join(folder, 'yarn.lock'), '');
  const env = {
    ...process.env,
    ...SETTINGS,
    YARN_NPM_REGISTRY_SERVER: execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim(),
    YARN_PNP_ENABLE_ESM_LOADER: isNode22 ? 'false' : undefined,
    // Yarn takes an age in minutes where npm takes a date.
    YARN_NPM_MINIMAL_AGE_GATE: Math.floor((Date.now() - Date.parse(versions.publishedBefore)) / 60_000),
  };
  try {
    execFileSync(node, ['yarn.cjs', 'install'], { cwd: folder, env, encoding: 'utf8' });
  } catch (error) {
    throw new Error(`Yarn could not install:\n${error.stdout}`, { cause: error });
  }
}

export function underPlugAndPlay({ packages, ...program }) {
  return {
    ...program,
    install: (setting) => install(packages, setting),
    prefix: ['node', 'yarn.cjs', 'exec'],
    // Yarn's loader is the other preload. With a second one, Next fails even when it is not profiled.
    env: { ...program.env, ...SETTINGS, YARN_ENABLE_NETWORK: 'false', NODE_OPTIONS: undefined },
  };
}

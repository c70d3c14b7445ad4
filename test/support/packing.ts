import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { type Ending, run, succeeded } from './children';
import { removeFolder, writeFiles } from './folders';
import { projectRoot } from './paths';

export const BUILD_MILLIS = 900_000;

export const NPM_VARIABLES = {
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  npm_config_prefer_offline: 'true',
  // A registry may need these certificates, which other children do not inherit.
  NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
};

export function npm(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Ending> {
  return succeeded(run('npm', args, { cwd, env: { ...NPM_VARIABLES, ...env }, timeoutMs: BUILD_MILLIS }));
}

/** The optional engine is left out: its install script would try a download. */
export function install(cwd: string, args: string[], env?: NodeJS.ProcessEnv): Promise<Ending> {
  return npm(cwd, ['install', '--omit=optional', ...args], env);
}

async function packInto(project: string): Promise<string> {
  // Packed from a copy, as some releases of npm run `prepare` whatever they are told, and other tests use dist/.
  const copy = join(project, 'copy');
  for (const name of manifest.files.filter((file) => existsSync(join(projectRoot, file)))) {
    cpSync(join(projectRoot, name), join(copy, name), { recursive: true, dereference: true });
  }
  writeFiles(copy, {
    'package.json': JSON.stringify({ ...manifest, scripts: { install: manifest.scripts.install } }),
  });
  await npm(copy, ['pack', '--pack-destination', project]);
  removeFolder(copy);
  return join(project, `profiler-${manifest.version}.tgz`);
}

/** The path of PACKED_TARBALL, or else of what this checkout packs into the folder. */
export async function packedTarball(folder: string): Promise<string> {
  return process.env.PACKED_TARBALL || packInto(folder);
}

/** Installs that tarball with no script run, and gives its path. */
export async function installPacked(project: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const tarball = await packedTarball(project);
  await install(project, ['--ignore-scripts', tarball], env);
  return tarball;
}

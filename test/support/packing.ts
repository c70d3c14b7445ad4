import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { type Ending, run, succeeded } from './children';
import { removeFolder, writeFiles } from './folders';
import { projectRoot } from './paths';

export const BUILD_MILLIS = 900_000;

export function npm(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Ending> {
  const quiet = ['--no-audit', '--no-fund', '--no-update-notifier', '--prefer-offline'];
  // A registry may need these certificates, which other children do not inherit.
  const { NODE_EXTRA_CA_CERTS } = process.env;
  const options = { cwd, env: { NODE_EXTRA_CA_CERTS, ...env }, timeoutMs: BUILD_MILLIS };
  return succeeded(run('npm', [...quiet, ...args], options));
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

/** Installs PACKED_TARBALL, or else what this checkout packs, with no script run. Gives the tarball's path. */
export async function installPacked(project: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const tarball = process.env.PACKED_TARBALL || (await packInto(project));
  await install(project, ['--ignore-scripts', tarball], env);
  return tarball;
}

import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { type Ending, run, succeeded } from './children';
import { removeFolder, writeFiles } from './folders';
import { projectRoot } from './paths';

export const BUILD_MILLIS = 900_000;

export function npm(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Ending> {
  const quiet = ['--no-audit', '--no-fund', '--no-update-notifier', '--prefer-offline'];
  return succeeded(run('npm', [...quiet, ...args], { cwd, env, timeoutMs: BUILD_MILLIS }));
}

/** The optional engine is left out: its install script would try a download. */
export function install(cwd: string, args: string[], env?: NodeJS.ProcessEnv): Promise<Ending> {
  return npm(cwd, ['install', '--omit=optional', ...args], env);
}

/** Packs this checkout and installs it in a project, with no script run. Gives the tarball's path. */
export async function installPacked(project: string, env?: NodeJS.ProcessEnv): Promise<string> {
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
  const tarball = join(project, `profiler-${manifest.version}.tgz`);
  await install(project, ['--ignore-scripts', tarball], env);
  return tarball;
}

// Installs exact versions of npm packages into a cache, apart from this package's own dependencies.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { run } from './project.mjs';

/** Runs npm quietly and with no install script, since some of those would download binaries. */
export function npm(args, cwd) {
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
  run('npm', [...args, ...flags], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}

/** Makes `folder` a project with these dependencies, and installs them. */
export function npmInstall(folder, dependencies, flags) {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
  npm(['install', '--prefix', folder, ...flags], folder);
}

/** The `node_modules` under `cache` that holds these versions. It is installed on first use. */
export function pinnedInstall(cache, dependencies, flags = []) {
  const names = Object.entries(dependencies).map((pair) => pair.join('@'));
  const digest = createHash('sha256')
    .update([...names, ...flags].join(' '))
    .digest('hex');
  const folder = join(cache, `${names[0].replace('/', '+')}-${digest.slice(0, 8)}`);
  if (!fs.existsSync(folder)) {
    console.error(`Installing ${names.join(', ')}`);
    // Renamed when whole, so that an interrupted install is never used.
    const unfinished = `${folder}.${process.pid}`;
    try {
      npmInstall(unfinished, dependencies, flags);
      if (!fs.existsSync(folder)) fs.renameSync(unfinished, folder);
    } finally {
      fs.rmSync(unfinished, { recursive: true, force: true });
    }
  }
  return join(folder, 'node_modules');
}

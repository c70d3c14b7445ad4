// Gets the programs' pinned packages, and installs the package under test from a tarball.
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { npm, npmInstall, pinnedInstall } from '../lib/pinned-install.mjs';
import { require, root, run } from '../lib/project.mjs';

export const versions = require('../hosts/versions.json');

export const cache = resolve(root, '.cache/hosts');

export const pinned = (names) => Object.fromEntries(names.map((name) => [name, versions.packages[name]]));

/** The `node_modules` that holds these packages. The date pins the packages that they depend on. */
export const installedPackages = (names) =>
  pinnedInstall(cache, pinned(names), [`--before=${versions.publishedBefore}`]);

/** Installs a tarball, or what a built checkout packs, into `folder`. */
export function installProfiler(source, folder) {
  fs.mkdirSync(folder, { recursive: true });
  const tarball = join(folder, 'profiler.tgz');
  if (fs.statSync(source).isDirectory()) {
    npm(['pack', '--pack-destination', folder], source);
    fs.renameSync(join(folder, fs.readdirSync(folder)[0]), tarball);
  } else {
    fs.copyFileSync(source, tarball);
  }
  // Its dependencies go inside its own folder, so that adding it to a program replaces none of the program's.
  npmInstall(folder, { profiler: 'file:profiler.tgz' }, ['--install-strategy=shallow', '--prefer-offline']);
  const modules = join(folder, 'node_modules');
  return { tarball, modules, cli: join(modules, '.bin/profiler') };
}

/** Adds the contents of one folder to another, by hard links where the two share a file system. */
export function linkInto(from, to) {
  fs.mkdirSync(to, { recursive: true });
  const canLink = fs.statSync(from).dev === fs.statSync(to).dev;
  run('cp', [canLink ? '-alf' : '-af', `${from}/.`, to]);
}

// Gets the pinned Nodes and packages, and installs the package under test from a tarball.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { require, root, run } from '../lib/project.mjs';

export const versions = require('../hosts/versions.json');

export const cache = resolve(root, process.env.HOSTS_DIR ?? '.cache/hosts');

/** None of the packages needs its install script, and some scripts would download binaries. */
const NPM_FLAGS = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
export const ERRORS_ONLY = ['ignore', 'ignore', 'inherit'];

export const digestOf = (content) => createHash('sha256').update(content).digest('hex').slice(0, 16);

export const pinned = (names) => Object.fromEntries(names.map((name) => [name, versions.packages[name]]));

function npmInstall(folder, dependencies, flags) {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
  run('npm', ['install', '--prefix', folder, ...NPM_FLAGS, ...flags], { cwd: folder, stdio: ERRORS_ONLY });
}

/** The `node_modules` that holds these exact versions, installed on first use. */
function cachedInstall(dependencies) {
  const name = Object.keys(dependencies)[0].replace(/\W+/g, '-').replace(/^-/, '');
  const folder = join(cache, `${name}-${digestOf(JSON.stringify([dependencies, versions.publishedBefore]))}`);
  if (!fs.existsSync(folder)) {
    console.error(
      `Installing ${Object.entries(dependencies)
        .map((pair) => pair.join('@'))
        .join(', ')}`,
    );
    // Renamed when whole, so that an install that was interrupted is never used.
    const unfinished = `${folder}.${process.pid}`;
    try {
      // The date pins what the packages depend on.
      npmInstall(unfinished, dependencies, [`--before=${versions.publishedBefore}`]);
      if (!fs.existsSync(folder)) fs.renameSync(unfinished, folder);
    } finally {
      fs.rmSync(unfinished, { recursive: true, force: true });
    }
  }
  return join(folder, 'node_modules');
}

export const installedPackages = (names) => cachedInstall(pinned(names));

/** The path of Node's own build. Other builds link other libraries, and cannot all be made single executables. */
export function officialNode(major) {
  const name = `node-linux-${process.arch}`;
  return join(cachedInstall({ [name]: versions.nodes[major] }), name, 'bin/node');
}

/** Installs a tarball, or what a built checkout packs, into `folder`. */
export function installProfiler(source, folder) {
  fs.mkdirSync(folder, { recursive: true });
  const tarball = join(folder, 'profiler.tgz');
  if (fs.statSync(source).isDirectory()) {
    run('npm', ['pack', '--pack-destination', folder, ...NPM_FLAGS], { cwd: source, stdio: ERRORS_ONLY });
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
  const canLink = fs.statSync(from).dev === fs.statSync(dirname(to)).dev;
  run('cp', [canLink ? '-alf' : '-af', `${from}/.`, to]);
}

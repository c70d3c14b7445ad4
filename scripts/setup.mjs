// Makes a fresh clone ready to use: installs the locked dependencies and builds, as far as either is out of date.
// With --no-addon it needs no compiler.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { main, root, run } from './lib/project.mjs';

const STAMP = join(root, '.cache/dist-built-from');

const npm = (...args) => run('npm', args, { shell: process.platform === 'win32' });

function lockedPackages(path) {
  return existsSync(join(root, path)) ? JSON.parse(readFileSync(join(root, path), 'utf8')).packages : {};
}

function dependenciesAreInstalled() {
  const installed = lockedPackages('node_modules/.package-lock.json');
  return Object.entries(lockedPackages('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

function digestOf(...names) {
  const hash = createHash('sha256');
  for (const top of names.map((name) => join(root, name)).filter(existsSync)) {
    const inside = statSync(top).isDirectory() ? readdirSync(top, { recursive: true }).sort() : [''];
    for (const path of inside.map((name) => join(top, name))) {
      if (statSync(path).isFile()) hash.update(path).update(readFileSync(path));
    }
  }
  return hash.digest('hex');
}

/** The stamp covers dist/ itself too, since other commands also write there. */
function buildDistIfStale() {
  const inputs = digestOf('src', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json');
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === inputs + digestOf('dist')) return;
  // The compiler would leave what it made of a source that has since moved.
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  npm('run', '--silent', 'build:ts');
  mkdirSync(dirname(STAMP), { recursive: true });
  writeFileSync(STAMP, inputs + digestOf('dist'));
}

await main(() => {
  const { values } = parseArgs({ options: { 'no-addon': { type: 'boolean' } } });
  // No dependency needs its install script here, and the build below is ours.
  if (!dependenciesAreInstalled()) npm('ci', '--ignore-scripts', '--include=dev', '--loglevel=error');
  buildDistIfStale();
  if (!values['no-addon']) npm('run', '--silent', 'build:addon');
});

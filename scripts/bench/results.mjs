// The raw results: one file for each part, which holds its records and where they were measured.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { root } from '../lib/project.mjs';
import { benchFolder } from './setup.mjs';

export const resultsFolder = (isQuick) => join(benchFolder, isQuick ? 'results-quick' : 'results');

/** A whole run must not show an earlier run's figures for a part that fails. */
export function setAsideResults(folder) {
  if (!fs.existsSync(folder)) return;
  fs.rmSync(`${folder}-previous`, { recursive: true, force: true });
  fs.renameSync(folder, `${folder}-previous`);
}

/** Gives the function that saves a record. The part's earlier results stay until its first call. */
export function recorderOf(folder, part) {
  const commit = spawnSync('git', ['rev-parse', '--short', 'HEAD'], { cwd: root, encoding: 'utf8' }).stdout;
  const machine = `Linux ${process.arch} with ${cpus().length} cores (${cpus()[0].model.trim()})`;
  const saved = { node: process.versions.node, machine, commit: commit?.trim(), records: [] };
  const path = join(folder, `${part}.json`);
  fs.mkdirSync(folder, { recursive: true });
  return (record) => {
    saved.records.push(record);
    fs.writeFileSync(`${path}.new`, JSON.stringify(saved));
    fs.renameSync(`${path}.new`, path);
  };
}

export function savedResults(folder, part) {
  const path = join(folder, `${part}.json`);
  return fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, 'utf8')) : undefined;
}

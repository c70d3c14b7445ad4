// Lists the C++ files, and groups them into translation units for the addon, the native tests and the linter.
// Paths are relative to the working directory, which must hold native/.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';

export const read = (path) => fs.readFileSync(path, 'utf8');

export const cppFilesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => /\.(cc|h)$/.test(name))
    .map((name) => join(folder, name))
    .sort();

/** The processor that a file is for, as `process.arch` names it. Undefined for a file that suits any. */
export const cpuOf = (file) => /_(x64|arm64)(_test)?\.cc$/.exec(file)?.[1];

/** The .cc files under a folder, without those for other processors. */
export const sourcesIn = (folder, cpu = process.arch) =>
  cppFilesIn(folder).filter((file) => file.endsWith('.cc') && (cpuOf(file) ?? cpu) === cpu);

/**
 * The addon's sources, by translation unit. Most of a compiler's time goes on the standard headers, and a unit
 * parses those once for all its sources. They also share one anonymous namespace, so their private names must
 * differ. Only `engine` includes Node's headers.
 */
export function addonUnits(cpu = process.arch) {
  const engine = sourcesIn('native/engine', cpu);
  const linux = sourcesIn('native/platform/linux', cpu);
  const portable = sourcesIn('native', cpu).filter((source) => ![...engine, ...linux].includes(source));
  return { portable, engine, linux };
}

/** Writes a file that includes the sources, and returns its path. An unchanged file keeps its date, for make. */
export function writeUnit(path, sources) {
  const text = sources.map((source) => `#include "${source.replace(/^(test\/)?native\//, '')}"\n`).join('');
  fs.mkdirSync(dirname(path), { recursive: true });
  if (!fs.existsSync(path) || read(path) !== text) fs.writeFileSync(path, text);
  return path;
}

let freeCores = availableParallelism();
const waiting = [];

/** Runs a command once a core is free. Commands start in the order in which they were asked for. */
export async function execute(command, args) {
  if (--freeCores < 0) await new Promise((resolve) => waiting.push(resolve));
  const result = await new Promise((resolve) => {
    execFile(command, args, { maxBuffer: Infinity }, (error, stdout, stderr) => {
      resolve({ error, stdout, stderr });
    });
  });
  freeCores++;
  waiting.shift()?.();
  return result;
}

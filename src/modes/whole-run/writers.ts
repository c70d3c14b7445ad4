// The list of the processes that write a profile. The list of `out.prof` is the folder `.out.prof.runs/out.prof`. Each
// entry is an empty folder whose name encodes a `Writer`. A process that ends well removes its entry, so an entry that
// outlasts its process marks a failed run. Each step is one atomic call, and no step waits for another process.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { dirname, join } from 'node:path';
import { codeOf } from '../../base/messages';
import { PRIVATE_FOLDER_MODE } from '../../base/private-modes';
import type { RunId } from '../../sampling/output/output-names';
import { isRunning, type ProcessId } from './process-id';

export interface Writer extends ProcessId {
  /** The first process of a run is its `root`, or an `appender` if other runs may add to the same file. */
  readonly role: 'root' | 'appender' | 'child' | 'failed';
  readonly run: RunId;
}

// Saved at load, since the program's tests may replace them later.
const { mkdirSync, readdirSync, renameSync, rmdirSync } = fs;

const ENTRY = /^(root|appender|child|failed)_(\d{1,15})_(\d+)_([1-9]\d*)_(\d*)_([a-zA-Z\d-]*)$/;

function nameOf({ role, run, pid, startTicks, pidSpace }: Writer): string {
  return [role, run.startedAt, run.pid, pid, startTicks, pidSpace].join('_');
}

/** The folder's names in order, or none if there is no such folder. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

export function writersIn(list: string): Writer[] {
  return namesIn(list).flatMap((name) => {
    const [, role, startedAt, runPid, pid, startTicks, pidSpace] = ENTRY.exec(name) ?? [];
    const run = { startedAt: Number(startedAt), pid: Number(runPid) };
    return role ? [{ role: role as Writer['role'], run, pid: Number(pid), startTicks, pidSpace }] : [];
  });
}

/**
 * Whether a writer still runs. One that we cannot see counts as running until its file is unchanged for `quietMillis`.
 */
export function isWriting(writer: Writer, changedAt: number, quietMillis: number): boolean {
  if (writer.role === 'failed') return false;
  return isRunning(writer) ?? Date.now() - Math.max(changedAt, writer.run.startedAt) < quietMillis;
}

export function addWriter(list: string, writer: Writer): void {
  mkdirSync(join(list, nameOf(writer)), { recursive: true, mode: PRIVATE_FOLDER_MODE });
}

function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** Removes an entry. It also removes the list if that is now empty, and then the hidden folder if that is. */
export function removeWriter(list: string, writer: Writer): void {
  removeIfEmpty(join(list, nameOf(writer)));
  if (removeIfEmpty(list)) removeIfEmpty(dirname(list));
}

/** Replaces one entry with another. Returns false if `old` is gone, so of several processes that try, one succeeds. */
export function swapWriter(list: string, old: Writer, writer: Writer): boolean {
  try {
    renameSync(join(list, nameOf(old)), join(list, nameOf(writer)));
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}

/**
 * Makes a list with one entry. Returns false if it already has entries, so of several processes that try, one succeeds.
 */
export function beginList(list: string, writer: Writer): boolean {
  const draft = join(dirname(list), nameOf(writer));
  addWriter(draft, writer);
  try {
    // Windows renames nothing onto a folder, and other systems only onto an empty one.
    removeIfEmpty(list);
    renameSync(draft, list);
    return true;
  } catch (error) {
    removeWriter(draft, writer);
    if (/^(ENOTEMPTY|EEXIST|EPERM)$/.test(codeOf(error) ?? '')) return false;
    throw error;
  }
}

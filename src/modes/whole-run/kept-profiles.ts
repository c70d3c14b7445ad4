// The profiles of failed runs, which are kept beside the name that they were asked to have.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { basename, dirname, join } from 'node:path';
import { PRIVATE_FILE_MODE } from '../../base/private-modes';
import { createNew } from '../../sampling/output/output-file';
import { nameForRun } from '../../sampling/output/output-names';
import { addWriter, isWriting, namesIn, removeWriter, type Writer, writersIn } from './writers';

/** How many of the latest failed runs' profiles are kept. The first is kept too, as it often causes the rest. */
const LATEST_FAILURES_KEPT = 4;
/** Well over the longest that an engine waits between two writes. */
const SURELY_ENDED_MILLIS = 120_000;

/** Renames the file after its run, and lists its writers under the new name. Returns the new path. */
export function moveAside(path: string, folder: string, writers: readonly Writer[]): string {
  const aside = createNew(nameForRun(path, writers[0].run)).path;
  try {
    fs.renameSync(path, aside);
  } catch {
    // The file is a mount point.
    try {
      fs.copyFileSync(path, aside);
      fs.chmodSync(aside, PRIVATE_FILE_MODE);
    } catch (error) {
      fs.rmSync(aside, { force: true });
      throw error;
    }
  }
  for (const writer of writers) addWriter(join(folder, basename(aside)), writer);
  return aside;
}

/**
 * Limits the profiles that a crash loop leaves, and returns the names that it removed. A profile is old only by the
 * failed runs that began after it ended. So if all instances of a service go down at once, each keeps its profile.
 */
export function removeOldFailures(path: string, folder: string): string[] {
  const failures = namesIn(folder).flatMap((name) => {
    if (name === basename(path)) return [];
    const [list, file] = [join(folder, name), join(dirname(path), name)];
    const writers = writersIn(list);
    const changedAt = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
    if (writers.length === 0) return [];
    if (writers.some((writer) => isWriting(writer, changedAt ?? 0, SURELY_ENDED_MILLIS))) return [];
    const forget = () => writers.forEach((writer) => removeWriter(list, writer));
    if (changedAt === undefined) return (forget(), []);
    return [{ name, file, forget, changedAt, startedAt: writers[0].run.startedAt }];
  });
  const old = failures
    .sort((one, other) => one.startedAt - other.startedAt)
    .slice(1)
    .filter((failure) => {
      const later = failures.filter((other) => other !== failure && other.startedAt > failure.changedAt);
      return later.length >= LATEST_FAILURES_KEPT;
    });
  for (const { file, forget } of old) {
    fs.rmSync(file, { force: true });
    forget();
  }
  return old.map(({ name }) => name);
}

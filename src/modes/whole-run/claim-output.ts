// Decides which file a run writes, so that it replaces no samples of a run that is still going or that failed.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { basename, dirname, join, resolve } from 'node:path';
import { causeOf, say } from '../../base/messages';
import {
  cannotWrite,
  createNew,
  extendFile,
  findOutput,
  type OutputFile,
  replaceFile,
  writablePath,
} from '../../sampling/output/output-file';
import { nameForRun, withSuffix } from '../../sampling/output/output-names';
import { FILE_HEADER_BYTES } from '../../wire/file-header';
import { moveAside, removeOldFailures } from './kept-profiles';
import { isRunning, thisProcess } from './process-id';
import {
  addWriter,
  beginList,
  isWriting,
  namesIn,
  removeWriter,
  swapWriter,
  type Writer,
  writersIn,
} from './writers';

/**
 * A run that we cannot see is taken to be over once its file is unchanged for this long. The native engine writes every
 * second. A wrong guess is cheap, as that run only has its file renamed.
 */
const PROBABLY_ENDED_MILLIS = 5000;
/** An attempt fails only when another process has just changed the list. */
const MOST_ATTEMPTS = 10;

/** This thread's entry among the writers of its run's file. */
let ownEntry: Writer | undefined;

const statOf = (path: string) => fs.statSync(path, { throwIfNoEntry: false });

function writes(writer: Writer, path: string): boolean {
  return isWriting(writer, statOf(path)?.mtimeMs ?? 0, PROBABLY_ENDED_MILLIS);
}

/** Lists `self` as a writer of `path`, and returns the entries that it found. Undefined if another run has the file. */
function enterList(list: string, path: string, self: Writer): Writer[] | undefined {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const writers = writersIn(list);
    const holders = writers.filter((writer) => writer.role !== 'child' && writes(writer, path));
    if (holders.length > 0) {
      if ([self, ...holders].some(({ role }) => role === 'root')) return undefined;
      addWriter(list, self);
      return [];
    }
    if (writers.length === 0 ? beginList(list, self) : swapWriter(list, writers[0], self)) return writers;
  }
  return undefined;
}

/** Whether the file changed after this process started. Then it is a simultaneous run's, and not an earlier try's. */
function changedSinceOurStart({ mtimeMs }: fs.Stats): boolean {
  const ageMillis = Date.now() + 1 - mtimeMs;
  return ageMillis >= 0 && ageMillis < 1000 * process.uptime();
}

/**
 * Whether a live run writes a file beside `path`. Then `path` is from another instance of a service, as in a rolling
 * restart, and not from an earlier try.
 */
function hasRunBeside(path: string, folder: string): boolean {
  return namesIn(folder)
    .filter((name) => name !== basename(path))
    .some((name) =>
      writersIn(join(folder, name)).some(
        (writer) => writer.role === 'root' && writes(writer, join(dirname(path), name)),
      ),
    );
}

/**
 * Begins the file, once `self` is in its list. `earlier` are the entries that the list had. Returns undefined if the
 * file belongs to another run and must stay as it is.
 */
function takeOver(path: string, list: string, self: Writer, earlier: Writer[]): OutputFile | undefined {
  const old = statOf(path);
  const hasSamples = old !== undefined && old.size > FILE_HEADER_BYTES;
  const survivors = earlier.filter((writer) => writes(writer, path));
  const isAppending = self.role === 'appender';
  const failure = `The last run that wrote ${path} has not ended normally.`;
  if (isAppending) {
    if (hasSamples && survivors.length < earlier.length)
      say(`${failure} This run is added to the file, which has ${Math.ceil(old.size / 1000)} kB.`);
  } else if (earlier.length === 0) {
    if (hasSamples && (changedSinceOurStart(old) || hasRunBeside(path, dirname(list)))) return undefined;
  } else if (hasSamples || (old && survivors.length > 0)) {
    const aside = moveAside(path, dirname(list), earlier);
    const reason =
      survivors.length > 0 ? `Process ${survivors[0].pid} of the last run still writes ${path}.` : failure;
    say(`${reason} That profile is kept as ${basename(aside)}.`);
  }
  for (const writer of earlier) removeWriter(list, writer);
  if (!isAppending) return replaceFile(path);
  for (const writer of survivors) addWriter(list, writer);
  return extendFile(path);
}

function writeBeside(path: string, folder: string, self: Writer): OutputFile {
  const output = createNew(nameForRun(path, self.run));
  say(`Another run is using ${path}, so this one writes ${basename(output.path)} beside it.`);
  try {
    addWriter(join(folder, basename(output.path)), self);
  } catch {
    // No other run wants this name, so we can do without the list. It only lets a later run clean up if this one fails.
  }
  return output;
}

function limitFailedProfiles(path: string, folder: string): void {
  try {
    const removed = removeOldFailures(path, folder);
    if (removed.length > 0)
      say(`Removed ${removed.join(', ')}: only the first and the latest profiles of failed runs are kept.`);
  } catch (error) {
    say(`The profiles of failed runs are piling up beside ${path} (${causeOf(error)}).`);
  }
}

/**
 * For a folder in which we can make no list and no other file. If the file was written just now, it may be a live or
 * crashed run's, so we append to it instead of replacing it.
 */
function claimWithoutList(path: string, cause: string): OutputFile {
  const old = statOf(path);
  const isRecent = old && old.size > FILE_HEADER_BYTES && Date.now() - old.mtimeMs < PROBABLY_ENDED_MILLIS;
  if (!isRecent) return replaceFile(path);
  const output = extendFile(path);
  say(
    `Another run has just written ${path}, and no file can be made beside it (${cause}). This run is added to it.`,
  );
  return output;
}

function claimFile(path: string, self: Writer): OutputFile {
  // Throws if the output's folder is missing. Making the list would otherwise create it.
  fs.statSync(dirname(path));
  const folder = join(dirname(path), `.${basename(path)}.runs`);
  const list = join(folder, basename(path));
  let earlier, output;
  try {
    earlier = enterList(list, path, self);
  } catch (error) {
    return self.role === 'appender' ? extendFile(path) : claimWithoutList(path, causeOf(error));
  }
  try {
    output = earlier && takeOver(path, list, self, earlier);
  } finally {
    if (earlier && !output) {
      // The file is as it was, so its list must be too.
      if (earlier.length > 0) swapWriter(list, self, earlier[0]);
      else removeWriter(list, self);
    }
  }
  output = output ? { ...output, asidePath: nameForRun(path, self.run) } : writeBeside(path, folder, self);
  ownEntry = self;
  limitFailedProfiles(path, folder);
  return { ...output, listing: { folder, run: self.run } };
}

/**
 * Begins the file of a new run, where `asked` names a file or a folder for one. `suffix` goes before the extension.
 * Call `releaseOutput` when the run ends.
 */
export function claimOutput(asked: string | undefined, { appends = false, suffix = '' } = {}): OutputFile {
  const run = { startedAt: Date.now(), pid: process.pid };
  let path = asked ?? '.';
  try {
    const isFolder = /[\\/]$/.test(path) || statOf(path)?.isDirectory();
    path = withSuffix(resolve(path, isFolder ? nameForRun('profile.prof', run) : ''), suffix);
    if (isFolder) return createNew(path);
    return claimFile(writablePath(path), { ...thisProcess(), role: appends ? 'appender' : 'root', run });
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Lists a child process as a writer, since it may outlive the root of its run. Never throws. */
export function joinOutput(output: OutputFile): void {
  if (!output.listing) return;
  try {
    ownEntry = { ...thisProcess(), role: 'child', run: output.listing.run };
    addWriter(join(output.listing.folder, basename(findOutput(output).path)), ownEntry);
  } catch {
    // The root's entry still protects the file.
  }
}

/** Ends what `claimOutput` or `joinOutput` began. After a failure, later runs keep the file. Never throws. */
export function releaseOutput({ path, asidePath, listing }: OutputFile, endedWell: boolean): void {
  const self = ownEntry;
  if (!listing || !self) return;
  ownEntry = undefined;
  try {
    for (const file of asidePath ? [path, asidePath] : [path]) {
      const list = join(listing.folder, basename(file));
      if (!endedWell) swapWriter(list, self, { ...self, role: 'failed' });
      else removeWriter(list, self);
      if (!endedWell || self.role === 'child') continue;
      // A run whose root ended well has not failed, so the entries of its failed or dead children go too.
      for (const writer of writersIn(list)) {
        const isOurs = writer.run.startedAt === self.run.startedAt && writer.run.pid === self.run.pid;
        if (isOurs && (writer.role === 'failed' || isRunning(writer) === false)) removeWriter(list, writer);
      }
    }
  } catch {
    // The entry stays, so the next run keeps the file.
  }
}

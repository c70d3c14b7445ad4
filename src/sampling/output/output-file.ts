// Makes and opens the file of a run. claim-output.ts decides which name the run may have.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { dirname, resolve } from 'node:path';
import { identityOf } from '../../base/descriptors';
import { ProfilerError } from '../../base/errors';
import { causeOf, codeOf, say } from '../../base/messages';
import { PRIVATE_FILE_MODE } from '../../base/private-modes';
import { beginsLikeProfile, FILE_HEADER_BYTES, FILE_MAGIC, fileHeader } from '../../wire/file-header';
import { type RunId, withSuffix } from './output-names';

/** The file that all the threads and processes of a run append to. */
export interface OutputFile {
  readonly path: string;
  /** Distinguishes this run's file from one that a later run makes under the same name. */
  readonly inode: string;
  /** If a later run needs this file's name, it moves the file to this path. */
  readonly asidePath?: string;
  /** Set if the run's processes are listed as writers of the file, in `folder`: see writers.ts. */
  readonly listing?: { readonly folder: string; readonly run: RunId };
}

// Saved at load, since the program's tests may replace them later.
const { closeSync, fstatSync, openSync, statSync } = fs;
const { O_WRONLY, O_RDWR, O_APPEND, O_CREAT, O_EXCL, O_TRUNC, O_NONBLOCK = 0 } = fs.constants;

const inodeOf = (fd: number) => String(fstatSync(fd, { bigint: true }).ino);

export function cannotWrite(path: string, error: unknown): ProfilerError {
  const message = `Cannot write the profile to ${path} (${causeOf(error)}).`;
  return new ProfilerError('ERR_PROFILER_OUTPUT', message, { cause: error });
}

/** The real path, following links, even one whose target is missing. Throws if the file there must not be written. */
export function writablePath(path: string): string {
  const old = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!old) {
    if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
    return writablePath(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
  }
  if (!old.isFile()) throw new Error('it is not a regular file, and writing to it could block');
  if ([1, 2].some((fd) => identityOf(fd) === `${old.dev}:${old.ino}`))
    throw new Error("it is the program's own stdout or stderr");
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return fs.realpathSync(path);
  } catch (error) {
    // Another run, which started at the same moment, has just removed the file in order to replace it.
    if (codeOf(error) === 'ENOENT') return path;
    throw error;
  }
}

/** Opens the file, lets `check` refuse it, and writes a header. */
function beginFile(path: string, flags: number, check?: (fd: number) => void): OutputFile {
  const fd = openSync(path, flags | O_CREAT | O_APPEND | O_NONBLOCK, PRIVATE_FILE_MODE);
  try {
    check?.(fd);
    try {
      // By path, as the permission model forbids `fchmod`.
      if ((fstatSync(fd).mode & 0o777) !== PRIVATE_FILE_MODE) fs.chmodSync(path, PRIVATE_FILE_MODE);
    } catch (error) {
      say(`Other users may be able to read ${path} (${causeOf(error)}).`);
    }
    fs.writeFileSync(fd, fileHeader());
    return { path, inode: inodeOf(fd) };
  } finally {
    closeSync(fd);
  }
}

/** Makes a file at `path`, or with a number before its extension if that name is in use. */
export function createNew(path: string): OutputFile {
  for (let number = 1; ; number++) {
    try {
      return beginFile(number === 1 ? path : withSuffix(path, `-${number}`), O_WRONLY | O_EXCL);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

export function replaceFile(path: string): OutputFile {
  try {
    // The old file is not reused, as whoever still has it open could read or write the new samples.
    fs.unlinkSync(path);
  } catch {
    // There is no old file, or it cannot be removed: the folder is read-only, or the file is a mount point.
    if (fs.existsSync(path)) closeSync(openSync(path, O_WRONLY | O_TRUNC | O_NONBLOCK));
  }
  return beginFile(path, O_WRONLY);
}

/** Adds a header after the profile that is there, if any. If that profile was cut off, readers resume at the header. */
export function extendFile(path: string): OutputFile {
  return beginFile(path, O_RDWR, (fd) => {
    const head = Buffer.alloc(FILE_MAGIC.length);
    const isEmpty = fs.readSync(fd, head, 0, head.length, 0) === 0;
    if (!isEmpty && !beginsLikeProfile(head))
      throw new Error("captures can be added only to a profile in profiler's own format that is not gzipped");
  });
}

/** Replaces the file, without asking who else writes it. */
export function createOutput(path: string): OutputFile {
  try {
    return replaceFile(writablePath(resolve(path)));
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** Where the run's file is now, and its size. Throws, with the cause as its message, if it is gone. */
export function findOutput({ path, asidePath, inode }: OutputFile): { path: string; bytes: number } {
  let cause = 'it has been moved or deleted';
  for (const place of asidePath ? [path, asidePath] : [path]) {
    const stats = statSync(place, { bigint: true, throwIfNoEntry: false });
    if (stats && String(stats.ino) === inode) return { path: place, bytes: Number(stats.size) };
    if (stats) cause = 'another file has taken its place';
  }
  throw new Error(cause);
}

/** A descriptor that appends to the run's file. */
export function openOutput(output: OutputFile): number {
  try {
    // If a FIFO has taken the file's place, O_NONBLOCK makes this fail instead of blocking.
    const fd = openSync(findOutput(output).path, O_WRONLY | O_APPEND | O_NONBLOCK);
    if (inodeOf(fd) === output.inode) return fd;
    closeSync(fd);
    throw new Error('another file has taken its place');
  } catch (error) {
    throw cannotWrite(output.path, error);
  }
}

/** Removes the file of a run that never began, unless it holds earlier captures. */
export function removeIfEmpty(output: OutputFile): void {
  try {
    const { path, bytes } = findOutput(output);
    if (bytes <= FILE_HEADER_BYTES) fs.unlinkSync(path);
  } catch {
    // It is gone already, or its folder is read-only.
  }
}

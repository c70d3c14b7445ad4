// Writes finished files: saved profiles, exports and pages. A file that is still being recorded is written by
// sampling/output/, which must keep it in place for the other threads and processes that append to it.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ProfilerError } from '../base/errors';
import { codeOf } from '../base/messages';
import { hasFileModes, PRIVATE_FILE_MODE } from '../base/private-modes';
import { encodeChunk } from '../wire/chunk';
import { beginsLikeProfile, FILE_MAGIC, fileHeader } from '../wire/file-header';
import type { ChunkedFile } from './read/chunks';
import { openFile, quote, reasonOf } from './read/files';
import { isNotAProfile } from './refusals';
import { withoutSources } from './without-sources';

const DESCRIPTOR_PATH = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/;
/** The most symbolic links that are followed, which is Linux's own limit. */
const MOST_LINKS = 40;
const FULL_PIPE_WAIT_MS = 1;

function* encode(files: Iterable<ChunkedFile>, sources: boolean): Generator<Uint8Array> {
  yield fileHeader();
  for (const { input, streams } of files) {
    for (const stream of streams) {
      const { id, payloads } = sources ? stream : withoutSources(stream, input);
      for (const [number, payload] of payloads.entries())
        yield encodeChunk(Buffer.from(id, 'hex'), number, payload);
    }
  }
}

/** Writes the pieces, calls `finish`, and closes the descriptor. */
function writeTo(fd: number, pieces: Iterable<Uint8Array>, finish?: () => void): void {
  try {
    for (const piece of pieces) fs.writeFileSync(fd, piece);
    finish?.();
  } finally {
    fs.closeSync(fd);
  }
}

/**
 * Writes to a descriptor such as stdout, and leaves it open. Node makes a piped stdout non-blocking, so this waits
 * whenever the pipe is full.
 */
function writeToInherited(fd: number, pieces: Iterable<Uint8Array>): void {
  for (const piece of pieces) {
    for (let done = 0; done < piece.length;) {
      try {
        done += fs.writeSync(fd, piece, done);
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN') throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_WAIT_MS);
      }
    }
  }
}

/**
 * Follows symbolic links. Returns the final path, which need not exist, or the descriptor for a name such as
 * /dev/stdout.
 */
function targetOf(path: string): string | number {
  for (let links = 0; links < MOST_LINKS; links++) {
    const descriptor = DESCRIPTOR_PATH.exec(path);
    if (descriptor) return Number(descriptor[1]);
    if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
    path = resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path));
  }
  throw new Error('its links form a loop');
}

/**
 * Writes a new private file beside the target, and renames it over the target. So the target is never half written,
 * and someone who has the old file open cannot read the new content.
 */
function writeAtomically(path: string, pieces: Iterable<Uint8Array>): void {
  const target = targetOf(path);
  if (typeof target === 'number') return writeToInherited(target, pieces);
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  // A pipe or a device is written to, not replaced.
  if (existing && !existing.isFile()) return writeTo(fs.openSync(path, 'w', PRIVATE_FILE_MODE), pieces);
  if (existing) fs.accessSync(path, fs.constants.W_OK);
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  const fd = fs.openSync(temporary, 'wx', PRIVATE_FILE_MODE);
  try {
    writeTo(fd, pieces, () => fs.fsyncSync(fd));
    fs.renameSync(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Adds the bytes in one write, so that they do not mix with those of another process. */
function appendAtomically(path: string, bytes: Uint8Array): void {
  const fd = fs.openSync(path, 'a', PRIVATE_FILE_MODE);
  const { size } = fs.fstatSync(fd);
  let done = 0;
  try {
    while (done < bytes.length) done += fs.writeSync(fd, bytes, done);
    fs.fsyncSync(fd);
  } catch (error) {
    // If another process has added to the file meanwhile, the torn bytes stay, and readers skip them.
    // Windows cannot truncate through a descriptor that appends.
    if (fs.fstatSync(fd).size === size + done) fs.truncateSync(path, size);
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

/** True if the file is missing, or is private and not gzipped. Any other file has to be rewritten whole. */
function canAppendInPlace(path: string): boolean {
  if (typeof targetOf(path) === 'number') return false;
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (!existing) return true;
  if (!existing.isFile() || (hasFileModes() && (existing.mode & 0o777) !== PRIVATE_FILE_MODE)) return false;
  const [fd, head] = [fs.openSync(path, 'r'), Buffer.alloc(FILE_MAGIC.length)];
  try {
    return beginsLikeProfile(head.subarray(0, fs.readSync(fd, head)));
  } finally {
    fs.closeSync(fd);
  }
}

function earlierCaptures(path: string): ChunkedFile[] {
  const existing = typeof targetOf(path) === 'string' && fs.statSync(path, { throwIfNoEntry: false });
  if (!existing || !existing.isFile() || existing.size === 0) return [];
  try {
    return [openFile(path)];
  } catch (error) {
    if (!isNotAProfile(error)) throw error;
    throw new Error("captures can be added only to a profile in profiler's own format", { cause: error });
  }
}

function saving(path: string, write: () => void): void {
  try {
    write();
  } catch (cause) {
    if (cause instanceof ProfilerError) throw cause;
    throw new ProfilerError('ERR_PROFILER_OUTPUT', `Cannot save to ${quote(path)}: ${reasonOf(cause)}.`, {
      cause,
    });
  }
}

/** Pages, exports and profiles are all written here, as files that only their owner can read. */
export function savePieces(path: string, pieces: Iterable<Uint8Array>): void {
  saving(path, () => writeAtomically(path, pieces));
}

export function saveFiles(files: Iterable<ChunkedFile>, path: string, sources: boolean): void {
  savePieces(path, encode(files, sources));
}

/**
 * Adds captures to a profile. `sources` applies only to those that are added: text that the file already holds stays.
 */
export function appendFiles(files: Iterable<ChunkedFile>, path: string, sources: boolean): void {
  saving(path, () => {
    const earlier = earlierCaptures(path);
    const added = [...encode(files, sources)];
    if (canAppendInPlace(path)) appendAtomically(path, Buffer.concat(added));
    else writeAtomically(path, earlier.length > 0 ? [...encode(earlier, true), ...added] : added);
  });
}

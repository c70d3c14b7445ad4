// Writes finished files: saved profiles, exports and pages. A file that is still being recorded is written by
// sampling/output/, which must keep it in place for the other threads and processes that append to it.
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ProfilerError } from '../base/errors';
import { codeOf } from '../base/messages';
import { PRIVATE_FILE_MODE } from '../base/private-modes';
import { currentThreadId } from '../base/threads';
import { encodeChunk } from '../wire/chunk';
import { fileHeader } from '../wire/file-header';
import { quote, reasonOf } from './file-errors';
import type { ChunkedFile } from './read/chunks';

const DESCRIPTOR_PATH = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/;
/** The most symbolic links that are followed, which is Linux's own limit. */
const MOST_LINKS = 40;
const FULL_PIPE_WAIT_MS = 1;

export function* encode(files: Iterable<ChunkedFile>): Generator<Uint8Array> {
  yield fileHeader();
  for (const { streams } of files) {
    for (const { id, payloads } of streams) {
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
export function targetOf(path: string): string | number {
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
  // The time alone would not tell threads apart, since a test runner may freeze it.
  const writer = `${process.pid}-${currentThreadId()}-${process.hrtime.bigint()}`;
  const temporary = join(dirname(target), `.${writer}.tmp`);
  const fd = fs.openSync(temporary, 'wx', PRIVATE_FILE_MODE);
  try {
    writeTo(fd, pieces, () => fs.fsyncSync(fd));
    fs.renameSync(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

export function saving(path: string, write: () => void): void {
  try {
    write();
  } catch (cause) {
    // By its code, since a joined file has its own copy of the class.
    if (codeOf(cause)?.startsWith('ERR_PROFILER_')) throw cause;
    throw new ProfilerError('ERR_PROFILER_OUTPUT', `Cannot save to ${quote(path)}: ${reasonOf(cause)}.`, {
      cause,
    });
  }
}

/** Pages, exports and profiles are all written here, as files that only their owner can read. */
export function savePieces(path: string, pieces: Iterable<Uint8Array>): void {
  saving(path, () => writeAtomically(path, pieces));
}

export function saveFiles(files: Iterable<ChunkedFile>, path: string): void {
  savePieces(path, encode(files));
}

// Adds captures to a saved profile.
import * as fs from 'node:fs';
import { hasFileModes, PRIVATE_FILE_MODE } from '../base/private-modes';
import { beginsLikeProfile, FILE_MAGIC } from '../wire/file-header';
import type { ChunkedFile } from './read/chunks';
import { openFile } from './read/files';
import { isNotAProfile } from './refusals';
import { encode, savePieces, saving, targetOf } from './save';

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

export function appendFiles(files: Iterable<ChunkedFile>, path: string): void {
  saving(path, () => {
    const earlier = earlierCaptures(path);
    const added = [...encode(files)];
    if (canAppendInPlace(path)) appendAtomically(path, Buffer.concat(added));
    else savePieces(path, earlier.length > 0 ? [...encode(earlier), ...added] : added);
  });
}

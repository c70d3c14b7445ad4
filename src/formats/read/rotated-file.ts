// Reads the outline of a rotated file, which is its description and its end time, without reading the whole file.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import type { StreamDescription } from '../../profile/model';
import { RecordType } from '../../profile/records';
import { END_CHUNK_BYTES, lastPayloadIn, readChunkHeader } from '../../wire/chunk';
import { FILE_HEADER_BYTES } from '../../wire/file-header';
import { pidInRotatedName } from '../../wire/rotated-names';
import { ByteReader } from './byte-reader';
import { parseDescription } from './description';

export interface Outline extends StreamDescription {
  /** In Unix milliseconds. Infinity if it has no end record. */
  readonly endedAt: number;
}

const HEAD_BYTES = 16_384;
/** How long after it is due to rotate a file may still be finished. */
const GRACE_MS = 5000;

export function hasRotatedName(path: string): boolean {
  return pidInRotatedName(basename(path)) !== undefined;
}

/**
 * Whether a part without an end record may still be being written. `seenMicros` is how much time it already covers,
 * which can exceed its period because a frozen thread rotates late.
 */
export function mayBeInProgress(
  { series, startedAt, rotate = 0 }: StreamDescription,
  seenMicros: number,
): boolean {
  return series !== undefined && Date.now() < startedAt + Math.max(rotate, seenMicros / 1000) + GRACE_MS;
}

function readAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, position));
}

/** The time in the end record that is the file's last chunk, or Infinity if the file ends in anything else. */
function endMicrosIn(tail: Buffer, streamId: string): number {
  const payload = lastPayloadIn(tail, streamId);
  const reader = payload && new ByteReader(payload, '');
  return reader?.uint() === RecordType.end ? reader.section(reader.uint()).uint() : Infinity;
}

function readOutline(fd: number, path: string): Outline | undefined {
  const head = readAt(fd, FILE_HEADER_BYTES, HEAD_BYTES);
  const header = readChunkHeader(head, 0);
  if (!header) return undefined;
  const reader = new ByteReader(head, '', header.payloadStart);
  if (reader.uint() !== RecordType.stream) return undefined;
  const description = parseDescription(reader.section(reader.uint()).text(), '');
  // The first payload was not read whole, so its checksum was not tested. Trust it only if the file's name agrees.
  if (!path.endsWith(`-${description.series}-${description.part}.prof`)) return undefined;
  const tail = readAt(fd, Math.max(0, fstatSync(fd).size - END_CHUNK_BYTES), END_CHUNK_BYTES);
  return { ...description, endedAt: description.startedAt + endMicrosIn(tail, header.streamId) / 1000 };
}

/**
 * Reads only the start and end of a rotated file. Undefined if the file is not as the engine wrote it, and so must be
 * read whole.
 */
export function outlineOf(path: string): Outline | undefined {
  if (!hasRotatedName(path)) return undefined;
  let fd: number | undefined;
  try {
    return readOutline((fd = openSync(path, 'r')), path);
  } catch {
    // The caller then reads the whole file, which reports what is wrong.
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

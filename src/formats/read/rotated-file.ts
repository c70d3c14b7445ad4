// What can be known of a rotating recording's file without reading it whole.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import type { StreamDescription } from '../../profile/model';
import { RecordType } from '../../profile/records';
import { CHUNK_HEADER_BYTES, CHUNK_MAGIC, readChunkHeader, readChunkPayload } from '../../wire/chunk';
import { FILE_HEADER_BYTES } from '../../wire/file-header';
import { ByteReader } from './byte-reader';
import { parseDescription } from './description';

export interface Outline extends StreamDescription {
  /** In Unix milliseconds. Infinity if it has no end record. */
  readonly endedAt: number;
}

const NAME = /^profile-\d{8}-\d{6}-\d+-[\da-f]{8}-\d+\.prof$/;
const HEAD_BYTES = 16_384;
/** A chunk that holds an end record alone. */
const TAIL_BYTES = CHUNK_HEADER_BYTES + 10;
/** How long after its cut is due a file may still be finished. */
const GRACE_MS = 5000;

export function hasRotatedName(path: string): boolean {
  return NAME.test(basename(path));
}

/** Of a part without an end: whether its writer may still be at it. A thread that is frozen cuts late. */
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
  for (let at = tail.indexOf(CHUNK_MAGIC); at >= 0; at = tail.indexOf(CHUNK_MAGIC, at + 1)) {
    const header = readChunkHeader(tail, at);
    if (header?.streamId !== streamId || header.payloadEnd !== tail.length) continue;
    const payload = readChunkPayload(tail, header);
    const reader = payload && new ByteReader(payload, '');
    if (reader?.uint() === RecordType.end) return reader.section(reader.uint()).uint();
  }
  return Infinity;
}

function readOutline(fd: number, path: string): Outline | undefined {
  const head = readAt(fd, FILE_HEADER_BYTES, HEAD_BYTES);
  const header = readChunkHeader(head, 0);
  if (!header) return undefined;
  const reader = new ByteReader(head, '', header.payloadStart);
  if (reader.uint() !== RecordType.stream) return undefined;
  const description = parseDescription(reader.section(reader.uint()).text(), '');
  // The head's checksum is not tested, so the name must bear it out.
  if (!path.endsWith(`-${description.series}-${description.part}.prof`)) return undefined;
  const tail = readAt(fd, Math.max(0, fstatSync(fd).size - TAIL_BYTES), TAIL_BYTES);
  return { ...description, endedAt: description.startedAt + endMicrosIn(tail, header.streamId) / 1000 };
}

/** From the two ends of a file as the engine wrote it. Undefined for any other, which must be read whole. */
export function outlineOf(path: string): Outline | undefined {
  if (!hasRotatedName(path)) return undefined;
  let fd: number | undefined;
  try {
    return readOutline((fd = openSync(path, 'r')), path);
  } catch {
    // Reading it whole will say what is wrong.
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

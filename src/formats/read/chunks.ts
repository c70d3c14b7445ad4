// Splits a file into chunks and sorts them into streams. A chunk that was cut short is torn: its stream ends there, and
// the rest of the file is still read. Any other fault is damage, and the file is refused.
import type { ImportFormat } from '../../profile/model';
import { RecordType } from '../../profile/records';
import { ByteWriter } from '../../wire/byte-writer';
import { CHUNK_HEADER_BYTES, CHUNK_MAGIC, readChunkHeader, readChunkPayload } from '../../wire/chunk';
import { FILE_HEADER_BYTES, FILE_MAGIC, FORMAT_VERSION } from '../../wire/file-header';
import { checkCount, damaged, tooNew } from '../refusals';

export interface ChunkedStream {
  /** In hexadecimal. */
  readonly id: string;
  readonly payloads: Buffer[];
}

export interface ChunkedFile {
  /** Names the file in messages. */
  readonly input: string;
  /** A stream that the file holds twice is here twice. */
  readonly streams: readonly ChunkedStream[];
  /** Bytes of chunks that were cut short. */
  readonly tornBytes: number;
  readonly importedFrom?: ImportFormat;
}

const FILE_MAGIC_BYTES = Uint8Array.from(FILE_MAGIC);

/** Whether `magic` stands at `at`, as far as the bytes before `end` go. */
function beginsLike(bytes: Buffer, magic: Uint8Array, at: number, end = bytes.length): boolean {
  return magic.every((byte, index) => at + index >= end || bytes[at + index] === byte);
}

function isFileHeader(bytes: Buffer, at: number): boolean {
  return at + FILE_HEADER_BYTES <= bytes.length && beginsLike(bytes, FILE_MAGIC_BYTES, at);
}

/**
 * Checks a write that began at `start` and should reach `end`. Returns where the next header or the end of the file
 * cuts it short, if either does.
 */
function findCut(bytes: Buffer, start: number, end: number): number | undefined {
  for (let at = start + 1; at < Math.min(end, bytes.length); at++) {
    if (bytes[at] === CHUNK_MAGIC[0] && readChunkHeader(bytes, at)) return at;
    if (bytes[at] === FILE_MAGIC[0] && isFileHeader(bytes, at)) return at;
  }
  return end > bytes.length ? bytes.length : undefined;
}

/**
 * The bytes at `at` are not a whole header. Returns where reading resumes if they are a torn one, and throws
 * otherwise.
 */
function skipTornHeader(bytes: Buffer, at: number, input: string): number {
  const cut = findCut(bytes, at, at + CHUNK_HEADER_BYTES);
  if (
    cut !== undefined &&
    [CHUNK_MAGIC, FILE_MAGIC_BYTES].some((magic) => beginsLike(bytes, magic, at, cut))
  ) {
    return cut;
  }
  // After a power cut, a file can end in zeros where its last writes never reached the disk.
  if (bytes.subarray(at).every((byte) => byte === 0)) return bytes.length;
  throw damaged(input, `there is no valid chunk header at byte ${at}`);
}

function checkVersion(version: number, input: string): void {
  if (version === 0) throw damaged(input, 'its format number is 0');
  if (version > FORMAT_VERSION) {
    throw tooNew(input, `it is in format ${version}, and this release reads up to ${FORMAT_VERSION}`);
  }
}

/** Sorts chunks into streams. File headers may stand between chunks, as they do in concatenated files. */
export function splitChunks(content: Uint8Array, input: string): ChunkedFile {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const streams: ChunkedStream[] = [];
  const latest = new Map<string, ChunkedStream | 'torn'>();
  let tornBytes = 0;

  function accept(id: string, number: number, payload: Buffer): void {
    let stream = latest.get(id);
    if (number === 0) {
      latest.set(id, (stream = { id, payloads: [] }));
      checkCount(input, 'streams', streams.push(stream));
    }
    if (stream === 'torn') {
      tornBytes += CHUNK_HEADER_BYTES + payload.length;
    } else if (stream?.payloads.length === number) {
      stream.payloads.push(payload);
    } else {
      const expected = String(stream?.payloads.length ?? 0);
      throw damaged(input, `chunk ${number} of a stream stands where chunk ${expected} should`);
    }
  }

  for (let at = 0, next: number; at < bytes.length; at = next) {
    const header = readChunkHeader(bytes, at);
    if (isFileHeader(bytes, at)) {
      // A header cut short inside its format number runs into the header after it.
      next = findCut(bytes, at, at + FILE_HEADER_BYTES) ?? at + FILE_HEADER_BYTES;
      if (next === at + FILE_HEADER_BYTES) checkVersion(bytes.readUInt32LE(at + FILE_MAGIC.length), input);
    } else if (header) {
      next = header.payloadEnd;
      const payload = readChunkPayload(bytes, header);
      if (payload) {
        accept(header.streamId, header.number, payload);
        continue;
      }
      const cut = findCut(bytes, at, next);
      if (cut === undefined) throw damaged(input, `the chunk at byte ${at} fails its checksum`);
      latest.set(header.streamId, 'torn');
      tornBytes += (next = cut) - at;
    } else {
      next = skipTornHeader(bytes, at, input);
      tornBytes += next - at;
    }
  }
  return { input, streams, tornBytes };
}

/** Splits the chunks that a sampler holds in memory. With `endMicros`, an end record is added at that time. */
export function splitRecording(chunks: Uint8Array, endMicros?: number): ChunkedFile {
  const file = splitChunks(chunks, 'The recording');
  if (endMicros === undefined) return file;
  const body = new ByteWriter().uint(Math.round(endMicros)).take();
  const record = Buffer.from([RecordType.end, body.length, ...body]);
  for (const { payloads } of file.streams) payloads.push(record);
  return file;
}

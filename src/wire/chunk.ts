// Writes and checks chunks. A chunk is a checksummed run of one stream's records, written with a single `write`.
import { crc32 } from './crc32';

export const CHUNK_MAGIC = Uint8Array.of(0xf5, 0x43, 0x48, 0x4b);
export const STREAM_ID_BYTES = 8;
export const CHUNK_HEADER_BYTES = 28;
/** Where each field of a chunk's header starts. */
export const ChunkField = { streamId: 4, number: 12, length: 16, payloadCrc: 20, headerCrc: 24 } as const;
/** Enough for the last chunk of a finished part, which holds only the end record. */
export const END_CHUNK_BYTES = CHUNK_HEADER_BYTES + 10;

export function encodeChunk(streamId: Uint8Array, number: number, payload: Uint8Array): Uint8Array {
  const chunk = Buffer.alloc(CHUNK_HEADER_BYTES + payload.length);
  chunk.set(CHUNK_MAGIC);
  chunk.set(streamId, ChunkField.streamId);
  chunk.writeUInt32LE(number, ChunkField.number);
  chunk.writeUInt32LE(payload.length, ChunkField.length);
  chunk.writeUInt32LE(crc32(payload), ChunkField.payloadCrc);
  chunk.writeUInt32LE(crc32(chunk.subarray(0, ChunkField.headerCrc)), ChunkField.headerCrc);
  chunk.set(payload, CHUNK_HEADER_BYTES);
  return chunk;
}

/** A chunk header that has passed its checksum. */
export interface ChunkHeader {
  /** In hexadecimal. */
  readonly streamId: string;
  /** The chunk's place in its stream, from 0. */
  readonly number: number;
  /** Offsets in the buffer that the header was read from. The end may lie past the end of that buffer. */
  readonly payloadStart: number;
  readonly payloadEnd: number;
  readonly payloadCrc: number;
}

/** The header that starts at `at`. Undefined if the bytes there are too few, or are not a valid header. */
export function readChunkHeader(bytes: Buffer, at: number): ChunkHeader | undefined {
  const payloadStart = at + CHUNK_HEADER_BYTES;
  const field = (offset: number) => bytes.readUInt32LE(at + offset);
  const isValid =
    payloadStart <= bytes.length &&
    CHUNK_MAGIC.every((byte, index) => bytes[at + index] === byte) &&
    crc32(bytes.subarray(at, at + ChunkField.headerCrc)) === field(ChunkField.headerCrc);
  if (!isValid) return undefined;
  return {
    streamId: bytes.toString('hex', at + ChunkField.streamId, at + ChunkField.number),
    number: field(ChunkField.number),
    payloadStart,
    payloadEnd: payloadStart + field(ChunkField.length),
    payloadCrc: field(ChunkField.payloadCrc),
  };
}

/** A view of the payload that follows a header. Undefined if it is cut short or fails its checksum. */
export function readChunkPayload(bytes: Buffer, header: ChunkHeader): Buffer | undefined {
  if (header.payloadEnd > bytes.length) return undefined;
  const payload = bytes.subarray(header.payloadStart, header.payloadEnd);
  return crc32(payload) === header.payloadCrc ? payload : undefined;
}

/** The payload of the chunk that ends where `tail` does. With `streamId`, only a chunk of that stream counts. */
export function lastPayloadIn(tail: Buffer, streamId?: string): Buffer | undefined {
  for (let at = tail.indexOf(CHUNK_MAGIC); at >= 0; at = tail.indexOf(CHUNK_MAGIC, at + 1)) {
    const header = readChunkHeader(tail, at);
    if (header?.payloadEnd === tail.length && header.streamId === (streamId ?? header.streamId))
      return readChunkPayload(tail, header);
  }
  return undefined;
}

import { crc32 } from 'node:zlib';

export const CHUNK_MAGIC = Uint8Array.of(0xf5, 0x43, 0x48, 0x4b);
export const STREAM_ID_BYTES = 8;
export const CHUNK_HEADER_BYTES = 28;
/** Where each field of a chunk's header starts. */
export const ChunkField = { streamId: 4, number: 12, length: 16, payloadCrc: 20, headerCrc: 24 } as const;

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

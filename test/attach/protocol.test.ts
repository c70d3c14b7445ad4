import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Reply, ReplyReader, requestLine } from '../../src/attach/protocol';
import { encodeChunk } from '../../src/wire/chunk';

const chunkOf = (payload: Uint8Array) => Buffer.from(encodeChunk(new Uint8Array(8), 0, payload));

function readInPieces(bytes: Buffer, size: number): Reply[] {
  const reader = new ReplyReader();
  const replies: Reply[] = [];
  for (let at = 0; at < bytes.length; at += size) replies.push(...reader.take(bytes.subarray(at, at + size)));
  return replies;
}

test('a request has whole numbers only', () => {
  expect(requestLine({ rate: 99.05, clock: 'cpu', sources: false, run: 'ab-1' }, 0.2)).toBe(
    'profiler 1 99050 1 cpu 0 ab-1\n',
  );
});

test('replies are the same however their bytes are cut', () => {
  const reply = fc.oneof(
    fc.uint8Array({ maxLength: 300 }).map((payload) => ({ chunk: chunkOf(payload) })),
    fc.constantFrom('ready', 'done').map((status) => ({ version: 1, status })),
  );
  fc.assert(
    fc.property(fc.array(reply), fc.integer({ min: 1, max: 400 }), (replies, size) => {
      const parts = replies.map((one) =>
        'chunk' in one ? one.chunk : Buffer.from(`profiler 1 ${one.status}\n`),
      );
      expect(readInPieces(Buffer.concat(parts), size)).toEqual(replies);
    }),
    { seed: 1 },
  );
});

test('a chunk with any byte changed is garbled, and nothing is read after it', () => {
  const chunk = chunkOf(Buffer.alloc(200, 7));
  for (let at = 0; at < chunk.length; at++) {
    const bytes = Buffer.concat([chunk, chunk]);
    bytes[at] ^= 0x10;
    expect(readInPieces(bytes, 50)).toEqual([{ isGarbled: true }]);
  }
});

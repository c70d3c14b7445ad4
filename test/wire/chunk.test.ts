import { expect, test } from 'vitest';
import { encodeChunk, readChunkHeader, readChunkPayload } from '../../src/wire/chunk';

const STREAM_ID = '0102030405060708';
const chunk = Buffer.from(encodeChunk(Buffer.from(STREAM_ID, 'hex'), 7, Buffer.from('records')));

function payloadOf(bytes: Buffer, at = 0): string | undefined {
  const header = readChunkHeader(bytes, at);
  return header && readChunkPayload(bytes, header)?.toString();
}

test('a chunk is read back from among other bytes', () => {
  const bytes = Buffer.concat([Buffer.from('before'), chunk, Buffer.from('after')]);
  expect(readChunkHeader(bytes, 6)).toMatchObject({ streamId: STREAM_ID, number: 7 });
  expect(payloadOf(bytes, 6)).toBe('records');
});

test('a chunk that is cut or changed at any byte gives no payload', () => {
  for (let at = 0; at < chunk.length; at++) {
    const changed = Buffer.from(chunk);
    changed[at] ^= 1;
    expect([payloadOf(chunk.subarray(0, at)), payloadOf(changed)]).toEqual([undefined, undefined]);
  }
});

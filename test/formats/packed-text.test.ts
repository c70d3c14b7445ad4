import { describe, expect, test } from 'vitest';
import { ByteReader, decodeText } from '../../src/formats/read/byte-reader';
import { PACKED_TEXT, TextEncoding } from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';

/** A zstd frame of one block, which repeats the letter x. */
function frameOf(length: number): Buffer {
  const block = Buffer.from([0, 0, 0, 'x'.charCodeAt(0)]);
  const [isLast, isRun] = [1, 2];
  block.writeUIntLE(8 * length + isRun + isLast, 0, 3);
  return Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), block]);
}

function readerOf(length: number, encoding: number, frame: Uint8Array): ByteReader {
  const packed = new ByteWriter()
    .uint(4 * length + encoding)
    .bytes(frame)
    .take();
  const text = new ByteWriter()
    .uint(4 * packed.length + PACKED_TEXT)
    .bytes(packed)
    .take();
  return new ByteReader(Buffer.from(text), '"test"');
}

const readPacked = (...packed: Parameters<typeof readerOf>) =>
  decodeText(readerOf(...packed).encodedText(), '"test"');

describe('a packed text', () => {
  test('is read in its own encoding', () => {
    expect(readPacked(1000, TextEncoding.latin1, frameOf(1000))).toBe('x'.repeat(1000));
    expect(readPacked(1000, TextEncoding.utf16le, frameOf(1000))).toBe('\u7878'.repeat(500));
  });

  test.each([
    ['longer than it says', 999, frameOf(1000)],
    ['far longer than it says', 10, frameOf(100_000)],
    ['shorter than it says', 1000, frameOf(999)],
    ['cut off', 1000, frameOf(1000).subarray(0, -1)],
    ['no zstd', 1000, Buffer.from('some other bytes')],
    ['absent', 1000, Buffer.alloc(0)],
  ])('is damage if its frame is %s', (_, length, frame) => {
    expect(() => readPacked(length, TextEncoding.utf8, frame)).toThrow(/damaged: a packed text/);
  });

  test('is refused unread if it would grow too much, or stands for a name', () => {
    expect(() => readerOf(20_001, TextEncoding.utf8, frameOf(20_001)).encodedText()).toThrow(
      /over 2000 times/,
    );
    expect(() => readerOf(10, TextEncoding.utf8, frameOf(10)).text()).toThrow(/packed where none may be/);
  });

  test('is damage if its window is huge', () => {
    const frame = frameOf(1000);
    const WINDOW_OF_256_MIB = 0x90;
    frame[5] = WINDOW_OF_256_MIB;
    expect(() => readPacked(1000, TextEncoding.utf8, frame)).toThrow(/damaged: a packed text/);
  });

  test('may not be packed twice, or be over the limit on a text', () => {
    expect(() => readPacked(10, PACKED_TEXT, frameOf(10))).toThrow(/no valid encoding/);
    expect(() => readPacked(2 ** 40, TextEncoding.utf8, frameOf(10))).toThrow(/too large/);
  });
});

import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { ProtobufWriter } from '../../../src/formats/export/protobuf-writer';

const tag = (field: number, wireType: number) => 8 * field + wireType;

test.each([0, 120, 126, 127, 128, 16_383, 16_384, 70_000, 2 ** 21])(
  'a message with a text of %i bytes has the bytes that protobufjs writes',
  (length) => {
    const text = 'é'.repeat(length >> 1) + 'e'.repeat(length % 2);
    const numbers = [0, 1, 127, 128, 2 ** 31 - 1, 2 ** 31, 2 ** 53 - 1, -1, 2n ** 62n + 1n];
    const ours = new ProtobufWriter();
    const message = ours.begin(1);
    ours.text(2, text);
    ours.integer(3, 0);
    ours.integers(4, []);
    ours.end(message);
    ours.integers(5, numbers);
    ours.integer(15, 300);

    const theirs = protobuf.Writer.create();
    theirs.uint32(tag(1, 2)).fork().uint32(tag(2, 2)).string(text).ldelim();
    theirs.uint32(tag(5, 2)).fork();
    for (const number of numbers) theirs.int64(String(number));
    theirs.ldelim().uint32(tag(15, 0)).uint32(300);
    expect(Buffer.compare(ours.bytes, theirs.finish())).toBe(0);
  },
);

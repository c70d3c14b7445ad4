import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { readFrames } from '../../src/attach/inject/web-socket';
import { PORTABLE } from '../support/tags';

test.each([3, 100_000])('reads frames of each length, in pieces of %i bytes', PORTABLE, (size) => {
  const texts = ['é', 'b'.repeat(126), 'c'.repeat(65_536)];
  const heads = [[2], [126, 0, 126], [127, 0, 0, 0, 0, 0, 1, 0, 0]];
  const frames = texts.flatMap((text, index) => [Buffer.from([0x81, ...heads[index]]), Buffer.from(text)]);
  const bytes = Buffer.concat([...frames, Buffer.from([0x88, 0])]);
  const socket = new PassThrough();
  const read: string[] = [];
  readFrames(socket, (text) => read.push(text));
  for (let at = 0; at < bytes.length; at += size) socket.emit('data', bytes.subarray(at, at + size));
  expect([read, socket.destroyed]).toEqual([texts, true]);
});

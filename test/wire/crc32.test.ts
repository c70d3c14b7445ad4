import { expect, test } from 'vitest';
import { crc32 } from '../../src/wire/crc32';
import { plainCrc32 } from '../../src/wire/plain-crc32';

test.each([
  ['', 0],
  ['123456789', 0xcbf43926],
  ['é', 0x0e048d3e],
])('the checksum of %j is the same with zlib and without', (text, expected) => {
  const bytes = Buffer.from(text);
  expect([crc32(text), crc32(bytes), plainCrc32(bytes)]).toEqual([expected, expected, expected]);
});

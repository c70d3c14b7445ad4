import { crc32 as zlibCrc32 } from 'node:zlib';
import { plainCrc32 } from './plain-crc32';

/** A string is taken as UTF-8. Node 21, 22.0 and 22.1 lack zlib's, which is much faster. */
export const crc32: (data: Uint8Array | string) => number =
  zlibCrc32 ?? ((data) => plainCrc32(typeof data === 'string' ? Buffer.from(data) : data));

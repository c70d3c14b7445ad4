import { constants } from 'node:zlib';
import { builtinModule } from '../../base/builtin-module';
import { damaged } from '../refusals';
import { unzstd } from './unpack';

/** Node has this from 22.15. It is many times as fast as `unzstd`. */
const { zstdDecompressSync } = builtinModule('node:zlib') as {
  zstdDecompressSync?: (frame: Buffer, options: { chunkSize: number; maxOutputLength: number }) => Buffer;
};

/** Ample for the window that docs/internals/format.md allows. A file has many texts, so each gets a limit of its own. */
const mostBytesMovedFor = (length: number) => 64 * length + 2 ** 20;

/** The bytes in a packed text's zstd frame. Throws unless there are `length` of them. */
export function unpackText(frame: Buffer, length: number, input: string): Buffer {
  let bytes: Buffer | undefined;
  try {
    // With room to spare, Node fills one buffer and copies nothing.
    const room = length + constants.Z_MIN_CHUNK;
    bytes =
      zstdDecompressSync?.(frame, { chunkSize: room, maxOutputLength: room }) ??
      unzstd(frame, input, length, { mostBytesMoved: mostBytesMovedFor(length) });
  } catch {
    // A broken frame is refused below, like one of the wrong length.
  }
  if (bytes?.length !== length) throw damaged(input, 'a packed text does not unpack to its stated length');
  return bytes;
}

// Unpacks gzip and zstd, up to a limit on the result.
import { constants, gunzipSync } from 'node:zlib';
import type * as Fzstd from 'fzstd';
import { ProfilerError } from '../../base/errors';
import { beginsLikeProfile } from '../../wire/file-header';
import { damaged, LIMITS, RECORD_LESS, tooLarge } from '../refusals';

/** Enough bytes to recognize a format, so that a huge file that is no profile is refused without being read. */
export const HEAD_BYTES = 4096;
/** Guards against bombs. Random sample times keep a real profile far below this ratio. Small files are exempt. */
const LARGEST_RATIO = 100;
const ALWAYS_UNPACKED_BYTES = 64 * 2 ** 20;
/** Unpacks what a cut-off file holds instead of failing. */
const TOLERATE_CUT = { finishFlush: constants.Z_SYNC_FLUSH };
/** fzstd moves its whole window after each block, so a small file with a huge window could take hours. */
const MOST_BYTES_MOVED = 32 * 2 ** 30;

/** Is given the first unpacked bytes, and throws if they rule the file out. */
type HeadCheck = (head: Buffer) => void;

function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** A file begins with a frame of data, or with a frame to skip, as those of `pzstd` do. */
function isZstd(bytes: Buffer): boolean {
  return /^(?:28b52ffd|5.2a4d18)/.test(bytes.toString('hex', 0, 4));
}

export function isPacked(bytes: Buffer): boolean {
  return isGzip(bytes) || isZstd(bytes);
}

function limitFor(packed: Buffer): number {
  return Math.min(LIMITS.fileBytes, Math.max(ALWAYS_UNPACKED_BYTES, LARGEST_RATIO * packed.length));
}

function unpacksTooFar(input: string, limit: number, tool: string): ProfilerError {
  const advice =
    limit < LIMITS.fileBytes ? `If you trust it, unpack it first with \`${tool} -d\`.` : RECORD_LESS;
  return tooLarge(input, `it unpacks to over ${Math.floor(limit / 2 ** 20)} MiB`, advice);
}

function gunzip(packed: Buffer, input: string, checkHead: HeadCheck): Buffer {
  const limit = limitFor(packed);
  try {
    const head = gunzipSync(packed.subarray(0, HEAD_BYTES), TOLERATE_CUT);
    if (head.length > 0) checkHead(head);
    // Our own format shows where it was cut off. A cut-off import would just seem to have fewer stacks.
    // A file that ends before its first unpacked byte is let through, and is then refused as empty.
    const mayBeCut = head.length > 0 ? beginsLikeProfile(head) : packed.length <= HEAD_BYTES;
    const { buffer, engine } = gunzipSync(packed, {
      ...(mayBeCut && TOLERATE_CUT),
      maxOutputLength: limit,
      info: true,
    }) as unknown as { buffer: Buffer; engine: { bytesWritten: number } };
    // zlib stops at a zero byte after the gzip data. The rest is appended, so that no part of a file is silently
    // ignored.
    return engine.bytesWritten < packed.length
      ? Buffer.concat([buffer, packed.subarray(engine.bytesWritten)])
      : buffer;
  } catch (error) {
    if (error instanceof ProfilerError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw damaged(input, 'its gzip data is cut off');
    if (code !== 'ERR_BUFFER_TOO_LARGE') throw damaged(input, `its gzip data is broken (${message})`);
    throw unpacksTooFar(input, limit, 'gzip');
  }
}

/** Node's own zlib has zstd only from 22.15. */
export function unzstd(
  packed: Buffer,
  input: string,
  limit: number,
  { onHead, mostBytesMoved = MOST_BYTES_MOVED }: { onHead?: HeadCheck; mostBytesMoved?: number },
): Buffer {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Few files need it.
  const { Decompress } = require('fzstd') as typeof Fzstd;
  const blocks: Uint8Array[] = [];
  let [size, moved] = [0, 0];
  const decoder = new Decompress((block) => {
    if (block.length > 0) blocks.push(block);
    if (size < HEAD_BYTES && size + block.length >= HEAD_BYTES) onHead?.(Buffer.concat(blocks));
    if ((size += block.length) > limit) throw unpacksTooFar(input, limit, 'zstd');
    // The window is not part of fzstd's interface, so package.json pins its version.
    moved += (decoder as unknown as { s: { w?: Uint8Array } }).s.w?.length ?? 0;
    if (moved > mostBytesMoved)
      throw tooLarge(input, 'its zstd window is too long', 'Unpack it first with `zstd -d --long=31`.');
  });
  try {
    decoder.push(packed, true);
  } catch (error) {
    if (error instanceof ProfilerError) throw error;
    throw damaged(input, `its zstd data is cut off or broken (${(error as Error).message})`);
  }
  return Buffer.concat(blocks);
}

/** Bytes that are not packed are returned as they are. */
export function unpacked(bytes: Buffer, input: string, checkHead: HeadCheck): Buffer {
  if (isGzip(bytes)) return gunzip(bytes, input, checkHead);
  return isZstd(bytes) ? unzstd(bytes, input, limitFor(bytes), { onHead: checkHead }) : bytes;
}

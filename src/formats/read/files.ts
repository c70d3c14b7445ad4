// Opens a file: reads it, unpacks gzip, tells its format from its first bytes, and splits it into streams.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import { ProfilerError } from '../../base/errors';
import { beginsLikeProfile } from '../../wire/file-header';
import { damaged, notAProfile, LIMITS, tooLarge } from '../refusals';
import { type ChunkedFile, splitChunks } from './chunks';

/** Enough bytes to recognize a format, so that a huge file that is no profile is refused without being read. */
const HEAD_BYTES = 4096;
/** Guards against gzip bombs. Random sample times keep a real profile far below this ratio. Small files are exempt. */
const LARGEST_GZIP_RATIO = 100;
const ALWAYS_UNPACKED_BYTES = 64 * 2 ** 20;
/** Unpacks what a cut-off file holds instead of failing. */
const TOLERATE_CUT = { finishFlush: constants.Z_SYNC_FLUSH };

const REASONS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
  EISDIR: 'it is a folder',
};

/**
 * Reads other tools' formats. It is passed in, so that code which reads only our own format does not load the
 * importers.
 */
export interface Importer {
  sniff(head: Buffer, size: number, input: string): string | undefined;
  importFile(bytes: Buffer, input: string): ChunkedFile | undefined;
}

export function quote(path: string): string {
  return `"${path}"`;
}

export function reasonOf(systemError: unknown): string {
  const { code = '', message } = systemError as NodeJS.ErrnoException;
  return REASONS[code] ?? message;
}

export function unreadable(path: string, cause: unknown): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_FILE_UNREADABLE',
    `Cannot read ${quote(path)}: ${reasonOf(cause)}.`,
    { cause },
  );
}

function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function unrecognized(input: string): ProfilerError {
  return notAProfile(
    input,
    'it does not begin with the signature that profiler writes, and it is not pprof, .cpuprofile, speedscope or folded stacks',
  );
}

/** Throws if a file's first bytes, or its size, already rule it out. `size` may be a lower bound. */
function checkHead(head: Buffer, size: number, input: string, importer?: Importer): void {
  if (head.length === 0) throw notAProfile(input, 'it is empty');
  if (beginsLikeProfile(head)) return;
  // This matches our signature after a tool has changed the file's line endings or text encoding.
  if (/^[^ -~]+(0 )?\0?P\0?R\0?O\0?F\0?[\r\n]/.test(head.toString('latin1', 0, 32))) {
    throw damaged(input, 'it was converted as if it were text, and a profile is binary');
  }
  if (!importer?.sniff(head, size, input)) throw unrecognized(input);
}

function gunzip(packed: Buffer, input: string, importer?: Importer): Buffer {
  const limit = Math.min(
    LIMITS.fileBytes,
    Math.max(ALWAYS_UNPACKED_BYTES, LARGEST_GZIP_RATIO * packed.length),
  );
  try {
    const head = gunzipSync(packed.subarray(0, HEAD_BYTES), TOLERATE_CUT);
    if (head.length > 0) checkHead(head, packed.length, input, importer);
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
    throw tooLarge(input, `it unpacks to over ${Math.floor(limit / 2 ** 20)} MiB`);
  }
}

/** Reads to the end, whatever size `fstat` gives, since the file may be a pipe or may still be growing. */
function readAll(fd: number, input: string, importer?: Importer, scratch?: Buffer): Buffer {
  const { size } = fstatSync(fd);
  let bytes = scratch ?? Buffer.allocUnsafe(HEAD_BYTES);
  let length = 0;
  for (;;) {
    const read = readSync(fd, bytes, length, bytes.length - length, null);
    if (read === 0) return bytes.subarray(0, length);
    length += read;
    if (length < bytes.length) continue;
    if (!isGzip(bytes)) checkHead(bytes, Math.max(size, length), input, importer);
    if (Math.max(size, length) > LIMITS.fileBytes) {
      throw tooLarge(input, `it is over ${LIMITS.fileBytes / 2 ** 30} GiB`);
    }
    const grown = Buffer.allocUnsafe(Math.min(Math.max(size, 2 * length), LIMITS.fileBytes) + 1);
    bytes.copy(grown);
    bytes = grown;
  }
}

/** Opens a file's bytes, gzipped or not. */
export function openBytes(content: Buffer, input: string, importer?: Importer): ChunkedFile {
  const bytes = isGzip(content) ? gunzip(content, input, importer) : content;
  checkHead(bytes, bytes.length, input, importer);
  if (beginsLikeProfile(bytes)) return splitChunks(bytes, input);
  const imported = importer?.importFile(bytes, input);
  if (!imported) throw unrecognized(input);
  return imported;
}

/** A file that fits in `scratch` is read into it. The result is then valid only until that buffer is reused. */
export function openFile(path: string, importer?: Importer, scratch?: Buffer): ChunkedFile {
  let fd: number | undefined;
  let content: Buffer;
  try {
    fd = openSync(path, 'r');
    content = readAll(fd, quote(path), importer, scratch);
  } catch (error) {
    throw error instanceof ProfilerError ? error : unreadable(path, error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  return openBytes(content, quote(path), importer);
}

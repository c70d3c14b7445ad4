import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import { ProfilerError } from '../../base/errors';
import { beginsLikeProfile } from '../../wire/file-header';
import { damaged, foreign, LIMITS, tooLarge } from '../refusals';
import { type ChunkedFile, splitChunks } from './chunks';

/** Enough to tell a format by, so that a huge foreign file is refused unread. */
const HEAD_BYTES = 4096;
/** Random sample times keep a real profile far below this ratio. Small files are exempt. */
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

/** Reads other tools' formats. It is passed in, so that the summary of a run loads none of it. */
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
  return foreign(
    input,
    'it does not begin with the signature that profiler writes, and it is not pprof, .cpuprofile, speedscope or folded stacks',
  );
}

/** Refuses a file by its first bytes and by a size that it is known to reach. */
function checkHead(head: Buffer, size: number, input: string, importer?: Importer): void {
  if (head.length === 0) throw foreign(input, 'it is empty');
  if (beginsLikeProfile(head)) return;
  // What is left of the signature after a change of line endings or of encoding.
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
    const mayBeCut = head.length > 0 && beginsLikeProfile(head);
    const { buffer, engine } = gunzipSync(packed, {
      ...(mayBeCut && TOLERATE_CUT),
      maxOutputLength: limit,
      info: true,
    }) as unknown as { buffer: Buffer; engine: { bytesWritten: number } };
    // zlib ignores all that follows a zero byte after the gzip data, and none of a file may go unread.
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

/** Reads to the end, whatever the size on record: the file may be a pipe, or still growing. */
function readAll(fd: number, input: string, importer?: Importer, room?: Buffer): Buffer {
  const { size } = fstatSync(fd);
  let bytes = room ?? Buffer.allocUnsafe(HEAD_BYTES);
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

/** A file that fits in `room` is read into it, and so is valid only until that is used again. */
export function openFile(path: string, importer?: Importer, room?: Buffer): ChunkedFile {
  let fd: number | undefined;
  let content: Buffer;
  try {
    fd = openSync(path, 'r');
    content = readAll(fd, quote(path), importer, room);
  } catch (error) {
    throw error instanceof ProfilerError ? error : unreadable(path, error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  return openBytes(content, quote(path), importer);
}

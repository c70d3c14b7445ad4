// Opens a file: reads it, unpacks it, tells its format from its first bytes, and splits it into streams.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ProfilerError } from '../../base/errors';
import { beginsLikeProfile } from '../../wire/file-header';
import { quote, reasonOf } from '../file-errors';
import { damaged, notAProfile, LIMITS, RECORD_LESS, tooLarge } from '../refusals';
import { type ChunkedFile, splitChunks } from './chunks';
import { HEAD_BYTES, isPacked, unpacked } from './unpack';

/**
 * Reads other tools' formats. It is passed in, so that code which reads only our own format does not load the
 * importers.
 */
export interface Importer {
  sniff(head: Buffer, size: number, input: string): string | undefined;
  /** With `writtenAt`, the file's time in Unix milliseconds, the sources that it names may be read too. */
  importFile(bytes: Buffer, input: string, writtenAt?: number): ChunkedFile | undefined;
}

export function unreadable(path: string, cause: unknown): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_FILE_UNREADABLE',
    `Cannot read ${quote(path)}: ${reasonOf(cause)}.`,
    { cause },
  );
}

function unrecognized(input: string): ProfilerError {
  return notAProfile(
    input,
    'it does not begin with the signature that profiler writes, and it is not pprof, .cpuprofile, a DevTools trace, speedscope or folded stacks',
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
    if (!isPacked(bytes)) checkHead(bytes, Math.max(size, length), input, importer);
    if (Math.max(size, length) > LIMITS.fileBytes) {
      throw tooLarge(input, `it is over ${LIMITS.fileBytes / 2 ** 30} GiB`, RECORD_LESS);
    }
    const grown = Buffer.allocUnsafe(Math.min(Math.max(size, 2 * length), LIMITS.fileBytes) + 1);
    bytes.copy(grown);
    bytes = grown;
  }
}

/** Opens a file's bytes, compressed or not. */
export function openBytes(
  content: Buffer,
  input: string,
  importer?: Importer,
  writtenAt?: number,
): ChunkedFile {
  const bytes = unpacked(content, input, (head) => checkHead(head, head.length, input, importer));
  checkHead(bytes, bytes.length, input, importer);
  if (beginsLikeProfile(bytes)) return splitChunks(bytes, input);
  const imported = importer?.importFile(bytes, input, writtenAt);
  if (!imported) throw unrecognized(input);
  return imported;
}

/** A file that fits in `scratch` is read into it. The result is then valid only until that buffer is reused. */
export function openFile(path: string, importer?: Importer, scratch?: Buffer): ChunkedFile {
  let fd: number | undefined;
  let content: Buffer;
  let writtenAt: number | undefined;
  try {
    fd = openSync(path, 'r');
    content = readAll(fd, quote(path), importer, scratch);
    if (importer) writtenAt = fstatSync(fd).mtimeMs;
  } catch (error) {
    throw error instanceof ProfilerError ? error : unreadable(path, error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  return openBytes(content, quote(path), importer, writtenAt);
}

import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { encodeChunk } from '../profile/chunk';
import { ProfilerError } from '../profile/errors';
import { fileHeader } from '../profile/file-header';
import type { ChunkedFile } from './chunks';
import { openFile, quote, reasonOf } from './files';
import { withoutSources } from './without-sources';

function* encode(files: Iterable<ChunkedFile>, sources: boolean): Generator<Uint8Array> {
  yield fileHeader();
  for (const { input, streams } of files) {
    for (const stream of streams) {
      const { id, payloads } = sources ? stream : withoutSources(stream, input);
      for (const [number, payload] of payloads.entries())
        yield encodeChunk(Buffer.from(id, 'hex'), number, payload);
    }
  }
}

function writeTo(fd: number, pieces: Iterable<Uint8Array>, finish?: () => void): void {
  try {
    for (const piece of pieces) fs.writeFileSync(fd, piece);
    finish?.();
  } finally {
    fs.closeSync(fd);
  }
}

/** Writes beside the target and renames, so that the target is either as it was or complete. */
function replaceFile(path: string, pieces: Iterable<Uint8Array>): void {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  // A pipe or a device is written to, not replaced.
  if (existing && !existing.isFile()) return writeTo(fs.openSync(path, 'w'), pieces);
  if (existing) fs.accessSync(path, fs.constants.W_OK);
  const target = existing ? fs.realpathSync(path) : path;
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  const fd = fs.openSync(temporary, 'wx', existing?.mode);
  try {
    writeTo(fd, pieces, () => fs.fsyncSync(fd));
    fs.renameSync(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

export function saveFiles(files: Iterable<ChunkedFile>, path: string, sources: boolean): void {
  savePieces(path, encode(files, sources));
}

function* encodeEarlier(path: string): Generator<Uint8Array> {
  const existing = fs.statSync(path, { throwIfNoEntry: false });
  if (!existing?.isFile() || existing.size === 0) return;
  try {
    yield* encode([openFile(path)], true);
  } catch (error) {
    if (!(error instanceof ProfilerError) || error.code !== 'ERR_PROFILER_NOT_A_PROFILE') throw error;
    throw new Error("captures can be added only to a profile in profiler's own format", { cause: error });
  }
}

/** The file is read and replaced, so that it is as it was if the write fails. Its own source text stays. */
export function appendFiles(files: Iterable<ChunkedFile>, path: string, sources: boolean): void {
  function* both(): Generator<Uint8Array> {
    yield* encodeEarlier(path);
    yield* encode(files, sources);
  }
  savePieces(path, both());
}

export function savePieces(path: string, pieces: Iterable<Uint8Array>): void {
  try {
    replaceFile(path, pieces);
  } catch (cause) {
    if (cause instanceof ProfilerError) throw cause;
    throw new ProfilerError('ERR_PROFILER_OUTPUT', `Cannot save to ${quote(path)}: ${reasonOf(cause)}.`, {
      cause,
    });
  }
}

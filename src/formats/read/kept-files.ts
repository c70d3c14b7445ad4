import { resolve } from 'node:path';
import type { ChunkedFile } from './chunks';
import { openFile } from './files';
import { hasRotatedName } from './rotated-file';

/** Each rotated file has its own copy of the sources, so a folder's bytes can be many times its model. */
const MOST_BYTES = 128 * 2 ** 20;

/**
 * Keeps the files of a loaded profile, so that it can be saved. Past `MOST_BYTES`, only the path of a rotated file is
 * kept, and saving reads it again.
 */
export class KeptFiles implements Iterable<ChunkedFile> {
  readonly #files: (ChunkedFile | string)[] = [];
  #bytes = 0;

  add(file: ChunkedFile, path: string): void {
    for (const { payloads } of file.streams) for (const { length } of payloads) this.#bytes += length;
    this.#files.push(this.#bytes > MOST_BYTES && hasRotatedName(path) ? resolve(path) : file);
  }

  *[Symbol.iterator](): Iterator<ChunkedFile> {
    for (const file of this.#files) yield typeof file === 'string' ? openFile(file) : file;
  }
}

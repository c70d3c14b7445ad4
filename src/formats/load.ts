// Loads files and folders into one model. read/merger.ts does the merging, and this file chooses what to read.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ProfilerError } from '../base/errors';
import { codeOf } from '../base/messages';
import { count } from '../base/numbers';
import { beginStep, inPart } from '../base/progress';
import { IMPORT_FORMATS, type Notice, type ProfileData } from '../profile/model';
import { hasRange } from '../profile/stretch';
import type { ChunkedFile } from './read/chunks';
import { quote } from './file-errors';
import { type Importer, openFile, unreadable } from './read/files';
import { type MergeOptions, Merger } from './read/merger';
import { hasRotatedName, type Outline, outlineOf } from './read/rotated-file';
import { checkCount, notAProfile, isNotAProfile, READ_LESS, UnsupportedFile } from './refusals';
import * as importer from './import/index';

export interface LoadOptions extends MergeOptions {
  /** Called for each file that goes into the model, with only those of its streams that do. */
  readonly onFile?: (file: ChunkedFile, path: string) => void;
  /** False keeps an imported V8 profile from reading the scripts that it names. Its calls are then not placed. */
  readonly readsLocalSources?: boolean;
}

const IMPORTER_OF_THE_FILE_ALONE: Importer = {
  sniff: importer.sniff,
  importFile: (bytes, input) => importer.importFile(bytes, input),
};

const SCRATCH_BYTES = 16 * 2 ** 20;

/** The files directly in a folder, less hidden ones; or undefined if the path is not a folder. */
export function filesIn(path: string): string[] | undefined {
  const stat = (name: string) => statSync(name, { throwIfNoEntry: false });
  try {
    if (!stat(path)?.isDirectory()) return undefined;
    return readdirSync(path, { withFileTypes: true })
      .filter(
        (entry) => !entry.name.startsWith('.') && (entry.isFile() || stat(join(path, entry.name))?.isFile()),
      )
      .map(({ name }) => join(path, name))
      .sort();
  } catch (error) {
    throw unreadable(path, error);
  }
}

class Loader {
  readonly #merger: Merger;
  readonly #importer: Importer;
  readonly #notices: Notice[] = [];
  /**
   * Rotated files that are read last, once the earliest start is known. Offsets in a range of time count from that
   * start.
   */
  readonly #deferred = new Map<string, Outline>();
  /** Why a rotated file was last skipped as empty or deleted. It is thrown if nothing else could be read. */
  #lastSkipCause: ProfilerError | undefined;
  #filesRead = 0;
  /**
   * One buffer for all rotated files. Allocating a new one for each of a thousand files costs more than reading them.
   */
  #scratch: Buffer | undefined;

  constructor(private readonly options: LoadOptions) {
    this.#merger = new Merger(options);
    this.#importer = options.readsLocalSources === false ? IMPORTER_OF_THE_FILE_ALONE : importer;
  }

  addFile(path: string): void {
    if (hasRotatedName(path)) this.#addRotated(path);
    else this.#add(openFile(path, this.#importer), path);
  }

  /**
   * Reads the files of one format only, and prefers ours. Files in other formats are probably exports of the same
   * runs.
   */
  addFolder(folder: string, paths: readonly string[]): void {
    // Each rotated file holds a stream, so too many can be refused before any is read.
    if (!hasRange(this.options))
      checkCount(quote(folder), 'streams', paths.filter(hasRotatedName).length, READ_LESS);
    const skipped = new Set<string>();
    const tryFile = (path: string) => (hasRotatedName(path) ? this.#tryRotated(path) : this.#tryOurs(path));
    paths.forEach((path, index) => {
      if (!inPart(index, paths.length, () => tryFile(path))) skipped.add(path);
    });
    if (skipped.size === paths.length) {
      beginStep('importing');
      const unsupported: string[] = [];
      const imported = paths.map((path) => ({
        path,
        file: openIfProfile(path, this.#importer, unsupported),
      }));
      const format = IMPORT_FORMATS.find((name) => imported.some(({ file }) => file?.importedFrom === name));
      if (!format)
        throw new ProfilerError(
          'ERR_PROFILER_NOT_A_PROFILE',
          [`The folder ${quote(folder)} holds no profile.`, ...unsupported.slice(0, 1)].join(' '),
        );
      for (const { path, file } of imported) {
        if (file?.importedFrom !== format) continue;
        this.#add(file, path);
        skipped.delete(path);
      }
    }
    if (skipped.size === 0) return;
    const others = skipped.size > 1 ? ` and ${count(skipped.size - 1)} more` : '';
    this.#notices.push({
      code: 'skipped-files',
      message: `Skipped what is not a profile, or is in another format than the rest: ${quote([...skipped][0])}${others}.`,
    });
  }

  finish(): ProfileData {
    const isWanted = this.#merger.expect([...this.#deferred.values()]);
    if (this.#deferred.size > 0) beginStep('reading the range of time');
    [...this.#deferred].forEach(([path, outline], index, all) => {
      if (isWanted(outline)) inPart(index, all.length, () => this.#readRotated(path));
      else this.#merger.skip(outline);
    });
    if (this.#lastSkipCause && this.#filesRead + this.#deferred.size === 0) throw this.#lastSkipCause;
    beginStep('merging');
    return this.#merger.finish(this.#notices);
  }

  #add(file: ChunkedFile, path: string): void {
    this.#filesRead++;
    const streams = this.#merger.add(file);
    if (streams.length > 0 || file.streams.length === 0) this.options.onFile?.({ ...file, streams }, path);
  }

  #tryOurs(path: string): boolean {
    const file = openIfProfile(path);
    if (file) this.#add(file, path);
    return file !== undefined;
  }

  #tryRotated(path: string): boolean {
    try {
      this.#addRotated(path);
      return true;
    } catch (error) {
      if (isNotAProfile(error)) return false;
      throw error;
    }
  }

  #addRotated(path: string): void {
    const outline = hasRange(this.options) ? outlineOf(path) : undefined;
    if (outline) this.#deferred.set(path, outline);
    else this.#readRotated(path);
  }

  /** In a live folder, a file may have just been created, or just been deleted. */
  #readRotated(path: string): void {
    const isEmpty = statSync(path, { throwIfNoEntry: false })?.size === 0;
    let file: ChunkedFile | undefined;
    try {
      if (!isEmpty)
        file = openFile(
          path,
          undefined,
          this.options.onFile ? undefined : (this.#scratch ??= Buffer.allocUnsafe(SCRATCH_BYTES)),
        );
    } catch (error) {
      if (!isGone(error)) throw error;
      this.#lastSkipCause = error;
      return;
    }
    if (file?.streams.length) this.#add(file, path);
    else this.#lastSkipCause = notAProfile(quote(path), 'nothing has been written to it yet');
    if (this.#merger.holdsBytes) this.#scratch = undefined;
  }
}

/**
 * Undefined for a file that is not a profile or is gone, since a folder may hold other things. A damaged profile is
 * still an error. What is said about a file of a known kind is added to `unsupported`.
 */
function openIfProfile(
  path: string,
  withImports?: Importer,
  unsupported?: string[],
): ChunkedFile | undefined {
  try {
    return openFile(path, withImports);
  } catch (error) {
    if (error instanceof UnsupportedFile) unsupported?.push(error.message);
    if (isNotAProfile(error) || isGone(error)) return undefined;
    throw error;
  }
}

/** Whether the file was deleted. A network file system gives ESTALE for a file that is deleted while it is open. */
function isGone(error: unknown): error is ProfilerError {
  const code = codeOf((error as Error).cause);
  return code === 'ENOENT' || code === 'ESTALE';
}

/** Reads files and folders into one model. With a range of time, it leaves out the streams that lie outside it. */
export function loadProfileData(paths: readonly string[], options: LoadOptions = {}): ProfileData {
  const loader = new Loader(options);
  beginStep('reading');
  paths.forEach((path, index) => {
    const inFolder = filesIn(path);
    inPart(index, paths.length, () => (inFolder ? loader.addFolder(path, inFolder) : loader.addFile(path)));
  });
  return loader.finish();
}

// The files of one series, as a fallback engine writes them. native/stream/profile_folder.cc has the same rules.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, say } from '../../base/messages';
import { PRIVATE_FOLDER_MODE } from '../../base/private-modes';
import { rotatedName } from '../../wire/rotated-names';
import type { Rotation } from '../engine';
import { ChunkAppender } from './chunk-appender';
import { DiskCap } from './disk-cap';
import { createNew, openOutput, type OutputFile, removeIfEmpty } from './output-file';

/** No method throws. After a failure the rest of that file is dropped, and the next file is a new try. */
export class ProfileFolder {
  readonly #path: string;
  readonly #cap: DiskCap;
  #name: string | undefined;
  #file: { readonly output: OutputFile; readonly appender: ChunkAppender } | undefined;
  #hasFailed = false;
  #hasLastFailed = false;

  constructor(rotation: Rotation) {
    this.#path = rotation.folder;
    this.#cap = new DiskCap(rotation);
  }

  beginFile(startedAt: number, series: string, part: number): void {
    [this.#hasLastFailed, this.#hasFailed] = [this.#hasFailed, false];
    this.#cap.makeRoom(this.#name);
    this.#name = rotatedName(startedAt, process.pid, series, part);
    try {
      // Someone may have removed the folder.
      mkdirSync(this.#path, { recursive: true, mode: PRIVATE_FOLDER_MODE });
    } catch {
      // Making the file gives the cause.
    }
    try {
      const output = createNew(join(this.#path, this.#name));
      this.#file = { output, appender: new ChunkAppender({ ...output, fd: openOutput(output) }) };
    } catch (error) {
      this.#fail(error);
    }
  }

  append(chunk: Uint8Array, isLast = false): void {
    if (!this.#file) return;
    try {
      this.#file.appender.append(chunk, isLast);
      this.#cap.noteWritten(chunk.length);
    } catch (error) {
      this.#fail(error);
    }
  }

  finishFile(lastChunk: Uint8Array): void {
    this.append(lastChunk, true);
    this.#closeFile();
  }

  close(): void {
    this.#closeFile();
    this.#cap.stop();
  }

  #closeFile(): void {
    try {
      this.#file?.appender.close();
    } catch {
      // A network disk may report a failed write only now. Readers see that the file is cut off.
    }
    this.#file = undefined;
  }

  /** Warns only if the file before was written in full. A disk that stays full would otherwise warn for every file. */
  #fail(error: unknown): void {
    const output = this.#file?.output;
    this.#closeFile();
    if (output) removeIfEmpty(output);
    this.#hasFailed = true;
    if (this.#hasLastFailed) return;
    const cause = causeOf((error as Error).cause ?? error);
    say(
      `cannot write to ${this.#path} (${cause}). Samples are lost until it works again, which each rotation tries.`,
    );
  }
}

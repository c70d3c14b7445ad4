// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { isMainThread } from 'node:worker_threads';
import { identityOf } from '../../base/descriptors';
import { codeOf } from '../../base/messages';
import { cannotWrite, openOutput, type OutputFile } from './output-file';

// Saved at load, since the program's tests may replace them later.
const { closeSync, writeSync } = fs;

/** How many bytes may wait in memory while the process has no free descriptor. */
const MOST_WAITING_BYTES = 16 * 2 ** 20;

/**
 * Appends to the run's file for as long as a thread is sampled. It keeps the file open, as the program may later drop
 * the privileges needed to open it. It checks the descriptor before each use, as the program may have closed it.
 */
export class ChunkAppender {
  #fd: number | undefined;
  readonly #identity: string | undefined;
  readonly #waiting: Uint8Array[] = [];

  /** Takes over `fd`. */
  constructor(private readonly output: OutputFile & { readonly fd: number }) {
    this.#fd = output.fd;
    this.#identity = identityOf(output.fd);
  }

  /** Throws a ProfilerError if the chunk is lost. */
  append(chunk: Uint8Array, isLast: boolean): void {
    this.#waiting.push(chunk);
    try {
      this.#fd = this.#ownDescriptor() ?? openOutput(this.output);
    } catch (error) {
      const isPassing = /^E[MN]FILE$/.test(codeOf((error as Error).cause) ?? '');
      const waitingBytes = this.#waiting.reduce((sum, { length }) => sum + length, 0);
      if (isPassing && !isLast && waitingBytes < MOST_WAITING_BYTES) return;
      throw error;
    }
    try {
      for (const next of this.#waiting.splice(0)) {
        // One call, so that other writers' chunks cannot land inside this one.
        if (writeSync(this.#fd, next) < next.length)
          throw new Error('the disk is full, or the file at its size limit');
      }
    } catch (error) {
      throw cannotWrite(this.output.path, error);
    } finally {
      // A worker keeps no descriptor. At its end Node closes each number that it opened, even one that was since
      // reused.
      if (!isMainThread) this.close();
    }
  }

  close(): void {
    const fd = this.#ownDescriptor();
    this.#fd = undefined;
    if (fd !== undefined) closeSync(fd);
  }

  /** Our descriptor, unless the program has closed it or reused its number. */
  #ownDescriptor(): number | undefined {
    if (this.#fd === undefined || identityOf(this.#fd) !== this.#identity) return undefined;
    try {
      // This fails if the number now belongs to the program, which has opened the same profile for reading.
      writeSync(this.#fd, new Uint8Array());
      return this.#fd;
    } catch {
      return undefined;
    }
  }
}

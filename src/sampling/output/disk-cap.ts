// Keeps the folder of continuous mode within its cap, for a fallback engine. Every writer of the folder does so.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A namespace import would copy every export.
import fs = require('node:fs');
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { codeOf, say } from '../../base/messages';
import { isProcessAlive } from '../../base/processes';
import { RecordType } from '../../profile/records';
import { END_CHUNK_BYTES, lastPayloadIn } from '../../wire/chunk';
import { pidInRotatedName, rotatedName } from '../../wire/rotated-names';
import type { Rotation } from '../engine';
import { asOwnTime } from '../own-time';
import { clearTimeout, setTimeout } from '../real-timers';

// Saved at load, since the program's tests may replace them later.
const { closeSync, fstatSync, lstatSync, openSync, readdirSync, readSync, unlinkSync } = fs;
const unixNow = Date.now;

const MINUTE_MILLIS = 60_000;
const BLOCK_BYTES = 4096;
/** This work is done on the program's thread, so a large folder is gone through in slices of this long. */
const SLICE_MILLIS = 2;
/** A short program may never get to a second slice. So the first is longer, and in one start of 16 it has no limit. */
const firstSliceMillis = () => (process.hrtime.bigint() % 16_000n < 1000n ? Infinity : 20);
/** After this many listings every file is measured again, since a writer with a longer period may have added to it. */
const LISTINGS_REMEMBERED = 60;

interface ListedFile {
  readonly bytes: number;
  /** Set if it had not changed for over a period. Later listings reuse its size. */
  readonly isSettled: boolean;
}

export class DiskCap {
  #files = new Map<string, ListedFile>();
  #listings = 0;
  /** This writer's share of the room that the last pruning left. */
  #bytesUntilPruning = Infinity;
  #spared: string | undefined;
  #pruning: Generator<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hasWarned = false;

  constructor(private readonly rotation: Rotation) {}

  /** Removes the oldest files. `spared` is this writer's last finished file, which stays so that it can be read. */
  makeRoom(spared: string | undefined): void {
    this.#spared = spared;
    if (this.#pruning) return;
    this.#pruning = this.#prune();
    this.#work(this.#listings === 0 ? firstSliceMillis() : SLICE_MILLIS);
  }

  noteWritten(bytes: number): void {
    if ((this.#bytesUntilPruning -= bytes) < 0) this.makeRoom(this.#spared);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #work(millis: number): void {
    const until = performance.now() + millis;
    try {
      while (this.#pruning?.next().done === false) {
        if (performance.now() < until) continue;
        this.#timer = setTimeout(() => asOwnTime(() => this.#work(SLICE_MILLIS)), SLICE_MILLIS).unref();
        return;
      }
    } catch {
      // The folder cannot be listed. If it cannot be written either, the writer says so.
    }
    this.#pruning = undefined;
  }

  /** Yields after each call of the file system. */
  *#prune(): Generator<void> {
    const { folder, maxBytes } = this.rotation;
    yield* this.#list();
    const files = [...this.#files.values()];
    let total = files.reduce((sum, { bytes }) => sum + bytes, 0);
    const room = maxBytes / 10;
    // Each file that is not settled may have a writer.
    this.#bytesUntilPruning = room / (1 + files.filter(({ isSettled }) => !isSettled).length);
    if (total <= maxBytes - room) return;

    // Files dated in the future go first. They were made before the clock was set back, and would outlast all others.
    const future = rotatedName(unixNow() + 10 * MINUTE_MILLIS, 0, '', 0);
    const names = [...this.#files.keys()].sort();
    for (const name of [...names.filter((one) => one > future), ...names.filter((one) => one <= future)]) {
      if (total <= maxBytes - room) break;
      if (name !== this.#spared && this.#remove(name)) {
        total -= this.#files.get(name)!.bytes;
        this.#files.delete(name);
      }
      yield;
    }
    if (total <= maxBytes || this.#hasWarned) return;
    this.#hasWarned = true;
    say(
      `the newest profiles alone are larger than the cap on ${folder}, so no other is kept. Raise the cap, or leave sources out.`,
    );
  }

  *#list(): Generator<void> {
    const { folder, everyMillis } = this.rotation;
    const known = ++this.#listings % LISTINGS_REMEMBERED === 0 ? undefined : this.#files;
    const settledBefore = unixNow() - everyMillis - MINUTE_MILLIS;
    this.#files = new Map();
    for (const name of readdirSync(folder)) {
      const old = known?.get(name);
      if (old?.isSettled) this.#files.set(name, old);
      else if (pidInRotatedName(name) !== undefined) {
        const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
        if (!stats?.isFile()) continue;
        const bytes = (Math.floor(stats.size / BLOCK_BYTES) + 1) * BLOCK_BYTES;
        this.#files.set(name, { bytes, isSettled: stats.mtimeMs < settledBefore });
        yield;
      }
    }
  }

  /** Returns whether the file is gone. */
  #remove(name: string): boolean {
    try {
      if (!this.#files.get(name)?.isSettled && this.#mayBeWritten(name)) return false;
      unlinkSync(join(this.rotation.folder, name));
      return true;
    } catch (error) {
      // Another writer may have removed it first. Windows refuses while some programs have it open.
      return codeOf(error) === 'ENOENT';
    }
  }

  /**
   * Node has no file locks, so this goes by the file's end. A writer in another container has a pid that means nothing
   * here, but it saves at least twice a minute.
   */
  #mayBeWritten(name: string): boolean {
    const fd = openSync(join(this.rotation.folder, name), 'r');
    try {
      const { size, mtimeMs } = fstatSync(fd);
      const tail = Buffer.alloc(Math.min(size, END_CHUNK_BYTES));
      readSync(fd, tail, 0, tail.length, size - tail.length);
      if (lastPayloadIn(tail)?.[0] === RecordType.end) return false;
      return unixNow() - mtimeMs < MINUTE_MILLIS || isProcessAlive(pidInRotatedName(name)!);
    } finally {
      closeSync(fd);
    }
  }
}

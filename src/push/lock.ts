import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { codeOf } from '../base/messages';
import { PRIVATE_FILE_MODE } from '../base/private-modes';
import { isAlive, pidSpace } from './processes';

/** A holder in another container cannot be seen to die, so it must keep touching the file. */
const LEASE_MILLIS = 60_000;

/** A file that one process at a time holds, and that a dead holder does not keep. */
export class Lock {
  readonly #space = pidSpace();
  readonly #claim = `${process.pid}\n${this.#space}\n${randomUUID()}`;
  #touchedAt = 0;

  constructor(private readonly path: string) {}

  /** False if another has it. Throws if the file cannot be made at all. */
  take(): boolean {
    if (this.#isAbandoned()) rmSync(this.path, { force: true });
    try {
      writeFileSync(this.path, this.#claim, { flag: 'wx', mode: PRIVATE_FILE_MODE });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      // A full disk leaves it empty.
      if (this.#holder() === '') rmSync(this.path, { force: true });
      throw error;
    }
  }

  /** Renews the lease. False if another has taken over, as two may who find it abandoned at the same moment. */
  keep(): boolean {
    const holder = this.#holder();
    try {
      if (holder === undefined) return this.take();
      if (holder !== this.#claim) return false;
      const now = new Date();
      if (Math.abs(+now - this.#touchedAt) < LEASE_MILLIS / 10) return true;
      utimesSync(this.path, now, now);
      this.#touchedAt = +now;
    } catch {
      // Where no one can write, no one can take it either.
    }
    return true;
  }

  release(): void {
    try {
      if (this.#holder() === this.#claim) rmSync(this.path);
    } catch {
      // It lapses when this process ends.
    }
  }

  #holder(): string | undefined {
    try {
      return readFileSync(this.path, 'utf8');
    } catch {
      return undefined;
    }
  }

  #isAbandoned(): boolean {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (!stats) return false;
    const [pid, space] = this.#holder()?.split('\n') ?? [];
    return Date.now() - stats.mtimeMs > LEASE_MILLIS || (space === this.#space && !isAlive(Number(pid)));
  }
}

import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { codeOf } from '../base/messages';
import { PRIVATE_FILE_MODE } from '../base/private-modes';
import { isAlive, pidNamespace } from './processes';

/**
 * A lock that has not been touched for this long is free. That is the only way to notice the death of a holder in
 * another container.
 */
const LEASE_MILLIS = 60_000;

/** A lock file that one process holds at a time. If the holder dies, another process can take it. */
export class Lock {
  readonly #namespace = pidNamespace();
  readonly #claim = `${process.pid}\n${this.#namespace}\n${randomUUID()}`;
  #touchedAt = 0;

  constructor(private readonly path: string) {}

  /** Returns false if another process holds the lock. Throws if the file cannot be made at all. */
  take(): boolean {
    if (this.#isAbandoned()) rmSync(this.path, { force: true });
    try {
      writeFileSync(this.path, this.#claim, { flag: 'wx', mode: PRIVATE_FILE_MODE });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      // On a full disk the file is created but stays empty, and would block everyone.
      if (this.#holder() === '') rmSync(this.path, { force: true });
      throw error;
    }
  }

  /**
   * Renews the lease. Returns false if another process has taken the lock, which can happen when two find it
   * abandoned at the same moment.
   */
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
      // If the file cannot be written, no other process can take the lock either.
    }
    return true;
  }

  release(): void {
    try {
      if (this.#holder() === this.#claim) rmSync(this.path);
    } catch {
      // The lock counts as abandoned once this process has ended.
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
    const [pid, namespace] = this.#holder()?.split('\n') ?? [];
    return (
      Date.now() - stats.mtimeMs > LEASE_MILLIS || (namespace === this.#namespace && !isAlive(Number(pid)))
    );
  }
}

// A ledger records which parts of one run have been sent to one destination. It is a small file in the folder's
// `.push`, and only the holder of its lock changes it. File names hold digests of the destination and the run.
import { hash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import { codeOf } from '../base/messages';
import { PRIVATE_FILE_MODE, PRIVATE_FOLDER_MODE } from '../base/private-modes';
import type { Destination } from '../modes/pushing/settings';
import { Lock } from './lock';
import { keyOf, keysIn, type Part } from './parts';
import { includes, mergeRanges, type PartRange } from './ranges';
import { addToTotals, Totals } from './totals';

const KEPT_MILLIS = 24 * 3_600_000;
const MOST_KEPT = 100;
const NAME = /^[\da-f]{12}-([\da-f]{12})\.(json|lock|new)$/;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const range = v.tuple([count, count]);

/**
 * How much of a part has been sent. A part without an end record is sent as it stands, and its new samples are sent
 * later if it grows. Each such pass is a round.
 */
const PartProgress = v.object({
  /** What the finished rounds covered: the rows of samples and allocations, the size of the file then, and the number of pieces. */
  rows: count,
  allocations: v.optional(count, 0),
  size: count,
  pieces: count,
  /**
   * The unfinished round: how many chunks and bytes it is made from, and how many of its requests have been answered.
   */
  round: v.optional(v.object({ chunks: count, size: count, requests: count })),
  /** Whether the totals already count this part as a file. */
  isCounted: v.boolean(),
  /** How many times in a row a process died while it read this part. */
  crashes: count,
  /** The size of the file when it could not be read. */
  unreadableAtSize: v.optional(count),
});
export type PartProgress = v.InferOutput<typeof PartProgress>;

const LedgerState = v.object({
  /** Present if the run itself asked for its files to be sent. */
  sender: v.optional(v.object({ service: v.optional(v.string()), labels: v.record(v.string(), v.string()) })),
  /**
   * By series. `settled` holds the parts that need no more work, and `seen` spans all that are known to have existed.
   */
  series: v.record(
    v.string(),
    v.object({ settled: v.array(range), seen: v.optional(range), changedAt: v.number() }),
  ),
  progress: v.record(v.string(), PartProgress),
  totals: Totals,
  /** The last thing that went wrong. */
  trouble: v.optional(v.string()),
});
export type LedgerState = v.InferOutput<typeof LedgerState>;

const digest = (text: string) => hash('sha256', text).slice(0, 12);
const ledgerFolderOf = (folder: string) => join(folder, '.push');

function readState(path: string): LedgerState | undefined {
  try {
    return v.parse(LedgerState, JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

function filesOf(folder: string): { path: string; run: string; changedAt: number }[] {
  try {
    return readdirSync(ledgerFolderOf(folder)).flatMap((name) => {
      const path = join(ledgerFolderOf(folder), name);
      const [run, stats] = [NAME.exec(name)?.[1], statSync(path, { throwIfNoEntry: false })];
      return run && stats ? { path, run, changedAt: stats.mtimeMs } : [];
    });
  } catch {
    return [];
  }
}

/** The totals of a ledger, with the files that are unreadable for now. */
export function totalsOf({ totals, progress }: LedgerState): Totals {
  const all = structuredClone(totals);
  const files = Object.values(progress).filter((part) => part.unreadableAtSize !== undefined).length;
  if (files > 0) addToTotals(all, 'unreadable', { files, uncounted: files });
  return all;
}

/** Oldest first. */
export function statesIn(folder: string): (LedgerState & { changedAt: number })[] {
  return filesOf(folder)
    .sort((a, b) => a.changedAt - b.changedAt)
    .flatMap(({ path, changedAt }) => {
      const state = path.endsWith('.json') && readState(path);
      return state ? { ...state, changedAt } : [];
    });
}

/**
 * Removes old ledgers of runs that have no file left. Past `oldestMillis`, nothing that a ledger remembers could
 * still be sent.
 */
export function forgetOldRuns(folder: string, presentRuns: Iterable<string>, oldestMillis: number): void {
  const present = new Set([...presentRuns].map((run) => digest(run)));
  const old = filesOf(folder).filter(
    ({ run, changedAt }) => !present.has(run) && Date.now() - changedAt > oldestMillis,
  );
  old.sort((a, b) => b.changedAt - a.changedAt);
  try {
    for (const [index, { path, changedAt }] of old.entries()) {
      if (index >= MOST_KEPT || Date.now() - changedAt > KEPT_MILLIS) rmSync(path, { force: true });
    }
  } catch {
    // The ledgers belong to another user.
  }
}

export class Ledger {
  state: LedgerState = { series: {}, progress: {}, totals: {} };
  isHeld = false;
  readonly #path: string;
  readonly #lock: Lock;

  /** If the ledger cannot be written, `onUnsaved` is called and the state is kept in memory only. */
  constructor(
    folder: string,
    { url, tenant }: Destination,
    run: string,
    private readonly onUnsaved: (error: unknown) => void,
  ) {
    const { origin, pathname } = new URL(url);
    this.#path = join(
      ledgerFolderOf(folder),
      `${digest(`${origin}${pathname} ${tenant ?? ''}`)}-${digest(run)}`,
    );
    this.#lock = new Lock(`${this.#path}.lock`);
    this.reload();
  }

  reload(): void {
    this.state = readState(`${this.#path}.json`) ?? this.state;
  }

  /** Takes or renews the lock. Returns false if another process holds it. */
  hold(): boolean {
    if (this.isHeld) return (this.isHeld = this.#lock.keep());
    this.isHeld = true;
    this.#write(() => (this.isHeld = this.#lock.take()));
    if (!this.#isUnsaved) this.reload();
    return this.isHeld;
  }

  release(): void {
    if (this.isHeld) this.#lock.release();
    this.isHeld = false;
  }

  save(): void {
    if (!this.isHeld) return;
    this.#isUnsaved = !this.#write(() => {
      writeFileSync(`${this.#path}.new`, JSON.stringify(this.state), { mode: PRIVATE_FILE_MODE });
      renameSync(`${this.#path}.new`, `${this.#path}.json`);
    });
  }

  /** Whether the part's file holds anything that has not been sent or given up on. */
  awaits(part: Part): boolean {
    if (includes(this.state.series[part.series]?.settled ?? [], part.number)) return false;
    return part.size !== this.state.progress[keyOf(part)]?.size;
  }

  progressOf(part: Part): PartProgress {
    return (this.state.progress[keyOf(part)] ??= {
      rows: 0,
      allocations: 0,
      size: 0,
      pieces: 0,
      isCounted: false,
      crashes: 0,
    });
  }

  /**
   * Drops a part's entry if it records nothing. This keeps the ledger small while thousands of parts wait for a
   * server.
   */
  forgetIfUntouched(part: Part): void {
    const { round, isCounted, unreadableAtSize } = this.progressOf(part);
    if (!round && !isCounted && unreadableAtSize === undefined) delete this.state.progress[keyOf(part)];
  }

  seriesOf(name: string): LedgerState['series'][string] {
    return (this.state.series[name] ??= { settled: [], changedAt: Date.now() });
  }

  /** Marks parts as needing no more work, whether they were sent or lost. */
  settle(name: string, numbers: PartRange): void {
    const series = this.seriesOf(name);
    series.settled = mergeRanges([...series.settled, numbers]);
    series.changedAt = Date.now();
    const { progress } = this.state;
    for (const key of keysIn(Object.keys(progress), name, numbers)) delete progress[key];
  }

  /** Whether the last save failed. The state in memory is then newer than the file, and must not be reloaded. */
  #isUnsaved = false;

  #write(change: () => void): boolean {
    try {
      try {
        // The check only saves time: an error costs more than the rest of a save.
        if (!existsSync(dirname(this.#path))) mkdirSync(dirname(this.#path), PRIVATE_FOLDER_MODE);
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
      change();
      return true;
    } catch (error) {
      this.onUnsaved(error);
      return false;
    }
  }
}

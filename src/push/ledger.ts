// What has become of one run's parts at one destination. It is a small file in the folder's `.push`, which only
// the holder of its lock changes. Destinations and runs appear in the names as digests.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import { codeOf } from '../base/messages';
import { PRIVATE_FILE_MODE, PRIVATE_FOLDER_MODE } from '../base/private-modes';
import type { Destination } from '../modes/pushing/settings';
import { Lock } from './lock';
import { digest } from './names';
import { keyOf, keysIn, type Part } from './parts';
import { includes, joined, type Range } from './ranges';
import { addTo, Totals } from './totals';

/** By default, Pyroscope refuses a profile that began longer ago. */
export const OLDEST_MILLIS = 3_600_000;
const KEPT_MILLIS = 24 * OLDEST_MILLIS;
const MOST_KEPT = 100;
const NAME = /^[\da-f]{12}-([\da-f]{12})\.(json|lock|new)$/;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const range = v.tuple([count, count]);

/** How far a part has got. One without an end record is sent as it stands, and again from there if it grows. */
const Progress = v.object({
  /** The rows, the size of the file and the pieces that earlier rounds dealt with. */
  rows: count,
  size: count,
  pieces: count,
  /** The round in hand: the chunks that it is made from, and the requests that have had their answer. */
  round: v.optional(v.object({ chunks: count, size: count, requests: count })),
  /** The part is among the files of the totals. */
  isCounted: v.boolean(),
  /** Readings that began and never returned. */
  crashes: count,
  /** The size of the file when it could not be read. */
  unreadableAtSize: v.optional(count),
});
export type Progress = v.InferOutput<typeof Progress>;

const State = v.object({
  /** Present if the run itself asked for its files to be sent. */
  sender: v.optional(v.object({ service: v.optional(v.string()), labels: v.record(v.string(), v.string()) })),
  /** `seen` spans the parts that are known to have existed. */
  series: v.record(
    v.string(),
    v.object({ settled: v.array(range), seen: v.optional(range), changedAt: v.number() }),
  ),
  progress: v.record(v.string(), Progress),
  totals: Totals,
  /** The last thing that went wrong. */
  trouble: v.optional(v.string()),
});
export type State = v.InferOutput<typeof State>;

const booksOf = (folder: string) => join(folder, '.push');

function readState(path: string): State | undefined {
  try {
    return v.parse(State, JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

function filesOf(folder: string): { path: string; run: string; changedAt: number }[] {
  try {
    return readdirSync(booksOf(folder)).flatMap((name) => {
      const path = join(booksOf(folder), name);
      const [run, stats] = [NAME.exec(name)?.[1], statSync(path, { throwIfNoEntry: false })];
      return run && stats ? { path, run, changedAt: stats.mtimeMs } : [];
    });
  } catch {
    return [];
  }
}

/** The totals of a ledger, with the files that are unreadable for now. */
export function totalsOf({ totals, progress }: State): Totals {
  const all = structuredClone(totals);
  const files = Object.values(progress).filter((part) => part.unreadableAtSize !== undefined).length;
  if (files > 0) addTo(all, 'unreadable', { files, uncounted: files });
  return all;
}

/** Oldest first. */
export function statesIn(folder: string): (State & { changedAt: number })[] {
  return filesOf(folder)
    .sort((a, b) => a.changedAt - b.changedAt)
    .flatMap(({ path, changedAt }) => {
      const state = path.endsWith('.json') && readState(path);
      return state ? { ...state, changedAt } : [];
    });
}

/** Removes old ledgers of runs that have no file left. Nothing that they remember could still be sent. */
export function forgetOldRuns(folder: string, presentRuns: Iterable<string>): void {
  const present = new Set([...presentRuns].map((run) => digest(run, 12)));
  const old = filesOf(folder).filter(
    ({ run, changedAt }) => !present.has(run) && Date.now() - changedAt > OLDEST_MILLIS,
  );
  old.sort((a, b) => b.changedAt - a.changedAt);
  try {
    for (const [index, { path, changedAt }] of old.entries()) {
      if (index >= MOST_KEPT || Date.now() - changedAt > KEPT_MILLIS) rmSync(path, { force: true });
    }
  } catch {
    // They are another user's.
  }
}

export class Ledger {
  state: State = { series: {}, progress: {}, totals: {} };
  isHeld = false;
  readonly #path: string;
  readonly #lock: Lock;

  /** Where nothing can be written, `onUnsaved` is told, and the ledger works from memory. */
  constructor(
    folder: string,
    { url, tenant }: Destination,
    run: string,
    private readonly onUnsaved: (error: unknown) => void,
  ) {
    const { origin, pathname } = new URL(url);
    this.#path = join(
      booksOf(folder),
      `${digest(`${origin}${pathname} ${tenant ?? ''}`, 12)}-${digest(run, 12)}`,
    );
    this.#lock = new Lock(`${this.#path}.lock`);
    this.reload();
  }

  reload(): void {
    this.state = readState(`${this.#path}.json`) ?? this.state;
  }

  /** Takes the lock, or keeps it. False if another process has it. */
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

  /** Whether the file holds something that has not been dealt with. */
  awaits(part: Part): boolean {
    if (includes(this.state.series[part.series]?.settled ?? [], part.number)) return false;
    return part.size !== this.state.progress[keyOf(part)]?.size;
  }

  progressOf(part: Part): Progress {
    return (this.state.progress[keyOf(part)] ??= {
      rows: 0,
      size: 0,
      pieces: 0,
      isCounted: false,
      crashes: 0,
    });
  }

  /** Keeps the file small while thousands of parts wait for a server. */
  forgetIfUntouched(part: Part): void {
    const { round, isCounted, unreadableAtSize } = this.progressOf(part);
    if (!round && !isCounted && unreadableAtSize === undefined) delete this.state.progress[keyOf(part)];
  }

  seriesOf(name: string): State['series'][string] {
    return (this.state.series[name] ??= { settled: [], changedAt: Date.now() });
  }

  /** These parts will never be looked at again. */
  settle(name: string, numbers: Range): void {
    const series = this.seriesOf(name);
    series.settled = joined([...series.settled, numbers]);
    series.changedAt = Date.now();
    const { progress } = this.state;
    for (const key of keysIn(Object.keys(progress), name, numbers)) delete progress[key];
  }

  /** What is in memory is newer than the file. */
  #isUnsaved = false;

  #write(change: () => void): boolean {
    try {
      try {
        mkdirSync(dirname(this.#path), PRIVATE_FOLDER_MODE);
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

// Finds the threads that started up and then served, and when each was ready. docs/internals/findings.md has the rules.
import { timeAt } from '../../profile/metric';
import { type FunctionInfo, NONE, type ProfileData, type Stream } from '../../profile/model';
import { BUSY_KINDS, SampleKind } from '../../profile/records';
import { stretchOf } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import { lacks } from '../../profile/unknowns';
import { isModuleLoader, ownerOf } from './code-owner';

/** What a stack holds. */
const Holds = { loader: 1, server: 2, program: 4 } as const;

/** The functions of Node that run only for a connection or a request that has come in. */
const SERVER_FUNCTIONS = new Set([
  'onconnection',
  'onParserExecute',
  'parserOnIncoming',
  'writeHead',
  'resOnFinish',
  'onServerStream',
]);

/** A thread is under load once it has handled requests in this many separate slices of time. */
const LOAD = { slices: 10, sliceMs: 50 };
/** Without a server of Node's, it takes this many turns with callbacks, over this long and this many start-ups. */
const OTHER_SERVICE = { turns: 200, ms: 2000, startUps: 2 };
/** Loading is no longer start-up once the program's callbacks have run in this many turns, or after such a pause. */
const LATE_LOADING = { turns: 50, pauseMs: 2000 };
/** Once its modules are loaded, a server that is idle for this long is waiting for its first request. */
const READY_IDLE_MS = 100;

function holdsOf({ file, name }: FunctionInfo): number {
  if (file === null) return 0;
  if (isModuleLoader(file)) return Holds.loader;
  if (ownerOf(file) !== 'node') return Holds.program;
  return SERVER_FUNCTIONS.has(name) ? Holds.server : 0;
}

/** An awaiting caller is not running, so it counts for nothing. */
function holdsOfStacks({ stacks, frames, functions }: ProfileData): Uint8Array {
  const byFunction = functions.map(holdsOf);
  const holds = new Uint8Array(stacks.frame.length);
  for (let stack = 0; stack < holds.length; stack++) {
    const [frame, parent] = [stacks.frame[stack], stacks.parent[stack]];
    const own = frames.awaiting[frame] ? 0 : byFunction[frames.function[frame]];
    holds[stack] = own | (parent === NONE ? 0 : holds[parent]);
  }
  return holds;
}

/** For each stack, 1 if it is handling a connection or a request. */
export function stacksInRequests(data: ProfileData): Uint8Array {
  return holdsOfStacks(data).map((holds) => (holds & Holds.server ? 1 : 0));
}

/**
 * When a thread's requests first queued a job for the pool, if they did so under load. A service that only waits for
 * the pool has too few samples in its requests to show that.
 */
function firstJobOfLoad(parts: readonly Stream[], holds: Uint8Array): number | undefined {
  let [jobs, first, last] = [0, Infinity, -Infinity];
  for (const { pool, startedAt } of parts) {
    pool?.rows.stack.forEach((stack, row) => {
      if (stack === NONE || !(holds[stack] & Holds.server)) return;
      const at = startedAt + pool.rows.timeMicros[row] / 1000;
      const end = at + pool.rows.spanMicros[row] / 1000;
      [jobs, first, last] = [jobs + pool.rows.jobs[row], Math.min(first, at), Math.max(last, end)];
    });
  }
  return jobs >= LOAD.slices && last - first >= LOAD.slices * LOAD.sliceMs ? first : undefined;
}

/** Reads one thread's samples in order, until they show that it served. Times are Unix milliseconds. */
class ServiceWatcher {
  /** The last sample of the loading with which the thread began. */
  #loadedAt = NaN;
  #busyUntilLoaded = 0;
  /** The last busy sample after that, before a long idle time or a request. */
  #readyAt = NaN;
  #busy = 0;
  #callbackTurns = 0;
  #hasTurned = false;
  #hasPaused = false;
  #slicesWithRequests = 0;
  #lastRequestAt = -Infinity;
  #now = NaN;

  constructor(
    private readonly holds: Uint8Array,
    private readonly startedAt: number,
  ) {}

  /** When start-up ended, or undefined if the parts do not show a start-up that was followed by serving. */
  endOfStartUp(parts: readonly Stream[]): number | undefined {
    for (const { samples, startedAt, rate } of parts) {
      const { kind, stack, weight, timeMicros, spanMicros, newTurn } = samples;
      const time = timeAt(rate, 'ms');
      for (let row = 0; row < kind.length; row++) {
        if (newTurn?.[row]) this.#hasTurned = true;
        const at = startedAt + timeMicros[row] / 1000;
        if (kind[row] === SampleKind.idle && time.amountOf(weight[row]) >= READY_IDLE_MS)
          this.#hasPaused = true;
        if (kind[row] >= BUSY_KINDS) continue;
        if (!this.#loadedAt && at - this.startedAt > LATE_LOADING.pauseMs) return undefined;
        this.#busy += weight[row];
        this.#now = at + spanMicros[row] / 1000;
        this.#see(stack[row] === NONE ? 0 : this.holds[stack[row]], at);
        if (this.#slicesWithRequests >= LOAD.slices) return this.#readyAt || undefined;
      }
    }
    const firstJob = this.#readyAt ? firstJobOfLoad(parts, this.holds) : undefined;
    if (firstJob !== undefined) return Math.max(this.#loadedAt, Math.min(this.#readyAt, firstJob));
    const served = this.#now - this.#loadedAt;
    const isService =
      this.#callbackTurns >= OTHER_SERVICE.turns &&
      served >= Math.max(OTHER_SERVICE.ms, OTHER_SERVICE.startUps * (this.#loadedAt - this.startedAt)) &&
      this.#busy - this.#busyUntilLoaded >= this.#busyUntilLoaded / 2;
    return isService ? this.#loadedAt : undefined;
  }

  #see(holds: number, at: number): void {
    if (holds & Holds.server && at - this.#lastRequestAt >= LOAD.sliceMs) {
      this.#lastRequestAt = at;
      this.#slicesWithRequests++;
    }
    if (this.#hasTurned && holds & Holds.program && !(holds & Holds.loader)) {
      this.#hasTurned = false;
      this.#callbackTurns++;
    }
    if (this.#slicesWithRequests > 0) return;
    const isLate =
      this.#callbackTurns > LATE_LOADING.turns ||
      at - (this.#loadedAt || this.startedAt) > LATE_LOADING.pauseMs;
    if (holds & Holds.loader && !isLate) {
      this.#loadedAt = this.#readyAt = this.#now;
      this.#busyUntilLoaded = this.#busy;
      this.#hasPaused = false;
    } else if (this.#readyAt && !this.#hasPaused && this.#callbackTurns <= LATE_LOADING.turns) {
      this.#readyAt = this.#now;
    }
  }
}

/** A later part of a series, or a recording that kept only some samples, cannot show a start-up. */
function mayShowStartUp(first: Stream): boolean {
  const { part = 0, until, iterations } = first;
  return part === 0 && until === undefined && iterations === undefined && !lacks([first], 'times');
}

/**
 * For each stream that began during a start-up, by its id: the Unix time at which that ended. A thread that only
 * started the server, as npm does, shares the server's start-up.
 */
export function startUpEnds(data: ProfileData): Map<string, number> {
  const all = seriesOf(data.streams).filter(([first]) => mayShowStartUp(first));
  const holds = all.length > 0 ? holdsOfStacks(data) : new Uint8Array(0);
  const ends = all.map((parts) => new ServiceWatcher(holds, parts[0].startedAt).endOfStartUp(parts));
  const servers = all.flatMap(([first], index) => (ends[index] ? [{ first, end: ends[index] }] : []));
  const endOfServerBeside = (parts: readonly Stream[]) =>
    servers.find(
      ({ first, end }) =>
        first.run === parts[0].run && parts[0].startedAt < end && stretchOf(parts.at(-1)!).to > end,
    )?.end;
  return new Map(
    all.flatMap((parts, index) => {
      const end = ends[index] ?? endOfServerBeside(parts);
      return end ? parts.filter(({ startedAt }) => startedAt <= end).map(({ id }) => [id, end] as const) : [];
    }),
  );
}

// Divides the wall time of a run by what the run was held up by.
//
// Threads and processes wait for each other, so their shares cannot be added. The time is cut into slices. In each,
// the run is taken to work for as long as its busiest thread does. Of the rest, it waits for the thread pool for as
// long as a job runs.
import { weightAt } from '../../profile/metric';
import type { SampleTable, Stream, Stretch } from '../../profile/model';
import type { PoolTable } from '../../profile/pool';
import { BUSY_KINDS, SampleKind, ThreadState } from '../../profile/records';
import { hull, stretchOf } from '../../profile/stretch';
import { KIND_STATES, STATES } from '../select/tally-rows';
import { groupStreams } from '../select/usage';

/** Shares of the time, which add up to 1. */
export interface TimeSplit {
  /** A thread was on a CPU. */
  readonly working: number;
  /** A thread was ready, and had no CPU. Or the process was stopped. */
  readonly withoutCpu: number;
  /** No thread worked, and the pool ran a job. */
  readonly pool: number;
  /** A thread was blocked in a call. */
  readonly blocked: number;
  /** Every event loop was waiting. */
  readonly idle: number;
}

const MOST_SLICES = 200;
/** With fewer instants in a slice, chance would decide which thread is the busiest. */
const INSTANTS_IN_A_SLICE = 100;

const Doing = { working: 0, withoutCpu: 1, blocked: 2, idle: 3, unknown: 4 } as const;

function doingOf(kind: number, state: number): number {
  if (kind === SampleKind.idle) return Doing.idle;
  if (kind === SampleKind.absent) return Doing.withoutCpu;
  if (kind === SampleKind.missed) return Doing.working;
  if (kind >= BUSY_KINDS) return Doing.unknown;
  if (state === ThreadState.blocked) return Doing.blocked;
  return state === ThreadState.waitingForCpu ? Doing.withoutCpu : Doing.working;
}

const DOING_OF_KIND_STATE = new Uint8Array(KIND_STATES).map((_, kindState) =>
  doingOf(Math.floor(kindState / STATES), kindState % STATES),
);

/** Amounts by slice of time. */
class Slices {
  readonly sums: Float64Array;
  readonly #sliceMs: number;

  constructor(
    private readonly period: Stretch,
    count: number,
  ) {
    this.sums = new Float64Array(count);
    this.#sliceMs = (period.to - period.from) / count;
  }

  /** The end of the slice that holds this time. */
  endAfter(time: number): number {
    const { from } = this.period;
    return from + this.#sliceMs * (Math.floor((time - from) / this.#sliceMs) + 1);
  }

  /** Spreads an amount evenly over the part of a stretch that lies in the period. Times are Unix milliseconds. */
  add(from: number, to: number, amount: number): void {
    const { sums, period } = this;
    const start = Math.min(Math.max((from - period.from) / this.#sliceMs, 0), sums.length - 1e-9);
    const end = Math.min((to - period.from) / this.#sliceMs, sums.length);
    let slice = Math.floor(start);
    if (end <= slice + 1) sums[slice] += amount;
    else
      for (; slice < end; slice++)
        sums[slice] += (amount * (Math.min(end, slice + 1) - Math.max(start, slice))) / (end - start);
  }
}

/** Sums rows by what the thread was doing, from `row` on while they end in time. Returns the first that does not. */
function sumUntil(samples: SampleTable, row: number, endMicros: number, sums: Float64Array): number {
  const { timeMicros, spanMicros, kind, state, weight } = samples;
  const firstMicros = timeMicros[row];
  for (
    ;
    row < kind.length && timeMicros[row] >= firstMicros && timeMicros[row] + spanMicros[row] < endMicros;
    row++
  )
    sums[DOING_OF_KIND_STATE[STATES * kind[row] + state[row]]] += weight[row];
  return row;
}

/** Adds a stream's instants to the slices for what the thread was doing. There may be millions, so each slice's are summed first. */
function addInstants({ samples, startedAt }: Stream, scale: number, byDoing: readonly Slices[]): void {
  const { timeMicros, spanMicros, kind, state, weight } = samples;
  const sums = new Float64Array(byDoing.length);
  for (let row = 0; row < kind.length;) {
    const first = row;
    const from = startedAt + timeMicros[row] / 1000;
    const endMicros = 1000 * (byDoing[0].endAfter(from) - startedAt);
    row = sumUntil(samples, row, endMicros, sums);
    // A row that reaches into the next slice is spread by itself.
    const to = row === first ? from + spanMicros[row] / 1000 : from;
    if (row === first) sums[doingOf(kind[row], state[row])] = weight[row++];
    sums.forEach((sum, doing) => sum > 0 && byDoing[doing].add(from, to, scale * sum));
    sums.fill(0);
  }
}

/** For each thing that a thread can be doing, the milliseconds of each slice that this thread spent on it. */
function millisOf(thread: readonly Stream[], newSlices: () => Slices): Float64Array[] {
  const instants = Object.values(Doing).map(newSlices);
  const covered = newSlices();
  for (const stream of thread) {
    const { from, to } = stretchOf(stream);
    covered.add(from, to, to - from);
    addInstants(stream, weightAt(thread[0].rate, stream), instants);
  }
  const known = instants.slice(0, Doing.unknown).map(({ sums }) => sums);
  const millisPerInstant = covered.sums.map(
    (ms, slice) => ms / (instants.reduce((all, { sums }) => all + sums[slice], 0) || Infinity),
  );
  return known.map((sums) => sums.map((some, slice) => some * millisPerInstant[slice]));
}

/**
 * For how long a row's jobs kept the pool at work. While it has a free thread, a job is queued only until that thread
 * wakes, and the run waits for that too. Jobs in a burst wait together, so it counts for no more than they ran.
 */
function microsAtWork({ runningMicros, aheadMicros, queuedMicros }: PoolTable, row: number): number {
  const withFreeThread = Math.max(0, 1 - aheadMicros[row] / runningMicros[row]);
  return runningMicros[row] + withFreeThread * Math.min(queuedMicros[row], runningMicros[row]);
}

/** Null if no instant tells what the threads did. `countsPool` is false if the pool's jobs count as waiting. */
export function timeSplitOf(all: readonly Stream[], countsPool: boolean): TimeSplit | null {
  const streams = all.filter(({ durationMicros }) => durationMicros > 0);
  if (streams.length === 0) return null;
  const period = hull(streams.map(stretchOf));
  const instants = ((period.to - period.from) / 1000) * Math.min(...new Set(streams.map(({ rate }) => rate)));
  const count = Math.max(1, Math.min(MOST_SLICES, Math.floor(instants / INSTANTS_IN_A_SLICE)));
  const newSlices = () => new Slices(period, count);

  const poolRunning = newSlices();
  for (const { pool, startedAt } of countsPool ? streams : []) {
    pool?.rows.runningMicros.forEach((micros, row) => {
      const time = startedAt + pool.rows.timeMicros[row] / 1000;
      if (micros > 0)
        poolRunning.add(time, time + pool.rows.spanMicros[row] / 1000, microsAtWork(pool.rows, row) / 1000);
    });
  }

  // For each slice, the most milliseconds that one thread spent working; on that or without a CPU; and so on.
  const longest = Array.from({ length: Doing.unknown }, () => new Float64Array(count));
  for (const thread of groupStreams(streams, 'thread')) {
    const millis = millisOf(thread, newSlices);
    for (let slice = 0; slice < count; slice++) {
      for (let doing = 0, sum = 0; doing < Doing.unknown; doing++)
        longest[doing][slice] = Math.max(longest[doing][slice], (sum += millis[doing][slice]));
    }
  }

  const split = { working: 0, withoutCpu: 0, pool: 0, blocked: 0, idle: 0 };
  for (let slice = 0; slice < count; slice++) {
    const [working, ready, busy, known] = longest.map((column) => column[slice]);
    const pool = Math.min(poolRunning.sums[slice], known - busy);
    split.working += working;
    split.withoutCpu += ready - working;
    split.blocked += busy - ready;
    split.pool += pool;
    split.idle += known - busy - pool;
  }
  const total = Object.values(split).reduce((sum, ms) => sum + ms);
  if (total === 0) return null;
  for (const key of Object.keys(split) as (keyof TimeSplit)[]) split[key] /= total;
  return split;
}

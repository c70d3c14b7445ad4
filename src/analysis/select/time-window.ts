// Streams cut to a stretch of time.
import { Kept, type TrackedCalls } from '../../profile/calls';
import { picked, rowsWhere } from '../../profile/columns';
import type { Allocations, FullCollection, HolderStep } from '../../profile/memory';
import type { ProfileData, SampleTable, Stream, Stretch, Weights } from '../../profile/model';
import { POOL_TOTALS, type PoolWork } from '../../profile/pool';
import { stretchOf } from '../../profile/stretch';
import { shiftedLog } from '../../profile/usage-log';

/** The part of each row's amount that falls between two times. `round` is for amounts that must stay whole. */
function amountsBetween(
  amounts: Weights,
  { timeMicros, spanMicros }: Pick<SampleTable, 'timeMicros' | 'spanMicros'>,
  [fromMicros, toMicros]: readonly number[],
  round = (amount: number) => amount,
): Float64Array {
  return new Float64Array(amounts).map((amount, row) => {
    const [start, span] = [timeMicros[row], spanMicros[row]];
    if (span === 0) return start >= fromMicros && start < toMicros ? amount : 0;
    const before = (time: number) => round(amount * Math.min(1, Math.max(0, (time - start) / span)));
    return Math.max(0, before(toMicros) - before(fromMicros));
  });
}

function clippedPool({ threads, rows }: PoolWork, range: readonly number[]): PoolWork {
  const kept = { ...rows, instants: amountsBetween(rows.instants, rows, range, Math.round) };
  for (const total of POOL_TOTALS) kept[total] = amountsBetween(rows[total], rows, range);
  return { threads, rows: kept };
}

/**
 * Cuts a stream to a range of time by changing weights, so rows keep their numbers. A row that stands for several
 * instants keeps those that fall in the range.
 */
function clipped(stream: Stream, { from, to }: Stretch): Stream {
  const whole = stretchOf(stream);
  const [fromMicros, toMicros] = [from, to].map((time) => Math.round(1000 * (time - stream.startedAt)));
  const first = stream.clip?.fromMicros ?? 0;
  if (fromMicros <= first && toMicros > first + stream.durationMicros) return stream;
  const weight = amountsBetween(stream.samples.weight, stream.samples, [fromMicros, toMicros], Math.round);
  const pool = stream.pool && clippedPool(stream.pool, [fromMicros, toMicros]);
  const clip = { fromMicros: Math.max(fromMicros, first), whole: stream.clip?.whole ?? whole };
  const durationMicros = Math.max(0, Math.min(toMicros, first + stream.durationMicros) - clip.fromMicros);
  // The CPU totals in `usage` are of the whole stream, so they no longer apply.
  return { ...stream, samples: { ...stream.samples, weight }, pool, durationMicros, usage: null, clip };
}

/** The streams that reach into the stretch, cut to it. If none does, they all stay, empty. */
export function clippedTo(streams: readonly Stream[], stretch: Stretch): Stream[] {
  const inside = streams.filter((stream) => {
    const { from, to } = stretchOf(stream);
    return from < stretch.to && to > stretch.from;
  });
  return (inside.length > 0 ? inside : streams).map((stream) => clipped(stream, stretch));
}

/** The calls of a cropped stream, with their times moved `shift` earlier. `rows` are the samples that remain. */
function shiftedCalls(
  tracked: TrackedCalls,
  shift: number,
  rows: Int32Array,
  endMicros: number,
): TrackedCalls {
  const { calls, waits } = tracked;
  const earlier = (times: Float64Array) => times.map((time) => time - shift);
  const startMicros = earlier(calls.startMicros);
  // A call that began outside the range stops counting as clocked, as the samples that would explain its waits are
  // gone. With no shift, a call that began before the stream still counts: the part before has those samples.
  const isOutside = (call: number) => (shift > 0 && startMicros[call] < 0) || startMicros[call] >= endMicros;
  const keptWaits = Int32Array.from(waits.call.keys()).filter((wait) => !isOutside(waits.call[wait]));
  return {
    ...tracked,
    calls: {
      ...calls,
      startMicros,
      endMicros: earlier(calls.endMicros),
      kept: calls.kept.map((kept, call) => (isOutside(call) ? kept & ~Kept.clocked : kept)),
      weight: calls.weight.map((weight, call) => (isOutside(call) ? 0 : weight)),
    },
    waits: picked({ ...waits, startMicros: earlier(waits.startMicros) }, keptWaits),
    callOfSample: rows.map((row) => tracked.callOfSample[row]),
  };
}

/**
 * The objects that were alive at some time in a stream's clip, with times from its start. Those from before it become
 * carried, and deaths after it are forgotten.
 */
function croppedAllocations(allocations: Allocations, shift: number, endMicros: number) {
  const { bornMicros, diedMicros, carried } = allocations.rows;
  const rows = rowsWhere(
    bornMicros.length,
    (row) => bornMicros[row] - shift < endMicros && diedMicros[row] >= shift,
  );
  const moved = {
    ...allocations.rows,
    bornMicros: bornMicros.map((born) => born - shift),
    diedMicros: diedMicros.map((died) => (died - shift > endMicros ? Infinity : died - shift)),
    carried: carried.map((was, row) => was || Number(bornMicros[row] < shift)),
  };
  const holders = allocations.holders && new Map<number, HolderStep>();
  rows.forEach((row, kept) => {
    const last = allocations.holders?.get(row);
    if (last) holders!.set(kept, last);
  });
  return { allocations: { ...allocations, rows: picked(moved, rows), ...(holders && { holders }) }, rows };
}

/** The last one before the clip stays too. It shows that nothing born since has been checked. */
function croppedCollections(all: readonly FullCollection[], shift: number, endMicros: number) {
  return all
    .filter(({ endedMicros }, at) => endedMicros - shift <= endMicros && !(all[at + 1]?.endedMicros < shift))
    .map((one) => ({ ...one, beganMicros: one.beganMicros - shift, endedMicros: one.endedMicros - shift }));
}

/** Moves the rows' times `shift` earlier, in place, and keeps them between 0 and `endMicros`. */
function shifted<Table extends Pick<SampleTable, 'timeMicros' | 'spanMicros'>>(
  table: Table,
  shift: number,
  endMicros: number,
): Table {
  const { timeMicros, spanMicros } = table;
  for (let row = 0; row < timeMicros.length; row++) {
    const start = timeMicros[row] - shift;
    timeMicros[row] = Math.max(0, start);
    spanMicros[row] = Math.max(0, Math.min(endMicros, start + spanMicros[row]) - timeMicros[row]);
  }
  return table;
}

function croppedPool({ threads, rows }: PoolWork, shift: number, endMicros: number): PoolWork {
  const kept = rowsWhere(
    rows.stack.length,
    (row) => rows.instants[row] > 0 || POOL_TOTALS.some((total) => rows[total][row] > 0),
  );
  return { threads, rows: shifted(picked(rows, kept), shift, endMicros) };
}

/** Removes the rows that clipping gave a weight of 0, and makes times count from the start of the range. */
function cropped(stream: Stream): Stream {
  const { clip, durationMicros, tracked, pool, allocations, collections, usageLog, tests } = stream;
  if (!clip) return stream;
  const rows = rowsWhere(stream.samples.weight.length, (row) => stream.samples.weight[row] > 0);
  const samples: SampleTable = shifted(picked(stream.samples, rows), clip.fromMicros, durationMicros);
  const memory = allocations && croppedAllocations(allocations, clip.fromMicros, durationMicros);
  const callOfAllocation =
    tracked?.callOfAllocation && memory?.rows.map((row) => tracked.callOfAllocation![row]);
  return {
    ...stream,
    startedAt: stretchOf(stream).from,
    samples,
    clip: { ...clip, fromMicros: 0 },
    ...(usageLog && { usageLog: shiftedLog(usageLog, clip.fromMicros) }),
    ...(tracked && {
      tracked: { ...shiftedCalls(tracked, clip.fromMicros, rows, durationMicros), callOfAllocation },
    }),
    ...(pool && { pool: croppedPool(pool, clip.fromMicros, durationMicros) }),
    ...(memory && { allocations: memory.allocations }),
    ...(tests && {
      tests: tests.map((run) => ({
        ...run,
        startMicros: run.startMicros - clip.fromMicros,
        endMicros: run.endMicros - clip.fromMicros,
      })),
    }),
    ...(collections && { collections: croppedCollections(collections, clip.fromMicros, durationMicros) }),
  };
}

/**
 * The profile as if only `data.range` had been recorded. Exports and the HTML page need this, as they copy every row.
 */
export function croppedToRange(data: ProfileData): ProfileData {
  if (!data.range) return data;
  const streams = clippedTo(data.streams, data.range).map(cropped);
  return { ...data, streams: streams.sort((a, b) => a.startedAt - b.startedAt), covers: undefined };
}

// Streams cut to a stretch of time.
import { Kept, type TrackedCalls } from '../../profile/calls';
import { picked } from '../../profile/columns';
import type { Allocations, FullCollection, HolderStep } from '../../profile/memory';
import type { ProfileData, SampleTable, Stream, Stretch } from '../../profile/model';
import { stretchOf } from '../../profile/stretch';
import { shiftedLog } from '../../profile/usage-log';

/**
 * Cuts a stream to a range of time by changing weights, so rows keep their numbers. A row that stands for several
 * instants keeps those that fall in the range.
 */
function clipped(stream: Stream, { from, to }: Stretch): Stream {
  const whole = stretchOf(stream);
  const [fromMicros, toMicros] = [from, to].map((time) => Math.round(1000 * (time - stream.startedAt)));
  const first = stream.clip?.fromMicros ?? 0;
  if (fromMicros <= first && toMicros > first + stream.durationMicros) return stream;
  const { timeMicros, spanMicros } = stream.samples;
  const weight = stream.samples.weight.map((instants, row) => {
    const [start, span] = [timeMicros[row], spanMicros[row]];
    if (span === 0) return start >= fromMicros && start < toMicros ? instants : 0;
    const before = (time: number) => Math.round(instants * Math.min(1, Math.max(0, (time - start) / span)));
    return Math.max(0, before(toMicros) - before(fromMicros));
  });
  const clip = { fromMicros: Math.max(fromMicros, first), whole: stream.clip?.whole ?? whole };
  const durationMicros = Math.max(0, Math.min(toMicros, first + stream.durationMicros) - clip.fromMicros);
  // The CPU totals in `usage` are of the whole stream, so they no longer apply.
  return { ...stream, samples: { ...stream.samples, weight }, durationMicros, usage: null, clip };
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
  const rows = Int32Array.from(bornMicros.keys()).filter(
    (row) => bornMicros[row] - shift < endMicros && diedMicros[row] >= shift,
  );
  const shifted = {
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
  return { allocations: { ...allocations, rows: picked(shifted, rows), ...(holders && { holders }) }, rows };
}

/** The last one before the clip stays too. It shows that nothing born since has been checked. */
function croppedCollections(all: readonly FullCollection[], shift: number, endMicros: number) {
  return all
    .filter(({ endedMicros }, at) => endedMicros - shift <= endMicros && !(all[at + 1]?.endedMicros < shift))
    .map((one) => ({ ...one, beganMicros: one.beganMicros - shift, endedMicros: one.endedMicros - shift }));
}

/** Removes the rows that clipping gave a weight of 0, and makes times count from the start of the range. */
function cropped(stream: Stream): Stream {
  const { clip, durationMicros, tracked, allocations, collections, usageLog, tests } = stream;
  if (!clip) return stream;
  const rows = Int32Array.from(stream.samples.weight.keys()).filter((row) => stream.samples.weight[row] > 0);
  const samples: SampleTable = picked(stream.samples, rows);
  const { timeMicros, spanMicros } = samples;
  for (let row = 0; row < rows.length; row++) {
    const start = timeMicros[row] - clip.fromMicros;
    timeMicros[row] = Math.max(0, start);
    spanMicros[row] = Math.max(0, Math.min(durationMicros, start + spanMicros[row]) - timeMicros[row]);
  }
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

// Puts a stream's allocations in the place of its samples of time, so that every filter and view works on bytes.
import { ProfilerError } from '../../base/errors';
import { type Allocations, type MemoryMetric, notSampled, varianceOf } from '../../profile/memory';
import { NONE, type ProfileData, type SampleTable, type Stream, type Stretch } from '../../profile/model';
import { FunctionKind, SampleKind, ThreadState } from '../../profile/records';
import { ALL_TIME } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import { measuring } from './measured';

export type MemoryStream = Stream & { readonly allocations: Allocations };

export function hasAllocations(stream: Stream): stream is MemoryStream {
  return stream.allocations !== undefined;
}

/** A time in a stream, as Unix time in milliseconds. */
export function unixTime({ startedAt }: Stream, micros: number): number {
  return startedAt + micros / 1000;
}

/**
 * An object is retained only if it was born before this time. That is the start of the last full collection, as a
 * younger object may be garbage that nothing has looked at yet. It is Infinity if there was no such collection. So it
 * is for a process that was killed, since its newest objects may be what filled its memory.
 */
export function retainedIfBornBefore(parts: readonly Stream[], to: number): number {
  const last = parts[parts.length - 1];
  const end = last.clip?.whole.to ?? unixTime(last, last.durationMicros);
  if (!last.ended && !last.inProgress && to >= end) return Infinity;
  for (const part of parts.toReversed()) {
    const collection = part.collections?.findLast(({ endedMicros }) => unixTime(part, endedMicros) <= to);
    if (collection) return unixTime(part, collection.beganMicros);
  }
  return Infinity;
}

function kindOf({ stacks, frames, functions }: ProfileData, stack: number): SampleKind {
  if (stack === NONE) return SampleKind.native;
  const { kind } = functions[frames.function[stacks.frame[stack]]];
  if (kind === FunctionKind.builtin) return SampleKind.builtin;
  if (kind === FunctionKind.native) return SampleKind.native;
  return kind === FunctionKind.wasm ? SampleKind.wasm : SampleKind.javascript;
}

/** A weight of 1 stands for one gap of bytes. */
function asSamples(
  data: ProfileData,
  allocations: Allocations,
  keeps: (row: number) => boolean,
): SampleTable & { readonly allocation: Int32Array } {
  const { rows, gap } = allocations;
  const kept = new Int32Array(rows.bytes.length)
    .map((_, row) => row)
    .filter((row) => rows.bytes[row] > 0 && keeps(row));
  const numbers = (valueAt: (row: number) => number) => new Float64Array(kept).map(valueAt);
  const stack = kept.map((row) => rows.stack[row]);
  const { span } = rows;
  return {
    timeMicros: numbers((row) => Math.max(0, rows.bornMicros[row])),
    stack,
    kind: new Uint8Array(stack.map((one) => kindOf(data, one))),
    state: new Uint8Array(kept.length).fill(ThreadState.unknown),
    weight: numbers((row) => rows.bytes[row] / gap),
    dispersion: numbers((row) => varianceOf(allocations, row) / (rows.bytes[row] * gap)),
    spanMicros: new Float64Array(kept.length),
    context: new Uint32Array(kept).map((row) => rows.context[row]),
    labelSet: new Uint32Array(kept).map((row) => rows.labelSet[row]),
    ...(span && { span: new Uint32Array(kept).map((row) => span[row]) }),
    allocation: kept,
  };
}

function withSamplesOf(
  data: ProfileData,
  part: MemoryStream,
  metric: MemoryMetric,
  keeps: (row: number) => boolean,
): Stream {
  const { allocations, tracked } = part;
  const samples = asSamples(data, allocations, keeps);
  const callOf = (row: number) => tracked?.callOfAllocation?.[row] ?? NONE;
  return {
    ...part,
    metric,
    rate: 1 / allocations.gap,
    samples,
    turns: false,
    tracked: tracked && { ...tracked, callOfSample: samples.allocation.map(callOf) },
  };
}

function allocatedIn(data: ProfileData, parts: readonly MemoryStream[]): Stream[] {
  return parts.map((part) =>
    withSamplesOf(data, part, 'allocated', (row) => part.allocations.rows.carried[row] === 0),
  );
}

function retainedIn(data: ProfileData, parts: readonly MemoryStream[], { from, to }: Stretch): Stream[] {
  // Each part lists all that is alive in it, so the last one in the range is enough.
  const begun = parts.filter(({ startedAt }) => startedAt < to);
  return parts.map((part) => {
    if (part !== begun.at(-1)) return withSamplesOf(data, part, 'retained', () => false);
    const retainedBefore = retainedIfBornBefore(begun, to);
    const { bornMicros, diedMicros } = part.allocations.rows;
    const isRetained = (row: number) => {
      const born = unixTime(part, bornMicros[row]);
      return born >= from && born < retainedBefore && unixTime(part, diedMicros[row]) >= to;
    };
    return { ...withSamplesOf(data, part, 'retained', isRetained), retainedBefore };
  });
}

/**
 * Those of the streams that sampled allocations, counting this metric. `retained` counts what was born in the stretch
 * and is alive at its end. Throws if nothing in the profile sampled allocations.
 */
export function onMetric(
  data: ProfileData,
  streams: readonly Stream[],
  metric: MemoryMetric,
  stretch = ALL_TIME,
): Stream[] {
  if (!data.streams.some(hasAllocations)) {
    const reason = data.streams.find(({ memoryReason }) => memoryReason)?.memoryReason;
    const advice = reason
      ? notSampled(reason)
      : 'Record with --memory, PROFILER_MEMORY=1 or { memory: true }.';
    throw new ProfilerError(
      'ERR_PROFILER_INVALID_OPTION',
      `The profile has no allocations, so the metric "${metric}" cannot be counted. ${advice}`,
    );
  }
  const converted = seriesOf(measuring(streams, metric).filter(hasAllocations)).flatMap((parts) =>
    metric === 'allocated' ? allocatedIn(data, parts) : retainedIn(data, parts, stretch),
  );
  return converted.sort((a, b) => a.startedAt - b.startedAt);
}

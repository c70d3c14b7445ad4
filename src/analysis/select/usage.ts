// What the recorded threads used of the CPU, and what sampling them cost.
import { groupBy } from '../../base/sums';
import type { Stream } from '../../profile/model';
import type { Usage, USAGE_FIELDS } from '../../profile/records';
import { processKey, threadKey } from '../../profile/threads';

export interface CpuUse {
  sampledThreadsMs: number;
  /** The part of that which the kernel counts as system time. */
  sampledSystemMs: number;
  /** Threads that are not sampled, such as libuv's pool and V8's helpers. Null where it cannot be told. */
  otherThreadsMs: number | null;
}

export interface SamplingCost {
  /** Taken from the sampled threads by the signal handler. */
  handlerMs: number;
  /** Taken from them by the profiler's other work. */
  otherMs: number;
  /** Both, as a share of the time recorded. */
  fraction: number;
  /** CPU used on the profiler's own threads. */
  collectorMs: number;
  signals: number;
  /** The most of a sampled thread's CPU time that any one pause took. Null where it was not measured. */
  longestPauseMs: number | null;
}

type Measured = Stream & { readonly usage: Usage };

/** Streams that start and end within this of each other are taken to do so together. */
const SLACK_MS = 100;

function isMeasured(stream: Stream): stream is Measured {
  return stream.usage !== null;
}

function total(streams: readonly Measured[], field: (typeof USAGE_FIELDS)[number]): number {
  return streams.reduce((sum, stream) => sum + stream.usage[field], 0);
}

function endOf(stream: Measured): number {
  return stream.startedAt + stream.usage.timeMicros / 1000;
}

export function groupStreams<One extends Stream>(streams: readonly One[], by: 'thread' | 'process'): One[][] {
  return [...groupBy(streams, by === 'thread' ? threadKey : processKey).values()];
}

/** One thread's streams, in order, without those that measure time an earlier one has measured. */
function withoutOverlaps(thread: readonly Measured[]): Measured[] {
  const kept: Measured[] = [];
  for (const stream of thread) {
    const last = kept.at(-1);
    const slack = Math.min(SLACK_MS, stream.usage.timeMicros / 2000);
    if (!last || stream.startedAt >= endOf(last) - slack) kept.push(stream);
    else if (stream.usage.timeMicros > last.usage.timeMicros) kept[kept.length - 1] = stream;
  }
  return kept;
}

function threadsOf(streams: readonly Measured[]): Measured[][] {
  return groupStreams(streams, 'thread').map(withoutOverlaps);
}

/**
 * The CPU time of a process's threads that were not sampled. Every stream reports the CPU time of its whole process, so
 * this takes the figure of the thread that was recorded longest, and subtracts the sampled threads and the profiler's.
 * Null if that thread's recording does not span all the others.
 */
function unsampledMicros(process: readonly Measured[]): number | null {
  const threads = threadsOf(process);
  const longest = threads.reduce((a, b) => (total(b, 'timeMicros') > total(a, 'timeMicros') ? b : a));
  const from = longest[0].startedAt - SLACK_MS;
  const to = endOf(longest[longest.length - 1]) + SLACK_MS;
  if (process.some((stream) => stream.startedAt < from || endOf(stream) > to)) return null;
  const known = total(threads.flat(), 'threadCpuMicros') + total(threads.flat(), 'collectorCpuMicros');
  return Math.max(0, total(longest, 'processCpuMicros') - known);
}

/** `all` is every stream of the profile. `otherThreadsMs` is known only if `streams` has all those of its processes. */
export function cpuUse(streams: readonly Stream[], all: readonly Stream[]): CpuUse | null {
  if (streams.length === 0 || !streams.some(isMeasured) || streams.some(({ clip }) => clip)) return null;
  const measured = streams.filter(isMeasured);
  const processes = new Set(streams.map(processKey));
  const isWhole = all.filter((stream) => processes.has(processKey(stream))).length === streams.length;
  const unsampled = groupStreams(measured, 'process').map(unsampledMicros);
  const threads = threadsOf(measured).flat();
  return {
    sampledThreadsMs: total(threads, 'threadCpuMicros') / 1000,
    sampledSystemMs: total(threads, 'threadSystemMicros') / 1000,
    otherThreadsMs:
      isWhole && unsampled.every((micros) => micros !== null)
        ? unsampled.reduce((a, b) => a + b) / 1000
        : null,
  };
}

export function samplingCost(streams: readonly Stream[]): SamplingCost | null {
  const measured = threadsOf(streams.filter(isMeasured)).flat();
  const recorded = total(measured, 'timeMicros');
  if (recorded === 0) return null;
  const handler = total(measured, 'handlerMicros');
  const other = total(measured, 'otherOwnMicros');
  const longestPause = streams
    .filter(isMeasured)
    .reduce((most, { usage }) => Math.max(most, usage.longestPauseMicros ?? NaN), 0);
  return {
    handlerMs: handler / 1000,
    otherMs: other / 1000,
    fraction: (handler + other) / recorded,
    collectorMs: total(measured, 'collectorCpuMicros') / 1000,
    signals: total(measured, 'signals'),
    longestPauseMs: Number.isNaN(longestPause) ? null : longestPause / 1000,
  };
}

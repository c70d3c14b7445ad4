// What the recorded threads used of the CPU, and what sampling them cost.
import { groupBy } from '../../base/sums';
import type { Stream } from '../../profile/model';
import { BUSY_KINDS, HELPER_FIELDS, type Usage, type USAGE_FIELDS } from '../../profile/records';
import { stretchOf } from '../../profile/stretch';
import { processKey, threadKey } from '../../profile/threads';
import { usageBetween } from '../../profile/usage-log';

export interface CpuUse {
  sampledThreadsMs: number;
  /** The part of that which the kernel counts as system time. */
  sampledSystemMs: number;
  /** Threads that are not sampled, such as libuv's pool and V8's helpers. Null where it cannot be told. */
  otherThreadsMs: number | null;
  /** The part of that on V8's helper threads. Null where it was not measured. */
  helpers: HelperUse | null;
  /** The part of `otherThreadsMs` on the thread pool. Null where it was not measured. */
  poolMs: number | null;
}

export interface HelperUse {
  ms: number;
  /** Parts of `ms`. Both are null in a Node whose symbols were stripped. */
  collectingMs: number | null;
  compilingMs: number | null;
}

/** The CPU time of one process's threads that were not sampled, with the parts of it that are known. */
export interface UnsampledCpu extends Pick<Usage, (typeof HELPER_FIELDS)[number] | 'poolMicros'> {
  readonly process: string;
  readonly micros: number;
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

type Measured = Stream & { readonly usage: Usage & { readonly guessedMicros?: number } };

/** A range of time has a known CPU time only if at most this share of it is in doubt at its ends. */
const MOST_GUESSED = 0.25;
/** The split of V8's helpers is given if at most this share of their time lacks one. */
const MOST_UNSPLIT = 0.05;

/** The totals are given if at most this share of the busy samples came after they were last written. */
const MOST_UNMEASURED = 0.25;

/** Streams that start and end within this of each other are taken to do so together. */
const SLACK_MS = 100;

function isMeasured(stream: Stream): stream is Measured {
  return stream.usage !== null;
}

/** The totals of the time that a stream covers. They are estimates if a range of time has cut it. */
export function usageWithin({ clip, usage, usageLog, durationMicros }: Stream): Measured['usage'] | null {
  if (!clip) return usage;
  return usageLog ? usageBetween(usageLog, clip.fromMicros, clip.fromMicros + durationMicros) : null;
}

/** Each stream that was measured, as if it had been recorded only for the time that it covers. */
function measuredWithin(streams: readonly Stream[]): Measured[] {
  return streams
    .map((stream): Stream => ({ ...stream, startedAt: stretchOf(stream).from, usage: usageWithin(stream) }))
    .filter(isMeasured)
    .filter(({ clip, durationMicros }) => !clip || durationMicros > 0);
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
function unsampledIn(process: readonly Measured[]): UnsampledCpu | null {
  const threads = threadsOf(process);
  const longest = threads.reduce((a, b) => (total(b, 'timeMicros') > total(a, 'timeMicros') ? b : a));
  const from = longest[0].startedAt - SLACK_MS;
  const to = endOf(longest[longest.length - 1]) + SLACK_MS;
  if (process.some((stream) => stream.startedAt < from || endOf(stream) > to)) return null;
  const all = total(longest, 'processCpuMicros');
  if (longest.reduce((sum, { usage }) => sum + (usage.guessedMicros ?? 0), 0) > MOST_GUESSED * all)
    return null;
  const known = total(threads.flat(), 'threadCpuMicros') + total(threads.flat(), 'collectorCpuMicros');
  const usages = longest.map(({ usage }) => usage);
  const helpers = HELPER_FIELDS.map((field) => [field, helperTotal(usages, field) ?? undefined] as const);
  return {
    process: processKey(process[0]),
    micros: Math.max(0, all - known),
    ...Object.fromEntries(helpers),
    poolMicros: poolTotal(usages),
  };
}

function poolTotal(parts: readonly Pick<Usage, 'poolMicros'>[]): number | undefined {
  const total = parts.reduce((sum, { poolMicros = NaN }) => sum + poolMicros, 0);
  return Number.isNaN(total) ? undefined : total;
}

/** Null if the field is missing where the helpers worked. A recording too short for them may not have split them. */
function helperTotal(
  usages: readonly Omit<UnsampledCpu, 'process' | 'micros'>[],
  field: (typeof HELPER_FIELDS)[number],
): number | null {
  const sum = (some: typeof usages, one: typeof field) => some.reduce((a, usage) => a + (usage[one] ?? 0), 0);
  const lacking = usages.filter((usage) => usage[field] === undefined);
  const isKnown =
    lacking.length < usages.length &&
    lacking.every(({ helperMicros }) => helperMicros !== undefined) &&
    sum(lacking, 'helperMicros') <= MOST_UNSPLIT * sum(usages, 'helperMicros');
  return isKnown ? sum(usages, field) : null;
}

/** One for each process. `all` is every stream of the profile. Null unless `streams` has all those of its processes. */
export function unsampledCpuOf(streams: readonly Stream[], all: readonly Stream[]): UnsampledCpu[] | null {
  const processes = new Set(streams.map(processKey));
  if (all.filter((stream) => processes.has(processKey(stream))).length !== streams.length) return null;
  const unsampled = groupStreams(measuredWithin(streams), 'process').map(unsampledIn);
  return unsampled.length > 0 && unsampled.every((one) => one !== null) ? unsampled : null;
}

function helperUse(processes: readonly UnsampledCpu[]): HelperUse | null {
  const [all, , young, full, compiling] = HELPER_FIELDS.map((field) => helperTotal(processes, field));
  if (all === null) return null;
  return {
    ms: all / 1000,
    collectingMs: young === null || full === null ? null : (young + full) / 1000,
    compilingMs: compiling === null ? null : compiling / 1000,
  };
}

/** Totals are written twice a second, so those of a short run that was killed may miss much of its work. */
function isOutdated(streams: readonly Measured[]): boolean {
  if (streams.every(({ ended, clip }) => ended || clip)) return false;
  let [unmeasured, all] = [0, 0];
  for (const { samples, usage, ended, clip } of streams) {
    const { kind, weight, timeMicros } = samples;
    const measuredUntil = ended || clip ? Infinity : usage.timeMicros;
    for (let row = 0; row < kind.length; row++) {
      if (kind[row] >= BUSY_KINDS) continue;
      all += weight[row];
      if (timeMicros[row] > measuredUntil) unmeasured += weight[row];
    }
  }
  return unmeasured > MOST_UNMEASURED * all;
}

/** `all` is every stream of the profile. `otherThreadsMs` is known only if `streams` has all those of its processes. */
export function cpuUse(streams: readonly Stream[], all: readonly Stream[]): CpuUse | null {
  const threads = threadsOf(measuredWithin(streams)).flat();
  const unsampled = unsampledCpuOf(streams, all);
  if (isOutdated(threads)) return null;
  if (threads.length === 0 || (!unsampled && streams.some(({ clip }) => clip))) return null;
  const poolMicros = unsampled ? poolTotal(unsampled) : undefined;
  return {
    sampledThreadsMs: total(threads, 'threadCpuMicros') / 1000,
    sampledSystemMs: total(threads, 'threadSystemMicros') / 1000,
    otherThreadsMs: unsampled && unsampled.reduce((sum, { micros }) => sum + micros, 0) / 1000,
    helpers: unsampled && helperUse(unsampled),
    poolMs: poolMicros === undefined ? null : poolMicros / 1000,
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

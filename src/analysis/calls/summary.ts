// What `profiler calls` says.
import { firstRows } from '../../base/cut-lists';
import { Kept } from '../../profile/calls';
import { formatRange } from '../../profile/duration-range';
import type { Notice, ProfileData, Stream } from '../../profile/model';
import { checkOrder, chosenStretch, coverageOf, hull, stretchOf, stretchPhrase } from '../../profile/stretch';
import { checkTracked, trackedNames, unmatchedNames } from '../select/call-filter';
import { type Filter, inWindow } from '../select/filter';
import { absenceNotices } from '../views/absences';
import { distortionNotices } from '../views/counts';
import { cutOffNotices } from '../views/cut-off';
import { type Capture, describeCapture, overlapOnAThread, streamsByCapture } from './captures';
import { Distribution } from './distribution';
import { type DurationStats, durationStats, outlierFence, slowCutOff } from './duration-stats';
import { bucketEdges, type Histogram, histogramOf, type Scale } from './histogram';
import { type Waiting, waitingOf } from './waiting';

export interface CallsOptions extends Pick<Filter, 'call' | 'thread' | 'pid' | 'from' | 'to'> {
  /** Of the histograms. By default, 'linear'. */
  readonly scale?: Scale;
  /** How many names to give. By default, all. */
  readonly top?: number;
}

export interface SlowCall {
  ms: number;
  /** When it began, in seconds since its capture did. */
  time: number;
  /** An index into `captures`. */
  capture: number;
  pid: number;
  threadId: number;
}

/** The calls that took at least three times the median, and lie far outside the spread of the rest. */
export interface Outliers {
  /** The duration from which a call is an outlier. */
  fromMs: number;
  count: number;
  /** Of the time in all calls of the name. */
  timeFraction: number;
}

/** The calls of one name, in all captures together. */
export interface NamedCalls extends DurationStats {
  name: string;
  histogram: Histogram;
  /** Null with too few calls to say. */
  outliers: Outliers | null;
  /** Up to ten calls, longest first. Conditional captures add none. */
  slowest: SlowCall[];
  /** A range for the filter `duration` that singles out the slow calls. Null if none stands out. */
  slowRange: string | null;
  /** Null if no call's waits were clocked, and for a conditional capture. */
  waiting: Waiting | null;
  /** One for each of the profile's captures. `counts` are for the buckets of `histogram`. */
  captures: (DurationStats & { counts: number[] })[];
}

/** The durations and waits of tracked calls. */
export interface Calls {
  captures: Capture[];
  /** Most time first. */
  names: NamedCalls[];
  notices: Notice[];
}

const MOST_SLOWEST = 10;

function slowestCalls(captures: readonly Stream[][], name: string): SlowCall[] {
  const slowest: SlowCall[] = [];
  captures.forEach((streams, capture) => {
    for (const { tracked, pid, threadId, startedAt, until } of streams) {
      // A conditional capture has rows for only some calls, and they need not be the slowest.
      if (until !== undefined) continue;
      const wanted = tracked?.durations.findIndex((one) => one.name === name);
      tracked?.calls.durationMicros.forEach((micros, call) => {
        const ms = micros / 1000;
        if (tracked.calls.kept[call] & Kept.continued) return;
        if (tracked.calls.name[call] !== wanted || !(ms > (slowest[MOST_SLOWEST - 1]?.ms ?? -1))) return;
        const time = (startedAt - streams[0].startedAt) / 1000 + tracked.calls.startMicros[call] / 1e6;
        const place = slowest.findLastIndex((other) => other.ms >= ms) + 1;
        slowest.splice(place, 0, { ms, time, capture, pid, threadId });
        slowest.length = Math.min(slowest.length, MOST_SLOWEST);
      });
    }
  });
  return slowest;
}

export function outliersOf(calls: Distribution, fence = outlierFence(calls)): Outliers | null {
  if (fence === null) return null;
  const range = { lowMicros: fence, highMicros: Infinity };
  return {
    fromMs: fence / 1000,
    count: calls.countIn(range),
    timeFraction: calls.timeIn(range) / calls.total,
  };
}

function namedCalls(
  data: ProfileData,
  captures: readonly Stream[][],
  { name, calls }: NamedDistribution,
  scale: Scale,
): NamedCalls {
  const edges = bucketEdges(calls, scale);
  const fence = outlierFence(calls);
  const cutOff = slowCutOff(calls, fence);
  return {
    name,
    ...durationStats(calls),
    histogram: histogramOf(calls, edges, scale),
    outliers: outliersOf(calls, fence),
    slowest: slowestCalls(captures, name),
    slowRange: cutOff === null ? null : formatRange({ lowMicros: cutOff, highMicros: Infinity }),
    // A conditional capture keeps only the calls that met its condition, which are no fair draw.
    waiting: waitingOf(
      data,
      ({ until }, tracked, call) =>
        until === undefined && tracked.durations[tracked.calls.name[call]].name === name,
    ),
    captures: captures.map((streams) => {
      const part = Distribution.of(streams, (one) => one === name);
      return { ...durationStats(part), counts: histogramOf(part, edges, scale).counts };
    }),
  };
}

interface NamedDistribution {
  readonly name: string;
  readonly calls: Distribution;
}

/** Most time first. */
function distributionsByName(streams: readonly Stream[]): NamedDistribution[] {
  // A call that is open at a cut may end under another name, and leave this one with none.
  const rotates = streams.some(({ series }) => series !== undefined);
  return trackedNames(streams)
    .map((name) => ({ name, calls: Distribution.of(streams, (one) => one === name) }))
    .filter(({ calls }) => !rotates || calls.count + calls.open > 0)
    .sort((a, b) => b.calls.total - a.calls.total);
}

function recordingNotices(streams: readonly Stream[]): Notice[] {
  const notices: Notice[] = [...new Set(streams.flatMap((stream) => stream.notices))].map((message) => ({
    code: 'recording',
    message,
  }));
  notices.push(...cutOffNotices(streams, 'calls'));
  if (overlapOnAThread(streams.filter((stream) => stream.tracked))) {
    notices.push({
      code: 'overlapping-captures',
      message: 'Two captures timed one thread at once, so figures for all captures count those calls twice.',
    });
  }
  return notices;
}

/** Cuts fall just after the clock's round times, so a round range takes a sliver of the file before it. */
const SLIVER = 0.05;

/** Durations are kept for a stream as a whole, so a range of time chooses whole streams. */
function streamsOfCalls(all: ProfileData, { thread, pid, from, to }: CallsOptions): ProfileData {
  checkOrder({ from, to }, coverageOf(all).from);
  const { streams: cut, notices } = inWindow(all, { thread, pid, from, to });
  const range = chosenStretch(all, { from, to });
  if (!range) return { ...all, streams: cut, notices };
  const inside = cut.filter(({ durationMicros }) => durationMicros > 0);
  const solid = inside.filter(
    ({ durationMicros, clip }) =>
      !clip ||
      durationMicros / 1000 > SLIVER * Math.min(clip.whole.to - clip.whole.from, range.to - range.from),
  );
  const ids = new Set((solid.length > 0 ? solid : inside).map(({ id }) => id));
  const streams = all.streams.filter(({ id }) => ids.has(id));
  if (!cut.some(({ id, clip }) => clip && ids.has(id))) return { ...all, streams, notices };
  const whole = hull(streams.map((stream) => stream.clip?.whole ?? stretchOf(stream)));
  const message = `Durations are kept for each file as a whole, so these are of the calls that ended from ${stretchPhrase(whole)}.`;
  return { ...all, streams, notices: [...notices, { code: 'whole-files', message }] };
}

/** The durations of each tracked name. Throws if nothing was tracked. */
export function callsOf(all: ProfileData, options: CallsOptions = {}): Calls {
  const { call, scale = 'linear', top } = options;
  checkTracked(all);
  const data = streamsOfCalls(all, options);
  const captures = streamsByCapture(data.streams);
  const chosen = distributionsByName(data.streams).filter(({ name }) => call?.includes(name) ?? true);
  return {
    captures: captures.map(describeCapture),
    names: firstRows(chosen, top, (named) => namedCalls(data, captures, named, scale)),
    notices: [
      ...distortionNotices(data.streams),
      ...absenceNotices(
        data.streams,
        'Calls that were open then have that time in their durations and waits.',
      ),
      ...unmatchedNames(data.streams, options),
      ...recordingNotices(data.streams),
      ...data.notices,
    ],
  };
}

/** The tracked names in brief. This is much quicker to work out than `Calls`. */
export interface CallTotals extends Pick<DurationStats, 'count' | 'open'> {
  nameCount: number;
  /** The `top` names with the most time. The other keys are of all names. */
  names: (DurationStats & { name: string })[];
  notices: Notice[];
}

export function callTotalsOf(all: ProfileData, options: CallsOptions): CallTotals {
  const { call, top } = options;
  const { streams, notices } = streamsOfCalls(all, options);
  const named = distributionsByName(streams).filter(({ name }) => call?.includes(name) ?? true);
  return {
    count: named.reduce((sum, { calls }) => sum + calls.count, 0),
    open: named.reduce((sum, { calls }) => sum + calls.open, 0),
    nameCount: named.length,
    names: named.slice(0, top).map(({ name, calls }) => ({ name, ...durationStats(calls) })),
    notices: [...notices],
  };
}

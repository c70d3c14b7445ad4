// What `profiler stalls` says.
import { firstRows } from '../../base/cut-lists';
import { ProfilerError } from '../../base/errors';
import { count, duration, plural } from '../../base/numbers';
import { addTo } from '../../base/sums';
import { parseDuration } from '../../profile/duration-range';
import { slowestRate, timeAt } from '../../profile/metric';
import { NONE, type Notice, type ProfileData, type Stream, type Stretch } from '../../profile/model';
import { BUSY_KINDS } from '../../profile/records';
import { ALL_TIME, checkOrder, chosenStretch, coverageOf, hull, stretchOf } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import { traceIdAt } from '../../profile/traces';
import { isImported } from '../../profile/unknowns';
import { overlapOnAThread } from '../calls/captures';
import { type Filter, inWindow, narrows, unmatchedPatterns } from '../select/filter';
import { hitsBySet } from '../select/label-hits';
import { isApproximate } from '../select/tally';
import { groupStreams } from '../select/usage';
import { byKind, byState, type HitsByKind, type HitsByState, weightWhere } from '../shares/breakdown';
import type { Selection } from '../shares/selection';
import { absenceNotices } from '../views/absences';
import { distortionNotices } from '../views/counts';
import { cutOffNotices } from '../views/cut-off';
import { causesOf, roundedMs, selectRuns, sitesOf, type StallCause, type StallSite } from './causes';
import { EntryPoints, outermostCall, type Shape } from './entry-points';
import { type BusyRun, lengthOf, scanSeries, tellsTurns } from './turns';

export interface StallOptions extends Pick<Filter, 'from' | 'to' | 'thread' | 'pid' | 'hide'> {
  /** The least length of a stall, such as `'200ms'` or `'1s'`. By default, 50 ms. */
  readonly over?: string;
  /** How many stalls to describe, longest first. By default, all. */
  readonly top?: number;
}

/** A stretch in which an event loop did not poll. */
export interface Stall {
  /** Its first sample, as Unix time in milliseconds. */
  startedAt: number;
  /** It lasted at least this long: from its first sample to its last. */
  ms: number;
  /** And at most this: from the sample before to the one after. Null if there is none on a side. */
  atMostMs: number | null;
  /** Null if it was not recorded. */
  host: string | null;
  pid: number;
  threadId: number;
  /** The program was still being loaded. */
  startUp: boolean;
  /** It was still going at the last sample that was read. */
  ongoing: boolean;
  /**
   * 'one' if nine tenths of it was one tracked call or one wait. 'many' if it was five or more callbacks or tracked
   * calls, each under a quarter of it. Null if the samples do not tell: a callback that runs often looks like one that
   * runs long.
   */
  shape: Shape;
  /** Busy samples: the denominator of its shares. */
  samples: number;
  kinds: HitsByKind;
  states: HitsByState;
  /** Up to three sites that held the loop. */
  sites: StallSite[];
  /** The three commonest sets of labels, and names of outermost tracked calls. */
  labels: { labels: Record<string, string>; hits: number }[];
  calls: { name: string; hits: number }[];
  /** The three commonest OpenTelemetry traces. Absent if no sample of the stall has one. */
  traces?: { traceId: string; hits: number }[];
}

export interface StallSummary {
  /** The shortest stall that counts. */
  overMs: number;
  count: number;
  /** The sum and the largest of the stalls' `ms`, so both are lower bounds. */
  totalMs: number;
  longestMs: number;
  /** The busy samples in all the stalls. */
  samples: number;
  kinds: HitsByKind;
  states: HitsByState;
  /** Up to ten sites that are most worth changing, over all the stalls. */
  causes: StallCause[];
}

export interface Stalls extends StallSummary {
  /** What was searched. `period` is in Unix milliseconds, and `recordedMs` is summed over the threads. */
  period: { from: number; to: number } | null;
  threads: number;
  recordedMs: number;
  /** Longest first. */
  stalls: Stall[];
  /** Here `few-samples` says that the rate is too low for `overMs`. */
  notices: Notice[];
}

const DEFAULT_OVER_MS = 50;
/** A threshold under this many sampling periods gets a notice, since a stall reads two periods short on average. */
const FEWEST_PERIODS_IN_THRESHOLD = 10;
const MOST_LISTED = 3;
/** A run that reaches the end of a file may be part of a stall if it lasts this share of the threshold. */
const LEAST_SHARE_AT_FILE_END = 0.02;
/**
 * A thread is serving if it has this many turns or this much idle time. Otherwise it is taken for a script, whose loop
 * nothing waits for.
 */
const LEAST_FOR_SERVING = { turns: 200, idleMs: 500 };

interface StallRun extends BusyRun {
  readonly isStartUp: boolean;
  readonly isServing: boolean;
}

/**
 * The stalls that reach into the stretch, longest first. It searches every series of `data` that has a stream in
 * `chosen`. The samples of `data` must not be clipped, so that a stall is measured whole.
 */
function findRuns(
  data: ProfileData,
  chosen: readonly Stream[],
  overMs: number,
  { from, to }: Stretch,
  entryPoints: EntryPoints,
): StallRun[] {
  const ids = new Set(chosen.map(({ id }) => id));
  return seriesOf(data.streams.filter(tellsTurns))
    .filter((series) => series.some(({ id }) => ids.has(id)))
    .flatMap((series) => {
      const { runs, turns, idleMs } = scanSeries(series, overMs);
      const isServing =
        turns >= LEAST_FOR_SERVING.turns || idleMs >= LEAST_FOR_SERVING.idleMs || (series[0].part ?? 0) > 0;
      return runs
        .filter((run) => run.from < to && run.to > from)
        .map((run) => ({ ...run, isServing, isStartUp: entryPoints.isStartUp(run, series) }));
    })
    .sort((a, b) => lengthOf(b) - lengthOf(a));
}

function breakdownOf({ tally }: Selection): Pick<Stall, 'samples' | 'kinds' | 'states'> {
  const measure = (column: Uint8Array, value: number) => weightWhere(tally, column, value);
  return { samples: tally.samples, kinds: byKind(tally, measure), states: byState(tally, measure) };
}

function commonest<Key>(hits: ReadonlyMap<Key, number>): [Key, number][] {
  return [...hits].sort((a, b) => b[1] - a[1]).slice(0, MOST_LISTED);
}

function hitsByCallName({ slices }: BusyRun): Map<string, number> {
  const hits = new Map<string, number>();
  for (const { stream, start, end } of slices) {
    const { tracked, samples } = stream;
    for (let row = start; tracked && row < end; row++) {
      const call = outermostCall(stream, row);
      if (call !== NONE && samples.kind[row] < BUSY_KINDS)
        addTo(hits, tracked.durations[tracked.calls.name[call]].name, samples.weight[row]);
    }
  }
  return hits;
}

function hitsByTrace({ slices }: BusyRun): Map<string, number> {
  const hits = new Map<string, number>();
  for (const { stream, start, end } of slices) {
    const { span, kind, weight } = stream.samples;
    for (let row = start; span && row < end; row++) {
      if (span[row] > 0 && kind[row] < BUSY_KINDS)
        addTo(hits, traceIdAt(stream.spans!, span[row]), weight[row]);
    }
  }
  return hits;
}

function describe(data: ProfileData, run: StallRun, entryPoints: EntryPoints, hide: Filter['hide']): Stall {
  const { host = null, pid, threadId } = run.slices[0].stream;
  const selection = selectRuns(data, [run], hide);
  const bySet = hitsBySet(selection.streams, 'wall', null);
  bySet.delete(0);
  const traces = commonest(hitsByTrace(run)).map(([traceId, hits]) => ({ traceId, hits }));
  const most = run.latest - run.earliest - run.absentMs;
  return {
    startedAt: run.from,
    ms: roundedMs(lengthOf(run)),
    atMostMs: most < Infinity ? roundedMs(most) : null,
    host,
    pid,
    threadId,
    startUp: run.isStartUp,
    ongoing: run.latest === Infinity,
    shape: entryPoints.shapeOf(run),
    ...breakdownOf(selection),
    sites: sitesOf(selection),
    labels: commonest(bySet).map(([set, hits]) => ({
      labels: Object.fromEntries(data.labelSets?.[set] ?? []),
      hits,
    })),
    calls: commonest(hitsByCallName(run)).map(([name, hits]) => ({ name, hits })),
    ...(traces.length > 0 && { traces }),
  };
}

function summarize(
  data: ProfileData,
  runs: readonly StallRun[],
  overMs: number,
  hide: Filter['hide'],
  top?: number,
): StallSummary {
  const selection = selectRuns(data, runs, hide);
  return {
    overMs,
    count: runs.length,
    totalMs: roundedMs(runs.reduce((sum, run) => sum + lengthOf(run), 0)),
    longestMs: runs.length > 0 ? roundedMs(lengthOf(runs[0])) : 0,
    ...breakdownOf(selection),
    causes: runs.length > 0 ? causesOf(selection, runs, top) : [],
  };
}

function whyNoTurns(stream: Stream): string {
  if (isImported(stream)) return 'an imported profile does not mark them';
  if (isApproximate(stream))
    return `the ${stream.engine} engine does not mark them, and only the native one does`;
  if (stream.until !== undefined) return 'a conditional capture keeps only some of its samples';
  return stream.iterations === undefined
    ? 'the recording does not mark them'
    : 'a benchmark keeps only its own function';
}

function noticesOn(chosen: readonly Stream[], overMs: number): Notice[] {
  const [searched, unsearchable] = [
    chosen.filter(tellsTurns),
    chosen.filter((stream) => !tellsTurns(stream)),
  ];
  const rate = slowestRate(searched);
  const time = timeAt(rate, 'ms');
  const messages = {
    'no-turns':
      unsearchable.length > 0 &&
      `${plural(unsearchable.length, 'recording')} could not be searched for the event loop's turns, as ${whyNoTurns(unsearchable[0])}.`,
    'few-samples':
      overMs < time.amountOf(FEWEST_PERIODS_IN_THRESHOLD) &&
      `At ${count(rate)} samples a second, a stall is seen to be about ${duration(time.amountOf(2))} shorter than it was, ` +
        'so many near the threshold are missed. Raise the rate.',
    'overlapping-captures':
      overlapOnAThread(searched) && 'Two samplers ran on one thread at once, so its stalls are listed twice.',
  };
  return [
    ...distortionNotices(searched),
    ...absenceNotices(searched, 'That time is in no stall, though the event loop could not turn.'),
    ...Object.entries(messages).flatMap(([code, message]) => (message ? { code, message } : [])),
    ...cutOffNotices(searched, 'moments'),
    ...Array.from(new Set(searched.flatMap(({ notices }) => notices)), (message) => ({
      code: 'recording',
      message,
    })),
  ];
}

function thresholdOf({ over }: StallOptions): number {
  return over === undefined ? DEFAULT_OVER_MS : parseDuration(over, 'The option "over"') / 1000;
}

/** Whether one part of a series holds a stall, or begins or ends with a run that may belong to one. */
export function mayHoldStall(part: Stream, options: StallOptions): boolean {
  const overMs = thresholdOf(options);
  return scanSeries([part], LEAST_SHARE_AT_FILE_END * overMs).runs.some(
    (run) => lengthOf(run) >= overMs || run.latest - run.earliest === Infinity,
  );
}

/** Each stretch in which an event loop was blocked. Throws if the profile cannot show any. */
export function stallsOf(data: ProfileData, options: StallOptions = {}): Stalls {
  const { from, to, thread, pid, hide, top } = options;
  const overMs = thresholdOf(options);
  checkOrder(options, coverageOf(data).from);
  if (!data.streams.some(tellsTurns)) {
    const why = data.streams.length > 0 ? whyNoTurns(data.streams[0]) : 'it holds no samples';
    throw new ProfilerError(
      'ERR_PROFILER_NO_TURNS',
      `Stalls are found from the event loop's turns, which this profile does not tell: ${why}.`,
    );
  }
  const window = inWindow(data, { from, to, thread, pid });
  const searched = window.streams.filter((stream) => tellsTurns(stream) && stream.durationMicros > 0);
  const entryPoints = new EntryPoints(data);
  const runs = findRuns(data, searched, overMs, chosenStretch(data, options) ?? ALL_TIME, entryPoints);
  return {
    ...summarize(data, runs, overMs, hide),
    period: searched.length > 0 ? hull(searched.map(stretchOf)) : null,
    threads: groupStreams(searched, 'thread').length,
    recordedMs: searched.reduce((sum, stream) => sum + stream.durationMicros, 0) / 1000,
    stalls: firstRows(runs, top, (run) => describe(data, run, entryPoints, hide)),
    notices: [...noticesOn(window.streams, overMs), ...window.notices, ...unmatchedPatterns(data, hide)],
  };
}

/**
 * The line on stalls in a report: those after start-up on main threads that serve an event loop, with their chief
 * cause. Null if there are none. `selection` must be of `data`.
 */
export function stallsInBrief(
  data: ProfileData,
  { streams }: Selection,
  filter: Filter,
): StallSummary | null {
  // A stall is made of all its samples, so it has no meaning under a filter on what they ran.
  if (narrows({ ...filter, from: undefined, to: undefined, thread: undefined, pid: undefined })) return null;
  const main = streams.filter(({ threadId }) => threadId === 0);
  const stretch = chosenStretch(data, filter) ?? ALL_TIME;
  const runs = findRuns(data, main, DEFAULT_OVER_MS, stretch, new EntryPoints(data)).filter(
    ({ isStartUp, isServing }) => isServing && !isStartUp,
  );
  return runs.length > 0 ? summarize(data, runs, DEFAULT_OVER_MS, filter.hide, 1) : null;
}

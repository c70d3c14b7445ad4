// Calls, and time per call, for the samples of a selection.
import type { CountGroup } from '../../profile/counts';
import { Metric } from '../../profile/metric';
import { NONE, type Notice, type ProfileData, type Stream } from '../../profile/model';
import { type Interval, ShareIntervals } from '../../stats/share';
import type { Selection } from '../shares/selection';
import { StackFlag } from '../shares/stack-facts';

export interface TimePerCall {
  ms: number;
  /** The 95% confidence interval of `ms`. */
  interval: Interval;
}

/** Null is unknown. */
export interface CallFigures {
  /** Calls in one run, summed over its threads. */
  calls: number | null;
  /** The mean self time of a call. Waiting at an `await` is not in it. */
  selfPerCall: TimePerCall | null;
  /** The same, with all that the function calls. */
  totalPerCall: TimePerCall | null;
}

const UNKNOWN: CallFigures = { calls: null, selfPerCall: null, totalPerCall: null };

const instantsOf = ({ samples }: Stream) => samples.weight.reduce((sum, weight) => sum + weight, 0);

/**
 * Returns a function that lists the functions sampled in some streams. Each search visits only those streams' stacks.
 */
function sampledFunctionFinder({ stacks, frames }: ProfileData) {
  const seenIn = new Int32Array(stacks.frame.length);
  let search = 0;
  return (streams: readonly Stream[]): Set<number> => {
    const functions = new Set<number>();
    search++;
    for (const { samples } of streams) {
      samples.stack.forEach((leaf, row) => {
        if (samples.weight[row] === 0) return;
        for (let stack = leaf; stack !== NONE && seenIn[stack] !== search; stack = stacks.parent[stack]) {
          seenIn[stack] = search;
          functions.add(frames.function[stacks.frame[stack]]);
        }
      });
    }
    return functions;
  };
}

const cache = new WeakMap<Selection, CallCounts>();

export class CallCounts {
  /** By row of `functions`. 0 or NaN where unknown. */
  readonly #calls: Float64Array;
  /** The calls that the selection's samples are of: more than `calls` where a run was sampled several times. */
  readonly #sampledCalls: Float64Array;
  readonly #intervals: ShareIntervals;
  readonly #instants: number;
  /** Turns hits into time, by sharing the recorded time out among all the instants. */
  readonly #time: Metric;
  readonly #possibleHits: number;
  /** The groups whose counts are used. */
  readonly used: CountGroup[] = [];
  /** Why other counts are missing, in sentences. */
  readonly gaps = new Set<string>();

  /** Undefined for a profile with no counts, and for bytes. */
  static of(selection: Selection): CallCounts | undefined {
    if (selection.memoryMetric) return undefined;
    if (selection.data.counts && !cache.has(selection)) cache.set(selection, new CallCounts(selection));
    return cache.get(selection);
  }

  private constructor(selection: Selection) {
    const { data, streams, tally } = selection;
    this.#calls = new Float64Array(data.functions.length);
    this.#sampledCalls = new Float64Array(data.functions.length);
    this.#addGroups(selection);
    // A function's time is its share of all instants, idle ones too. A share of the busy time would give too narrow an
    // interval, since the busy time is itself an estimate.
    const { idle, own, absent, dropped, missed, offCpu, maybeOnCpu } = tally.others;
    const lost = dropped + missed + maybeOnCpu;
    this.#intervals = new ShareIntervals(tally.samples + idle + own + absent + offCpu, lost);
    this.#instants = tally.samples + idle + own + absent + offCpu + lost;
    const recordedMs = streams.reduce((sum, stream) => sum + stream.durationMicros / 1000, 0);
    this.#time = new Metric('ms', recordedMs, this.#instants);
    this.#possibleHits = selection.weightFlagged(StackFlag.unreadable);
  }

  /** NaN if unknown. */
  callsOf(fn: number): number {
    return this.#calls[fn] || NaN;
  }

  /** NaN if unknown. */
  msPerCall(fn: number, hits: number): number {
    return this.#time.per(this.#sampledCalls[fn] || NaN).amountOf(hits);
  }

  figuresOf(fn: number, selfHits: number, totalHits: number): CallFigures {
    const calls = this.callsOf(fn);
    if (Number.isNaN(calls)) return { ...UNKNOWN };
    if (this.#instants === 0) return { ...UNKNOWN, calls };
    const perCall = (hits: number): TimePerCall => {
      const [low, high] = this.#intervals.of(hits, this.#possibleHits);
      const time = this.#time.per(this.#sampledCalls[fn]);
      const { value, interval } = time.quantityOf(hits, [low * this.#instants, high * this.#instants]);
      return { ms: value, interval };
    };
    return { calls, selfPerCall: perCall(selfHits), totalPerCall: perCall(totalHits) };
  }

  /**
   * Adds up the counts that belong to the selection's streams. A function that was also sampled where its calls were
   * not counted becomes unknown, since its time per call would be too high.
   */
  #addGroups({ data, streams }: Selection): void {
    const sampledIn = sampledFunctionFinder(data);
    const uncounted = new Map(streams.map((stream) => [stream.id, stream]));
    for (const group of data.counts ?? []) {
      const chosen = group.timed.flatMap(({ id }) => uncounted.get(id) ?? []);
      if (chosen.length === 0 && group.timed.length > 0) continue;
      const isWhole =
        chosen.length === group.timed.length &&
        chosen.every((stream, index) => instantsOf(stream) === group.timed[index].instants);
      if (group.failure !== null) this.gaps.add(group.failure);
      else if (!isWhole)
        this.gaps.add('Calls and times per call are unknown here, as counts are of whole runs.');
      else this.#addGroup(group, sampledIn(chosen));
      for (const { id } of chosen) uncounted.delete(id);
      if (group.failure !== null || !isWhole) this.#markUnknown(sampledIn(chosen));
    }
    if (uncounted.size === 0) return;
    this.gaps.add('Some of these recordings have no counts, so the calls of their functions are unknown.');
    this.#markUnknown(sampledIn([...uncounted.values()]));
  }

  #addGroup(group: CountGroup, sampled: Set<number>): void {
    this.used.push(group);
    for (const [fn, calls] of group.calls) {
      this.#calls[fn] += calls;
      this.#sampledCalls[fn] += group.runs * calls;
      sampled.delete(fn);
    }
    this.#markUnknown(sampled);
  }

  /** Marks these functions' calls as unknown. NaN stays NaN when later counts are added. */
  #markUnknown(functions: Iterable<number>): void {
    for (const fn of functions) this.#calls[fn] = this.#sampledCalls[fn] = NaN;
  }
}

export function distortionNotices(streams: readonly Stream[]): Notice[] {
  if (!streams.some((stream) => stream.counting)) return [];
  const message =
    'Times are distorted: calls were counted while sampling, which slows small functions most. ' +
    '`profiler run --counts` takes them from a clean run.';
  return [{ code: 'distorted', message }];
}

/** What to know before trusting a selection's counts, or times that were taken beside them. */
export function countNotices(selection: Selection): Notice[] {
  if (selection.memoryMetric) return [];
  const counts = CallCounts.of(selection);
  const messages = [...(counts?.gaps ?? [])];
  if (counts?.used.some((group) => group.isFromSecondRun)) {
    messages.unshift(
      'Calls were counted in a run of their own, so times per call hold only if every run does the same work. ' +
        '--by function shows them.',
    );
  }
  return [
    ...distortionNotices(selection.streams),
    ...messages.map((message) => ({ code: 'counts', message })),
  ];
}

// The filters `call` and `duration`: which tracked calls they choose, and which samples are in those calls.
import { ProfilerError } from '../../base/errors';
import { span } from '../../base/numbers';
import { type CallTable, Kept, type TrackedCalls } from '../../profile/calls';
import { type DurationRange, isInRange, parseRange } from '../../profile/duration-range';
import { NONE, type Notice, type ProfileData, type Stream } from '../../profile/model';
import { samplingCost } from './usage';

export interface CallFilter {
  /** Keeps the samples in tracked calls of these names. */
  readonly call?: readonly string[];
  /** Keeps the samples in tracked calls that took this long: `'50ms..'`, `'..2ms'` or `'10ms..1s'`. */
  readonly duration?: string;
}

/** Whether a call is wanted. `call` is a row of `tracked.calls`. */
export type CallTest = (stream: Stream, tracked: TrackedCalls, call: number) => boolean;

const NAMES_TO_LIST = 8;
/** A cut-off under the cost of this many samples gets a warning. */
const SHORT_CUT_OFF_SAMPLES = 20;

export function rangeOf({ duration }: CallFilter): DurationRange | undefined {
  return duration === undefined ? undefined : parseRange(duration, 'The option "duration"');
}

export function isConditional(stream: Stream): boolean {
  return stream.until !== undefined;
}

/** Whether only the samples of some calls count. That is always so where all captures are conditional. */
export function choosesCalls(streams: readonly Stream[], { call, duration }: CallFilter): boolean {
  return call !== undefined || duration !== undefined || (streams.length > 0 && streams.every(isConditional));
}

export function trackedNames(streams: readonly Stream[]): string[] {
  return [...new Set(streams.flatMap(({ tracked }) => tracked?.durations.map(({ name }) => name) ?? []))];
}

/** Whether the call met the condition of `--until`. With `orInside`, a call inside such a call counts too. */
function isCaptured({ kept, parent }: CallTable, call: number, orInside: boolean): boolean {
  for (let at = call; at !== NONE; at = orInside ? parent[at] : NONE)
    if (kept[at] & Kept.captured) return true;
  return false;
}

export function callTest(filter: CallFilter): CallTest {
  const range = rangeOf(filter);
  const names = filter.call && new Set(filter.call);
  return (stream, { calls, durations }, call) =>
    (names?.has(durations[calls.name[call]].name) ?? true) &&
    (range === undefined || isInRange(calls.durationMicros[call], range)) &&
    (!isConditional(stream) || isCaptured(calls, call, names !== undefined));
}

/** The wanted calls of a stream, and how they nest. A call can outlive the one that it began in. */
export class WantedCalls {
  /** For each call: itself if it is wanted, or else its entry in `#above`. */
  readonly #nearest: Int32Array;
  /** For each call: the nearest wanted call above it that was still open when it began, or NONE. */
  readonly #above: Int32Array;

  constructor(
    stream: Stream,
    private readonly tracked: TrackedCalls,
    isWanted: CallTest,
  ) {
    const { parent, startMicros, endMicros } = tracked.calls;
    this.#nearest = new Int32Array(parent.length);
    this.#above = new Int32Array(parent.length);
    for (let call = 0; call < parent.length; call++) {
      let above = parent[call] === NONE ? NONE : this.#nearest[parent[call]];
      while (above !== NONE && endMicros[above] < startMicros[call]) above = this.#above[above];
      this.#above[call] = above;
      this.#nearest[call] = isWanted(stream, tracked, call) ? call : above;
    }
  }

  /** The outermost wanted call among `call` and those above it that were still open at `micros`. NONE if none is. */
  outermost(call: number, micros: number): number {
    if (call === NONE) return NONE;
    let found = NONE;
    for (let at = this.#nearest[call]; at !== NONE; at = this.#above[at]) {
      if (at === call || !(this.tracked.calls.endMicros[at] < micros)) found = at;
    }
    return found;
  }
}

/** For each row of a stream's samples, the outermost wanted call that it belongs to, or NONE. */
export function wantedCallOfSample(stream: Stream, isWanted: CallTest): Int32Array {
  const { tracked, samples } = stream;
  if (!tracked) return new Int32Array(samples.kind.length).fill(NONE);
  const wanted = new WantedCalls(stream, tracked, isWanted);
  return tracked.callOfSample.map((call, row) => wanted.outermost(call, samples.timeMicros[row]));
}

/** Throws if the profile has no tracked calls, and says what to do about it. */
export function checkTracked({ streams, notices }: ProfileData): void {
  if (hasTracked(streams)) return;
  const targets = [...new Set(streams.flatMap(({ track }) => track ?? []))];
  const causes = notices.filter(({ code }) => code === 'target').map(({ message }) => message);
  const advice =
    targets.length > 0
      ? `It was recorded with --track ${targets.join(', ')}, but nothing called that meanwhile.`
      : 'Record with --track http or --track file:function, or wrap a function in track(name, fn).';
  throw new ProfilerError(
    'ERR_PROFILER_NOTHING_TRACKED',
    `The profile has no tracked call. ${causes.join(' ') || advice}`,
  );
}

/** A notice for each name in the filter that no tracked call has. */
export function unmatchedNames(streams: readonly Stream[], { call = [] }: CallFilter): Notice[] {
  const names = trackedNames(streams);
  const listed = names.slice(0, NAMES_TO_LIST).map((name) => `"${name}"`);
  const more = names.length > listed.length ? ` and ${names.length - listed.length} more` : '';
  const known = names.length > 0 ? ` The names are ${listed.join(', ')}${more}.` : '';
  return call
    .filter((name) => !names.includes(name))
    .map((name) => ({ code: 'no-match', message: `No tracked call is named "${name}".${known}` }));
}

/**
 * Warns of a cut-off so short that being sampled may have put calls past it. The signal handler's own time is taken out
 * of a call's duration, but a sample slows the call by more than that.
 */
export function shortCutOff(streams: readonly Stream[], filter: CallFilter): Notice[] {
  const { lowMicros, highMicros } = rangeOf(filter) ?? { lowMicros: 0, highMicros: Infinity };
  const cost = samplingCost(streams);
  if (!cost?.signals) return [];
  const leastMs = (SHORT_CUT_OFF_SAMPLES * cost.handlerMs) / cost.signals;
  if ((lowMicros || highMicros) / 1000 >= leastMs) return [];
  const message =
    `The cut-off is under ${span(leastMs)}, the cost of ${SHORT_CUT_OFF_SAMPLES} samples. Being sampled may be what put some ` +
    'calls past it, so these shares may be biased. Choose a longer one.';
  return [{ code: 'short-cut-off', message }];
}

/** A part knows only its own calls, and so not the call in which an object from an earlier part was born. */
export function carriedCallNotices(streams: readonly Stream[]): Notice[] {
  const hasCarried = streams.some(({ samples, allocations }) =>
    samples.allocation?.some((row) => allocations!.rows.carried[row] === 1),
  );
  const message =
    'Objects that were born before the last file began are left out, as their calls are not known. A label finds them.';
  return hasCarried ? [{ code: 'carried-calls', message }] : [];
}

export function hasTracked(streams: readonly Stream[]): boolean {
  return streams.some((stream) => stream.tracked !== undefined || isConditional(stream));
}

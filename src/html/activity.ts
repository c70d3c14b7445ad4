// What threads were doing over time, in bins.
import { ownerOf } from '../analysis/select/code-owner';
import { bytesAt, countsBytes, slowestRate, timeAt } from '../profile/metric';
import { type FunctionInfo, NONE, type ProfileData, type Stream } from '../profile/model';
import { FunctionKind, SampleKind } from '../profile/records';

/**
 * Whose code ran, or that none did. `unknown` is for what was not read or was lost, and `filtered` for work that the
 * filters leave out. The profiler's own time is in none.
 */
export const CATEGORIES = [
  'program',
  'package',
  'node',
  'native',
  'gc',
  'unknown',
  'filtered',
  'idle',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** Seconds since the first recording began. */
export type Range = readonly [from: number, to: number];

export interface Activity {
  readonly range: Range;
  /** For each of the categories, the seconds or the bytes that its samples stand for in each bin. */
  readonly lanes: readonly Float64Array[];
  /** For bytes: the sum of a bin that is drawn full. Bins of time are all full, as idle time fills them. */
  readonly fullBin?: number;
}

const MOST_BINS = 300;
/** With fewer instants, a bin would show mostly random noise. */
const INSTANTS_PER_BIN = 12;
const BINS_OF_BYTES = 100;

export function categoryOf({ kind, file }: Pick<FunctionInfo, 'kind' | 'file'>): Category {
  if (kind === FunctionKind.javascript) return ownerOf(file ?? '');
  if (kind === FunctionKind.gc) return 'gc';
  return kind >= FunctionKind.omitted ? 'unknown' : 'native';
}

/**
 * Undefined where the innermost JavaScript frame decides the category. V8's builtins, such as property loads, count as
 * the JavaScript that ran them.
 */
function categoryOfKind(kind: number): Category | undefined {
  if (kind === SampleKind.javascript || kind === SampleKind.builtin) return undefined;
  if (kind === SampleKind.gc) return 'gc';
  if (kind === SampleKind.idle) return 'idle';
  return kind > SampleKind.idle ? 'unknown' : 'native';
}

/** When the first recording began, in Unix milliseconds. */
export function originOf(streams: readonly Stream[]): number {
  return streams.reduce((first, stream) => Math.min(first, stream.startedAt), Infinity);
}

export function wholeRange(streams: readonly Stream[], origin = originOf(streams)): Range {
  const endOf = ({ startedAt, durationMicros }: Stream) => (startedAt - origin) / 1e3 + durationMicros / 1e6;
  return [0, streams.reduce((last, stream) => Math.max(last, endOf(stream)), 0)];
}

export function binSums(lanes: Activity['lanes']): Float64Array {
  return lanes[0].map((_, bin) => lanes.reduce((sum, lane) => sum + lane[bin], 0));
}

function binCount(streams: readonly Stream[], [from, to]: Range): number {
  if (countsBytes(streams)) return BINS_OF_BYTES;
  const instants = timeAt(slowestRate(streams), 's').hitsIn(to - from);
  return Math.max(1, Math.min(MOST_BINS, Math.floor(instants / INSTANTS_PER_BIN) || 1));
}

const lanesOfFunctions = new WeakMap<ProfileData['functions'], Uint8Array>();

/** `passing` has the same streams, with a weight of 0 for each sample that the filters leave out. */
export function activityOf(
  { functions, frames, stacks }: ProfileData,
  streams: readonly Stream[],
  origin: number,
  range: Range,
  passing = streams,
): Activity {
  const [from, to] = range;
  const bins = binCount(streams, range);
  const lanes = CATEGORIES.map(() => new Float64Array(bins));
  const laneOfKind = Object.values(SampleKind).map((kind) => CATEGORIES.indexOf(categoryOfKind(kind)!));
  const laneOfFunction =
    lanesOfFunctions.get(functions) ?? Uint8Array.from(functions, (fn) => CATEGORIES.indexOf(categoryOf(fn)));
  lanesOfFunctions.set(functions, laneOfFunction);
  const [native, unknown, filtered] = (['native', 'unknown', 'filtered'] as const).map((name) =>
    CATEGORIES.indexOf(name),
  );
  const laneOfStack = (leaf: number) => {
    let lane = unknown;
    for (let at = leaf; at !== NONE && (at === leaf || lane === native); at = stacks.parent[at])
      lane = laneOfFunction[frames.function[stacks.frame[at]]];
    return lane;
  };
  const binsPerMicro = bins / (to - from) / 1e6;

  for (const [index, stream] of streams.entries()) {
    const { timeMicros, spanMicros, weight, kind, stack } = stream.samples;
    const passingWeight = passing[index].samples.weight;
    const metric = stream.metric ? bytesAt(stream.rate) : timeAt(stream.rate, 's');
    const shiftMicros = 1e3 * (stream.startedAt - origin) - 1e6 * from;
    for (let row = 0; row < kind.length; row++) {
      const start = (timeMicros[row] + shiftMicros) * binsPerMicro;
      const end = start + spanMicros[row] * binsPerMicro;
      if (!(end >= 0 && start < bins) || kind[row] === SampleKind.own) continue;
      let lane = passingWeight[row] === 0 ? filtered : laneOfKind[kind[row]];
      if (lane < 0) lane = laneOfStack(stack[row]);
      const amount = metric.amountOf(weight[row]);
      if (end === start) lanes[lane][Math.floor(start)] += amount;
      else
        for (let bin = Math.max(0, Math.floor(start)); bin < Math.min(bins, end); bin++)
          lanes[lane][bin] += (amount * (Math.min(end, bin + 1) - Math.max(start, bin))) / (end - start);
    }
  }
  return { range, lanes, ...(countsBytes(streams) && { fullBin: Math.max(...binSums(lanes)) }) };
}

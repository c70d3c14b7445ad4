import type { MemoryMetric } from '../../profile/memory';
import { tellsTime, weightAt } from '../../profile/metric';
import type { Clock, Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { hull, stretchOf } from '../../profile/stretch';
import { isImported, lacks } from '../../profile/unknowns';
import { isConditional } from '../select/call-filter';
import { givesApproximateNumbers, type OtherInstants } from '../select/tally';
import { type CpuUse, cpuUse, groupStreams, type SamplingCost, samplingCost } from '../select/usage';
import { byKind, byState, type HitsByKind, type HitsByState, weightWhere } from '../shares/breakdown';
import { ByteMeter, type Bytes } from '../shares/bytes';
import { type Leaf, leavesOutsideJavaScript } from '../shares/leaves';
import type { Selection } from '../shares/selection';
import { StackFlag } from '../shares/stack-facts';
import { type UnplacedFunction, unplacedFunctionsOf } from './unplaced';

export interface ThreadSummary {
  /** The machine's name, if it was recorded. */
  host: string | null;
  pid: number;
  /** 0 is the main thread. */
  threadId: number;
  /** The entry script. */
  main: string | null;
  /** Node's version. */
  node: string | null;
  engine: string;
  /** Samples a second. Null for bytes. */
  rate: number | null;
  /** Unix time in milliseconds. */
  startedAt: number;
  durationMs: number;
  /** Whether its recording has no end, because the process was killed or still running. */
  cutOff: boolean;
}

/** The keys that an overview has only under a metric of memory. */
interface MemoryOverview extends Bytes {
  metric: MemoryMetric;
  /** The bytes that one hit stands for: the unit of `samples` and of all `hits`. Null if nothing was recorded. */
  bytesPerHit: number | null;
  /** How many of the counted allocations were sampled, which for an import is an estimate. A large one is worth many hits. */
  sampledAllocations: number;
}

/** All that a report says apart from its sites. */
export interface Overview extends Partial<MemoryOverview> {
  /** 'native', 'v8-profiler-next', 'inspector', an imported format, or 'mixed'. Null if nothing was recorded. */
  engine: string | null;
  /** Whether a fallback engine or another tool recorded any of it, or the system kept time poorly. */
  approximate: boolean;
  /** This, `rate`, `idleFraction`, `speedupOf` and `cpu` are null for bytes. */
  clock: Clock | null;
  /** Samples a second, the slowest if they differ. `samples` over this estimates the seconds of busy time. */
  rate: number | null;
  /** The denominator of every share. Counts of samples are weighted, and can be fractional. */
  samples: number;
  /** Idle instants over all instants but the profiler's own. */
  idleFraction: number | null;
  /** The time that a speedup shrinks. */
  speedupOf: 'run' | 'busy time' | 'CPU time' | 'sampled CPU time' | 'selected time' | null;
  /** Busy samples in the chosen threads and time that the other filters left out. Null without a filter. */
  filteredOut: number | null;
  /** What became of each sampling instant. `placed` and `unplaced` add up to `samples`. */
  instants: { placed: number; unplaced: number } & OtherInstants;
  /** The share of samples in which every JavaScript frame above the innermost has a column. */
  callerColumnFraction: number | null;
  /** The samples by what ran. */
  kinds: HitsByKind;
  /** The samples by the thread's state. For bytes, all are `unknown`. */
  states: HitsByState;
  /** The samples with no JavaScript frame, and what ran in them. */
  outsideJavaScript: { hits: number; leaves: Leaf[] };
  /** The functions that were seen at an unknown position. */
  unplacedFunctions: UnplacedFunction[];
  /** CPU time by kind of thread. Null under a filter other than time, process and `hide`. */
  cpu: CpuUse | null;
  /** What the profiler took. With a range of time, it is of the files that lie wholly inside. */
  cost: SamplingCost | null;
  /** The first start and the last end of what is counted, in Unix milliseconds. Null if the samples have no times. */
  period: { from: number; to: number } | null;
  /** How many there are. */
  processes: number;
  threads: ThreadSummary[];
}

/** A speedup is of the whole run only if the samples stand for at least this share of it. */
const WHOLE_RUN_SHARE = 0.95;

function summarizeThread(streams: readonly Stream[]): ThreadSummary {
  const { host = null, pid, threadId, main = null, node = null, engine, metric } = streams[0];
  const rate = metric ? null : streams[0].rate;
  const startedAt = stretchOf(streams[0]).from;
  const durationMs = streams.reduce((sum, stream) => sum + stream.durationMicros, 0) / 1000;
  const cutOff = streams.some((stream) => !stream.ended && !stream.inProgress);
  return { host, pid, threadId, main, node, engine, rate, startedAt, durationMs, cutOff };
}

export function engineOf(streams: readonly Stream[]): string | null {
  const engine = streams.at(0)?.engine ?? null;
  return streams.every((stream) => stream.engine === engine) ? engine : 'mixed';
}

function speedupOf(
  { unsampled, clock }: Selection,
  isFiltered: boolean,
  isWholeRun: boolean,
): Overview['speedupOf'] {
  if (unsampled) return 'CPU time';
  if (isFiltered) return 'selected time';
  if (isWholeRun) return 'run';
  return clock === 'cpu' ? 'sampled CPU time' : 'busy time';
}

/** The pool's samples that a filter left out. They are no part of the threads' own time. */
function poolHitsLeftOut({ streams, tally, clock }: Selection): number {
  if (clock !== 'cpu') return 0;
  const all = streams.reduce(
    (sum, stream) =>
      sum + weightAt(tally.rate, stream) * (stream.pool?.rows.instants.reduce((a, b) => a + b, 0) ?? 0),
    0,
  );
  return all - weightWhere(tally, tally.kind, SampleKind.pool);
}

function overviewOfSamples(selection: Selection): Overview {
  const { streams, tally, clock } = selection;
  // A conditional capture leaves samples out, as a filter does, but does not record how many.
  const isPartial = streams.some(isConditional);
  const filteredOut = isPartial ? 0 : selection.filteredOut;
  const { samples, others } = tally;
  const threads = groupStreams(streams, 'thread').map(summarizeThread);
  const timed = streams.filter((stream) => stream.durationMicros > 0);
  const unplaced = selection.weightFlagged(StackFlag.unpositioned | StackFlag.unreadable);
  const withoutColumns = selection.weightFlagged(StackFlag.callerLacksColumn | StackFlag.unreadable);
  const maybeJavaScript = selection.weightFlagged(StackFlag.hasJavaScript | StackFlag.unreadable);
  const kinds = byKind(tally, (column, value) => weightWhere(tally, column, value));
  const counted = samples - kinds.pool + others.dropped + others.missed;
  const hostInstants =
    counted +
    (filteredOut ? filteredOut - poolHitsLeftOut(selection) : 0) +
    others.idle +
    others.offCpu +
    others.maybeOnCpu;
  const isWholeRun =
    threads.length === 1 &&
    !lacks(streams, 'idle') &&
    counted >= WHOLE_RUN_SHARE * (hostInstants + kinds.pool);
  return {
    engine: engineOf(streams),
    approximate: streams.some(givesApproximateNumbers),
    clock,
    rate: tellsTime(streams) ? tally.rate : null,
    samples,
    idleFraction:
      hostInstants > 0 && !isPartial && !lacks(streams, 'idle') ? others.idle / hostInstants : null,
    speedupOf: speedupOf(selection, filteredOut !== null, isWholeRun),
    filteredOut,
    instants: { placed: samples - unplaced, unplaced, ...others },
    callerColumnFraction: samples > 0 ? 1 - withoutColumns / samples : null,
    kinds,
    states: byState(tally, (column, value) => weightWhere(tally, column, value)),
    outsideJavaScript: { hits: samples - maybeJavaScript, leaves: leavesOutsideJavaScript(selection) },
    unplacedFunctions: unplacedFunctionsOf(selection),
    cpu: selection.keeps === 'processes' && !isPartial ? cpuUse(streams, selection.data.streams) : null,
    cost: samplingCost(streams),
    period: timed.length > 0 && !lacks(streams, 'times') ? hull(timed.map(stretchOf)) : null,
    processes: groupStreams(streams, 'process').length,
    threads,
  };
}

function sampledIn(stream: Stream): number {
  const { weight, allocation } = stream.samples;
  if (!isImported(stream)) return weight.reduce((sum, hits) => sum + Number(hits > 0), 0);
  // An imported row is a sum. It had about one sample for each hit, but no more than one for each object.
  const objectsAt = (row: number) => stream.allocations!.rows.objects[allocation![row]] || Infinity;
  return Math.round(weight.reduce((sum, hits, row) => sum + Math.min(hits, objectsAt(row)), 0));
}

export function overviewOf(selection: Selection): Overview {
  const overview = overviewOfSamples(selection);
  const { memoryMetric, metric, streams } = selection;
  if (!memoryMetric) return overview;
  return {
    metric: memoryMetric,
    ...ByteMeter.of(selection)!.total,
    bytesPerHit: metric && Math.round(metric.amountOf(1)),
    sampledAllocations: streams.reduce((sum, stream) => sum + sampledIn(stream), 0),
    ...overview,
    ...{ clock: null, rate: null, idleFraction: null, speedupOf: null, cpu: null },
  };
}

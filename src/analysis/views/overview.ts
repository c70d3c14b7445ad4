import { tellsTime } from '../../profile/metric';
import type { Clock, Stream } from '../../profile/model';
import { hull, stretchOf } from '../../profile/stretch';
import { lacks } from '../../profile/unknowns';
import { isConditional } from '../select/call-filter';
import { isApproximate, type OtherInstants } from '../select/tally';
import { type CpuUse, cpuUse, groupStreams, type SamplingCost, samplingCost } from '../select/usage';
import { byKind, byState, type HitsByKind, type HitsByState, weightWhere } from '../shares/breakdown';
import { unpositionedFrames } from '../shares/call-sites';
import { type Leaf, leavesOutsideJavaScript } from '../shares/leaves';
import type { Selection } from '../shares/selection';
import { StackFlag } from '../shares/stack-facts';

export interface ThreadSummary {
  host: string | null;
  pid: number;
  threadId: number;
  main: string | null;
  node: string | null;
  engine: string;
  rate: number;
  startedAt: number;
  durationMs: number;
  cutOff: boolean;
}

/** A function that was on the stack at no known position. */
export interface UnplacedFunction {
  function: string;
  file: string | null;
  line: number | null;
  hits: number;
}

/** All that a report says apart from its sites. docs/reports.md describes each key. */
export interface Overview {
  engine: string | null;
  approximate: boolean;
  clock: Clock;
  rate: number | null;
  samples: number;
  idleFraction: number | null;
  speedupOf: 'run' | 'busy time' | 'CPU time' | 'selected time';
  filteredOut: number | null;
  instants: { placed: number; unplaced: number } & OtherInstants;
  callerColumnFraction: number | null;
  kinds: HitsByKind;
  states: HitsByState;
  outsideJavaScript: { hits: number; leaves: Leaf[] };
  unplacedFunctions: UnplacedFunction[];
  cpu: CpuUse | null;
  cost: SamplingCost | null;
  /** The first start and the last end of what is counted, as Unix time in milliseconds. */
  period: { from: number; to: number } | null;
  processes: number;
  threads: ThreadSummary[];
}

/** A speedup is of the whole run only if the samples stand for at least this share of it. */
const WHOLE_RUN_SHARE = 0.95;

function summarizeThread(streams: readonly Stream[]): ThreadSummary {
  const { host = null, pid, threadId, main = null, node = null, engine, rate } = streams[0];
  const startedAt = stretchOf(streams[0]).from;
  const durationMs = streams.reduce((sum, stream) => sum + stream.durationMicros, 0) / 1000;
  const cutOff = streams.some((stream) => !stream.ended && !stream.inProgress);
  return { host, pid, threadId, main, node, engine, rate, startedAt, durationMs, cutOff };
}

function unplacedFunctions(selection: Selection): UnplacedFunction[] {
  const hits = unpositionedFrames(selection).hits(selection.totals);
  return selection.data.functions
    .flatMap(({ name, file, line }, fn) =>
      hits[fn] > 0 ? { function: name, file, line, hits: hits[fn] } : [],
    )
    .sort((a, b) => b.hits - a.hits);
}

export function engineOf(streams: readonly Stream[]): string | null {
  const engine = streams.at(0)?.engine ?? null;
  return streams.every((stream) => stream.engine === engine) ? engine : 'mixed';
}

export function overviewOf(selection: Selection): Overview {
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
  const counted = samples + others.dropped + others.missed;
  const hostInstants = counted + (filteredOut ?? 0) + others.idle + others.offCpu + others.maybeOnCpu;
  const isWholeRun =
    threads.length === 1 && !lacks(streams, 'idle') && counted >= WHOLE_RUN_SHARE * hostInstants;
  return {
    engine: engineOf(streams),
    approximate: streams.some(isApproximate),
    clock,
    rate: tellsTime(streams) ? tally.rate : null,
    samples,
    idleFraction:
      hostInstants > 0 && !isPartial && !lacks(streams, 'idle') ? others.idle / hostInstants : null,
    speedupOf:
      filteredOut !== null
        ? 'selected time'
        : isWholeRun
          ? 'run'
          : clock === 'cpu'
            ? 'CPU time'
            : 'busy time',
    filteredOut,
    instants: { placed: samples - unplaced, unplaced, ...others },
    callerColumnFraction: samples > 0 ? 1 - withoutColumns / samples : null,
    kinds: byKind(tally, (column, value) => weightWhere(tally, column, value)),
    states: byState(tally, (column, value) => weightWhere(tally, column, value)),
    outsideJavaScript: { hits: samples - maybeJavaScript, leaves: leavesOutsideJavaScript(selection) },
    unplacedFunctions: unplacedFunctions(selection),
    cpu: filteredOut === null ? cpuUse(streams, selection.data.streams) : null,
    cost: samplingCost(streams),
    period: timed.length > 0 && !lacks(streams, 'times') ? hull(timed.map(stretchOf)) : null,
    processes: groupStreams(streams, 'process').length,
    threads,
  };
}

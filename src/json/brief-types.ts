// What `--brief` prints. Each key has the place and the meaning that it has in the whole JSON.
import type { PoolAccount, PoolSite } from '../analysis/bottleneck/pool-account';
import type { CallComparison, CallGroup, ComparedSite } from '../analysis/calls/comparison';
import type { HeldUp, Holder } from '../analysis/calls/held-up';
import type { NamedCalls } from '../analysis/calls/summary';
import type { AwaitSite, Waiting } from '../analysis/calls/waiting';
import type { AnyChange, ByteChange, Change, DiffOf, Gate } from '../analysis/diff/result';
import type { Finding } from '../analysis/findings/findings';
import type { Allocator } from '../analysis/memory/allocators';
import type { Leak } from '../analysis/memory/leaks';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import type { CallSite } from '../analysis/shares/call-sites';
import type { SourceSite } from '../analysis/shares/source-site';
import type { StallCause } from '../analysis/stalls/causes';
import type { Stall, Stalls, StallSummary } from '../analysis/stalls/stalls';
import type { CauseRow } from '../analysis/views/causes';
import type { ThreadSummary } from '../analysis/views/overview';
import type { RawSample, SampledFrame } from '../analysis/views/random-samples';
import type { StartUp } from '../analysis/views/startup';
import type { Bottleneck } from '../phrases/bottleneck';
import type { Bounded } from './bounded';
import type { ReportKeys, Samples } from './types';

type Place = keyof SourceSite;

export interface BriefFinding extends Pick<Finding, 'rank' | 'inside'> {
  site: Pick<
    CallSite,
    | Place
    | 'fraction'
    | 'interval'
    | 'speedup'
    | 'speedupInterval'
    | 'bytes'
    | 'bytesInterval'
    | 'inferred'
    | 'candidates'
  >;
  /** Only if the samples show why V8 is slow there: the largest cause. */
  why?: Pick<CauseRow, 'cause' | 'cure'>[];
}

export interface BriefWaiting extends Pick<Waiting, 'totalMs' | 'runningMs' | 'waitingMs'> {
  /** Where the calls waited longest. */
  awaits: Pick<AwaitSite, 'site' | 'fraction' | 'times'>[];
  /** The part of the waits in which the thread ran other work, and the site that ran most then. */
  heldUp: (Pick<HeldUp, 'fraction' | 'interval'> & { sites: Omit<Holder, 'below'>[] }) | null;
}

export interface BriefComparison extends Pick<CallComparison, 'names' | 'mostlyWaited'> {
  /** Only for a conditional capture: its conditions. The report is then of the captured calls, and not of the run. */
  until?: string[];
  chosen: Pick<CallGroup, 'duration' | 'calls' | 'meanMs'> & { waiting: BriefWaiting | null };
  typical: Pick<CallGroup, 'duration' | 'calls' | 'meanMs'> | null;
  /** In order of the time that each adds to a call. */
  sites: Omit<ComparedSite, 'below'>[];
}

export interface BriefStallSummary extends Pick<
  StallSummary,
  'overMs' | 'count' | 'totalMs' | 'longestMs' | 'samples' | 'states'
> {
  /** The sites most worth changing, over all the stalls. */
  causes: Omit<StallCause, 'path' | 'hits'>[];
}

export interface BriefGroup extends Pick<ReportKeys, 'samples'> {
  /** The first thread of the group. */
  threads: Pick<ThreadSummary, 'host' | 'pid' | 'threadId'>[];
  /** Its first finding. */
  findings: BriefFinding[];
}

/** Each is there only if its view was asked for. With no view, `spans` and `tests` are there if the profile has any. */
export type BriefViews = Pick<
  ReportKeys,
  | 'labels'
  | 'spans'
  | 'traces'
  | 'tests'
  | 'testFiles'
  | 'types'
  | 'causes'
  | 'view'
  | 'callers'
  | 'callees'
  | 'tree'
>;

export interface BriefReport
  extends
    BriefViews,
    Pick<
      ReportKeys,
      | 'engine'
      | 'approximate'
      | 'metric'
      | 'bytes'
      | 'bytesInterval'
      | 'clock'
      | 'samples'
      | 'idleFraction'
      | 'speedupOf'
      | 'filteredOut'
      | 'notices'
      | 'remarks'
      | 'worthShowing'
    > {
  /** What limits the run. */
  bottleneck: Pick<Bottleneck, 'kind' | 'message'> | null;
  /** Only for a memory profile. If `memory.judgedMs` is 0, an empty list says nothing. */
  leaks?: Omit<Leak, 'types'>[];
  /** Only for a memory profile. */
  memory?: Pick<MemoryAccount, 'judgedMs' | 'allocatedBytes'> & {
    allocators: Pick<Allocator, 'site' | 'bytes' | 'bytesInterval'>[];
  };
  /** Only for chosen or captured calls: why they took as long as they did. */
  calls?: BriefComparison;
  /** Only if the thread pool did enough work to matter. */
  pool?: Pick<PoolAccount, 'fullFraction'> & {
    sites: Pick<PoolSite, 'site' | 'jobs' | 'queuedMs' | 'runningMs'>[];
  };
  /** The call sites most worth changing. Those past `worthShowing` are left out. */
  findings: BriefFinding[];
  /** Only if the event loop stalled after start-up. */
  stalls?: BriefStallSummary;
  /** Only for a server whose start-up is in no finding. */
  startup?: Pick<StartUp, 'durationMs' | 'fraction'>;
  /** Only with `--split`: the threads or processes with the most samples. */
  groups?: BriefGroup[];
}

export interface BriefCalls extends Pick<ReportKeys, 'notices'> {
  /** Most time first. */
  names: (Pick<
    NamedCalls,
    'name' | 'count' | 'open' | 'totalMs' | 'meanMs' | 'longestMs' | 'quantiles' | 'outliers' | 'slowRange'
  > & {
    waiting: BriefWaiting | null;
  })[];
}

export interface BriefStalls extends BriefStallSummary, Pick<Stalls, 'recordedMs' | 'notices'> {
  /** Longest first, each with its largest site. */
  stalls: (Pick<Stall, 'startedAt' | 'ms' | 'atMostMs' | 'pid' | 'threadId' | 'startUp' | 'ongoing'> & {
    sites: Pick<CallSite, Place | 'fraction'>[];
  })[];
}

export interface BriefSamples extends Pick<Samples, 'notices'> {
  /** Each has its innermost frames. Those of Node's own code are the first to be left out. */
  samples: (Pick<RawSample, 'kind' | 'state' | 'type' | 'size'> & {
    frames: Pick<SampledFrame, Place | 'seenIn'>[];
  })[];
}

export interface BriefDiff<Of extends AnyChange> extends Omit<DiffOf<Of>, 'sites' | 'gate'> {
  /** The verdict and the gate's result, as sentences. */
  summary: string;
  /** Present if a gate was asked for. */
  gate?: Omit<Gate<Of>, 'sites'>;
}

/** What `profiler report --json --brief` prints. */
export type BriefReportJson = Bounded<BriefReport>;
/** What `profiler calls --json --brief` prints. */
export type BriefCallsJson = Bounded<BriefCalls>;
/** What `profiler stalls --json --brief` prints. */
export type BriefStallsJson = Bounded<BriefStalls>;
/** What `profiler samples --json --brief` prints. */
export type BriefSamplesJson = Bounded<BriefSamples>;
/** What `profiler diff` and `profiler compare` print for time with `--json --brief`. */
export type BriefDiffJson = Bounded<BriefDiff<Change>>;
/** What they print for bytes. */
export type BriefMemoryDiffJson = Bounded<BriefDiff<ByteChange>>;

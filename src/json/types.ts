// The JSON of each command. The package publishes these types, and documents.ts and diff.ts return them.
import type { PoolAccount } from '../analysis/bottleneck/pool-account';
import type { CallComparison } from '../analysis/calls/comparison';
import type { Calls } from '../analysis/calls/summary';
import type { Diff, MemoryDiff } from '../analysis/diff/result';
import type { Finding } from '../analysis/findings/findings';
import type { Remark } from '../analysis/findings/remark';
import type { CollectionSummary } from '../analysis/memory/collection-summary';
import type { Leak } from '../analysis/memory/leaks';
import type { MemoryAccount } from '../analysis/memory/memory-account';
import type { CallSite } from '../analysis/shares/call-sites';
import type { Stalls, StallSummary } from '../analysis/stalls/stalls';
import type { CauseRow } from '../analysis/views/causes';
import type { LabelRow } from '../analysis/views/labels';
import type { Neighbours } from '../analysis/views/neighbours';
import type { Overview } from '../analysis/views/overview';
import type { RawSample } from '../analysis/views/random-samples';
import type { SpanRow, TraceRow } from '../analysis/views/spans';
import type { StartUp } from '../analysis/views/startup';
import type { TimedFile, TimedTest } from '../analysis/views/tests';
import type { TreeRow } from '../analysis/views/trees';
import type { TypeRow } from '../analysis/views/types';
import type { ViewRow } from '../analysis/views/views';
import type { Bottleneck } from '../phrases/bottleneck';
import type { Notice } from '../profile/model';
import type { Bounded } from './bounded';

/** A report on one set of samples. */
export interface ReportKeys extends Overview {
  /** What limits the run. Null for bytes, under a coarse CPU clock, or if too little was recorded. */
  bottleneck: Bottleneck | null;
  /** What to know before trusting the numbers. */
  notices: Notice[];
  /** Observations about the program as a whole. */
  remarks: Remark[];
  /** Garbage collection. Null for bytes, or if no sample fell in a collection. */
  collections: CollectionSummary | null;
  /** Only for a memory profile: the sites whose live bytes keep growing, fastest first. */
  leaks?: Leak[];
  /** Only for a memory profile: what was allocated, and what was alive over time. */
  memory?: Omit<MemoryAccount, 'leaks' | 'notices'>;
  /**
   * The stalls after start-up on main threads that serve an event loop, with only their first cause. Null if there are
   * none, for bytes, or under a filter that stalls cannot apply.
   */
  stalls: StallSummary | null;
  /** A server's start-up, whose samples are in no finding. Null if none was set apart. */
  startup: StartUp | null;
  /** What the thread pool did. Null if no job passes the filters, and for bytes. */
  pool: PoolAccount | null;
  /**
   * If present, only this many of the first findings explain how long things took. It is 0 if the chosen calls mostly
   * waited, or if the thread only waits for the pool.
   */
  worthShowing?: number;
  /** The call sites most worth changing, in order: five, unless `--top` asks for another number. */
  findings: Finding[];
  /** Only if a sample has a label, or with `--by label`. By key, and within a key most samples first. */
  labels?: LabelRow[];
  /** Only if a sample has a span, or with `--by span`. Most samples first. */
  spans?: SpanRow[];
  /** Only with `--by trace`. Most samples first. */
  traces?: TraceRow[];
  /** Only if tests were timed, or with `--by test`. Slowest first. */
  tests?: TimedTest[];
  /** The files of those tests, slowest first. */
  testFiles?: TimedFile[];
  /** Only with `--by type`. Most bytes first. */
  types?: TypeRow[];
  /** Why V8 is slow, largest cause first. Only if a sample has a cause, or with `--by cause`. */
  causes?: CauseRow[];
  /** Only with `--by site`, `function`, `line`, `file` or `package`, `--sort` or `--parents`. */
  view?: ViewRow[];
  /** Only with `--callers`. */
  callers?: Neighbours;
  /** Only with `--callees`. */
  callees?: Neighbours;
  /** Only with `--tree`. Rows are in reading order: each is followed by its children. */
  tree?: TreeRow[];
  /** Every call site that was sampled, most hits first. */
  sites: CallSite[];
  /** Only with `--call` or `--duration`, or of a conditional capture: the chosen calls beside typical ones. */
  calls?: CallComparison;
}

export interface WholeReport extends ReportKeys {
  /** Only with `--split`: a report for each thread or process. */
  groups?: ReportKeys[];
}

export interface Samples {
  /** What to know about the files that were read. */
  notices: readonly Notice[];
  /** Whole stacks, picked at random. */
  samples: RawSample[];
}

/** What `profiler report --json` prints. */
export type ReportJson = Bounded<WholeReport>;
/** What `profiler calls --json` prints. */
export type CallsJson = Bounded<Calls>;
/** What `profiler stalls --json` prints. */
export type StallsJson = Bounded<Stalls>;
/** What `profiler samples --json` prints. */
export type SamplesJson = Bounded<Samples>;
/** What `profiler diff --json` and `profiler compare --json` print for time. */
export type DiffJson = Bounded<Diff>;
/** What they print for bytes. */
export type MemoryDiffJson = Bounded<MemoryDiff>;

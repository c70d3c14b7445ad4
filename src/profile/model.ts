// The one model behind every view. Readers build it; analysis and reports only read it.
import type { TrackedCalls } from './calls';
import type { CountGroup } from './counts';
import type { Allocations, FullCollection, MemoryMetric, MetricName } from './memory';
import type { PoolWork } from './pool';
import type { FunctionKind, Timing, Usage } from './records';
import type { UsageLog } from './usage-log';
import type { TestRunInfo } from './tests';
import type { SpanTable } from './traces';

/** In an index column: no row. */
export const NONE = -1;

export type Clock = 'wall' | 'cpu';

/** Other tools' formats that can be both written and read. */
export const EXCHANGE_FORMATS = ['cpuprofile', 'pprof', 'speedscope', 'folded', 'heapprofile'] as const;
export type ExchangeFormat = (typeof EXCHANGE_FORMATS)[number];
/** Where a folder holds several, the earliest in this list is read. A trace is that of Chrome's DevTools. */
export const IMPORT_FORMATS = ['trace', ...EXCHANGE_FORMATS] as const;
export type ImportFormat = (typeof IMPORT_FORMATS)[number];

/**
 * What an imported file may leave unknown: the order of its samples, their times, their number, their rate, and idle
 * time.
 */
export const UNKNOWNS = ['order', 'times', 'counts', 'rate', 'idle'] as const;
export type Unknown = (typeof UNKNOWNS)[number];

export interface FunctionInfo {
  readonly kind: FunctionKind;
  readonly name: string;
  /** Where a JavaScript function starts, after source maps. 1-based. */
  readonly file: string | null;
  readonly line: number | null;
  readonly column: number | null;
  readonly library: string | null;
}

/**
 * What repeats at a site, going by its source. It `iterates` if it calls an array's method that loops, such as `find`.
 * Otherwise it is `in-loop` if a loop of its own function surrounds it.
 */
export const REPETITIONS = ['none', 'in-loop', 'iterates'] as const;
export type Repetition = (typeof REPETITIONS)[number];

/** What the source adds to a site of V8's own profiler, which knows the calling function but not the call. */
export interface Inference {
  /** Whether the position was worked out from the source. */
  isInferred: boolean;
  /** If the site stands for calls that cannot be told apart, their positions. */
  candidates: { readonly file: string; readonly line: number; readonly column: number | null }[];
  /** Whether its samples may be in a builtin that it calls, to which that profiler gives no frame. */
  hidesCall: boolean;
}

/** A position in JavaScript at which a frame stood, after source maps. 1-based. */
export interface SiteInfo {
  readonly file: string;
  readonly line: number;
  readonly column: number | null;
  readonly function: number;
  /** The call's source text, if it was saved. The first call for a script may parse it. */
  readonly text: () => string | null;
  /** The text of the whole file, if it was saved. */
  readonly fileText: () => string | null;
  /** Where the call lies in `fileText`, as UTF-16 offsets. This may parse too. */
  readonly extent: () => { readonly start: number; readonly end: number } | null;
  /** Null without the source or the column. This may parse too. */
  readonly repetition: () => Repetition | null;
  /** True if it is known without parsing that `repetition` is not 'iterates'. */
  readonly neverIterates?: () => boolean;
  readonly inference?: Readonly<Inference>;
}

export interface FrameTable {
  readonly function: Int32Array;
  /** NONE for a frame that is not JavaScript, or whose position is unknown. */
  readonly site: Int32Array;
  readonly precision: Uint8Array;
  /** 1 for a caller that was suspended at an `await`. */
  readonly awaiting: Uint8Array;
}

/** Row i is the stack that adds `frame[i]` under the stack `parent[i]`. */
export interface StackTable {
  readonly frame: Int32Array;
  /** Below i, so a forward pass meets callers first; NONE at a root. */
  readonly parent: Int32Array;
}

/**
 * A `Uint16Array` or a `Float64Array`. Recorded weights are small whole numbers, and take a quarter of the memory as
 * such. `map` is left out, since it would cut its results to whole numbers: map a `Float64Array` copy.
 */
export interface Weights extends ArrayLike<number>, Iterable<number> {
  forEach(visit: (weight: number, row: number) => void): void;
  some(test: (weight: number, row: number) => unknown): boolean;
  reduce(add: (sum: number, weight: number, row: number) => number, initial: number): number;
}

export interface SampleTable {
  /** Since the stream began. */
  readonly timeMicros: Float64Array;
  readonly stack: Int32Array;
  readonly kind: Uint8Array;
  readonly state: Uint8Array;
  /** How many sampling instants the row stands for. They lie between its time and its time plus its span. */
  readonly weight: Weights;
  readonly spanMicros: Float64Array;
  /** The context id of the tracked call that was current, or 0. Ids are numbered within the stream. */
  readonly context: Uint32Array;
  /** 1 if the event loop has begun another poll since the sample before. Absent if all are 0. */
  readonly newTurn?: Uint8Array;
  /** A row of `ProfileData.labelSets`. Absent if all are 0. */
  readonly labelSet?: Uint32Array;
  /** A row of the stream's `spans`. Absent if it has none. */
  readonly span?: Uint32Array;
  /** For a busy sample, the innermost row of the stream's `tests` that it belongs to, or NONE. Absent without tests. */
  readonly testRun?: Int32Array;
  /** The `Tier` of the innermost JavaScript frame. Absent if it was not recorded. */
  readonly tier?: Uint8Array;
  /** A `Cause`, or 0. Absent if causes were not recorded. */
  readonly cause?: Uint8Array;
  /** A `Sign`. Only while a file is being read: `cause` then takes its place. */
  readonly sign?: Uint8Array;
  /** The variance of a row's weight, over that weight. Absent if all are 1, as they are for samples of time. */
  readonly dispersion?: Float64Array;
  /** For samples that were made from allocations: the row of each in the stream's `allocations`. */
  readonly allocation?: Int32Array;
}

/** Values by key, in the order of the keys. */
export type LabelSet = ReadonlyMap<string, string>;

export interface StreamDescription {
  readonly engine: string;
  readonly engineReason?: string;
  /** Only an imported stream has this. */
  readonly unknown?: readonly Unknown[];
  /** The weight of one sample in the file, for an import whose weights are fractions of samples. By default, 1. */
  readonly sampleWeight?: number;
  /** Shared by the two streams that hold the wall column and the CPU column of one imported file. */
  readonly columnOf?: string;
  readonly rate: number;
  readonly clock: Clock;
  readonly sources: boolean;
  /** The machine's name. */
  readonly host?: string;
  readonly pid: number;
  readonly parentPid?: number;
  readonly threadId: number;
  /** Unix time in milliseconds. */
  readonly startedAt: number;
  readonly node?: string;
  readonly platform?: string;
  readonly arch?: string;
  readonly cwd?: string;
  readonly main?: string;
  /** The folder that the profiler's own code ran from. */
  readonly home?: string;
  /** Shared by the streams of one run, where a file may hold several runs. */
  readonly run?: string;
  /** How often a benchmark called its function. */
  readonly iterations?: number;
  /**
   * The condition of a conditional capture. Such a stream has samples only from while a captured call was open, or
   * just before.
   */
  readonly until?: string;
  /** The targets of `--track`, as given. */
  readonly track?: readonly string[];
  /** Whether calls were being counted during sampling, which distorts the stream's times. */
  readonly counting?: boolean;
  /** Shared by the parts of one thread's rotating recording. */
  readonly series?: string;
  /** The part's number in its series, from 0. */
  readonly part?: number;
  /** The period of rotation, in milliseconds. */
  readonly rotate?: number;
  /** Whether the samples mark where each turn of the event loop begins. */
  readonly turns?: boolean;
  /** Whether the jobs that it queued for the thread pool were followed. */
  readonly followsPool?: boolean;
  /** False if Node was started with a flag that limits V8's optimizer. */
  readonly optimizes?: boolean;
  /** The mean bytes between sampled allocations. Absent if none were sampled. */
  readonly memoryGap?: number;
  /** With `memoryGap`: what the stream can count, with its default first. Absent if it can count every metric. */
  readonly metrics?: readonly MetricName[];
  /** Why allocations were not sampled, though that was asked for. */
  readonly memoryReason?: string;
  /** Whether spans were asked for. */
  readonly traces?: boolean;
}

/** In Unix milliseconds. An open end is infinite. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** One thread, recorded at one rate over one stretch of time. */
export interface Stream extends StreamDescription {
  readonly id: string;
  readonly samples: SampleTable;
  readonly durationMicros: number;
  /** False if it was cut off. */
  readonly ended: boolean;
  /** True for a part that has no end record and may still be being written. */
  readonly inProgress?: boolean;
  /**
   * Set if a range of time has cut the stream. `durationMicros` then counts from `fromMicros`, and `whole` is the
   * uncut extent.
   */
  readonly clip?: { readonly fromMicros: number; readonly whole: Stretch };
  /** The last totals recorded. */
  readonly usage: Usage | null;
  /** Absent if there is no usage record. Unlike `usage`, it stays in a stream that a range of time has cut. */
  readonly usageLog?: UsageLog;
  /** Absent unless the native engine measured it. */
  readonly timing?: Timing;
  /** What the engine wanted the reader to know. */
  readonly notices: readonly string[];
  /** Absent if nothing was tracked. */
  readonly tracked?: TrackedCalls;
  /** The runs of test files and tests, in the order in which they began. Absent if there were none. */
  readonly tests?: readonly TestRunInfo[];
  /** Absent if no sample has a span. */
  readonly spans?: SpanTable;
  /** The names that spans were given after they were sampled. Only the merger sees them. */
  readonly renames?: SpanTable;
  /** Absent if no job was followed. */
  readonly pool?: PoolWork;
  /** Present if the description has a `memoryGap`. */
  readonly allocations?: Allocations;
  /** In order of time. Absent if there was none. */
  readonly collections?: readonly FullCollection[];
  /** Set if `samples` have been made from the allocations, to count this metric. `rate` is then samples a byte. */
  readonly metric?: MemoryMetric;
  /**
   * On the part that counts what is retained: only objects born before this Unix time count. It is Infinity if objects
   * count that no full collection has checked.
   */
  readonly retainedBefore?: number;
  /** For an import that also measured CPU time: the stream that takes this one's place under the CPU clock. */
  readonly cpuColumn?: Stream;
}

/** Something to know before trusting the numbers. */
export interface Notice {
  /** Stable, unlike the message. */
  readonly code: string;
  readonly message: string;
  /** It could not change what a reader concludes. Outputs for people fold all such notices into one line. */
  readonly minor?: true;
}

/** A script whose positions may not be those of the user's files. */
export interface SourceFault {
  /**
   * `map`: its source map is missing or faulty. Otherwise its text is not that of its file: a loader has `rewritten`
   * it, or the file was `edited` during the recording.
   */
  readonly kind: 'map' | 'rewritten' | 'edited';
  readonly file: string;
  /** What is wrong with the map, in whole sentences. Empty for the other kinds. */
  readonly message: string;
  /** The rows of `frames` that it affects. */
  readonly frames: readonly number[];
}

export interface ProfileData {
  readonly streams: readonly Stream[];
  readonly functions: readonly FunctionInfo[];
  readonly sites: readonly SiteInfo[];
  readonly frames: FrameTable;
  readonly stacks: StackTable;
  /** Set if a filter has hidden frames: 1 for each row of `frames` that called one, and now has its time. */
  readonly callsHidden?: Uint8Array;
  /** Absent if no calls were counted. */
  readonly counts?: readonly CountGroup[];
  /** The rows of `functions` that were seen to be called by a wrapper from `track()`. */
  readonly trackedFunctions?: readonly number[];
  /** Each distinct set once; row 0 is the empty set. Absent if no stream defines one. */
  readonly labelSets?: readonly LabelSet[];
  /**
   * The range of time that the profile was loaded with. Streams may reach outside it, but only samples inside it
   * count.
   */
  readonly range?: Stretch;
  /**
   * The time that the profile's files cover. It is set when some may not have been read, so it can be more than
   * `streams` cover.
   */
  readonly covers?: Stretch;
  /** Absent if there are none. */
  readonly sourceFaults?: readonly SourceFault[];
  /** Notices from reading the files. */
  readonly notices: readonly Notice[];
}

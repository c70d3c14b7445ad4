// The one model behind every view. Readers build it; analysis and reports only read it.
import type { TrackedCalls } from './calls';
import type { CountGroup } from './counts';
import type { FunctionKind, Usage } from './records';

/** In an index column: no row. */
export const NONE = -1;

export type Clock = 'wall' | 'cpu';

/** Other tools' formats. Where a folder holds several, the earliest in this list is read. */
export const EXCHANGE_FORMATS = ['cpuprofile', 'pprof', 'speedscope', 'folded'] as const;
export type ExchangeFormat = (typeof EXCHANGE_FORMATS)[number];

/** What an imported file may not tell: the samples' order, times, number and rate, and idle time. */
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

export interface SampleTable {
  /** Since the stream began. */
  readonly timeMicros: Float64Array;
  readonly stack: Int32Array;
  readonly kind: Uint8Array;
  readonly state: Uint8Array;
  /** The sampling instants that the row stands for, spread from its time over its span. */
  readonly weight: Float64Array;
  readonly spanMicros: Float64Array;
  /** Numbered within the stream; 0 is none. */
  readonly context: Uint32Array;
  /** 1 if the event loop has begun another poll since the sample before. Absent if all are 0. */
  readonly newTurn?: Uint8Array;
  /** A row of `ProfileData.labelSets`. Absent if all are 0. */
  readonly labelSet?: Uint32Array;
}

/** Values by key, in the order of the keys. */
export type LabelSet = ReadonlyMap<string, string>;

export interface StreamDescription {
  readonly engine: string;
  readonly engineReason?: string;
  /** Only an imported stream has this. */
  readonly unknown?: readonly Unknown[];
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
  /** The condition of a conditional capture, whose samples are from while a captured call was open, or just before. */
  readonly until?: string;
  /** The targets of `--track`, as given. */
  readonly track?: readonly string[];
  /** Calls were counted meanwhile, which distorts its times. */
  readonly counting?: boolean;
  /** Shared by the parts of one thread's rotating recording. */
  readonly series?: string;
  /** Its place in the series, from 0. */
  readonly part?: number;
  /** The period of rotation, in milliseconds. */
  readonly rotate?: number;
  /** The samples tell the event loop's turns apart. */
  readonly turns?: boolean;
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
  /** A part that has no end because it may still be being written. */
  readonly inProgress?: boolean;
  /** Where a range of time has cut it: `durationMicros` counts from `fromMicros`, and `whole` is what it covered. */
  readonly clip?: { readonly fromMicros: number; readonly whole: Stretch };
  /** The last totals recorded. */
  readonly usage: Usage | null;
  /** What the engine wanted the reader to know. */
  readonly notices: readonly string[];
  /** Absent if nothing was tracked. */
  readonly tracked?: TrackedCalls;
}

/** Something to know before trusting the numbers. */
export interface Notice {
  /** Stable, unlike the message. */
  readonly code: string;
  readonly message: string;
}

export interface ProfileData {
  readonly streams: readonly Stream[];
  readonly functions: readonly FunctionInfo[];
  readonly sites: readonly SiteInfo[];
  readonly frames: FrameTable;
  readonly stacks: StackTable;
  /** Absent if no calls were counted. */
  readonly counts?: readonly CountGroup[];
  /** The rows of `functions` that were seen to be called by a wrapper from `track()`. */
  readonly trackedFunctions?: readonly number[];
  /** Each distinct set once; row 0 is the empty set. Absent if no stream defines one. */
  readonly labelSets?: readonly LabelSet[];
  /** The stretch that it was read for. Streams may reach out of it, but only samples inside it count. */
  readonly range?: Stretch;
  /** What its files cover, where that may be more than `streams` do. */
  readonly covers?: Stretch;
  /** What came up while reading. */
  readonly notices: readonly Notice[];
}

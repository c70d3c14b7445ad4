// The numbers and record shapes of docs/internals/format.md.

type ValueOf<Table> = Table[keyof Table];

export const RecordType = {
  stream: 1,
  script: 2,
  source: 3,
  lines: 4,
  sourceMap: 5,
  original: 6,
  function: 7,
  frame: 8,
  stacks: 9,
  samples: 10,
  end: 11,
  callName: 12,
  durations: 13,
  openCalls: 14,
  calls: 15,
  awaits: 16,
  ownFolder: 17,
  labels: 18,
  spanName: 19,
  span: 20,
  usage: 64,
  notice: 65,
  leftOut: 66,
  onDisk: 67,
  counts: 70,
  target: 71,
  collection: 72,
  typeName: 73,
  allocations: 74,
  types: 75,
  deaths: 76,
  holders: 77,
  poolWork: 78,
  poolTime: 79,
  import: 80,
  signs: 82,
  helpers: 85,
  survivors: 86,
  testStart: 87,
  testEnd: 88,
  timing: 90,
  spanRenamed: 91,
} as const;
export const FIRST_SKIPPABLE_RECORD = 64;

export const TextEncoding = { utf8: 0, latin1: 1, utf16le: 2 } as const;
/** Stands in place of an encoding, for a text that is compressed. */
export const PACKED_TEXT = 3;

export const MapStatus = { saved: 0, inlineInSource: 1, unreadable: 2 } as const;
export type MapStatus = ValueOf<typeof MapStatus>;

/** The flags of a `left out` record. */
export const LeftOut = { text: 1, positions: 2 } as const;

/** The flags of an `on disk` record. */
export const OnDisk = { isNewer: 1, ownsMap: 2 } as const;

export const FunctionKind = {
  javascript: 0,
  builtin: 1,
  native: 2,
  regexp: 3,
  wasm: 4,
  gc: 5,
  omitted: 6,
  unreadable: 7,
} as const;
export type FunctionKind = ValueOf<typeof FunctionKind>;

/** A native function with one of these libraries marks what Node's module loader was working on. */
export const ModuleMark = {
  calledFor: '[module]',
  imported: '[imported module]',
  request: '[import]',
} as const;

export const Precision = { none: 0, exact: 1, inferred: 2, approximate: 3 } as const;
export type Precision = ValueOf<typeof Precision>;
export const AWAITING_FLAG = 4;

export const SampleKind = {
  javascript: 0,
  builtin: 1,
  native: 2,
  regexp: 3,
  wasm: 4,
  gc: 5,
  compile: 6,
  idle: 7,
  own: 8,
  dropped: 9,
  missed: 10,
  absent: 11,
  /** CPU time of the thread pool. A file has it in records of its own, and never as a sample. */
  pool: 12,
} as const;
export type SampleKind = ValueOf<typeof SampleKind>;
/** Kinds below this number are busy time of the sampled thread. */
export const BUSY_KINDS = 7;

/** Whether samples of this kind are work, on the thread or for it. */
export function isWork(kind: number): boolean {
  return kind < BUSY_KINDS || kind === SampleKind.pool;
}

export const ThreadState = { user: 0, kernel: 1, blocked: 2, waitingForCpu: 3, unknown: 4 } as const;
export type ThreadState = ValueOf<typeof ThreadState>;

/** What ran a JavaScript function. */
export const Tier = { unknown: 0, interpreter: 1, baseline: 2, maglev: 3, turbofan: 4 } as const;

/** What one sample shows of why V8 is slow. */
export const Sign = {
  none: 0,
  lookup: 1,
  manyShapes: 2,
  manyKeys: 3,
  dictionary: 4,
  sparseArray: 5,
  stackTrace: 6,
  throwing: 7,
  buildingFormatter: 8,
  buildingRegExp: 9,
  compilingString: 10,
  backtracking: 11,
  matchingForward: 12,
  refusedByOptimizer: 13,
  discardedOften: 14,
} as const;
/** A number in a signs record is a tier, plus this times a sign. */
export const SIGN_UNIT = 8;

/** The first number of an encoded sample is its kind, plus `stateUnit` times its state, plus these flags. */
export const SampleHead = {
  stateUnit: 16,
  hasWeight: 128,
  hasContext: 256,
  newTurn: 512,
  hasLabels: 1024,
} as const;

export const AllocationFlag = { offHeap: 1, carried: 2, hasContext: 4, hasLabels: 8, isSum: 16 } as const;

export const TestOutcome = { passed: 0, failed: 1, skipped: 2 } as const;
export type TestOutcome = ValueOf<typeof TestOutcome>;

export const CallFlag = { ended: 1, clocked: 2, captured: 4 } as const;
/** A clocked call's weight is multiplied by this and written as a whole number. */
export const WEIGHT_UNIT = 256;

/** A UTF-16 offset in the script, or a 1-based line and column, where column 0 is unknown. */
export type RecordedPosition =
  { readonly offset: number } | { readonly line: number; readonly column: number };

/** Totals since the stream began. */
export interface Usage {
  readonly timeMicros: number;
  readonly processCpuMicros: number;
  readonly threadCpuMicros: number;
  readonly threadSystemMicros: number;
  readonly collectorCpuMicros: number;
  readonly handlerMicros: number;
  readonly otherOwnMicros: number;
  readonly signals: number;
  /** Our longest single pause, in the sampled thread's CPU time. Not every engine measures it. */
  readonly longestPauseMicros?: number;
  /** These three are from the survivors record. */
  readonly scavenges?: number;
  readonly keptYoungBytes?: number;
  readonly promotedBytes?: number;
  /** From the pool time record, and of the whole process. */
  readonly poolMicros?: number;
  /** The rest are from the helpers record, and are of the whole process. A stripped Node has only the first two. */
  readonly helperMicros?: number;
  readonly helperOwnMicros?: number;
  readonly helperYoungMicros?: number;
  readonly helperFullMicros?: number;
  readonly helperCompileMicros?: number;
}

/** What the engine measured of the system's clock and signals. */
export interface Timing {
  /** The step in which a thread's CPU clock moves, or 0 if it runs smoothly. */
  readonly cpuClockStepMicros: number;
  /** Entry i counts the signals that reached a running thread under 2^i µs late, and are in no earlier entry. */
  readonly signalDelays: readonly number[];
}

/** The last bin has no upper end. */
export const SIGNAL_DELAY_BINS = 16;

/** The fields that every usage record has, in order. The longest pause may follow. */
export const USAGE_FIELDS = [
  'timeMicros',
  'processCpuMicros',
  'threadCpuMicros',
  'threadSystemMicros',
  'collectorCpuMicros',
  'handlerMicros',
  'otherOwnMicros',
  'signals',
] as const satisfies readonly (keyof Usage)[];

export const SURVIVOR_FIELDS = ['scavenges', 'keptYoungBytes', 'promotedBytes'] as const;
export const POOL_FIELDS = ['poolMicros'] as const;
export const HELPER_FIELDS = [
  'helperMicros',
  'helperOwnMicros',
  'helperYoungMicros',
  'helperFullMicros',
  'helperCompileMicros',
] as const;

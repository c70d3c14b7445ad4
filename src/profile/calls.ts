// The part of the model that describes tracked calls. Times are in microseconds, with fractions, and count from the
// stream's start.

/** Every call of one name that ended in one stream. The profiler's own time is taken out of each duration. */
export interface Durations {
  readonly name: string;
  readonly count: number;
  readonly totalMicros: number;
  readonly shortestMicros: number;
  readonly longestMicros: number;
  /** Calls that had begun, and not ended, when the stream did. They are in no other figure. */
  readonly open: number;
  /**
   * A histogram of the durations, in rising order, whose counts add up to `count`. A bin with `low` equal to `high`
   * is exact.
   */
  readonly bins: { readonly low: Float64Array; readonly high: Float64Array; readonly count: Float64Array };
  /**
   * The calls, in order, are split into blocks of about equal size, and these are the blocks' medians. Empty if there
   * are few calls.
   */
  readonly blockMediansMicros: readonly number[];
}

/** How many of the slowest calls of each name have a row. */
export const SLOWEST_KEPT = 100;
/** A name's durations are exact up to this many calls. */
export const EXACT_CALLS = 10_000;
/** The name under which calls are counted once a thread has tracked too many names. */
export const OTHER_NAMES = '(other names)';

/** Why a call has a row of its own. A call may have several reasons. */
export const Kept = {
  /** A sample fell in it. Long calls are more likely to be kept for this reason. */
  sampled: 1,
  /** It is among the slowest of its name. */
  slowest: 2,
  /** Its waits were recorded. Such calls are chosen at random as they begin. */
  clocked: 4,
  /** It met the condition of `until`. */
  captured: 8,
  /** It ended in a later part of the series, where it has a row too. */
  continued: 16,
} as const;

/**
 * The calls that have a row, in order of their starts. A continued call may come later: just before its first child,
 * or last.
 */
export interface CallTable {
  /** A row of `durations`. */
  readonly name: Int32Array;
  /** Below 0 for a call that began before the stream. */
  readonly startMicros: Float64Array;
  /** NaN for a call that had not ended. A nested call may end after its parent. */
  readonly endMicros: Float64Array;
  /** From start to end, less the profiler's own time while the call ran. NaN if it had not ended. */
  readonly durationMicros: Float64Array;
  /** The tracked call in which it began, which is an earlier row, or NONE. */
  readonly parent: Int32Array;
  /** Flags of `Kept`. 0 for a call that has a row only because it is another's parent. */
  readonly kept: Uint8Array;
  /**
   * How many calls a clocked call stands for, which is 1 over its chance of being chosen. 0 for a call that is not
   * clocked.
   */
  readonly weight: Float64Array;
}

/**
 * The stretches in which a clocked call was suspended and none of its code ran. Those of one call never overlap;
 * the rest of its duration is running. In order of call, then of start.
 */
export interface WaitTable {
  readonly call: Int32Array;
  /** The stack of the `await`, including the callers that await it. NONE if the call was not at an `await`. */
  readonly stack: Int32Array;
  /** Below 0 for a wait that began in an earlier part of the series. */
  readonly startMicros: Float64Array;
  readonly durationMicros: Float64Array;
}

/** In place of a frame: the `await` is in a file that was not read, or was not recorded. */
export const UNKNOWN_FRAME = -2;

/** The `await`s that clocked calls came back from after a wait. Those of one call are together, in the order they came. */
export interface ResumptionTable {
  readonly call: Int32Array;
  /** The stack that ends in the `await`, with the callers that await it. NONE where `frame` is below 0. */
  readonly stack: Int32Array;
  /** The frame of the `await`, which a filter may take off the stack. NONE in the profiler's own code. */
  readonly frame: Int32Array;
  /** It was suspended through these of its call's waits, counted from 0. The end is one past the last. */
  readonly firstWait: Int32Array;
  readonly endWait: Int32Array;
}

export interface TrackedCalls {
  readonly durations: readonly Durations[];
  readonly calls: CallTable;
  readonly waits: WaitTable;
  /** Absent if there are none. */
  readonly resumptions?: ResumptionTable;
  /** For each row of the stream's samples, the innermost call that it belongs to, or NONE. */
  readonly callOfSample: Int32Array;
  /** The same for each row of the stream's allocations. Absent if it has none. */
  readonly callOfAllocation?: Int32Array;
}

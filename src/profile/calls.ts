// What tracked calls add to the model. Times are in microseconds, with fractions; starts count from the stream's.

/** Every call of one name that ended in one stream. The profiler's own time is taken out of each duration. */
export interface Durations {
  readonly name: string;
  readonly count: number;
  readonly totalMicros: number;
  readonly shortestMicros: number;
  readonly longestMicros: number;
  /** Calls that had begun, and not ended, when the stream did. They are in no other figure. */
  readonly open: number;
  /** In rising order, with `count` calls in all. A bin whose ends are equal holds exact durations. */
  readonly bins: { readonly low: Float64Array; readonly high: Float64Array; readonly count: Float64Array };
  /** The medians of about equal runs of consecutive calls, in order. Empty for few calls. */
  readonly blockMediansMicros: readonly number[];
}

/** How many of the slowest calls of each name have a row. */
export const SLOWEST_KEPT = 100;
/** A name's durations are exact up to this many calls. */
export const EXACT_CALLS = 10_000;

/** Why a call has a row of its own. A call may have several reasons. */
export const Kept = {
  /** A sample fell in it. Such calls lean to the long ones. */
  sampled: 1,
  /** It is among the slowest of its name. */
  slowest: 2,
  /** Its waits were clocked. Whether they are is decided by lot when it begins. */
  clocked: 4,
  /** It met the condition of `until`. */
  captured: 8,
  /** It ended in a later part of the series, where it has a row too. */
  continued: 16,
} as const;

/** In order of their starts, but that a continued call may come later: just before its first child, or last. */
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
  /** 0 for a call that is here only as a parent. */
  readonly kept: Uint8Array;
  /** The calls that a clocked call stands for: 1 over its chance in the lot. 0 for the others. */
  readonly weight: Float64Array;
}

/**
 * The stretches in which a clocked call was suspended and none of its code ran. Those of one call never overlap;
 * the rest of its duration is running. In order of call, then of start.
 */
export interface WaitTable {
  readonly call: Int32Array;
  /** Ends in the `await` site, under its awaiting callers. NONE where the call was at no `await`. */
  readonly stack: Int32Array;
  /** Below 0 for a wait that began in an earlier part of the series. */
  readonly startMicros: Float64Array;
  readonly durationMicros: Float64Array;
}

export interface TrackedCalls {
  readonly durations: readonly Durations[];
  readonly calls: CallTable;
  readonly waits: WaitTable;
  /** For each row of the stream's samples, the innermost call that it belongs to, or NONE. */
  readonly callOfSample: Int32Array;
}

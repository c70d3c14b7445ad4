// The work that a thread queued for libuv's thread pool.

/** Each row is what the jobs from one stack did in one stretch of time. It has either instants or totals. */
export interface PoolTable {
  readonly timeMicros: Float64Array;
  readonly spanMicros: Float64Array;
  /** The stack that queued the jobs, or NONE if it is not known. */
  readonly stack: Int32Array;
  /** A row of `ProfileData.labelSets`. */
  readonly labelSet: Uint32Array;
  /** A row of the stream's `spans`. Absent if it has none. */
  readonly span?: Uint32Array;
  /** Sampling instants that fell in the jobs' CPU time, at the stream's rate. */
  readonly instants: Float64Array;
  /** How many jobs ended. */
  readonly jobs: Float64Array;
  /** This and the next two are sums over jobs, and so can be more than the span. */
  readonly queuedMicros: Float64Array;
  readonly runningMicros: Float64Array;
  /** The running time during which other jobs were waiting for a thread. */
  readonly aheadMicros: Float64Array;
  /** How many of the jobs were not followed. Others, picked at random, stand for them in every sum. */
  readonly skippedJobs: Float64Array;
}

export const POOL_TOTALS = ['jobs', 'queuedMicros', 'runningMicros', 'aheadMicros', 'skippedJobs'] as const;

export interface PoolWork {
  /** How many of the pool's threads were seen to run a job. */
  readonly threads: number;
  readonly rows: PoolTable;
}

/** Whether this is the last frame of a job's stack, or the leaf that stands for it. */
export const isPoolFrame = ({ name }: { readonly name: string }) => name === '(thread pool)';

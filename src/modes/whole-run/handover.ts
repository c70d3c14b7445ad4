// Where a child process or a worker finds the run that it is to join.
import type { Run } from './run';

/** Holds a `HandedRun`, from the start of a child process until the stub or `register` takes it. */
export const RUN_VARIABLE = 'PROFILER_INTERNAL_RUN';

/** The key of a thread's `Claim` in its environment data. */
export const CLAIM_KEY = 'profiler/register';

/** Shared by every copy of this package on a thread, and inherited by its workers. */
export interface Claim {
  readonly threadId: number;
  readonly run: Run;
  readonly inPackageManager: boolean;
  /** The folder of the code that samples. */
  readonly home?: string;
  /** Counts the workers that joined the run although we had no say in their options. */
  readonly arrivals?: Int32Array;
  /** For a worker whose options we changed: what it would have seen without us. */
  readonly unchanged?: {
    readonly execArgv: readonly string[];
    /** Absent if its variables were left alone. */
    readonly variables?: { readonly NODE_OPTIONS: string | undefined };
  };
}

export function setNodeOptions(value: string | undefined): void {
  if (value === undefined) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = value;
}

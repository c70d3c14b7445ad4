// Where a child process or a worker finds the run that it is to join.
import { homeFolder } from '../../base/location';
import type { Run } from './run';

/** Holds a `HandedRun`, from the start of a child process until the stub or `register` takes it. */
export const RUN_VARIABLE = 'PROFILER_INTERNAL_RUN';

/** The key of a thread's `ThreadRun` in its environment data. */
export const THREAD_RUN_KEY = 'profiler/register';

/** Says that a thread has joined a run. Every copy of this package on the thread sees it, and workers inherit it. */
export interface ThreadRun {
  readonly threadId: number;
  readonly run: Run;
  /** Whether this process is npm or the like, which hands the run on but is not sampled. */
  readonly inPackageManager: boolean;
  /** The folder of the code that samples. */
  readonly home?: string;
  /** Counts the workers that joined the run although we could not change their options. */
  readonly arrivals?: Int32Array;
  /** For a worker whose options we changed: what it would have seen without us. */
  readonly unchanged?: {
    readonly execArgv: readonly string[];
    /** Absent if its variables were left alone. */
    readonly variables?: { readonly NODE_OPTIONS: string | undefined };
  };
}

/** The run as a child process gets it, in a variable. */
export interface HandedRun extends Run {
  /** The folder of the code that samples. */
  readonly home?: string;
}

export function addRun(env: NodeJS.ProcessEnv, run: Run): void {
  env[RUN_VARIABLE] = JSON.stringify({ ...run, home: homeFolder() } satisfies HandedRun);
}

/** The run that this process was handed, if it is to join it. The program never sees the variable. */
export function takeRun(env: NodeJS.ProcessEnv): Run | undefined {
  const text = env[RUN_VARIABLE];
  if (!text) return undefined;
  delete env[RUN_VARIABLE];
  const run = JSON.parse(text) as Run;
  return env.PROFILER_OUTPUT && env.PROFILER_OUTPUT !== run.askedOutput ? undefined : run;
}

export function setNodeOptions(value: string | undefined): void {
  if (value === undefined) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = value;
}

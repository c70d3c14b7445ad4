import { homeFolder } from '../../sampling/location';
import type { Settings } from '../../sampling/options';
import type { OutputFile } from '../../sampling/output/output-file';
import type { AlwaysOn } from '../continuous/plan';
import { RUN_VARIABLE } from './handover';

/** What the root of a run hands down to every thread and process below it. */
export interface Run {
  /** Both are absent if the root could not start, so that no one below tries again and warns again. */
  readonly recording?: Settings & {
    readonly output: OutputFile;
    readonly engine?: string;
    readonly run?: string;
    /** When sampling ends in every thread, in Unix milliseconds. */
    readonly deadline?: number;
    /** Set for a run that only counts calls: the runs that were sampled. */
    readonly countsFor?: readonly string[];
  };
  /** In continuous or standby mode, instead. */
  readonly alwaysOn?: AlwaysOn;
  /** The root's PROFILER_OUTPUT. A process that is given another begins a run of its own. */
  readonly askedOutput?: string;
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

/** Whether a thread that starts now would be sampled, or stand by. */
export function isSampling({ recording, alwaysOn }: Run): boolean {
  return recording ? Date.now() < (recording.deadline ?? Infinity) : alwaysOn !== undefined;
}

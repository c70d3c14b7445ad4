import type { AlwaysOn } from '../always-on/plan';
import { registerPath } from '../location';
import type { Settings } from '../options';
import type { OutputFile } from './output-file';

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
  /** The host chose this child's variables itself, so the child removes ours before the host can see them. */
  readonly hidden?: boolean;
}

const RUN_VARIABLE = 'PROFILER_INTERNAL_RUN';

const preloadFlag = () => `--require "${registerPath().replace(/["\\]/g, '\\$&')}"`;

export function hasPreload(env: NodeJS.ProcessEnv): boolean {
  return env.NODE_OPTIONS?.includes(preloadFlag()) ?? false;
}

/** Last, because an earlier preload may be what makes this package readable, as under Yarn's Plug'n'Play. */
export function addPreload(env: NodeJS.ProcessEnv): void {
  if (!hasPreload(env))
    env.NODE_OPTIONS = env.NODE_OPTIONS ? `${env.NODE_OPTIONS} ${preloadFlag()}` : preloadFlag();
}

export function carriesRun(env: NodeJS.ProcessEnv): boolean {
  return hasPreload(env) && RUN_VARIABLE in env;
}

export function addRun(env: NodeJS.ProcessEnv, run: Run): void {
  env[RUN_VARIABLE] = JSON.stringify(run);
}

export function removeRunAndPreload(env: NodeJS.ProcessEnv): void {
  delete env[RUN_VARIABLE];
  if (!hasPreload(env)) return;
  const rest = env.NODE_OPTIONS?.replace(` ${preloadFlag()}`, '').replace(preloadFlag(), '');
  if (rest) env.NODE_OPTIONS = rest;
  else delete env.NODE_OPTIONS;
}

export function inheritedRun(env: NodeJS.ProcessEnv): Run | undefined {
  const text = env[RUN_VARIABLE];
  if (!text) return undefined;
  const { hidden, ...run } = JSON.parse(text) as Run;
  if (hidden) removeRunAndPreload(env);
  return env.PROFILER_OUTPUT && env.PROFILER_OUTPUT !== run.askedOutput ? undefined : run;
}

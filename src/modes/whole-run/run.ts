import type { Settings } from '../../sampling/options';
import type { OutputFile } from '../../sampling/output/output-file';
import type { ContinuousPlan } from '../continuous/plan';

/** How every thread of a run in the default mode samples, and the one file that they all write. */
export interface RecordingPlan extends Settings {
  readonly output: OutputFile;
  readonly engine?: string;
  readonly run?: string;
  /** When sampling ends in every thread, in Unix milliseconds. */
  readonly deadline?: number;
  /** Set for a run that only counts calls: the runs that were sampled. */
  readonly countsFor?: readonly string[];
}

/**
 * What the root of a run hands down to every thread and process below it. It has neither plan if profiling is off or
 * the root could not start, so that nothing below tries again and warns again.
 */
export interface Run {
  /** Set in the default mode. */
  readonly recording?: RecordingPlan;
  /** Set in continuous and standby mode. */
  readonly continuous?: ContinuousPlan;
  /** The root's PROFILER_OUTPUT. A process that is given another begins a run of its own. */
  readonly askedOutput?: string;
}

/** Whether a thread that starts now would be sampled, or stand by. */
export function isSampling({ recording, continuous }: Run): boolean {
  return recording ? Date.now() < (recording.deadline ?? Infinity) : continuous !== undefined;
}

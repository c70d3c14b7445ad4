// The profiles of V8's own CpuProfiler. The fallback engines produce them, and .cpuprofile files hold them.
import type { Profiler } from 'node:inspector';

/** One function in one calling context, as V8's CpuProfiler gives it. Lines and columns are 1-based, or 0. */
export interface V8Node {
  readonly id: number;
  readonly children: readonly number[];
  readonly name: string;
  /** '0' for anything but a script. */
  readonly scriptId: string;
  readonly url: string;
  /** Where the function starts. */
  readonly line: number;
  readonly column: number;
  /** For each line of the function, how many samples had that line as their innermost position. */
  readonly lineHits: readonly { readonly line: number; readonly hits: number }[];
}

export interface V8Profile {
  /** The root is first. */
  readonly nodes: readonly V8Node[];
  /** On V8's monotonic clock. */
  readonly startMicros: number;
  readonly endMicros: number;
  /** The innermost node of each sample, and the time since the sample before it. */
  readonly samples: readonly number[];
  readonly deltaMicros: readonly number[];
  /** Why samples are missing from it. */
  readonly notice?: string;
}

/** V8's CpuProfiler, already running. */
export interface V8Profiler {
  /** Returns the samples since the start or the last `take`, and goes on sampling. */
  take(): V8Profile;
  /** Like `take`, but stops the profiler and frees it. */
  stop(): V8Profile;
}

/** Converts a node from the form that the inspector's protocol and .cpuprofile files use. */
export function nodeFromProtocol(node: Profiler.ProfileNode): V8Node {
  const { id, children = [], callFrame, positionTicks = [] } = node;
  return {
    id,
    children,
    name: callFrame.functionName,
    scriptId: callFrame.scriptId,
    url: callFrame.url,
    line: callFrame.lineNumber + 1,
    column: callFrame.columnNumber + 1,
    lineHits: positionTicks.map(({ line, ticks }) => ({ line, hits: ticks })),
  };
}

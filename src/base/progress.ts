// Tells a watcher how far long work has come. The work is synchronous, so the watcher is called from within it. This
// needs nothing of Node, and so works in a browser's worker too.

/** Plain data, which can be posted to another thread. */
export interface WorkProgress {
  /** What is being done, such as "reading". */
  readonly step: string;
  /** How much of the step is done, from 0 to 1. Absent if that is not known. */
  readonly done?: number;
}

export type ProgressWatcher = (progress: WorkProgress) => void;

/** A smaller advance is not worth a call of the watcher. */
const SMALLEST_ADVANCE = 0.005;

let watcher: ProgressWatcher | undefined;
let last: WorkProgress = { step: '' };
/** The share of the step that the running code has. */
let part = { start: 0, size: 1 };

/** Sets this thread's one watcher, or with no argument removes it. */
export function watchProgress(next?: ProgressWatcher): void {
  watcher = next;
}

export function beginStep(step: string): void {
  last = { step };
  watcher?.(last);
}

/** Says how much of its part of the step the caller has done, from 0 to 1. */
export function advanceTo(doneOfPart: number): void {
  const done = part.start + part.size * doneOfPart;
  if (watcher && done >= (last.done ?? 0) + SMALLEST_ADVANCE) watcher((last = { step: last.step, done }));
}

/** Runs `work` as one of `count` equal parts of the caller's own part. `index` is from 0. */
export function inPart<Result>(index: number, count: number, work: () => Result): Result {
  const whole = part;
  part = { start: whole.start + (whole.size * index) / count, size: whole.size / count };
  try {
    const result = work();
    advanceTo(1);
    return result;
  } finally {
    part = whole;
  }
}

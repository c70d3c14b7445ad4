// Shows on a terminal how far a command has come. progress-thread.ts does the drawing.
import { Worker } from 'node:worker_threads';
import { writeToStderr } from '../base/messages';
import { watchProgress } from '../base/progress';
import { CLEAR_LINE, showsProgress } from '../bench/progress';

export const LineState = { blank: 0, drawing: 1, drawn: 2, ended: 3 } as const;

export interface ProgressSetup {
  /** One `LineState`, shared by both threads, so that nothing is drawn after the line has been wiped. */
  readonly state: Int32Array;
  /** On the clock of `process.hrtime`. */
  readonly beganAt: bigint;
  readonly columns: number | undefined;
  /** Whether Ctrl+C would end the process at once, so that only the drawing thread could wipe the line. */
  readonly diesOfCtrlC: boolean;
}

let shown: { readonly worker: Worker; readonly state: Int32Array } | undefined;

/**
 * Shows progress from a second after now until `endProgress`. Pipes and logs get nothing, and cost nothing. With
 * `onlyStep`, the line names that, and not the steps that the work reports. Add and remove no listener for SIGINT
 * while it shows.
 */
export function beginProgress(onlyStep?: string): void {
  if (shown || !showsProgress()) return;
  const state = new Int32Array(new SharedArrayBuffer(4));
  const workerData: ProgressSetup = {
    state,
    beganAt: process.hrtime.bigint(),
    columns: process.stderr.columns,
    diesOfCtrlC: process.listenerCount('SIGINT') === 0,
  };
  try {
    // The user's preloads are not for this thread.
    const worker = new Worker(require.resolve('./progress-thread'), { workerData, execArgv: [], env: {} });
    worker.on('error', endProgress).unref();
    if (onlyStep) worker.postMessage({ step: onlyStep });
    else watchProgress((progress) => worker.postMessage(progress));
    shown = { worker, state };
  } catch {
    // Node's permission model may forbid threads. The command works without this one.
  }
}

/** Wipes the line for good. Call this before anything else is written to the terminal. */
export function endProgress(): void {
  if (!shown) return;
  const { worker, state } = shown;
  shown = undefined;
  watchProgress();
  let before: number;
  do {
    Atomics.wait(state, 0, LineState.drawing);
    before = Atomics.load(state, 0);
  } while (
    before === LineState.drawing ||
    Atomics.compareExchange(state, 0, before, LineState.ended) !== before
  );
  if (before === LineState.drawn) writeToStderr(CLEAR_LINE);
  void worker.terminate();
}

/** Shows progress while another process makes the report at the end of a recording. */
export function whileReporting(make: () => string): string {
  beginProgress('making the report');
  try {
    return make();
  } finally {
    endProgress();
  }
}

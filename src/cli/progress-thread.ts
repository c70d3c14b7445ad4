// The thread that draws a command's progress. The command's own work is synchronous, and may go for seconds without a
// word, so it could not keep the line up to date itself.
import { runInNewContext } from 'node:vm';
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { isInBackground } from '../attach/processes';
import { codeOf, writeToStderr } from '../base/messages';
import type { WorkProgress } from '../base/progress';
import { barOf, CLEAR_LINE, drawLine, QUIET_MS, REDRAW_MS } from '../bench/progress';
import { LineState, type ProgressSetup } from './progress-line';

const { state, beganAt, columns, diesOfCtrlC } = workerData as ProgressSetup;
let latest: WorkProgress = { step: 'starting' };

/**
 * Keeps a line that the profiled program left unfinished. A row of spaces wraps only if the cursor was past the start
 * of its line.
 */
function moveToEmptyLine(): void {
  writeToStderr(columns ? ' '.repeat(columns) : '\n');
}

function drawLatest(elapsedMs: number): void {
  const { step, done } = latest;
  const share = done === undefined ? '' : ` ${barOf(done)} ${Math.floor(100 * done)}%`;
  drawLine(`${Math.floor(elapsedMs / 1000)} s: ${step}${share}`, columns);
}

function draw(): void {
  const elapsedMs = Number(process.hrtime.bigint() - beganAt) / 1e6;
  if (elapsedMs < QUIET_MS) return;
  const before = Atomics.load(state, 0);
  if (before === LineState.ended || Atomics.compareExchange(state, 0, before, LineState.drawing) !== before)
    return;
  // In the background, the line would replace the shell's prompt and what is being typed there.
  const hasTerminal = !isInBackground(process.pid);
  if (hasTerminal && before === LineState.blank) moveToEmptyLine();
  if (hasTerminal) drawLatest(elapsedMs);
  Atomics.store(state, 0, hasTerminal ? LineState.drawn : LineState.blank);
  Atomics.notify(state, 0);
}

function drawUntilEnded(): void {
  while (Atomics.load(state, 0) !== LineState.ended) {
    for (let received; (received = receiveMessageOnPort(parentPort!));)
      latest = received.message as WorkProgress;
    draw();
    Atomics.wait(state, 0, Atomics.load(state, 0), REDRAW_MS);
  }
}

function wipeAndDie(): void {
  const before = Atomics.exchange(state, 0, LineState.ended);
  if (before === LineState.drawing || before === LineState.drawn) writeToStderr(CLEAR_LINE);
  Atomics.notify(state, 0);
  process.kill(process.pid, 'SIGINT');
}

// A listener in the busy main thread would run too late, and a worker can have none. `breakOnSigint` works in any thread.
try {
  runInNewContext('drawUntilEnded()', { drawUntilEnded }, { breakOnSigint: diesOfCtrlC });
} catch (error) {
  if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
  wipeAndDie();
}

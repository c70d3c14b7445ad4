// The process that makes one injection. It is apart from the command and in a session of its own, so that it closes the
// target's debugger even if the command is interrupted or killed. It reads its order from its first argument, writes
// one line of outcome, and takes the end of its stdin as a request to stop.
import { causeOf, codeOf } from '../../base/messages';
import { inject } from './injection';
import { type Order, type Outcome, Refused } from './order';

const LONGEST_ANSWER_MS = 10_000;
const LONGEST_ANSWER_AFTER_STOP_MS = 2000;

const stopping = new AbortController();
let hasContact = false;
let hasReported = false;

function report(outcome: Outcome): void {
  if (!hasReported) process.stdout.write(`${JSON.stringify(outcome)}\n`);
  hasReported = true;
}

/** Lets the command go on. This process stays until the target answers or ends. */
function giveUpAfter(millis: number): void {
  setTimeout(() => {
    stopping.abort();
    report({ refusal: 'late', detail: String(process.pid) });
  }, millis);
}

function stop(): void {
  stopping.abort();
  if (hasContact) giveUpAfter(LONGEST_ANSWER_AFTER_STOP_MS);
}

function outcomeOf(error: unknown): Outcome {
  if (error instanceof Refused) return { refusal: error.refusal, detail: error.detail };
  if (codeOf(error) === 'ESRCH') return { refusal: 'ended' };
  return stopping.signal.aborted ? {} : { refusal: 'failed', detail: causeOf(error) };
}

function onContact(): void {
  hasContact = true;
  giveUpAfter(LONGEST_ANSWER_MS);
}

const order = JSON.parse(process.argv[2]) as Order;
process.title = `profiler: closes the debugger of ${order.pid}`;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
process.stdout.on('error', stop);
process.stdin.on('end', stop).on('error', stop).resume();

void inject(order, { stop: stopping.signal, onContact })
  .catch(outcomeOf)
  .then((outcome) => {
    report(outcome);
    process.exit();
  });

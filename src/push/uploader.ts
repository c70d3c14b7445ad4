// The process that sends a run's files. It outlives the run by a few seconds, to send what is written last.
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { FINISHED, type Instruction, type Orders, sharedClockMillis } from '../modes/pushing/protocol';
import { drain } from './drain';
import { Queue } from './queue';

/** A child that the root started with its last breath gets this long to begin its first file. */
const LINGER_MILLIS = 2000;
const PATIENCE_MILLIS = 5000;
const LONGEST_END_MILLIS = 30_000;
/** A supervisor signals all of a service's processes at once, and the others have yet to write their last files. */
const AFTER_SIGNAL_MILLIS = 5000;
/** Of the root's wait at exit, this much is kept for telling it what is left. */
const ANSWER_MILLIS = 300;

let signalledAt = Infinity;
let hasRootEnded = false;
let isRootExiting = false;
let hurry: (deadline: number) => void;
const exitDeadline = new Promise<number>((resolve) => (hurry = resolve));

// Unlike process.stdout, a socket never blocks.
const host = new Socket({ fd: 1, readable: false }).on('error', () => undefined);

function say(message: string): void {
  if (host.writable) host.write(`${message.replace(/\p{Cc}/gu, ' ')}\n`);
}

/** Sends until the run has ended, a signal has come, or `deadline` has been set and passed. */
async function send(orders: Orders, lingerMillis: number, deadline?: Promise<number>) {
  const { folder, run, isTemporary, destination, service, labels, advice } = orders;
  const settings = { service, labels, destination: () => destination };
  const queue = new Queue({ folder, settings, own: { run, isTemporary } });
  let aliveAt = performance.now();
  let hasSeenTheEnd = false;
  await drain(queue, {
    origin: new URL(destination.url).origin,
    hasEnded() {
      const now = performance.now();
      hasSeenTheEnd = hasRootEnded;
      if (!hasRootEnded || queue.hasLiveWriter()) aliveAt = now;
      else if (now - aliveAt >= lingerMillis) return true;
      return now - signalledAt >= AFTER_SIGNAL_MILLIS;
    },
    patienceMillis: PATIENCE_MILLIS,
    longestEndMillis: LONGEST_END_MILLIS,
    deadline,
    advice,
    say,
  });
  return { queue, hasSeenTheEnd };
}

async function upload(orders: Orders): Promise<void> {
  const { queue, hasSeenTheEnd } = await send(orders, LINGER_MILLIS, exitDeadline);
  if (isRootExiting && orders.endsWithRoot && queue.length === 0 && queue.hasLiveWriter()) {
    say(
      `The last second of the threads that still run is not pushed, as the container ends. ${orders.advice}`,
    );
  }
  if (isRootExiting || hasSeenTheEnd) say(FINISHED);
  if (isRootExiting) {
    // Workers and children write on after the root. No lock is held meanwhile, as a container's end may kill us.
    await sleep(LINGER_MILLIS);
    await send(orders, 0);
  }
  process.exit(0);
}

function follow(instruction: Instruction): void {
  if (instruction.kind === 'start') return void upload(instruction.orders);
  hasRootEnded = true;
  if (instruction.kind === 'stop') return;
  isRootExiting = true;
  hurry(performance.now() + instruction.deadline - sharedClockMillis() - ANSWER_MILLIS);
}

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => (signalledAt = Math.min(signalledAt, performance.now())));
}
// Node would open its inspector, and this process holds credentials.
process.on('SIGUSR1', () => undefined);
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  // Not its message, which could hold a part of the orders.
  say(`The process that pushes profiles failed with ${error.code ?? error.name}.`);
  process.exit(1);
});
try {
  // When memory runs out, the kernel should take this process and not the service.
  writeFileSync('/proc/self/oom_score_adj', '1000');
} catch {
  // Only Linux has it.
}

createInterface(process.stdin)
  .on('line', (line) => follow(JSON.parse(line) as Instruction))
  .on('error', () => undefined);
process.stdin.on('error', () => undefined).on('close', () => (hasRootEnded = true));

// The uploader: a separate process that sends a run's files. The run's first process, the root, starts it and gives it
// instructions on stdin. It outlives the run by a few seconds, to send the files that are written last.
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { FINISHED, type Instruction, type UploaderSetup, sharedClockMillis } from '../modes/pushing/protocol';
import { drain } from './drain';
import { turnOptimizerOn } from './footprint';
import { pyroscope } from './pyroscope/index';
import { Queue } from './queue';

/**
 * How long to wait after the root has ended. A child that was started just before needs time to begin its first file.
 */
const LINGER_MILLIS = 2000;
const PATIENCE_MILLIS = 5000;
const LONGEST_END_MILLIS = 30_000;
/**
 * How long to go on after a signal. A supervisor signals all of a service's processes at once, so the others have yet
 * to write their last files.
 */
const AFTER_SIGNAL_MILLIS = 5000;
/** The root waits a limited time at exit. This much of that time is kept for telling it what was not sent. */
const ANSWER_MILLIS = 300;

let signalledAt = Infinity;
let hasRootEnded = false;
let isRootExiting = false;
let resolveEndIsNear: () => void;
const endIsNear = new Promise<void>((resolve) => (resolveEndIsNear = resolve));
let setExitDeadline: (deadline: number) => void;
const exitDeadline = new Promise<number>((resolve) => (setExitDeadline = resolve));

// Messages go to the root through a socket, because `process.stdout` could block.
const host = new Socket({ fd: 1, readable: false }).on('error', () => undefined);

function say(message: string): void {
  if (host.writable) host.write(`${message.replace(/\p{Cc}/gu, ' ')}\n`);
}

/** Sends until the run has ended, a signal has come, or `deadline` has been set and passed. */
async function send(setup: UploaderSetup, lingerMillis: number, deadline?: Promise<number>) {
  const { folder, run, isTemporary, destination, service, labels, advice } = setup;
  const settings = { service, labels, destination: () => destination };
  const queue = new Queue({ backend: pyroscope, folder, settings, own: { run, isTemporary } });
  let aliveAt = sharedClockMillis();
  let hasSeenTheEnd = false;
  await drain(queue, {
    origin: new URL(destination.url).origin,
    hasEnded() {
      const now = sharedClockMillis();
      // The scan before the root's end may have been long ago, so the wait counts from the scan after it.
      const wasRunning = !hasSeenTheEnd && lingerMillis > 0;
      hasSeenTheEnd = hasRootEnded;
      if (wasRunning || !hasRootEnded || queue.hasLiveWriter()) aliveAt = now;
      else if (now - aliveAt >= lingerMillis) return true;
      return now - signalledAt >= AFTER_SIGNAL_MILLIS;
    },
    patienceMillis: PATIENCE_MILLIS,
    longestEndMillis: LONGEST_END_MILLIS,
    deadline,
    endIsNear,
    advice,
    say,
  });
  return { queue, hasSeenTheEnd };
}

async function upload(setup: UploaderSetup): Promise<void> {
  const { queue, hasSeenTheEnd } = await send(setup, LINGER_MILLIS, exitDeadline);
  if (isRootExiting && setup.endsWithRoot && queue.length === 0 && queue.hasLiveWriter()) {
    say(
      `The last second of the threads that still run is not pushed, as the container ends. ${setup.advice}`,
    );
  }
  if (isRootExiting || hasSeenTheEnd) say(FINISHED);
  if (isRootExiting) {
    // Workers and children may go on writing after the root has exited, so look once more. No lock is held during the
    // wait, because the end of a container may kill this process.
    await sleep(LINGER_MILLIS);
    await send(setup, 0);
  }
  process.exit(0);
}

/** The last files have only seconds, and the root may be waiting for them. */
function noteEndIsNear(): void {
  turnOptimizerOn();
  resolveEndIsNear();
}

function onRootEnd(): void {
  hasRootEnded = true;
  noteEndIsNear();
}

function follow(instruction: Instruction): void {
  if (instruction.kind === 'start') return void upload(instruction.setup);
  onRootEnd();
  if (instruction.kind === 'stop') return;
  isRootExiting = true;
  setExitDeadline(instruction.deadline - ANSWER_MILLIS);
}

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => {
    signalledAt = Math.min(signalledAt, sharedClockMillis());
    noteEndIsNear();
  });
}
// On SIGUSR1, Node would open its inspector. This process holds credentials, so the signal is ignored.
process.on('SIGUSR1', () => undefined);
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  // The error's message is left out, because it could quote the orders, which hold credentials.
  say(`The process that pushes profiles failed with ${error.code ?? error.name}.`);
  process.exit(1);
});
try {
  // When memory runs out, the kernel should take this process and not the service.
  writeFileSync('/proc/self/oom_score_adj', '1000', { flag: 'r+' });
} catch {
  // Only Linux has this file.
}

createInterface(process.stdin)
  .on('line', (line) => follow(JSON.parse(line) as Instruction))
  .on('error', () => undefined);
process.stdin.on('error', () => undefined).on('close', onRootEnd);

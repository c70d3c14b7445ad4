// One capture: a request to one process, and its replies. Nothing here ever sends the process a signal.
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../base/messages';
import { connectToListener } from './address';
import { isInOtherNetwork, listenersOf, statusOf } from './processes';
import { PROTOCOL_VERSION, type Reply, ReplyReader, type CaptureRequest, requestLine } from './protocol';
import type { AttachFailure } from './failures';

export interface CapturePlan {
  readonly request: CaptureRequest;
  readonly millis: number;
  /** Whether root connects as the user of the process, who alone is answered. */
  readonly actsAsOwner?: boolean;
  /** Asks the process to end the capture now, and to send the rest. */
  readonly stop: AbortSignal;
  /** Hangs up without waiting for the rest. */
  readonly abandon: AbortSignal;
  onStart(): void;
  onChunk(chunk: Buffer): void;
  onThreadLeftOut(): void;
}

export type Outcome = 'done' | AttachFailure;

const CHECK_EVERY_MS = 250;
/**
 * We count checks instead of measuring time, so a spell in which this command was suspended is not taken for silence.
 */
const CHECKS_BEFORE_GIVING_UP = 80;
const LONGEST_EXIT_MS = 5000;
const EXIT_CHECK_MS = 20;
const FINAL_STATUSES = ['done', 'user', 'container', 'busy', 'off', 'slow'] as const;

/**
 * Captures through one listener. Gives 'unreachable' if its queue of connections is full, or it has lost its socket.
 */
function captureFrom(
  socket: Socket,
  name: string,
  pid: number,
  plan: CapturePlan,
): Promise<Outcome | 'unreachable'> {
  const reader = new ReplyReader();
  let outcome: Outcome | 'unreachable' | undefined;
  let endsAt: number | undefined;
  let quietChecks = 0;

  function end(why: Outcome | 'unreachable'): void {
    outcome ??= why;
    socket.destroy();
  }

  function onReply(reply: Reply): void {
    if ('isGarbled' in reply) return end('garbled');
    if ('chunk' in reply) return plan.onChunk(reply.chunk);
    if (reply.version !== PROTOCOL_VERSION) return end('newer');
    if (reply.status === 'ready') return void socket.write(requestLine(plan.request, plan.millis));
    if (reply.status === 'unsampled') return plan.onThreadLeftOut();
    // A release from before memory sampling takes the gap for a part of the run's name.
    if (reply.status === 'invalid' && plan.request.memoryGap) return end('older');
    if (reply.status !== 'sampling')
      return end(FINAL_STATUSES.find((word) => word === reply.status) ?? 'garbled');
    endsAt = performance.now() + plan.millis;
    plan.onStart();
  }

  const watch = setInterval(() => {
    // Silence is normal during a capture. It counts only before the capture starts, and once it should have ended.
    if (!plan.stop.aborted && performance.now() < (endsAt ?? 0)) return;
    if (++quietChecks > 1 && statusOf(pid)?.isStopped) end('stopped');
    else if (quietChecks > CHECKS_BEFORE_GIVING_UP) end('silent');
  }, CHECK_EVERY_MS);
  const abandon = () => end('done');
  const stop = () => (endsAt === undefined ? abandon() : void socket.end());
  plan.stop.addEventListener('abort', stop);
  plan.abandon.addEventListener('abort', abandon);

  socket.on('data', (piece: Buffer) => {
    quietChecks = 0;
    for (const reply of reader.take(piece)) if (!outcome) onReply(reply);
  });
  socket.on('error', (error) => {
    const isLost = codeOf(error) === 'ECONNREFUSED' && listenersOf(pid).includes(name);
    if (isLost || codeOf(error) === 'EAGAIN') end('unreachable');
  });
  return new Promise((resolve) => {
    socket.on('close', () => {
      clearInterval(watch);
      plan.stop.removeEventListener('abort', stop);
      plan.abandon.removeEventListener('abort', abandon);
      resolve(outcome ?? 'dropped');
    });
  });
}

/** Runs `act` as this user, if we are root and a user is given. */
function asUser<Result>(user: number | undefined, act: () => Result): Result {
  if (!user || process.geteuid?.() !== 0) return act();
  process.seteuid?.(user);
  try {
    return act();
  } finally {
    process.seteuid?.(0);
  }
}

/** Whether the process ends within a few seconds. An exiting process loses its sockets a moment before it is gone. */
async function endsSoon(pid: number): Promise<boolean> {
  for (let waited = 0; statusOf(pid) && waited < LONGEST_EXIT_MS; waited += EXIT_CHECK_MS)
    await sleep(EXIT_CHECK_MS);
  return !statusOf(pid);
}

/** Resolves when the capture is over, or could not begin. */
export async function capture(pid: number, plan: CapturePlan): Promise<Outcome> {
  if (isInOtherNetwork(pid)) return 'container';
  if (statusOf(pid)?.isStopped) return 'stopped';
  let hasStarted = false;
  const onStart = () => {
    hasStarted = true;
    plan.onStart();
  };
  let outcome: Outcome | 'unreachable' = 'ended';
  // Each copy of the package has a listener. They would sample the same threads, so the first with any is enough.
  for (const name of listenersOf(pid)) {
    for (let tries = 0; tries < CHECKS_BEFORE_GIVING_UP; tries++) {
      if (plan.stop.aborted) return 'done';
      const socket = asUser(plan.actsAsOwner ? statusOf(pid)?.user : undefined, () =>
        connectToListener(name),
      );
      if (!socket) return 'libuv';
      outcome = await captureFrom(socket, name, pid, { ...plan, onStart });
      // If the program has closed the listener's socket, the first connection only wakes the listener, which reopens
      // it.
      const mayBeReopened = outcome === 'dropped' && !hasStarted && tries === 0;
      if (outcome !== 'unreachable' && !mayBeReopened) break;
      await sleep(CHECK_EVERY_MS);
    }
    if (hasStarted || outcome !== 'off') break;
  }
  if (outcome === 'unreachable') return 'silent';
  return outcome === 'dropped' && (await endsSoon(pid)) ? 'ended' : outcome;
}

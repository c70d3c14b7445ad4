// Sends a process SIGUSR1, on which Node opens its debugger, but only once that is known to be safe.
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../base/messages';
import { birthOf, read, statusFieldsOf, statusOf } from '../processes';
import { clusterWorkersOf } from './cluster';
import { shortageOf } from './headroom';
import { MainLoop } from './main-loop';
import { type DebuggerFlags, isLoopback } from './node-flags';
import { type Order, Refused } from './order';
import { DebuggerWatch, listeningSockets } from './ports';
import { activityOf, holdsDebuggerSignal, spareThreadOf } from './threads';

export interface Signalled {
  readonly watch: DebuggerWatch;
  /** Undefined if the process went unchecked. */
  readonly loop: MainLoop | undefined;
}

/** A program that is starting may not yet have added its listener. */
const LEAST_AGE_MS = 1000;
const LONGEST_BLOCK_MS = 5000;
/** Another injection holds the port for less than this. */
const LONGEST_WAIT_FOR_PORT_MS = 2000;
/** A running main thread takes the signal itself only if it has not been seen blocked for this long. */
const STEADY_RUN_MS = 50;
const LOOK_EVERY_MS = 10;

export function isAlive({ pid, startTick }: Order): boolean {
  return statusOf(pid) !== undefined && birthOf(pid).startTick === startTick;
}

function refuseUnlessAwake(order: Order): void {
  if (!isAlive(order)) throw new Refused('ended');
  if (statusOf(order.pid)?.isStopped) throw new Refused('stopped');
}

function refuseUnlessCaught({ pid }: Order): void {
  if (!holdsDebuggerSignal(statusFieldsOf(pid)('SigCgt'))) throw new Refused('uncaught');
}

function mainLoopOf({ pid, mayBeUnchecked }: Order): MainLoop | undefined {
  let why: string;
  try {
    const loop = MainLoop.of(pid);
    if (loop && read(`/proc/${pid}/syscall`)) return loop;
    why = loop
      ? 'the kernel does not show what its threads are doing'
      : 'its event loop was not found in its memory';
  } catch (error) {
    why = `its memory may not be read (${codeOf(error)})`;
  }
  if (mayBeUnchecked) return undefined;
  throw new Refused('unreadable', why);
}

/** Resolves with what `look` gives, once that is not undefined. */
async function awaitWithin<Found>(millis: number, look: () => Found | undefined, stop: AbortSignal) {
  for (const end = performance.now() + millis; ; await sleep(LOOK_EVERY_MS, undefined, { signal: stop })) {
    const found = look();
    if (found !== undefined || performance.now() > end) return found;
  }
}

/** The thread that can take the signal now. Undefined while the main thread is blocked, and so could not answer. */
function receiverIn(pid: number, { pollDescriptor }: MainLoop): number | undefined {
  if (activityOf(pid, pollDescriptor) === 'blocked') return undefined;
  const spare = spareThreadOf(pid, pollDescriptor);
  if (spare) return spare;
  for (const end = performance.now() + STEADY_RUN_MS; ;) {
    const activity = activityOf(pid, pollDescriptor);
    if (activity === 'blocked') return undefined;
    if (activity !== 'running' || performance.now() > end) return pid;
  }
}

/** Throws a `Refused` if the signal is not sent. */
export async function signalSafely(
  order: Order,
  flags: DebuggerFlags,
  stop: AbortSignal,
): Promise<Signalled> {
  const { pid, shieldedChildren } = order;
  if (!isLoopback(flags.host)) throw new Refused('exposed', flags.host);
  await sleep(Math.max(LEAST_AGE_MS - birthOf(pid).ageMillis, 0) || 0, undefined, { signal: stop });
  refuseUnlessAwake(order);
  refuseUnlessCaught(order);
  const loop = mainLoopOf(order);
  const isPortFree = () => listeningSockets().every(({ port }) => port !== flags.port) || undefined;
  if (!(await awaitWithin(LONGEST_WAIT_FOR_PORT_MS, isPortFree, stop)))
    throw new Refused('portTaken', String(flags.port));

  // Nothing is awaited between these checks and the signal, and the quickest to go stale come last.
  const trySignal = (): Signalled | undefined => {
    refuseUnlessAwake(order);
    if (loop && activityOf(pid, loop.pollDescriptor) === 'blocked') return undefined;
    const shortage = shortageOf(pid);
    if (shortage) throw new Refused('short', shortage);
    const watch = new DebuggerWatch(pid, flags.port);
    if (loop?.listensFor(constants.signals.SIGUSR1)) throw new Refused('listener');
    const exposed = clusterWorkersOf(pid).filter((worker) => !shieldedChildren.includes(worker));
    if (exposed.length > 0) throw new Refused('cluster', exposed.join(', '));
    const receiver = loop ? receiverIn(pid, loop) : pid;
    if (receiver === undefined) return undefined;
    refuseUnlessCaught(order);
    // Linux gives a signal that is sent to a thread's id to that thread, if it can take it.
    process.kill(receiver, 'SIGUSR1');
    return { watch, loop };
  };
  const signalled = await awaitWithin(LONGEST_BLOCK_MS, trySignal, stop);
  if (!signalled) throw new Refused('blocked');
  return signalled;
}

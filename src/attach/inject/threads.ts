// What a process's threads are doing, which decides whether a signal is safe. Node's handler of SIGUSR1 does not
// restart system calls, so the signal makes a blocking `readSync` throw, and cuts a native sleep short.
import { constants } from 'node:os';
import { idsIn, read, statusFieldsOf } from '../processes';

/** `waiting` is for a lock or in `Atomics.wait`, and `idle` is in the event loop's poll. Both outlast a signal. */
export type Activity = 'running' | 'waiting' | 'idle' | 'blocked';

/** The numbers of futex, and of the forms of epoll_wait. */
const CALLS = process.arch === 'arm64' ? { futex: 98, polls: [22] } : { futex: 202, polls: [232, 281] };

/** Whether a mask of signals from /proc holds SIGUSR1. */
export function holdsDebuggerSignal(mask: string): boolean {
  return ((BigInt(`0x0${mask}`) >> BigInt(constants.signals.SIGUSR1 - 1)) & 1n) === 1n;
}

/** Reading this takes the same rights as reading the process's memory. */
export function activityOf(thread: number, pollDescriptor: number): Activity {
  const [call, firstArgument] = read(`/proc/${thread}/syscall`).split(' ').map(Number);
  if (call === CALLS.futex) return 'waiting';
  // `execSync` polls too, on a loop of its own.
  if (CALLS.polls.includes(call)) return firstArgument === pollDescriptor ? 'idle' : 'blocked';
  // No signal interrupts a wait for the disk, whose state is D.
  return call >= 0 && statusFieldsOf(thread)('State').startsWith('S') ? 'blocked' : 'running';
}

/** A thread other than the main one that can take the signal unharmed, such as an idle one of the pool. */
export function spareThreadOf(pid: number, pollDescriptor: number): number | undefined {
  return idsIn(`/proc/${pid}/task`).findLast(
    (thread) =>
      thread !== pid &&
      !holdsDebuggerSignal(statusFieldsOf(thread)('SigBlk')) &&
      activityOf(thread, pollDescriptor) === 'waiting',
  );
}

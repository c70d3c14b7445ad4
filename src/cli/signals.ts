// How a command answers the signals that ask it to stop.
import { constants } from 'node:os';
import { finishContinuous } from '../modes/continuous/rotating';

export const STOPPING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs `work`, with Ctrl+C and its kin calling `stop` instead of ending this process. */
export async function withSignalsCalling<Result>(
  stop: () => void,
  work: () => Promise<Result>,
): Promise<Result> {
  for (const signal of STOPPING_SIGNALS) process.on(signal, stop);
  try {
    return await work();
  } finally {
    for (const signal of STOPPING_SIGNALS) process.off(signal, stop);
  }
}

export function dieOf(signal: NodeJS.Signals): void {
  finishContinuous();
  // What a shell would show, should the signal not be fatal here.
  process.exitCode = 128 + constants.signals[signal];
  // Node would open its debugger on SIGUSR1, and ignores SIGPIPE. Removing a last listener restores the default.
  if (signal !== 'SIGKILL') process.on(signal, dieOf).off(signal, dieOf);
  process.kill(process.pid, signal);
}

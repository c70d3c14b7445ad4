// How a command answers the signals that ask it to stop.
import { constants } from 'node:os';
import { finishContinuous } from '../modes/continuous/rotating';

export const STOPPING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs `work`. Meanwhile, Ctrl+C and the other stopping signals call `stop` instead of ending this process. */
export async function withSignalsCalling<Result>(
  stop: (signal: NodeJS.Signals) => void,
  work: () => Promise<Result>,
): Promise<Result> {
  for (const signal of STOPPING_SIGNALS) process.on(signal, stop);
  try {
    return await work();
  } finally {
    for (const signal of STOPPING_SIGNALS) process.off(signal, stop);
  }
}

/** Ends this process by `signal`, so that its parent sees the same ending as the command had. */
export function dieOf(signal: NodeJS.Signals): void {
  finishContinuous();
  // If the signal turns out not to be fatal, we exit with the code that a shell would show for it.
  process.exitCode = 128 + constants.signals[signal];
  // Windows has no such ending. There `kill` would give the exit code 1, or throw.
  if (process.platform === 'win32') process.exit();
  // Node opens its debugger on SIGUSR1 and ignores SIGPIPE. Adding and removing a listener restores the default action.
  if (signal !== 'SIGKILL') process.on(signal, dieOf).off(signal, dieOf);
  process.kill(process.pid, signal);
}

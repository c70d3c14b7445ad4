import { sideProcess, spawnSyncBinding } from './side-process';

/** What `child_process.spawnSync` calls, once it has checked its options. */
interface SpawnBinding {
  spawn(request: object): {
    /** A negative error number. */
    readonly error?: number;
    readonly status: number | null;
    readonly signal: string | null;
    readonly output: readonly (Buffer | null)[] | null;
  };
}

const SIGKILL = 9;
const MOST_OUTPUT_BYTES = 2 ** 20;

function causeOfFailure(errorNumber: number, waitSeconds: number): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Needed only after a failure.
  const name = (require('node:util') as typeof import('node:util')).getSystemErrorName(errorNumber);
  if (name === 'ETIMEDOUT') return `it took over ${waitSeconds} s`;
  return name === 'ENOBUFS' ? 'it is too long' : `no process could be started (${name})`;
}

/**
 * Runs one of our scripts to its end, and returns its stdout. The script shares no descriptor with this process.
 * Throws, with the cause as its message, if it cannot run, fails or takes too long.
 */
export function runSideProcess(
  script: string,
  argument: string,
  passed: RegExp,
  waitSeconds: number,
): string {
  if ('permission' in process && process.permission)
    throw new Error('the program runs under the permission model');
  const { args, options } = sideProcess(script, ['--v8-pool-size=1'], passed);
  // Not through `child_process`, which tests mock and tracers wrap: either would see the call.
  const binding = spawnSyncBinding() as SpawnBinding;
  const { error, status, signal, output } = binding.spawn({
    file: process.execPath,
    args: [process.execPath, ...args, argument],
    cwd: options.cwd,
    envPairs: Object.entries(options.env).map(([name, value]) => `${name}=${value}`),
    windowsHide: options.windowsHide,
    stdio: [{ type: 'ignore' }, { type: 'pipe', readable: false, writable: true }, { type: 'ignore' }],
    timeout: 1000 * waitSeconds,
    killSignal: SIGKILL,
    maxBuffer: MOST_OUTPUT_BYTES,
  });
  if (error) throw new Error(causeOfFailure(error, waitSeconds));
  if (status !== 0 || signal) throw new Error(`its process ended with ${signal || `status ${status}`}`);
  return String(output?.[1]);
}

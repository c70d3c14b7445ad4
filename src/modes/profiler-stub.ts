/* eslint-disable @typescript-eslint/no-require-imports -- An import could not be caught. */
// The stub, which each followed child and worker preloads. It removes the flag and the variable that were added for it,
// and loads `register` if it can. It never throws or prints. The build makes it one file that old Nodes can run, and
// whole-run/stub-file.ts copies that file out of the package.
import { join } from 'node:path';
import { isNodeTooOld, otherRuntime } from '../sampling/runtime';
import {
  type ThreadRun,
  THREAD_RUN_KEY,
  type HandedRun,
  RUN_VARIABLE,
  setNodeOptions,
} from './whole-run/handover';
import { isStub, takePreloads } from './whole-run/preload-flags';

function workerThreads(): Partial<typeof import('node:worker_threads')> {
  try {
    return require('node:worker_threads') as typeof import('node:worker_threads');
  } catch {
    return { isMainThread: true };
  }
}

function whyRuntimeIsUnsupported(): string | undefined {
  const other = otherRuntime();
  if (other) return `it runs in ${other}`;
  return isNodeTooOld() ? `Node ${process.versions.node} is too old` : undefined;
}

/** Loads `register` from `home`. On failure, returns the reason. */
function load(home: string): string | undefined {
  try {
    // The preload is tried first, since `register` would print a warning if it could not load it.
    require(join(home, 'modes', 'preload.js'));
    require(join(home, 'register.js'));
    return undefined;
  } catch {
    return 'it could not load "profiler"';
  }
}

function follow(): void {
  const { isMainThread, parentPort, getEnvironmentData } = workerThreads();
  // A thread with no port to a parent is Node's own thread for loader hooks, which is not sampled.
  if (!isMainThread && !parentPort) return;
  takePreloads(isStub);
  const threadRun = getEnvironmentData?.(THREAD_RUN_KEY) as ThreadRun | undefined;
  if (threadRun?.unchanged) {
    process.execArgv.splice(0, Infinity, ...threadRun.unchanged.execArgv);
    if (threadRun.unchanged.variables) setNodeOptions(threadRun.unchanged.variables.NODE_OPTIONS);
  }
  const text = process.env[RUN_VARIABLE];
  const { home, recording }: HandedRun = text
    ? (JSON.parse(text) as HandedRun)
    : { ...threadRun?.run, home: threadRun?.home };
  const reason = home && ((isMainThread && whyRuntimeIsUnsupported()) || load(home));
  if (!reason) return;
  delete process.env[RUN_VARIABLE];
  if (!recording || recording.countsFor) return;
  const { appendNoticeStream } =
    require('./whole-run/notice-stream') as typeof import('./whole-run/notice-stream');
  const subject = isMainThread ? 'A child process' : 'A worker';
  appendNoticeStream(recording, `${subject} was not sampled, because ${reason}.`);
}

try {
  follow();
} catch {
  // The program runs unsampled.
}

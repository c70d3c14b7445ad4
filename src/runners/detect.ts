// Finds out whether this thread runs tests. Of this folder, only this file and watch.ts are part of the preload. The
// rest loads once a runner has shown itself, since a process that a test starts inherits the runner's variables.
/* eslint-disable @typescript-eslint/no-require-imports -- Only a test runner loads these. */
import { isMainThread } from 'node:worker_threads';
import { asOwnTime } from '../sampling/own-time';
import type { RunningRecording } from '../sampling/running';
import { watch } from './watch';

const JEST_COMMAND = /[\\/](jest(\.js)?|react-scripts[\\/]scripts[\\/]test\.js)$/;
const JEST_RUNTIME = /[\\/]jest-runtime[\\/]build[\\/]index\.js$/;
const TEST_FILE = /[.\\/_-]test\.[cm]?[jt]s$/;

// The path goes through `..`, so that it also works from the joined preload in modes/.
const runners = () => asOwnTime(() => require('../runners/index') as typeof import('./index'));
const vm = () => require('node:vm') as object;

/** Jest makes a context for each test file, after it has loaded its runtime and before it starts that. */
function awaitJest(recording: RunningRecording): void {
  const stop = watch(vm(), 'createContext', {
    onRead() {
      const path = Object.keys(require.cache).find((one) => JEST_RUNTIME.test(one));
      if (!path) return;
      stop();
      runners().timeJest(recording, require.cache[path]?.exports);
    },
  });
}

/** Vitest has put its state on the global object by the time that it compiles a test file. */
function awaitVitest(recording: RunningRecording): void {
  const stop = watch(vm(), 'runInThisContext', {
    onRead() {
      if (!('__vitest_worker__' in globalThis)) return;
      stop();
      runners().timeVitest(recording);
    },
  });
}

/** Each test of `node:test` is an AsyncResource, whose constructor sets `startTime`. */
function awaitNodeTest(recording: RunningRecording): void {
  const { AsyncResource } = require('node:async_hooks') as typeof import('node:async_hooks');
  const stop = watch(AsyncResource.prototype, 'startTime', {
    onWrite(resource, time) {
      if (resource.constructor.name !== 'Test' || time !== null) return;
      stop();
      runners().timeNodeTest(recording, resource);
    },
  });
}

/** Times the tests of Jest, Vitest or `node:test` into this recording, if the thread turns out to run any. */
export function timeTests(recording: RunningRecording): void {
  const { env, execArgv, argv } = process;
  const [, main = ''] = argv;
  const isWorker = !isMainThread || process.connected;
  if (isWorker && env.VITEST) awaitVitest(recording);
  if ((isWorker && env.JEST_WORKER_ID) || JEST_COMMAND.test(main)) awaitJest(recording);
  if (env.NODE_TEST_CONTEXT || execArgv.includes('--test') || TEST_FILE.test(main)) awaitNodeTest(recording);
}

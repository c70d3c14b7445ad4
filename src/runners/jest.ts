// Times the tests of Jest, through the `handleTestEvent` that it calls on a test file's environment. Nothing here keeps
// an environment alive, which `--detectLeaks` would report.
import type { AnyFunction } from '../base/any-function';
import { TestOutcome } from '../profile/records';
import type { RunningRecording } from '../sampling/running';
import { type CircusEvent, type CircusState, type CircusTest, namesOf } from './jest-circus';
import { EarlyTests } from './jest-early-tests';
import { withEventListener } from './pass-through';
import { TestLog } from './test-log';
import type { TestRun } from './test-run';
import { quietly, watch } from './watch';

/** Jest makes one for each test file. */
interface Runtime {
  readonly _testPath?: unknown;
  readonly _environment?: { handleTestEvent?: AnyFunction };
}

function eventListener(log: TestLog, file: () => TestRun): (event: CircusEvent, state: CircusState) => void {
  const runs = new WeakMap<CircusTest, { run: TestRun; stopWatching?: () => void }>();
  const early = new EarlyTests(log, file);

  function begin(test: CircusTest): void {
    const run = log.beginTest(file(), namesOf(test), test.concurrent === true);
    // An event's handlers run apart from the test's own chain of promises. That chain reads `errors` before each step.
    const stopWatching = run.stretches && watch(test, 'errors', { onRead: () => log.resume(run) });
    runs.set(test, { run, stopWatching });
  }

  function end(test: CircusTest): void {
    const { run, stopWatching } = runs.get(test) ?? {};
    stopWatching?.();
    if (run) log.end(run, { outcome: test.errors.length > 0 ? TestOutcome.failed : TestOutcome.passed });
  }

  return ({ name, test }, state) => {
    if (name === 'run_start') early.watch(state);
    if (!test || early.has(test)) return;
    // `test_start` comes for skipped tests too.
    if (name === 'test_started') begin(test);
    if (name === 'test_done') end(test);
  };
}

export function timeJest(recording: RunningRecording, runtimeExports: unknown): void {
  const { prototype } = (runtimeExports as { default: { prototype: Runtime } }).default;
  const log = new TestLog(recording);
  const files = new WeakMap<Runtime, { run?: TestRun }>();

  function beginFile(runtime: Runtime): void {
    const { _testPath: path, _environment: environment } = runtime;
    if (files.has(runtime) || typeof path !== 'string' || !environment) return;
    const file: { run?: TestRun } = {};
    files.set(runtime, file);
    // The file is written with its first test. If its events never came, all its time would seem to be outside tests.
    const start = log.now();
    const listener = eventListener(log, () => (file.run ??= log.beginFile(path, start)));
    const value = withEventListener(environment.handleTestEvent, (event, state) =>
      quietly(() => listener(event as CircusEvent, state as CircusState)),
    );
    Reflect.defineProperty(environment, 'handleTestEvent', { value, writable: true, configurable: true });
  }

  function endFile(runtime: Runtime): void {
    const file = files.get(runtime)?.run;
    if (file) log.endFile(file);
  }

  if (!Object.hasOwn(prototype, 'resetModules') || !Object.hasOwn(prototype, 'teardown')) return;
  // The constructor ends by calling `resetModules`.
  watch(prototype, 'resetModules', { onRead: beginFile });
  watch(prototype, 'teardown', { onRead: endFile });
}

// Times the tests of `node:test`, by the moments at which each sets its `startTime` and `endTime`. Newer Nodes publish
// their tests on a diagnostics channel too, but a subscriber adds frames to the stack trace of every failure.
import { fileURLToPath } from 'node:url';
import { TestOutcome } from '../profile/records';
import { mainScript } from '../base/location';
import type { RunningRecording } from '../sampling/running';
import { TestLog } from './test-log';
import type { TestRun } from './test-run';
import { watchInstances } from './watch-instances';

interface NodeTest {
  readonly name: string;
  /** Null for the root. */
  readonly parent: NodeTest | null;
  readonly concurrency: number;
  readonly endTime: bigint | null;
  readonly passed: boolean;
  readonly skipped: boolean;
  readonly isTodo: boolean;
  readonly subtests: readonly NodeTest[];
  readonly loc?: { readonly file?: string };
  readonly entryFile?: string;
}

/** The root's child that holds the test, and so on down to the test itself. */
function pathTo(test: NodeTest): NodeTest[] {
  return test.parent ? [...pathTo(test.parent), test] : [];
}

function outcomeOf({ passed, skipped, subtests }: NodeTest): TestOutcome {
  if (skipped) return TestOutcome.skipped;
  return passed && subtests.every((one) => one.passed || one.isTodo)
    ? TestOutcome.passed
    : TestOutcome.failed;
}

/** `first` is the first test made since the preload. Without isolation, the root may have been made before. */
export function timeNodeTest(recording: RunningRecording, first: object): void {
  const log = new TestLog(recording);
  const runs = new WeakMap<NodeTest, TestRun>();
  /** Without isolation, the runner's own process loads all the files, and then runs all their tests. */
  const isShared = process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT;
  let file: { path: string; run: TestRun } | undefined;

  /** The last file is never ended. It lasts as long as its process, as the runner waits for that too. */
  function fileOf({ entryFile, loc }: NodeTest): TestRun | undefined {
    const named = (isShared ? undefined : mainScript()) ?? entryFile ?? loc?.file;
    if (named === undefined) return undefined;
    const path = named.startsWith('file:') ? fileURLToPath(named) : named;
    if (file?.path === path) return file.run;
    if (file) log.endFile(file.run);
    file = { path, run: log.beginFile(path, isShared || file ? undefined : 0) };
    return file.run;
  }

  function begin(test: NodeTest): void {
    // A test that is cancelled before its turn gets its end first.
    if (!test.parent || test.skipped || test.endTime !== null || runs.has(test)) return;
    const path = pathTo(test);
    const within = path.map((one) => runs.get(one)).findLast((run) => run?.isOpen) ?? fileOf(path[0]);
    if (!within) return;
    const isConcurrent = path.some(({ parent }) => parent!.concurrency > 1);
    const names = path.map(({ name }) => name);
    runs.set(test, log.beginTest(within, names, isConcurrent));
  }

  function end(test: NodeTest): void {
    const run = runs.get(test);
    if (run) log.end(run, { outcome: outcomeOf(test) });
  }

  const prototype = Object.getPrototypeOf(first) as NodeTest;
  watchInstances(prototype, 'startTime', (test, time) => {
    // Suites, hooks and the files that the runner starts are of subclasses.
    if (time !== null && Object.getPrototypeOf(test) === prototype) begin(test);
  });
  watchInstances(prototype, 'endTime', end);
  // The first test has this as its own property already, which would hide the watched one.
  Reflect.deleteProperty(first, 'startTime');
  Reflect.set(first, 'startTime', null);
}

// Times the tests of Vitest. A worker's state has the file, suite or test that began last as `current`, and Vitest sets
// that again whenever one begins or ends.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The real exports, which can be watched.
import vm = require('node:vm');
import { TestOutcome } from '../profile/records';
import type { RunningRecording } from '../sampling/running';
import { TestLog } from './test-log';
import type { TestRun } from './test-run';
import { quietly, watch } from './watch';

interface Task {
  readonly type: string;
  readonly name: string;
  /** The suite around it, if any. */
  readonly suite?: Task;
  readonly concurrent?: boolean;
  readonly result?: { state: string; duration?: number; retryCount?: number; repeatCount?: number };
  /** Only a file has these. */
  readonly filepath?: string;
  readonly setupDuration?: number;
  readonly collectDuration?: number;
}

interface WorkerState {
  readonly current?: Task;
  readonly durations?: { readonly prepare?: number; readonly environment?: number };
  readonly config?: { readonly mode?: string };
  /** The file that is running. */
  readonly filepath?: string;
  /** Adds a listener that is called before the worker is stopped. */
  readonly onCleanup?: (listener: () => void) => void;
}

interface OpenFile {
  readonly task: Task;
  readonly run: TestRun;
  /** Known once its tests have been collected. */
  start?: number;
}

const OUTCOMES: Record<string, TestOutcome | undefined> = {
  pass: TestOutcome.passed,
  skip: TestOutcome.skipped,
};

/** The suites around a task, outermost first, and the task. */
function pathTo(task: Task): Task[] {
  return task.suite && task.suite.filepath === undefined ? [...pathTo(task.suite), task] : [task];
}

class VitestTimer {
  readonly #log: TestLog;
  readonly #watched = new WeakSet<WorkerState>();
  readonly #open = new Map<Task, TestRun>();
  #file: OpenFile | undefined;
  #benchmark: { readonly path: string; readonly run: TestRun } | undefined;
  #lastFileEnd: number | undefined;
  #stopLooking: (() => void) | undefined;

  constructor(recording: RunningRecording) {
    this.#log = new TestLog(recording);
  }

  /** A worker that is not isolated gets a new state for each batch of files. */
  findState(): void {
    const state = (globalThis as { __vitest_worker__?: WorkerState }).__vitest_worker__;
    if (!state || this.#watched.has(state)) return this.#lookAgainLater();
    this.#watched.add(state);
    const onWrite = () => this.#follow(state);
    watch(state, 'current', { onWrite });
    onWrite();
    if (state.config?.mode === 'benchmark') this.#followBenchmarkFiles(state);
  }

  /**
   * Before Vitest 5, `vitest bench` never sets `current`. Its files must still be ended, as that writes out the last
   * samples before Vitest kills the worker.
   */
  #followBenchmarkFiles(state: WorkerState): void {
    if (!state.onCleanup) return;
    const beginFile = () => {
      const { filepath, current } = state;
      if (current || filepath === undefined || filepath === this.#benchmark?.path) return;
      this.#endBenchmarkFile();
      this.#benchmark = { path: filepath, run: this.#log.beginFile(filepath) };
    };
    state.onCleanup(() => quietly(() => this.#endBenchmarkFile()));
    watch(state, 'filepath', { onWrite: beginFile });
    beginFile();
  }

  #endBenchmarkFile(): void {
    if (this.#benchmark) this.#log.endFile(this.#benchmark.run);
    this.#benchmark = undefined;
  }

  #lookAgainLater(): void {
    this.#stopLooking ??= watch(vm, 'runInThisContext', { onRead: () => this.findState() });
  }

  #follow(state: WorkerState): void {
    const task = state.current;
    this.#endFinishedTests();
    if (!task) {
      this.#endFile();
      this.#lookAgainLater();
    } else if (task.filepath !== undefined) {
      this.#seeFile(task, task.filepath, state);
    } else if (task.type === 'test' && this.#file && !this.#open.has(task)) {
      const path = pathTo(task);
      // Older versions put a nameless suite around all.
      const names = path.map(({ name }) => name).filter((name) => name !== '');
      const isConcurrent = path.some(({ concurrent }) => concurrent);
      this.#open.set(task, this.#log.beginTest(this.#file.run, names, isConcurrent));
    }
  }

  /** `current` does not say which test has ended, but that test has a duration now. */
  #endFinishedTests(): void {
    for (const [task, run] of this.#open) {
      if (task.result?.duration === undefined) continue;
      const { state, duration, retryCount = 0, repeatCount = 0 } = task.result;
      this.#open.delete(task);
      const outcome = OUTCOMES[state] ?? TestOutcome.failed;
      // The end of a test that skips itself is not announced, so it may be long past.
      const end = outcome === TestOutcome.skipped ? run.start + duration : undefined;
      this.#log.end(run, { outcome, tries: 1 + retryCount + repeatCount, end });
    }
  }

  #seeFile(task: Task, path: string, { durations }: WorkerState): void {
    if (this.#file?.task !== task) {
      this.#endFile();
      this.#stopLooking?.();
      this.#stopLooking = undefined;
      this.#file = { task, run: this.#log.beginFile(path) };
    }
    const file = this.#file;
    const { setupDuration = 0, collectDuration } = task;
    if (file.start !== undefined || collectDuration === undefined) return;
    // We hear of a file only once Vite has transformed it, so its start is worked out from Vitest's own durations. A
    // worker's first file also bears the making of its environment.
    const { prepare = 0, environment = 0 } = this.#lastFileEnd === undefined ? (durations ?? {}) : {};
    const start = this.#log.now() - collectDuration - setupDuration - prepare - environment;
    file.start = Math.min(file.run.start, Math.max(start, this.#lastFileEnd ?? 0));
  }

  #endFile(): void {
    if (!this.#file) return;
    this.#log.endFile(this.#file.run, this.#file.start);
    this.#file = undefined;
    this.#lastFileEnd = this.#log.now();
  }
}

export function timeVitest(recording: RunningRecording): void {
  new VitestTimer(recording).findState();
}

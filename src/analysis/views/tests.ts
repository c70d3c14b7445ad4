// Time by test and by test file. Their time is clocked, and only its busy part is estimated from samples.
import { firstRows } from '../../base/cut-lists';
import { timeAt } from '../../profile/metric';
import { type Clock, NONE, type Notice, type ProfileData, type Stream } from '../../profile/model';
import { TestOutcome } from '../../profile/records';
import { TEST_LABELS, type TestRunInfo } from '../../profile/tests';
import { clopperPearson, type Interval } from '../../stats/share';
import { inWindow } from '../select/filter';
import { labelsPass, parseLabel } from '../select/label-filter';
import { defaultClock, isCounted } from '../select/tally';
import type { SampleChoice } from '../shares/selection';

export interface TestOptions {
  /** How many tests and files to give. By default, all. */
  readonly top?: number;
}

export interface TestTime {
  /** From start to end, waiting included, summed over the runs. */
  ms: number;
  /** The part in which the thread was busy with it. Null if it cannot be told from that of a concurrent test. */
  busyMs: number | null;
  busyIntervalMs: Interval | null;
}

export interface TimedTest extends TestTime {
  file: string;
  /** After the names of its suites. */
  name: string;
  /** How often a test of this name ran in this file: with retries, repeats, and in each project. */
  runs: number;
  /** Of its last run. */
  outcome: keyof typeof TestOutcome | 'unfinished';
}

export interface TimedFile extends TestTime {
  file: string;
  /** How many different tests of it ran. */
  tests: number;
  /** The time in which none of its tests ran: imports, set-up, and the hooks around whole suites. */
  outsideMs: number;
}

export interface Tests {
  /** Of all, whatever `top` is. */
  testCount: number;
  fileCount: number;
  /** Slowest first. */
  tests: TimedTest[];
  files: TimedFile[];
  notices: Notice[];
}

const OUTCOME_NAMES = Object.keys(TestOutcome) as (keyof typeof TestOutcome)[];

export const isTestLabel = (key: string) => key === TEST_LABELS.test || key === TEST_LABELS.file;

export function hasTests(streams: readonly Stream[]): boolean {
  return streams.some(({ tests }) => tests !== undefined);
}

/** Sums the runs of one test or file. */
class Sum {
  ms = 0;
  #hits = 0;
  #instants = 0;
  #knowsSamples = true;

  add({ startMicros, endMicros, knowsSamples }: TestRunInfo, hits: number, rate: number): void {
    const ms = (endMicros - startMicros) / 1000;
    this.ms += ms;
    this.#hits += hits;
    this.#instants += timeAt(rate, 'ms').hitsIn(ms);
    this.#knowsSamples &&= knowsSamples;
  }

  get time(): TestTime {
    const { ms } = this;
    if (!this.#knowsSamples) return { ms, busyMs: null, busyIntervalMs: null };
    const instants = Math.max(this.#instants, this.#hits);
    const [low, high] = clopperPearson(this.#hits, instants);
    return { ms, busyMs: ms * (this.#hits / instants || 0), busyIntervalMs: [ms * low, ms * high] };
  }
}

/** The busy samples of each run, with those of the runs inside it. */
function hitsOfRuns(stream: Stream, runs: readonly TestRunInfo[], clock: Clock): Float64Array {
  const hits = new Float64Array(runs.length);
  stream.samples.testRun?.forEach((run, row) => {
    if (run !== NONE && isCounted(stream, row, clock)) hits[run] += stream.samples.weight[row];
  });
  for (let run = runs.length - 1; run >= 0; run--)
    if (runs[run].within !== NONE) hits[runs[run].within] += hits[run];
  return hits;
}

/** For each file's row, the time in which at least one of its tests ran. */
function microsInTests(runs: readonly TestRunInfo[]): Float64Array {
  const [micros, coveredUntil] = [
    new Float64Array(runs.length),
    new Float64Array(runs.length).fill(-Infinity),
  ];
  const tests = runs.filter(({ within }) => within !== NONE).sort((a, b) => a.startMicros - b.startMicros);
  for (const { file, startMicros, endMicros } of tests) {
    micros[file] += Math.max(0, endMicros - Math.max(startMicros, coveredUntil[file]));
    coveredUntil[file] = Math.max(coveredUntil[file], endMicros);
  }
  return micros;
}

/** A range of time keeps the runs that lie wholly inside it, since the samples outside it are left out. */
function isInRange({ clip, durationMicros }: Stream, { startMicros, endMicros }: TestRunInfo): boolean {
  return !clip || (startMicros >= clip.fromMicros && endMicros <= clip.fromMicros + durationMicros);
}

function slowestFirst<Row extends { sum: Sum }>(rows: Iterable<Row>): Row[] {
  return [...rows].sort((a, b) => b.sum.ms - a.sum.ms);
}

/** It applies the filters by time, thread, process and clock, and the labels of tests and test files. */
export function testsOf(data: ProfileData, options: TestOptions & SampleChoice): Tests {
  const { clock = defaultClock(data.streams), top } = options;
  const { streams } = inWindow(data, { ...options, metric: 'time' });
  const wanted = (options.label ?? []).map(parseLabel).filter(({ key }) => isTestLabel(key));
  const isWanted = (file: string, test?: string) => {
    const labels = new Map<string, string>([[TEST_LABELS.file, file]]);
    return labelsPass(wanted, test === undefined ? labels : labels.set(TEST_LABELS.test, test));
  };
  const tests = new Map<string, Pick<TimedTest, 'file' | 'name' | 'runs' | 'outcome'> & { sum: Sum }>();
  const files = new Map<string, Pick<TimedFile, 'file' | 'outsideMs'> & { sum: Sum }>();
  const namesInFile = new Map<string, Set<string>>();
  for (const stream of streams) {
    const { tests: runs, rate } = stream;
    if (!runs) continue;
    const [hits, inTests] = [hitsOfRuns(stream, runs, clock), microsInTests(runs)];
    runs.forEach((run, row) => {
      if (!isInRange(stream, run)) return;
      const [{ name }, file] = [run, runs[run.file].name];
      if (run.within === NONE) {
        if (!isWanted(file)) return;
        const total = files.get(file) ?? { file, outsideMs: 0, sum: new Sum() };
        files.set(file, total);
        total.sum.add(run, hits[row], rate);
        total.outsideMs += (run.endMicros - run.startMicros - inTests[row]) / 1000;
        return;
      }
      namesInFile.set(file, (namesInFile.get(file) ?? new Set<string>()).add(name));
      if (!isWanted(file, name)) return;
      const key = JSON.stringify([file, name]);
      const { sum, runs: earlier } = tests.get(key) ?? { sum: new Sum(), runs: 0 };
      sum.add(run, hits[row], rate);
      const outcome = run.outcome === null ? 'unfinished' : OUTCOME_NAMES[run.outcome];
      tests.set(key, { file, name, runs: earlier + run.tries, outcome, sum });
    });
  }
  return {
    testCount: tests.size,
    fileCount: files.size,
    tests: firstRows(slowestFirst(tests.values()), top, ({ sum, ...test }) => ({ ...test, ...sum.time })),
    files: firstRows(slowestFirst(files.values()), top, ({ sum, file, outsideMs }) => ({
      file,
      tests: namesInFile.get(file)?.size ?? 0,
      ...sum.time,
      outsideMs,
    })),
    notices: [],
  };
}

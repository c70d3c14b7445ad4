// Builds the model's runs of tests from one stream's records, and gives each sample to the test that was running.
import { portablePath } from '../../base/paths';
import { countUpTo } from '../../base/search';
import { rowsWhere } from '../../profile/columns';
import type { AllocationTable } from '../../profile/memory';
import { type LabelSet, NONE, type SampleTable } from '../../profile/model';
import type { PoolTable } from '../../profile/pool';
import { BUSY_KINDS } from '../../profile/records';
import { TEST_LABELS, type TestRunInfo } from '../../profile/tests';
import type { DecodedStream } from './stream-decoder';
import type { DecodedTest } from './test-decoder';

/** Ends a run that has no end with what holds it, and keeps each run inside what holds it. */
function closed(decoded: readonly DecodedTest[], streamEnd: number): DecodedTest[] {
  const runs: DecodedTest[] = [];
  const lastEnd = decoded.reduce(
    (last, { start, end }) => Math.max(last, end < Infinity ? end : start),
    streamEnd,
  );
  for (const run of decoded) {
    const outer = run.within === NONE ? { start: 0, end: lastEnd } : runs[run.within];
    const start = Math.min(Math.max(run.start, outer.start), outer.end);
    runs.push({ ...run, start, end: Math.max(start, Math.min(run.end, outer.end)) });
  }
  return runs;
}

/** Goes forward through time, and tells which run had the thread. */
class Timeline {
  /** The open runs that hold no other open run. */
  readonly #innermost = new Set<number>();
  readonly #openInside: Int32Array;
  readonly #isOpen: Uint8Array;
  readonly #events: { time: number; row: number; opens: boolean }[];
  #next = 0;

  constructor(private readonly runs: readonly DecodedTest[]) {
    this.#openInside = new Int32Array(runs.length);
    this.#isOpen = new Uint8Array(runs.length);
    this.#events = runs
      .flatMap(({ start, end }, row) => [
        { time: start, row, opens: true },
        { time: end, row, opens: false },
      ])
      .sort((a, b) => a.time - b.time);
  }

  /** `time` must not be below that of the call before. */
  innermostAt(time: number): ReadonlySet<number> {
    for (; this.#next < this.#events.length && this.#events[this.#next].time <= time; this.#next++) {
      const { row, opens } = this.#events[this.#next];
      const { within } = this.runs[row];
      this.#isOpen[row] = Number(opens);
      this.#update(row);
      if (within === NONE) continue;
      this.#openInside[within] += opens ? 1 : -1;
      this.#update(within);
    }
    return this.#innermost;
  }

  #update(row: number): void {
    if (this.#isOpen[row] && this.#openInside[row] === 0) this.#innermost.add(row);
    else this.#innermost.delete(row);
  }
}

/** The innermost run that holds both, or NONE. */
function around(runs: readonly DecodedTest[], one: number, other: number): number {
  while (one !== other && one !== NONE && other !== NONE) {
    if (one > other) one = runs[one].within;
    else other = runs[other].within;
  }
  return one === other ? one : NONE;
}

/**
 * The run that each of some moments belongs to, or NONE. Where several tests ran at once, `choose` may pick one. If it
 * does not, the moment belongs to what holds them all.
 */
function runsAt(
  runs: readonly DecodedTest[],
  times: Float64Array,
  isWanted: (row: number) => boolean,
  choose?: (time: number, candidates: readonly number[]) => number | undefined,
): Int32Array {
  const owners = new Int32Array(times.length).fill(NONE);
  const timeline = new Timeline(runs);
  const rows = rowsWhere(times.length, isWanted);
  for (const row of rows.sort((a, b) => times[a] - times[b])) {
    const candidates = [...timeline.innermostAt(times[row])];
    if (candidates.length === 0) continue;
    const chosen = candidates.length > 1 ? choose?.(times[row], candidates) : undefined;
    owners[row] = chosen ?? candidates.reduce((one, other) => around(runs, one, other));
  }
  return owners;
}

/** For each row, the innermost run that was under way both as it began and as it ended, or NONE. */
function runsThroughout(runs: readonly DecodedTest[], { timeMicros, spanMicros }: PoolTable): Int32Array {
  const endMicros = timeMicros.map((time, row) => time + spanMicros[row]);
  const [first, last] = [timeMicros, endMicros].map((times) => runsAt(runs, times, () => true));
  return first.map((run, row) => around(runs, run, last[row]));
}

/** Adds the labels of their runs to some rows, whose label sets are `column`. A label that the program set stays. */
function labeller(sets: LabelSet[], tests: readonly TestRunInfo[]) {
  const known = new Map<string, number>();
  const setWith = (set: number, row: number) => {
    const { within, file, name } = tests[row];
    const pairs = new Map<string, string>([[TEST_LABELS.file, tests[file].name]]);
    if (within !== NONE && name !== '') pairs.set(TEST_LABELS.test, name);
    for (const [key, value] of sets[set - 1] ?? []) pairs.set(key, value);
    return sets.push(new Map([...pairs].sort(([a], [b]) => (a < b ? -1 : 1))));
  };
  return (column: Uint32Array, owners: Int32Array) =>
    owners.forEach((owner, row) => {
      if (owner === NONE) return;
      const key = `${column[row]} ${owner}`;
      if (!known.has(key)) known.set(key, setWith(column[row], owner));
      column[row] = known.get(key)!;
    });
}

/**
 * The runs of a stream that has some, and its samples with their runs and labels. It adds the sets of those labels to
 * the stream's, and labels the allocations in place.
 */
export function testRunsOf(
  stream: DecodedStream,
  { cwd, durationMicros }: { cwd?: string; durationMicros: number },
  allocations: AllocationTable | undefined,
): { tests: TestRunInfo[]; samples: SampleTable } {
  const { samples } = stream;
  const runs = closed(stream.tests.runs, durationMicros);
  const inDoubt = new Set<number>();
  const testRun = runsAt(
    runs,
    samples.timeMicros,
    (row) => samples.kind[row] < BUSY_KINDS,
    (time, candidates) => {
      const owner = candidates.find((row) => countUpTo(runs[row].stretches ?? [], time) % 2 === 1);
      if (owner !== undefined) return owner;
      // A followed test would have claimed the sample if it were its own.
      for (const row of candidates) if (!runs[row].stretches) inDoubt.add(row);
      return undefined;
    },
  );

  const tests: TestRunInfo[] = [];
  runs.forEach(({ within, name, start, end, outcome, tries }, row) =>
    tests.push({
      within,
      file: within === NONE ? row : tests[within].file,
      name: within === NONE ? portablePath(cwd, name) : name,
      startMicros: start,
      endMicros: end,
      outcome,
      tries,
      knowsSamples: !inDoubt.has(row),
    }),
  );

  const label = labeller(stream.labelSets, tests);
  const labelSet = samples.labelSet ?? new Uint32Array(testRun.length);
  label(labelSet, testRun);
  // Stretches tell only whose the samples of time are.
  if (allocations)
    label(
      allocations.labelSet,
      runsAt(runs, allocations.bornMicros, () => true),
    );
  const { pool } = stream;
  if (pool) label(pool.rows.labelSet, runsThroughout(runs, pool.rows));
  return { tests, samples: { ...samples, labelSet, testRun } };
}

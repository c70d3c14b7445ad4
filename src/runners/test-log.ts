// Writes the beginning and the end of each test and test file to a recording. A beginning is written at once, so that
// a test that hangs until its process is killed is in the profile.
import { RecordType, TestOutcome } from '../profile/records';
import { LONGEST_TEST_NAME } from '../profile/tests';
import { running, type RunningRecording } from '../sampling/running';
import { ByteWriter } from '../wire/byte-writer';
import { TestFollower } from './test-follower';
import type { TestEnding, TestRun } from './test-run';

export class TestLog {
  /** A fallback engine has none. */
  readonly #follower: TestFollower | undefined;
  readonly #body = new ByteWriter();
  readonly #record = new ByteWriter();
  #lastId = 0;

  constructor(private readonly recording: RunningRecording) {
    const { probe } = recording.stream;
    this.#follower = probe && new TestFollower(probe, () => this.now());
  }

  /** Milliseconds since the stream began. It is the engine's clock, which no fake timers can replace. */
  now(): number {
    return this.#isRecording ? this.recording.stream.elapsedMillis() : 0;
  }

  beginFile(path: string, start = this.now()): TestRun {
    return this.#begin(0, path, start);
  }

  /** `names` are those of the suites around the test, and its own. `within` is its file, or the test that started it. */
  beginTest(within: TestRun, names: readonly string[], isConcurrent: boolean): TestRun {
    const whole = names.join(' > ');
    const name = whole.length > LONGEST_TEST_NAME ? `${whole.slice(0, LONGEST_TEST_NAME - 1)}…` : whole;
    const run = this.#begin(within.id, name, this.now());
    if (!isConcurrent || !this.#follower || !this.#isRecording) return run;
    const followed = { ...run, stretches: [] };
    this.#follower.begin(followed);
    return followed;
  }

  /** Says that the running code is this test's, where the runner's promises would not show it. */
  resume(run: TestRun): void {
    if (run.isOpen && run.stretches) this.#follower?.switchTo(run);
  }

  /** Does nothing if the run has ended already. */
  end(run: TestRun, { outcome, tries = 1, start = run.start, end }: TestEnding): void {
    if (!run.isOpen) return;
    const { id, stretches } = run;
    if (stretches) this.#follower?.end(run);
    run.isOpen = false;
    let last = this.#micros(start);
    const duration = Math.max(0, this.#micros(end ?? this.now()) - last);
    const body = this.#body.uint(id).uint(outcome).uint(tries).uint(last).uint(duration);
    body.uint(stretches ? 1 + stretches.length / 2 : 0);
    for (const time of stretches?.splice(0) ?? []) {
      const micros = Math.max(last, this.#micros(time));
      body.uint(micros - last);
      last = micros;
    }
    this.#append(RecordType.testEnd, body);
  }

  endFile(file: TestRun, start?: number): void {
    if (!file.isOpen) return;
    this.end(file, { outcome: TestOutcome.passed, start });
    // A runner may kill its worker as soon as it has the results. A snapshot waits until all is in the file.
    if (this.#isRecording) this.recording.stream.snapshot();
  }

  /** False once `--for` has ended the recording. */
  get #isRecording(): boolean {
    return running.recordings.has(this.recording);
  }

  #begin(within: number, name: string, start: number): TestRun {
    this.#append(RecordType.testStart, this.#body.uint(within).uint(this.#micros(start)).text(name));
    return { id: ++this.#lastId, start, isOpen: true };
  }

  #micros(time: number): number {
    return Math.max(0, Math.round(1000 * time));
  }

  #append(type: number, body: ByteWriter): void {
    const record = this.#record.record(type, body.take()).take();
    if (this.#isRecording) this.recording.stream.append(record);
  }
}

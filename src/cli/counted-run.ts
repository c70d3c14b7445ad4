// Counting slows a program unevenly. So `run --counts` takes its times from runs that are only sampled, and its counts
// from one more run.
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fstatSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { causeOf, say } from '../base/messages';
import { PRIVATE_FILE_MODE } from '../base/private-modes';
import type { RecordingPlan, Run } from '../modes/whole-run/run';
import { appendChunk } from '../sampling/output/append';
import { createOutput } from '../sampling/output/output-file';
import type { Ending, SpawnOverrides } from './run-once';

type RunOnce = (run: Run, overrides?: SpawnOverrides) => Promise<Ending>;

/**
 * The variables of the run that counts. Code from a compile cache has no counters, so the cache is off. Coverage is off
 * as it needs the same counters, and the sampled run has already written it.
 */
const COUNTING_ENV = { NODE_DISABLE_COMPILE_CACHE: '1', NODE_V8_COVERAGE: '' };
const PIPE_ADVICE =
  'If the program reads its input, give that as a file (< input.txt): a pipe can be read only once.';

const succeeded = (ending: Ending) => 'code' in ending && ending.code === 0;

function isInputPiped(): boolean {
  const input = fstatSync(0);
  return input.isFIFO() || input.isSocket();
}

/** Copies the file that is our stdin, and opens the copy. Its name is gone at once, and its bytes once it is closed. */
function openCopyOfInput(): number {
  const path = join(tmpdir(), `profiler-input-${randomUUID()}`);
  const [copy, bytes] = [openSync(path, 'wx', PRIVATE_FILE_MODE), Buffer.alloc(2 ** 20)];
  try {
    for (let done = 0, length; (length = readSync(0, bytes, 0, bytes.length, done)) > 0; done += length)
      writeFileSync(copy, bytes.subarray(0, length));
    return openSync(path, 'r');
  } finally {
    closeSync(copy);
    rmSync(path);
  }
}

/**
 * The stdin of a later run. A file is opened again from its start. A pipe that was already read would look empty, and
 * the run would quietly do other work, so the run gets a descriptor that fails when it is read.
 */
function openInputAgain(): number | 'inherit' {
  if (fstatSync(0).isCharacterDevice()) return 'inherit';
  try {
    // Only Linux can open the file afresh.
    if (!isInputPiped())
      return process.platform === 'linux' ? openSync('/proc/self/fd/0', 'r') : openCopyOfInput();
  } catch {
    // It is then treated as a pipe.
  }
  return openSync(devNull, 'w');
}

async function runAgain(once: RunOnce, run: Run, stdout: 'inherit' | 'ignore', env = {}): Promise<Ending> {
  const stdin = openInputAgain();
  try {
    return await once(run, { env, stdio: [stdin, stdout, 'inherit'] });
  } finally {
    if (stdin !== 'inherit') closeSync(stdin);
  }
}

/** Runs the program for the sampled runs, then for the one that counts. */
export class CountedRuns {
  readonly #timed: string[] = [];
  #wasCounting = false;
  #counts: Buffer | undefined;

  constructor(
    private readonly once: RunOnce,
    private readonly recording: RecordingPlan,
    private readonly times: number,
  ) {
    const plan = times === 1 ? 'twice: once to sample it' : `${times + 1} times: ${times} to sample it`;
    say(`--counts runs the program ${plan}, then once to count its calls.`);
    if (fstatSync(0).isFIFO()) say(PIPE_ADVICE);
  }

  readonly next = (run: Run): Promise<Ending> => {
    if (this.#timed.length === this.times) return this.#count(run);
    const clean = { ...run, recording: { ...run.recording!, counts: false } };
    const isFirst = this.#timed.push(clean.recording.run!) === 1;
    return isFirst ? this.once(clean) : runAgain(this.once, clean, 'inherit');
  };

  /** Adds the counts to the profile, unless they are those of a run that was cut short. */
  finish(ending: Ending, isInterrupted: boolean): void {
    if ('error' in ending && !this.#wasCounting) return;
    if (this.#counts && succeeded(ending) && !isInterrupted) {
      try {
        appendChunk(this.recording.output, this.#counts);
      } catch (error) {
        say(`${causeOf(error)}. The profile has no counts.`);
      }
      return;
    }
    const isStopped = isInterrupted || ('signal' in ending && ending.signal);
    const which = this.#wasCounting ? 'the run that counts' : 'the sampled run';
    const advice = this.#wasCounting && !isStopped && isInputPiped() ? ` ${PIPE_ADVICE}` : '';
    say(`The profile has no counts, as ${which} ${isStopped ? 'was stopped' : 'failed'}.${advice}`);
  }

  async #count(run: Run): Promise<Ending> {
    this.#wasCounting = true;
    // Unless stdout is a terminal, it is discarded, so that a file or a pipe does not get the program's output twice.
    const stdout = isatty(1) ? 'inherit' : 'ignore';
    say(`Running it again to count calls, which is slower.${isatty(1) ? '' : ' Its stdout is discarded.'}`);
    const folder = mkdtempSync(join(tmpdir(), 'profiler-'));
    try {
      const output = createOutput(join(folder, 'counts.prof'));
      const recording = { ...this.recording, output, countsFor: this.#timed };
      const ending = await runAgain(this.once, { ...run, recording }, stdout, COUNTING_ENV);
      this.#counts = readFileSync(output.path);
      return ending;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

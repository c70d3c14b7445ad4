// Runs the two commands of `profiler compare`, each time in a fresh process.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mapSides, type RunInput, type Sides } from '../analysis/diff/runs';
import { loadRuns } from '../api/diff';
import { ProfilerError } from '../base/errors';
import { causeOf } from '../base/messages';
import { optionError } from '../base/options';
import { PRIVATE_FOLDER_MODE } from '../base/private-modes';
import { Progress } from '../bench/progress';
import { followedVariables } from '../modes/whole-run/children';
import type { Settings } from '../sampling/options';
import { createOutput, type OutputFile } from '../sampling/output/output-file';
import { beginProgress, endProgress } from './progress-line';
import { SCRIPT_NAME } from './run';
import { dieOf, STOPPING_SIGNALS } from './signals';

const KEPT_OUTPUT_CHARACTERS = 2000;
/** How long to read on after the command exits. A process that it left behind can hold its pipes open for ever. */
const LAST_OUTPUT_MS = 200;
const HAS_GROUPS = process.platform !== 'win32';

/** The order of the runs: pairs, each in random order. A drift in the machine's speed then affects both sides alike. */
export function interleavedOrder(runs: number): (keyof Sides<unknown>)[] {
  return Array.from({ length: runs }, () =>
    randomInt(2) === 0 ? (['before', 'after'] as const) : (['after', 'before'] as const),
  ).flat();
}

function isScript(command: string): boolean {
  if (!SCRIPT_NAME.test(command)) return false;
  try {
    return !/\s/.test(command) || statSync(command).isFile();
  } catch {
    return false;
  }
}

class Runner {
  #child: ChildProcess | undefined;

  /** Throws unless the command succeeds and a Node process of it is sampled. */
  async run(command: string, settings: Settings, output: OutputFile): Promise<void> {
    const { PROFILER_ENGINE: engine, PROFILER_OUTPUT: askedOutput } = process.env;
    const recording = { ...settings, output, engine, run: randomUUID() };
    const start = isScript(command)
      ? { file: process.execPath, args: ['--', command] }
      : { file: 'sh', args: ['-c', command] };
    const env = followedVariables(
      { ...start, env: process.env },
      { askedOutput: askedOutput || undefined, recording },
    );
    const sizeBefore = statSync(output.path).size;
    // The child leads its own process group, so that one signal reaches all that a shell has started.
    const options = {
      env,
      stdio: ['ignore', 'pipe', 'pipe'] as ['ignore', 'pipe', 'pipe'],
      detached: HAS_GROUPS,
    };
    const child = isScript(command)
      ? spawn(start.file, start.args, options)
      : spawn(command, { ...options, shell: true });
    this.#child = child;
    let printed = '';
    for (const stream of [child.stdout, child.stderr])
      stream
        .setEncoding('utf8')
        .on('data', (text: string) => (printed = (printed + text).slice(-KEPT_OUTPUT_CHARACTERS)));
    child.once('exit', () =>
      setTimeout(
        () => [child.stdout, child.stderr].map((stream) => stream.destroy()),
        LAST_OUTPUT_MS,
      ).unref(),
    );
    const [code, signal] = (await once(child, 'close')) as [number | null, string | null];
    this.#child = undefined;

    if (code === 0 && statSync(output.path).size > sizeBefore) return;
    const ending = code === null ? `was killed by ${signal}` : `failed with exit code ${code}`;
    const fault = code === 0 ? 'started no Node.js process that could be sampled' : ending;
    const last = printed.trim() && ` Its last output:\n${printed.trimEnd().replaceAll('\r\n', '\n')}`;
    throw new ProfilerError('ERR_PROFILER_CANNOT_COMPARE', `The command "${command}" ${fault}.${last}`);
  }

  stop(signal: NodeJS.Signals): void {
    const pid = this.#child?.pid;
    try {
      if (pid !== undefined) process.kill(HAS_GROUPS ? -pid : pid, signal);
    } catch {
      // It has just ended by itself.
    }
  }
}

function makeFolder(kept: string | undefined): string {
  try {
    if (kept === undefined) return mkdtempSync(join(tmpdir(), 'profiler-compare-'));
    // A folder that is already there keeps its mode.
    mkdirSync(kept, { recursive: true, mode: PRIVATE_FOLDER_MODE });
    return kept;
  } catch (cause) {
    throw new ProfilerError(
      'ERR_PROFILER_OUTPUT',
      `Cannot make a folder for the profiles (${causeOf(cause)}).`,
      { cause },
    );
  }
}

/** Runs of both commands that share their settings. */
export interface Batch {
  readonly settings: Settings;
  /** Follows the side in the name of each profile, as in `before-memory.prof`. */
  readonly suffix: string;
}

/** Gives the runs of each batch. The profiles stay in `keptFolder`, if one is given. */
export async function runInterleaved(
  commands: Sides<string>,
  runs: number,
  batches: readonly Batch[],
  keptFolder: string | undefined,
): Promise<Sides<RunInput[]>[]> {
  mapSides(commands, (command, side) => {
    if (command.trim() === '') throw optionError(`The command for "${side}" is empty.`);
  });
  const folder = makeFolder(keptFolder);
  const runner = new Runner();
  const progress = new Progress();
  let redraw: NodeJS.Timeout | undefined;
  const cleanUp = () => {
    clearInterval(redraw);
    progress.clear();
    endProgress();
    for (const signal of STOPPING_SIGNALS) process.off(signal, onSignal);
    if (keptFolder === undefined) rmSync(folder, { recursive: true, force: true });
  };
  const onSignal = (signal: NodeJS.Signals) => {
    runner.stop(signal);
    cleanUp();
    dieOf(signal);
  };
  for (const signal of STOPPING_SIGNALS) process.on(signal, onSignal);

  try {
    const outputs = batches.map(({ suffix }) =>
      mapSides(commands, (_, side) => createOutput(join(folder, `${side}${suffix}.prof`))),
    );
    const order = batches.flatMap((_, batch) => interleavedOrder(runs).map((side) => ({ batch, side })));
    for (const [done, { batch, side }] of order.entries()) {
      const show = () => progress.show(`run ${done + 1} of ${order.length} (${side})`, done / order.length);
      show();
      redraw = setInterval(show, 1000);
      await runner.run(commands[side], batches[batch].settings, outputs[batch][side]);
      clearInterval(redraw);
    }
    progress.clear();
    beginProgress();
    return outputs.map((files) => mapSides(files, ({ path }) => loadRuns([path])));
  } finally {
    cleanUp();
  }
}

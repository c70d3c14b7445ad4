import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { causeOf, codeOf, say } from '../base/messages';
import { optionError } from '../base/options';
import { parseTarget } from '../instrument/target';
import { announceFallback, beginContinuous } from '../modes/continuous/thread';
import { type ModeFlags, modeFromVariables } from '../modes/continuous/variables';
import { COMMAND_WAIT_SECONDS, printSummary } from '../modes/exit-report/print-summary';
import { claimOutput, releaseOutput } from '../modes/whole-run/claim-output';
import type { RecordingPlan, Run } from '../modes/whole-run/run';
import {
  optionsFromFlags,
  type SamplingFlags,
  type Settings,
  settingsFromVariables,
  wantsAppend,
} from '../sampling/options';
import { removeIfEmpty } from '../sampling/output/output-file';
import { announceFlags } from '../sampling/recorder';
import { CountedRuns } from './counted-run';
import { parseCount } from './filter-flags';
import { whileReporting } from './progress-line';
import { hideSecretsIn } from './push';
import { type Ending, runToEnd, type SpawnOverrides } from './run-once';
import { dieOf, withSignalsCalling } from './signals';

interface RunFlags extends ModeFlags, SamplingFlags {
  readonly sources: boolean;
  readonly holders: boolean;
  readonly repeat?: number;
  readonly open?: boolean;
  readonly track?: readonly string[];
  readonly counts?: boolean;
  readonly memory?: boolean;
  readonly traces?: boolean;
  readonly append?: boolean;
}

export const SCRIPT_NAME = /\.[cm]?[jt]sx?$/;
const PROGRESS_EVERY_MS = 1000;
/** How Ctrl+C ends a command: in a shell, and on Windows. */
const CTRL_C_CODES = [128 + constants.signals.SIGINT, 0xc000013a];

function settingsFrom(flags: RunFlags): Settings {
  const { track, counts, traces } = flags;
  const memory = flags.memoryEvery === undefined ? flags.memory : true;
  // Without --no-sources, PROFILER_SOURCES decides.
  const sources = flags.sources ? undefined : false;
  const holders = flags.holders ? undefined : false;
  return settingsFromVariables(process.env, {
    ...optionsFromFlags(flags),
    sources,
    holders,
    track,
    counts,
    traces,
    memory,
  });
}

function nodeCanFind(path: string): boolean {
  try {
    return Boolean(require.resolve(resolve(path)));
  } catch {
    return false;
  }
}

/**
 * The command to spawn. A script is run by this Node. After `--`, only a name with a script's extension counts as one.
 */
function commandLine(words: readonly string[]): readonly string[] {
  const followsDashes = process.argv.at(-words.length - 1) === '--';
  const isScript = SCRIPT_NAME.test(words[0]) || (!followsDashes && nodeCanFind(words[0]));
  return isScript ? [process.execPath, ...words] : words;
}

function beginRun(flags: RunFlags): Run {
  const settings = settingsFrom(flags);
  settings.track?.forEach((target) => parseTarget(target));
  const askedOutput = process.env.PROFILER_OUTPUT || undefined;
  const mode = modeFromVariables(process.env, flags);
  if (mode !== 'run') {
    const unsupported = (['repeat', 'open', 'append'] as const).find((flag) => flags[flag]);
    if (unsupported) throw optionError(`--${unsupported} is for a single profile, and needs --mode run.`);
    if (mode === 'standby') {
      if (flags.output) throw optionError('Standby writes no file. Give -o to `profiler attach` instead.');
      say(`Standing by. \`npx --no -- profiler attach ${process.pid}\` asks for a profile.`);
    }
    hideSecretsIn(flags.push, 'profiler run');
    return { askedOutput, ...beginContinuous(process.env, flags, settings) };
  }
  const appends = flags.append ?? wantsAppend(process.env);
  if (appends && (flags.output ?? askedOutput) === undefined)
    throw optionError('--append needs the profile to add to, as in -o app.prof.');
  if (settings.until !== undefined && settings.counts)
    throw optionError(
      '--until cannot go with --counts: it keeps the samples of a few calls, and counts are of all.',
    );
  if (settings.for !== undefined && settings.counts)
    throw optionError(
      '--for cannot go with --counts: the run that counts is slower, and would do less in that time.',
    );
  try {
    const output = claimOutput(flags.output ?? askedOutput, { appends });
    // Only here are holders found unasked. The other modes are for production, which must not be paused.
    const holders = settings.holders ?? settings.memory;
    return {
      askedOutput,
      recording: { ...settings, holders, run: randomUUID(), output, engine: process.env.PROFILER_ENGINE },
    };
  } catch (error) {
    say(`${causeOf(error)}. The program runs unsampled.`);
    return { askedOutput };
  }
}

/**
 * Runs the command several times, until one fails or a signal comes. Each run gets its own id in the file, so that a
 * diff can see how runs vary.
 */
async function runRepeatedly(command: readonly string[], run: Run, sampledTimes: number): Promise<Ending> {
  const once = (one: Run, overrides?: SpawnOverrides) => runToEnd(command, one, overrides);
  const counted = run.recording?.counts ? new CountedRuns(once, run.recording, sampledTimes) : undefined;
  const times = sampledTimes + (counted ? 1 : 0);
  let isInterrupted = false;
  const interrupt = () => (isInterrupted = true);
  let saidAt = performance.now();
  // Signals are noted here, since the exit code cannot tell: a program may answer Ctrl+C by exiting with 0.
  return withSignalsCalling(interrupt, async () => {
    for (let done = 1; ; done++) {
      const recording = run.recording && { ...run.recording, run: randomUUID() };
      const ending = await (counted?.next ?? once)({ ...run, recording });
      if (done === times || 'error' in ending || ending.code !== 0 || isInterrupted) {
        if (done < times && !('error' in ending)) say(`Stopped after run ${done} of ${times}.`);
        counted?.finish(ending, isInterrupted);
        return ending;
      }
      // Progress is a plain line and not a bar, since the program writes to the same terminal.
      if (process.stderr.isTTY && performance.now() - saidAt >= PROGRESS_EVERY_MS) {
        say(`${done} of ${times} runs done.`);
        saidAt = performance.now();
      }
    }
  });
}

/**
 * Makes and opens the HTML report in another process. Running out of heap in this one would lose the command's status.
 */
function openPage(profile: string): void {
  const args = [require.resolve('./main'), 'html', '--open', profile];
  const { error, signal } = spawnSync(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (error) throw error;
  if (signal) throw new Error(`the process that makes it died of ${signal}`);
}

/**
 * Prints the report. Ctrl+C during that ends only the process that makes it, so `run` still ends as the command did.
 */
function report(
  { output, sources }: RecordingPlan,
  { code, signal }: Exclude<Ending, { error: Error }>,
  flags: RunFlags,
): Promise<void> {
  const wasStoppedByHand = isatty(0) && (signal === 'SIGINT' || CTRL_C_CODES.includes(code ?? 0));
  // A shell or npm gives the signal of its child as an exit code.
  const diedOf = (name: 'SIGABRT' | 'SIGKILL') => signal === name || code === 128 + constants.signals[name];
  // Node aborts when it runs out of heap, and Linux kills a process when memory runs out.
  const occasion = diedOf('SIGABRT') ? 'aborted' : diedOf('SIGKILL') ? 'killed' : undefined;
  const work = () => {
    const path = printSummary(output, sources, {
      waitSeconds: COMMAND_WAIT_SECONDS,
      around: whileReporting,
      occasion,
    });
    try {
      if (path && flags.open) openPage(path);
    } catch (error) {
      say(`The HTML report was not written: ${causeOf(error)}.`);
    }
    releaseOutput(output, code === 0 || wasStoppedByHand);
    return Promise.resolve();
  };
  return withSignalsCalling(() => undefined, work);
}

async function runCommand(words: string[], flags: RunFlags): Promise<void> {
  const run = beginRun(flags);
  if (run.recording) announceFlags(run.recording);
  if (run.continuous) announceFallback(run.continuous);
  const command = commandLine(words);
  const times = flags.repeat ?? (run.recording?.counts ? 1 : undefined);
  const ending = await (times ? runRepeatedly(command, run, times) : runToEnd(command, run));
  if ('error' in ending) {
    if (run.recording) {
      removeIfEmpty(run.recording.output);
      releaseOutput(run.recording.output, true);
    }
    const isMissing = codeOf(ending.error) === 'ENOENT';
    say(
      `Cannot run ${words[0]}: ${isMissing ? 'there is no such script or command' : causeOf(ending.error)}.`,
    );
    process.exitCode = isMissing ? 127 : 126;
    return;
  }
  if (run.recording) await report(run.recording, ending, flags);
  if (ending.signal) dieOf(ending.signal);
  else process.exitCode = ending.code ?? 1;
}

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description('sample a script, or every Node process that a command starts, and print the report')
    .usage('[options] app.js [args...]\n       profiler run [options] -- command [args...]')
    .argument('<command...>', 'the script or command, and its arguments')
    .option(
      '-o, --output <path>',
      'the file to write, or a folder for it (default: profile-<time>-<pid>.prof); in continuous mode, the folder (default: profiles)',
    )
    .option('--rate <number>', 'samples a second, from 1 to 10000 (default: 1000)')
    .option('--clock <wall|cpu>', 'count all busy time, or only time on a CPU (default: wall)')
    .option('--no-sources', 'leave source text out of the profile')
    .option('--repeat <n>', 'run it this many times, into one profile', parseCount)
    .option(
      '--track <target>',
      'time every call of file:function, or every HTTP request with "http"; may be repeated',
      (target: string, earlier: string[] = []) => [...earlier, target],
    )
    .option('--memory', "sample allocations too, to find leaks; this changes V8's flags")
    .option('--memory-every <size>', 'the mean bytes between sampled allocations (default: 250KB)')
    .option('--no-holders', 'with --memory: do not pause at the end to find what holds each leak')
    .option('--counts', "count every function's calls, by running the program a second time")
    .option('--traces', "give each sample OpenTelemetry's active trace and span")
    .option('--until <condition>', "keep only a tracked call that meets this, such as 'http>50ms'")
    .option('--captures <n>', 'how many such calls to keep before sampling stops (default: 1)')
    .option('--open', 'also write the HTML report beside the profile, and open it in a browser')
    .option('--for <time>', 'stop sampling after this long, as in 10s or 5m; the program runs on')
    .option('--append', 'add this run to the output as a further capture')
    .option(
      '--mode <run|continuous|standby|off>',
      'one profile, a series of them, none until "profiler attach" asks, or none at all (default: run)',
    )
    .option(
      '--rotate <time>',
      'continuous mode: begin a new file in the output folder this often (default: 60s, or 10s with --push)',
    )
    .option('--max-disk <size>', 'continuous mode: remove the oldest files past this size (default: 1GB)')
    .option('--push <url>', 'continuous mode: also send each file to this Pyroscope server')
    .passThroughOptions()
    .action(runCommand);
}

import { randomUUID } from 'node:crypto';
import { closeSync, writeFileSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { Attachment } from '../attach/attachment';
import type { InjectionPlan } from '../attach/inject/injector';
import { commandOf } from '../attach/processes';
import type { CaptureRequest } from '../attach/protocol';
import { cannotAttach } from '../attach/failures';
import { millisIn } from '../base/durations';
import { ProfilerError } from '../base/errors';
import { causeOf, say } from '../base/messages';
import { checkValue, optionError } from '../base/options';
import { clip } from '../base/printable';
import { COMMAND_WAIT_SECONDS, printSummary } from '../modes/exit-report/print-summary';
import { claimOutput, releaseOutput } from '../modes/whole-run/claim-output';
import { memoryGapOf, optionsFromFlags, SAMPLING_RULES, settingsFromOptions } from '../sampling/options';
import { openOutput, type OutputFile } from '../sampling/output/output-file';
import { announceFlags } from '../sampling/recorder';
import { openReport } from './html';
import { whileReporting } from './progress-line';
import { withSignalsCalling } from './signals';

export interface RequestFlags {
  readonly rate?: string;
  readonly clock?: string;
  readonly sources: boolean;
  readonly inject?: boolean;
  readonly unchecked?: boolean;
  /** Only `attach` has these two. */
  readonly memory?: boolean;
  readonly memoryEvery?: string;
}

interface AttachFlags extends RequestFlags {
  readonly for: string;
  readonly output?: string;
  readonly open?: boolean;
}

const LONGEST_COMMAND = 60;

function addPid(text: string, earlier: number[] = []): number[] {
  // One argument may hold several ids, as `"$(pgrep node)"` does.
  const words = text.trim().split(/[\s,]+/);
  if (words.every((word) => /^[1-9]\d{0,9}$/.test(word))) return [...earlier, ...words.map(Number)];
  throw new InvalidArgumentError('Give the id of a process; `pgrep -a node` lists them.');
}

export function withRequestFlags(command: Command): Command {
  return command
    .argument('<pid...>', 'Node processes, or ancestors of such', addPid)
    .option(
      '--inject',
      'load the engine into a process that was not started in standby, through its debugger',
    )
    .option(
      '--unchecked',
      'with --inject: signal it even if its memory may not be read to rule out a SIGUSR1 listener',
    )
    .option('--rate <number>', 'samples a second, from 1 to 10000 (default: 1000)')
    .option('--clock <wall|cpu>', 'count all busy time, or only time on a CPU (default: wall)')
    .option('--no-sources', 'ask for no source text');
}

/** Only flags are read. In a container's shell, the PROFILER_ variables are the service's own settings. */
export function requestFrom(flags: RequestFlags): CaptureRequest {
  const given = optionsFromFlags({ rate: flags.rate, clock: flags.clock, memoryEvery: flags.memoryEvery });
  const settings = settingsFromOptions({ ...given, sources: flags.sources, memory: flags.memory });
  const { rate, clock, sources } = settings;
  return { rate, clock, sources, run: randomUUID(), memoryGap: memoryGapOf(settings) };
}

/** `tell` gets what the user should know before a process is touched. */
export function injectionFrom(
  flags: RequestFlags,
  tell: (message: string) => void,
): InjectionPlan | undefined {
  if (flags.unchecked && !flags.inject) throw optionError('--unchecked is for --inject.');
  if (!flags.inject) return undefined;
  const onInjecting = (pids: readonly number[]) =>
    tell(
      `Injecting the engine into ${pids.map(describeProcess).join(', ')}. If its debugger is closed, we open it for a moment, ` +
        'and Node prints a few lines about that on its stderr, such as "Debugger listening on…" and "Debugger attached."',
    );
  return { mayBeUnchecked: flags.unchecked === true, onInjecting };
}

/** The value of `--for`. */
export function timeLimitMillis(text: string): number {
  checkValue('--for', text, SAMPLING_RULES.for);
  return millisIn(text);
}

export function describeProcess(pid: number): string {
  const command = clip(commandOf(pid), LONGEST_COMMAND);
  return command ? `${pid} (${command})` : String(pid);
}

/** The profile's file. It is made when the first chunk arrives, so that a failed attach replaces no earlier profile. */
class Output {
  file: OutputFile | undefined;
  failure: ProfilerError | undefined;
  holdsSources = false;
  #fd: number | undefined;

  constructor(private readonly asked: string | undefined) {}

  write(chunk: Buffer): void {
    if (this.failure) return;
    try {
      if (this.#fd === undefined) {
        this.file = claimOutput(this.asked);
        this.#fd = openOutput(this.file);
      }
      writeFileSync(this.#fd, chunk);
      // A process may withhold its sources, and then says so in the description that begins each stream.
      this.holdsSources ||= chunk.includes('"sources":true');
    } catch (error) {
      const message = `Cannot write to ${this.file?.path} (${causeOf(error)}), so the profile ends here.`;
      this.failure =
        error instanceof ProfilerError ? error : new ProfilerError('ERR_PROFILER_OUTPUT', message);
    }
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }
}

async function attach(pids: number[], flags: AttachFlags): Promise<void> {
  const output = new Output(flags.output);
  // A process that ended while it was sampled may have crashed, so its profile is kept as a failed run's is.
  let hadFailure = false;
  const request = requestFrom(flags);
  const attachment: Attachment = new Attachment({
    pids,
    request,
    millis: timeLimitMillis(flags.for),
    injection: injectionFrom(flags, say),
    onJoin: (pid) => say(`Also sampling ${describeProcess(pid)}.`),
    onChunk(chunk) {
      output.write(chunk);
      if (output.failure) attachment.stop();
    },
    onFailure(message) {
      hadFailure = true;
      say(message);
    },
  });
  await withSignalsCalling(
    () => attachment.stop(),
    async () => {
      const answered = await attachment.start();
      if (answered.length > 0) say(`Sampling ${answered.map(describeProcess).join(', ')} for ${flags.for}.`);
      announceFlags({ memory: answered.length > 0 && request.memoryGap !== undefined });
      await attachment.finished();
    },
  );
  output.close();
  if (output.failure) throw output.failure;
  if (!output.file) throw cannotAttach('No sample arrived, so no profile was written.');
  const path = printSummary(output.file, output.holdsSources, {
    toLeaveOut: '--no-sources',
    waitSeconds: COMMAND_WAIT_SECONDS,
    around: whileReporting,
    occasion: 'attached',
  });
  if (path && flags.open) await openReport(path);
  releaseOutput(output.file, !hadFailure);
  if (attachment.hasFailures) process.exitCode = 1;
}

export function addAttachCommand(program: Command): void {
  const command = program
    .command('attach')
    .description('sample a running process, even a stuck one, and print the report')
    .option('--for <time>', 'how long to sample, as in 500ms or 5m; Ctrl+C ends it sooner', '10s')
    .option(
      '-o, --output <path>',
      'the file to write, or a folder for it (default: profile-<time>-<pid>.prof)',
    );
  withRequestFlags(command)
    .option('--memory', "sample allocations too, to find leaks; this changes V8's flags in the process")
    .option('--memory-every <size>', 'the mean bytes between sampled allocations (default: 250KB)')
    .option('--open', 'also write the HTML report beside the profile, and open it in a browser')
    .action(attach);
}

// Runs the doctor's small programs, each in a process of its own: a broken addon must not take the doctor with it.
import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ProfilerError } from '../base/errors';
import { causeOf } from '../base/messages';
import { packageFolder, registerPath } from '../base/location';

export interface TrialEnding {
  /** How the process ended, as in "died of SIGSEGV". Undefined if it exited with 0. */
  readonly failure?: string;
  readonly stdout: string;
  /** What the profiler said on stderr, a message each. */
  readonly messages: string[];
}

export interface Trial {
  readonly child: ChildProcess;
  readonly ended: Promise<TrialEnding>;
}

/** Only a hang takes this long, even on a crowded machine. */
const LONGEST_TRIAL_SECONDS = 60;

export const distPath = (...names: string[]) => join(packageFolder(), 'dist', ...names);

/** The user's variables, but for those that would send a trial's profile somewhere, or change how it is taken. */
function trialVariables(): NodeJS.ProcessEnv {
  const isKept = (name: string) => !/^PROFILER_/i.test(name) || name.toUpperCase() === 'PROFILER_ENGINE';
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
}

function failureOf(child: ChildProcess, stderr: string): string | undefined {
  if (child.killed) return `did not end in ${LONGEST_TRIAL_SECONDS} s`;
  if (child.signalCode) return `died of ${child.signalCode}`;
  const error = /^\w*Error\b.*/m.exec(stderr)?.[0];
  return child.exitCode === 0 ? undefined : `exited with ${child.exitCode}${error ? ` (${error})` : ''}`;
}

/** A temporary folder, and the processes that write to it. */
export class Trials {
  readonly #folder: string;
  readonly #stop = new AbortController();

  constructor() {
    try {
      this.#folder = mkdtempSync(join(tmpdir(), 'profiler-doctor-'));
    } catch (error) {
      const message = `The doctor needs a temporary folder (${causeOf(error)}). Set TMPDIR to one that it may write to.`;
      throw new ProfilerError('ERR_PROFILER_OUTPUT', message, { cause: error });
    }
  }

  pathOf(name: string): string {
    return join(this.#folder, name);
  }

  /** Starts this Node, with its stdin left open. */
  start(args: readonly string[], variables: NodeJS.ProcessEnv = {}): Trial {
    const child = spawn(process.execPath, args, {
      env: { ...trialVariables(), ...variables },
      timeout: 1000 * LONGEST_TRIAL_SECONDS,
      killSignal: 'SIGKILL',
      signal: this.#stop.signal,
      windowsHide: true,
    });
    let [stdout, stderr] = ['', ''];
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.stdin?.on('error', () => undefined);
    const ended = new Promise<TrialEnding>((resolve) => {
      const end = (failure: string | undefined) => {
        const messages = Array.from(stderr.matchAll(/^profiler: (.*)/gm), ([, message]) => message);
        resolve({ failure, stdout, messages });
      };
      child.on('error', (error) => child.pid === undefined && end(`did not start (${causeOf(error)})`));
      child.on('close', () => end(failureOf(child, stderr)));
    });
    return { child, ended };
  }

  /** Starts a program as a user would sample it. */
  startSampled(args: readonly string[], variables: NodeJS.ProcessEnv): Trial {
    return this.start(['--require', registerPath(), ...args], variables);
  }

  /** Kills the processes that run, and any that start later. */
  stop(): void {
    this.#stop.abort();
  }

  close(): void {
    this.stop();
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

// One uploader, as the profiled process sees it.
import { type ChildProcess, spawn } from 'node:child_process';
import { readSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants, setPriority } from 'node:os';
import { identityOf } from '../../base/descriptors';
import { causeOf, codeOf, say } from '../../base/messages';
import { sideProcess } from '../side-process';
import { FINISHED, type Instruction, sharedClockMillis } from './protocol';

/** The variables that the uploader needs to reach and trust a server. The host's other variables are not passed on. */
const PASSED_VARIABLES =
  /^(NODE_EXTRA_CA_CERTS|NODE_USE_(SYSTEM_CA|ENV_PROXY)|SSL_CERT_(FILE|DIR)|OPENSSL_CONF|(HTTPS?|NO)_PROXY|RES_OPTIONS|LOCALDOMAIN)$/i;
const PASSED_FLAGS = /^--use-(openssl-ca|system-ca|env-proxy)$/;
const OWN_FLAGS = ['--max-old-space-size=512', '--max-semi-space-size=1', '--v8-pool-size=1', '--expose-gc'];
/** Node refuses to start with a flag that its V8 has dropped, so later majors go without these. */
const LAST_MAJOR_TUNED = 26;
const TUNING_FLAGS = [
  // The optimizing compilers would take more memory than the files do. push/footprint.ts can turn one on later.
  ...['--no-opt', '--no-maglev'],
  // On a heap this small, splitting a collection over threads or steps costs more than it saves.
  ...[
    '--no-parallel-scavenge',
    '--no-parallel-marking',
    '--no-concurrent-marking',
    '--no-incremental-marking',
  ],
];

const POLL_MILLIS = 5;

function spawnUploader(): ChildProcess {
  const hostFlags = [...process.execArgv, ...(process.env.NODE_OPTIONS?.split(/\s+/) ?? [])];
  const tuning = Number.parseInt(process.versions.node) <= LAST_MAJOR_TUNED ? TUNING_FLAGS : [];
  const flags = [...OWN_FLAGS, ...tuning, ...hostFlags.filter((flag) => PASSED_FLAGS.test(flag))];
  const { args, options } = sideProcess('push/uploader.js', flags, PASSED_VARIABLES);
  // The uploader is detached from the terminal, so that it survives Ctrl+C and sends the last files.
  return spawn(process.execPath, args, { ...options, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
}

/**
 * The descriptor of a child's pipe. At exit the event loop has stopped, and Node has no public way to read without it.
 */
const descriptorOf = (pipe: unknown) => (pipe as { _handle?: { fd: number } } | null)?._handle?.fd ?? -1;

const fileBehind = (pipe: unknown) => identityOf(descriptorOf(pipe));

/** On Windows a child's pipes have no descriptors. So they cannot be read at exit, and the program cannot close them. */
export const pipesHaveDescriptors = () => process.platform !== 'win32';

export class UploaderProcess {
  /** Whether the uploader has answered `stop` or `exit`. */
  hasFinished = false;
  readonly #child = spawnUploader();
  readonly #pipes = [this.#child.stdin, this.#child.stdout] as Socket[];
  readonly #files = this.#pipes.map(fileBehind);
  #partialLine = Buffer.alloc(0);

  /** Throws where no uploader can run. It never keeps the host alive. */
  constructor(onEnd: (cause: string) => void) {
    const child = this.#child;
    child.unref();
    child.on('error', (error) => onEnd(causeOf(error)));
    // Without a pid it did not start, and an error event follows.
    if (child.pid === undefined) return;
    child.on('close', (code, signal) => onEnd(signal ?? `exit code ${code}`));
    for (const pipe of this.#pipes) pipe.on('error', () => undefined).unref();
    child.stdout?.on('data', (bytes: Buffer) => this.#receive(bytes));
    try {
      setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    } catch {
      // The host's priority, which the uploader inherits, is already lower, and may not be raised.
    }
  }

  tell(instruction: Instruction): void {
    if (this.#isConnected()) this.#child.stdin?.write(`${JSON.stringify(instruction)}\n`);
  }

  /** Blocks the thread until the uploader finishes or the deadline comes. Its messages are printed meanwhile. */
  waitUntil(deadline: number): 'finished' | 'gone' | 'late' {
    const [bytes, sleeper] = [Buffer.alloc(4096), new Int32Array(new SharedArrayBuffer(4))];
    // The polls are counted too, so that the wait ends even if the program has faked the clock.
    let turns = (deadline - sharedClockMillis()) / POLL_MILLIS;
    while (!this.hasFinished) {
      if (!this.#isConnected()) return 'gone';
      try {
        const length = readSync(descriptorOf(this.#child.stdout), bytes);
        if (length === 0) return 'gone';
        this.#receive(bytes.subarray(0, length));
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN') return 'gone';
        if (turns-- <= 0 || sharedClockMillis() >= deadline) return 'late';
        Atomics.wait(sleeper, 0, 0, POLL_MILLIS);
      }
    }
    return 'finished';
  }

  /**
   * Whether both pipes are still ours. A program may close descriptors that it did not open, and reuse their numbers.
   */
  #isConnected(): boolean {
    if (!pipesHaveDescriptors()) return true;
    return this.#pipes.every((pipe, index) => this.#files[index] && this.#files[index] === fileBehind(pipe));
  }

  #receive(bytes: Buffer): void {
    const received = Buffer.concat([this.#partialLine, bytes]);
    const end = received.lastIndexOf('\n') + 1;
    this.#partialLine = received.subarray(end);
    for (const line of received.toString('utf8', 0, end).split('\n')) {
      if (line === FINISHED) this.hasFinished = true;
      else if (line !== '') say(line);
    }
  }
}

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { cliPath, platformHasAddon } from './paths';

export interface ChildOptions {
  readonly cwd?: string;
  /** Added to a clean environment; `undefined` removes a variable. */
  readonly env?: NodeJS.ProcessEnv;
  /** Written to the child's stdin, which is then closed. */
  readonly input?: string;
  /** Makes the child lead a process group, as a shell does for a job. */
  readonly detached?: boolean;
  /** The child is killed after this long, so that a hang leaves nothing running. */
  readonly timeoutMs?: number;
}

export interface Ending {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunningChild {
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves with stdout so far once it holds this text; rejects if the child ends first. */
  printed(text: string): Promise<string>;
  /** Resolves when the child has ended and everything that shared its output has closed it. */
  readonly ended: Promise<Ending>;
}

const NOT_INHERITED = [
  // These would change the profiler or npm.
  /^(PROFILER_|NODE_OPTIONS$|NODE_ENV$|FORCE_COLOR$|NO_COLOR$)/,
  /^npm_(?!config_.*(registry|proxy|cafile|cache|userconfig))/,
  // With this, Node 20 parses every certificate as it starts, which takes longer than the rest of its start.
  /^NODE_EXTRA_CA_CERTS$/,
];

/** Where there is no native engine, a child gets this one unless its test chooses. */
const DEFAULT_ENGINE = platformHasAddon ? {} : { PROFILER_ENGINE: 'inspector' };
const DEFAULT_ENGINE_NOTICE =
  /^profiler: sampling with (the inspector|a fallback) engine.* PROFILER_ENGINE is inspector\.\r?\n/gm;

/** The test's own environment, with the Node under test first on PATH. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !NOT_INHERITED.some((pattern) => pattern.test(name)),
  );
  return { ...Object.fromEntries(inherited), PATH: dirname(process.execPath) + delimiter + process.env.PATH };
}

export function start(command: string, args: readonly string[], options: ChildOptions = {}): RunningChild {
  const child = spawn(command, args, {
    cwd: options.cwd,
    env: { ...cleanEnvironment(), ...DEFAULT_ENGINE, ...options.env },
    detached: options.detached,
    timeout: options.timeoutMs ?? 110_000,
    killSignal: 'SIGKILL',
  });
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  // A child need not read its input.
  child.stdin.on('error', () => undefined).end(options.input);
  // A test that chose no engine does not expect to be told which one runs.
  const hidesNotice = !platformHasAddon && !('PROFILER_ENGINE' in (options.env ?? {}));
  const ended = new Promise<Ending>((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => {
      resolve({
        code,
        signal,
        stdout,
        stderr: hidesNotice ? stderr.replace(DEFAULT_ENGINE_NOTICE, '') : stderr,
      });
    });
  });
  const printed = (text: string) =>
    new Promise<string>((resolve, reject) => {
      const check = () => stdout.includes(text) && resolve(stdout);
      check();
      child.stdout.on('data', check);
      ended.then(() => reject(new Error(`The child ended before printing "${text}":\n${stderr}`)), reject);
    });
  return { process: child, printed, ended };
}

export function run(command: string, args: readonly string[], options?: ChildOptions): Promise<Ending> {
  return start(command, args, options).ended;
}

export function runNode(args: readonly string[], options?: ChildOptions): Promise<Ending> {
  return run(process.execPath, args, options);
}

export function runCli(args: readonly string[], options?: ChildOptions): Promise<Ending> {
  return runNode([cliPath, ...args], options);
}

/** The ending of a child that must exit with 0. Otherwise throws, with what it printed. */
export async function succeeded(running: Promise<Ending>): Promise<Ending> {
  const ending = await running;
  if (ending.code !== 0) {
    throw new Error(
      `The child ended with ${ending.code ?? ending.signal}:\n${ending.stdout}${ending.stderr}`,
    );
  }
  return ending;
}

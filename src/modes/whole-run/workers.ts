// Gives each worker the stub in place of the flag that loaded us. Otherwise a worker would inherit that flag from this
// thread's original options, and crash if the flag no longer led to a file.
import { subscribe } from 'node:diagnostics_channel';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The real exports, whose `Worker` can be replaced.
import threads = require('node:worker_threads');
import { causeOf, codeOf } from '../../base/messages';
import { type StubChoice, chooseStub } from './choose-stub';
import { type ThreadRun, THREAD_RUN_KEY, setNodeOptions } from './handover';
import { argumentsWithPreload } from './preload-flags';
import { isSampling } from './run';
import { atThreadEnd } from './thread-end';
import { noteUnsampled } from './unsampled';

type Options = threads.WorkerOptions;

const NO_SUCH_FLAG = '--profiler-no-such-flag';

/** Removes the flags that Node refuses for a worker: those of V8 and of the whole process. They apply to it anyway. */
function withoutProcessFlags(Worker: typeof threads.Worker, execArgv: readonly string[]): string[] {
  const flags: string[][] = [];
  for (const word of execArgv) {
    if (word.startsWith('-')) flags.push([word]);
    else flags.at(-1)?.push(word);
  }
  const isRefused = (flag: string[]) => {
    try {
      // This always throws, before any thread starts. The message lists every flag that is refused.
      return !new Worker('', { eval: true, execArgv: [NO_SUCH_FLAG, ...flag] });
    } catch (error) {
      return causeOf(error).includes(`${NO_SUCH_FLAG}, `);
    }
  };
  return flags.filter((flag) => !isRefused(flag)).flat();
}

/** On Node 21 and 22.0 to 22.4, a worker stops reading NODE_OPTIONS at the first flag of the whole process. */
function readableByWorkers(
  Worker: typeof threads.Worker,
  nodeOptions: string | undefined,
): string | undefined {
  const words =
    /^(21|22\.[0-4])\./.test(process.versions.node) && nodeOptions?.match(/("(\\.|[^"\\])*"|\S)+/g);
  return words ? withoutProcessFlags(Worker, words).join(' ') : nodeOptions;
}

/**
 * The options with another `execArgv`. It is a proxy and not a copy, since options may be inherited or have getters.
 */
function withArguments(options: Options, execArgv: string[]): Options {
  return new Proxy(
    {},
    { get: (_, key): unknown => (key === 'execArgv' ? execArgv : Reflect.get(options, key)) },
  );
}

/** Tells the report, as this thread ends, if a worker whose options we never saw did not join the run. */
function watchOtherWorkers(threadRun: ThreadRun, isOurs: () => boolean): ThreadRun {
  if (!threadRun.run.recording && !threadRun.run.continuous?.rotation) return threadRun;
  const arrivals = new Int32Array(new SharedArrayBuffer(4));
  let started = 0;
  subscribe('worker_threads', (message) => {
    const isNodesOwn = (message as { worker: object }).worker.constructor.name === 'InternalWorker';
    if (!isOurs() && !isNodesOwn) started++;
  });
  atThreadEnd(() => {
    if (started > Atomics.load(arrivals, 0) && isSampling(threadRun.run))
      noteUnsampled(
        threadRun.run,
        'A worker was not sampled, because it was started by code that loaded before "profiler".',
      );
  });
  return { ...threadRun, arrivals };
}

export function followWorkers(threadRun: ThreadRun): void {
  const { Worker } = threads;
  const { run } = threadRun;
  const first = { execArgv: [...process.execArgv], nodeOptions: process.env.NODE_OPTIONS };
  let inheritedFlags: string[] | undefined;
  let isStarting = false;
  const defaultThreadRun = watchOtherWorkers(threadRun, () => isStarting);
  threads.setEnvironmentData(THREAD_RUN_KEY, defaultThreadRun);

  function choose(execArgv: readonly string[], nodeOptions: unknown): StubChoice | undefined {
    try {
      const text = [...execArgv, nodeOptions].join(' ');
      return isSampling(run) ? chooseStub({ text, isNode: true, hasNodeOptions: true }) : undefined;
    } catch {
      return { reason: 'its options could not be examined' };
    }
  }

  function start(options: Options, construct: (options: Options) => object): object {
    const { env, execArgv } = options;
    const ownEnv = typeof env === 'object' && env !== null ? env : undefined;
    const inheritsAll = !ownEnv && !execArgv;
    // Node passes on what a configuration file says only to a worker with no options of its own.
    if (inheritsAll && first.execArgv.some((flag) => flag.includes('config-file'))) return construct(options);

    // A worker with its own `execArgv` reads the current NODE_OPTIONS. One with no options would have inherited the
    // value from start-up, so that value is put back while the worker starts.
    const { NODE_OPTIONS } = process.env;
    const wanted = inheritsAll ? readableByWorkers(Worker, first.nodeOptions) : NODE_OPTIONS;
    const swaps = wanted !== NODE_OPTIONS;
    const flags = execArgv || (inheritedFlags ??= withoutProcessFlags(Worker, first.execArgv));
    const choice = choose(flags, inheritsAll ? first.nodeOptions : (ownEnv ?? process.env).NODE_OPTIONS);
    const variables = swaps && env !== threads.SHARE_ENV ? { NODE_OPTIONS } : undefined;
    const unchanged = { execArgv: Array.from(execArgv || first.execArgv, String), variables };
    try {
      isStarting = true;
      threads.setEnvironmentData(THREAD_RUN_KEY, { ...threadRun, unchanged } satisfies ThreadRun);
      if (swaps) setNodeOptions(wanted);
      const worker = construct(
        withArguments(options, choice?.stub ? argumentsWithPreload(flags, choice.stub) : flags),
      );
      if (choice?.reason) noteUnsampled(run, `A worker was not sampled, because ${choice.reason}.`);
      return worker;
    } catch (error) {
      if (codeOf(error) !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error;
    } finally {
      isStarting = false;
      threads.setEnvironmentData(THREAD_RUN_KEY, defaultThreadRun);
      if (swaps) setNodeOptions(NODE_OPTIONS);
    }
    // Node refused our flags. With the host's own options, the worker starts or fails just as it would without us.
    return construct(options);
  }

  const followed = new Proxy(Worker, {
    construct(_, [file, options = {}, ...rest]: [unknown, Options | undefined], newTarget) {
      const construct = (given: Options) =>
        Reflect.construct(Worker, [file, given, ...rest], newTarget) as object;
      const isValid = typeof options === 'object' && options && Array.isArray(options.execArgv || []);
      return isValid ? start(options, construct) : construct(options);
    },
  });
  threads.Worker = Worker.prototype.constructor = followed;
}

// The functions that run inside the target. Each is sent as source text, so it can use nothing outside its own body.
//
// They interrupt the program at any point, even inside a regular expression or Node's module loader. So they load no
// module from a file, which would run the program's hooks, and match no pattern, which would change `RegExp.$1`.
import type { Worker } from 'node:worker_threads';
import type { Addon } from '../../sampling/addon';
import type { EngineOrder } from './order';

type Builtin = typeof process.getBuiltinModule;

/** The addon, on the `process` of a thread that has been injected. */
type Marked = Record<symbol, Addon | undefined>;

export interface MainThreadAnswer {
  readonly isDisarmed: boolean;
  readonly isShielded: boolean;
  readonly failure?: string;
}

/** Loads the addon on this thread, and has the thread stand by. `prepare` runs between the two. */
function enterStandby(
  order: EngineOrder,
  threadId: number,
  prepare?: (addon: Addon) => void,
): Addon | undefined {
  const key = Symbol.for('profiler.injected');
  const loaded = (process as unknown as Marked)[key];
  const module = { exports: loaded };
  if (!loaded) process.dlopen(Object.assign(module, { exports: {} }), order.addonPath);
  const addon = module.exports as Addon;
  prepare?.(addon);
  if (loaded || !order.entersStandby) return undefined;
  let cwd = '';
  try {
    cwd = process.cwd();
  } catch {
    // The folder has been deleted.
  }
  // Under `-e` there is no script, and this is an argument, which may be a secret.
  const main = process.argv.at(1)?.startsWith('/') ? process.argv[1] : undefined;
  addon.standBy(JSON.stringify({ ...order.description, threadId, cwd, main }), order.mayKeepSources);
  Object.defineProperty(process, key, { value: addon });
  return addon;
}

function joinWorker(enter: typeof enterStandby, builtin: Builtin, order: EngineOrder): void {
  const { parentPort, threadId } = builtin('node:worker_threads');
  // Node's own thread for loader hooks is not sampled.
  if (parentPort) enter(order, threadId);
}

/** Has each worker that starts from now on evaluate `request`. It uses a session inside the process, and no port. */
function followNewWorkers(builtin: Builtin, request: object): void {
  const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: request });
  let reached = new Set<string>();
  function reachWorkers(): void {
    const living = new Set<string>();
    try {
      const session = new (builtin('node:inspector').Session)();
      session.connect();
      // Node lists the workers before `enable` returns.
      session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
        living.add(workerInfo.workerId);
        if (!reached.has(workerInfo.workerId))
          session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
      });
      session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
      session.disconnect();
    } catch {
      // The worker goes unsampled. An error here would end the program.
    }
    reached = living;
  }
  process.on('worker', (worker: Worker) => worker.once('online', reachWorkers));
}

function joinMainThread(
  [enter, follow]: [typeof enterStandby, typeof followNewWorkers],
  builtin: Builtin,
  {
    order,
    wasSignalled,
    workerRequest,
  }: { order: EngineOrder; wasSignalled: boolean; workerRequest: object },
): MainThreadAnswer {
  const answer = { isDisarmed: false, isShielded: false };
  try {
    const addon = enter(order, 0, (loaded) => {
      answer.isDisarmed = wasSignalled && loaded.disarmDebuggerWakeup();
      answer.isShielded = order.ignoresParent && loaded.ignoreParentsNextSignal();
    });
    if (!addon) return answer;
    // As `yieldSigprof` does in a process that loaded the package.
    (process as NodeJS.EventEmitter).prependListener('newListener', (event) => {
      if (event === 'SIGPROF') addon.giveUpProfilingSignal();
    });
    follow(builtin, workerRequest);
    return answer;
  } catch (error) {
    return { ...answer, failure: (error as Error).message };
  }
}

/**
 * Unless the addon has disarmed it, the signal's second request may still open the debugger again, when the event loop
 * next turns. Node announces each opening to `process`, so until then a listener closes it at once.
 */
function closeDebugger(isDisarmed: boolean): void {
  const close = () => (process as unknown as { _debugEnd(): void })._debugEnd();
  const events: NodeJS.EventEmitter = process;
  function closeAgain(message: { cmd?: string }): void {
    if (message.cmd !== 'NODE_DEBUG_ENABLED') return;
    // A cluster's primary would otherwise pass the signal on.
    message.cmd = '';
    close();
  }
  close();
  if (isDisarmed) return;
  events.prependListener('internalMessage', closeAgain);
  setTimeout(() => setImmediate(() => events.off('internalMessage', closeAgain))).unref();
}

/** The parameters of `Runtime.evaluate` for one call. Each argument is source text. */
function callOf(target: (...args: never[]) => unknown, args: string[], nodeVersion?: string): object {
  // The debugger's own `require` stands in where there is no `getBuiltinModule`.
  const includeCommandLineAPI = /^(20\.(\d|1[0-5])|22\.[0-2])\./.test(nodeVersion ?? '');
  const expression = `(${String(target)})(${args.join(', ')})`;
  return { expression, includeCommandLineAPI, returnByValue: true, silent: true };
}

const BUILTIN = 'process.getBuiltinModule ?? require';

export function workerRequest(order: EngineOrder, nodeVersion: string): object {
  return callOf(joinWorker, [String(enterStandby), BUILTIN, JSON.stringify(order)], nodeVersion);
}

/** Its value is a `MainThreadAnswer`. */
export function mainThreadRequest(order: EngineOrder, nodeVersion: string, wasSignalled: boolean): object {
  const data = JSON.stringify({ order, wasSignalled, workerRequest: workerRequest(order, nodeVersion) });
  const helpers = `[${String(enterStandby)}, ${String(followNewWorkers)}]`;
  return callOf(joinMainThread, [helpers, BUILTIN, data], nodeVersion);
}

export function closingRequest(isDisarmed: boolean): object {
  return callOf(closeDebugger, [String(isDisarmed)]);
}

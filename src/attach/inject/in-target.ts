// The functions that run inside the target. Each is sent as source text, so it can use nothing outside its own body.
//
// They interrupt the program at any point, even inside a regular expression or Node's module loader. So they load no
// module from a file, which would run the program's hooks, and match no pattern, which would change `RegExp.$1`.
import type { Addon } from '../../sampling/addon';
import type { AttachedWorker } from './debugger-client';
import type { EngineOrder } from './order';

type Builtin = typeof process.getBuiltinModule;

/** The addon, on the `process` of a thread that has been injected. */
type Marked = Record<symbol, Addon | undefined>;

/** Node lists its own modules here as it finishes loading them. */
type WithModules = typeof process & { readonly moduleLoadList: readonly string[] };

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
  const script = (process.argv as string[] | undefined)?.at(1);
  const main = script?.startsWith('/') ? script : undefined;
  addon.standBy(JSON.stringify({ ...order.description, threadId, cwd, main }), order.mayKeepSources);
  Object.defineProperty(process, key, { value: addon });
  return addon;
}

function joinWorker(enter: typeof enterStandby, order: EngineOrder, threadId: number): void {
  const join = () => void enter(order, threadId);
  // Node may still be building the thread's `process`. It then runs microtasks before any of the program's code.
  if ((globalThis as { process?: { argv?: unknown } }).process?.argv) join();
  else
    Promise.resolve()
      .then(join)
      .catch(() => undefined);
}

/** `joining` is the source of a function of the thread's id. Undefined for Node's own threads, which are not sampled. */
function requestFor({ workerInfo }: AttachedWorker, joining: string): object | undefined {
  if (workerInfo.url.startsWith('node:')) return undefined;
  // Only the title has the thread's id. `workerId` counts the workers that one session has met.
  const threadId = parseInt(workerInfo.title.slice('[worker '.length));
  return { expression: `(${joining})(${threadId})`, returnByValue: true, silent: true };
}

/**
 * Has every worker join as it starts, through a session inside the process, with no port. A session makes V8 keep what
 * the program logs, so there is none until there is a worker.
 *
 * It then stays. Node crashes if a worker ends while a new session is being told of it. That cannot happen inside the
 * debugger's request, which is where we meet any workers that are running already.
 */
function followWorkers(request: typeof requestFor, builtin: Builtin, joining: string): void {
  let isFollowing = false;
  function connect() {
    const session = new (builtin('node:inspector').Session)();
    let hasWorkers = false;
    session.connect();
    session.on('NodeWorker.attachedToWorker', ({ params: worker }) => {
      const { sessionId } = worker;
      const params = request(worker, joining);
      const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params });
      if (params) session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
      session.post('NodeWorker.detach', { sessionId });
      hasWorkers ||= params !== undefined;
    });
    // Node lists the workers before this returns.
    session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
    return { session, hasWorkers: hasWorkers as boolean };
  }
  function onNewWorker(): void {
    try {
      if (!isFollowing) connect();
    } catch {
      // The workers go unsampled. An error here would end the program.
    }
    isFollowing = true;
  }
  if ((process as WithModules).moduleLoadList.includes('NativeModule worker_threads')) {
    const { session, hasWorkers } = connect();
    if (hasWorkers) return;
    session.disconnect();
  }
  builtin('node:diagnostics_channel').subscribe('worker_threads', onNewWorker);
}

function joinMainThread(
  [enter, follow, request]: [typeof enterStandby, typeof followWorkers, typeof requestFor],
  builtin: Builtin,
  { order, wasSignalled, joining }: { order: EngineOrder; wasSignalled: boolean; joining: string },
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
    follow(request, builtin, joining);
    return answer;
  } catch (error) {
    return { ...answer, failure: (error as Error).message };
  }
}

/**
 * A cluster's primary may fork a worker between our last check and its debugger's opening. Node would send that one the
 * signal once it is online, and nobody would close its port.
 */
function spareStartingWorkers(builtin: Builtin): void {
  if (!(process as WithModules).moduleLoadList.includes('NativeModule cluster')) return;
  const { workers = {} } = builtin('node:cluster') as unknown as {
    workers?: Record<string, NodeJS.EventEmitter>;
  };
  for (const worker of Object.values(workers)) {
    for (const listener of worker.listeners('online') as (() => void)[]) {
      if (String(listener).includes('process._debugProcess(')) worker.off('online', listener);
    }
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

function joiningOf(order: EngineOrder): string {
  return `(id) => (${String(joinWorker)})(${String(enterStandby)}, ${JSON.stringify(order)}, id)`;
}

export function workerRequest(order: EngineOrder, worker: AttachedWorker): object | undefined {
  return requestFor(worker, joiningOf(order));
}

/** Its value is a `MainThreadAnswer`. */
export function mainThreadRequest(order: EngineOrder, nodeVersion: string, wasSignalled: boolean): object {
  const data = JSON.stringify({ order, wasSignalled, joining: joiningOf(order) });
  const helpers = `[${[enterStandby, followWorkers, requestFor].map(String).join()}]`;
  return callOf(joinMainThread, [helpers, BUILTIN, data], nodeVersion);
}

export function sparingRequest(nodeVersion: string): object {
  return callOf(spareStartingWorkers, [BUILTIN], nodeVersion);
}

export function closingRequest(isDisarmed: boolean): object {
  return callOf(closeDebugger, [String(isDisarmed)]);
}

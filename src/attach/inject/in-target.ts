// The functions that run inside the target. Each is sent as source text, so it can use nothing outside its own body.
//
// They interrupt the program at any point, even inside a regular expression or Node's module loader. So they load no
// module from a file, which would run the program's hooks, and match no pattern, which would change `RegExp.$1`.
import type { WithModules } from '../../base/threads';
import type { Addon } from '../../sampling/addon';
import type { AttachedWorker } from './debugger-client';
import type { EngineOrder } from './order';

type Builtin = typeof process.getBuiltinModule;

/** The addon, on the `process` of a thread that has been injected. */
type Marked = Record<symbol, Addon | undefined>;

export interface MainThreadAnswer {
  readonly isDisarmed: boolean;
  readonly isShielded: boolean;
  /** False if the process stands by through a preload, which covers its workers too. */
  readonly isInjected: boolean;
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

/** Returns nothing, since the debugger would send the addon back as the request's value. */
function joinWorker(enter: typeof enterStandby, order: EngineOrder, threadId: number): void {
  enter(order, threadId);
}

/**
 * Makes the main thread's calls of `terminate` wait, until they are released or the time is up. Returns false if the
 * program has no workers of its own.
 */
function holdTerminations(builtin: Builtin, longestMillis: number): boolean {
  if (!(process as WithModules).moduleLoadList.includes('NativeModule worker_threads')) return false;
  const { prototype } = builtin('node:worker_threads').Worker;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is called with its `this` below.
  const { terminate } = prototype;
  let endsAt = process.uptime() + longestMillis / 1000;
  const timers = builtin('node:timers');
  prototype.terminate = function held(...args): Promise<number> {
    if (process.uptime() >= endsAt) return terminate.apply(this, args);
    return new Promise((resolve) => timers.setTimeout(resolve, 10)).then(() => held.apply(this, args));
  };
  const key = Symbol.for('profiler.release');
  function release(): void {
    prototype.terminate = terminate;
    endsAt = 0;
    Reflect.deleteProperty(process, key);
  }
  Object.defineProperty(process, key, { value: release, configurable: true });
  return true;
}

function releaseTerminations(): void {
  (process as unknown as Record<symbol, (() => void) | undefined>)[Symbol.for('profiler.release')]?.();
}

function joinMainThread(
  enter: typeof enterStandby,
  order: EngineOrder,
  wasSignalled: boolean,
): MainThreadAnswer {
  const answer = { isDisarmed: false, isShielded: false, isInjected: false };
  try {
    const addon = enter(order, 0, (loaded) => {
      answer.isDisarmed = wasSignalled && loaded.disarmDebuggerWakeup();
      answer.isShielded = order.ignoresParent && loaded.ignoreParentsNextSignal();
    });
    answer.isInjected = Symbol.for('profiler.injected') in process;
    if (!addon) return answer;
    // As `yieldSigprof` does in a process that loaded the package.
    (process as NodeJS.EventEmitter).prependListener('newListener', (event) => {
      if (event === 'SIGPROF') addon.giveUpProfilingSignal();
    });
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

/** Its value is a `MainThreadAnswer`. */
export function mainThreadRequest(order: EngineOrder, wasSignalled: boolean): object {
  return callOf(joinMainThread, [String(enterStandby), JSON.stringify(order), String(wasSignalled)]);
}

/** Undefined for Node's own threads, which are not sampled. */
export function workerRequest(order: EngineOrder, { workerInfo }: AttachedWorker): object | undefined {
  if (workerInfo.url.startsWith('node:')) return undefined;
  // Only the title has the thread's id. `workerId` counts the workers that one session has met.
  const threadId = parseInt(workerInfo.title.slice('[worker '.length));
  const args = [JSON.stringify({ ...order, entersStandby: true }), String(threadId)];
  return callOf(joinWorker, [String(enterStandby), ...args]);
}

export function holdingRequest(longestMillis: number, nodeVersion: string): object {
  return callOf(holdTerminations, [BUILTIN, String(longestMillis)], nodeVersion);
}

export function releasingRequest(): object {
  return callOf(releaseTerminations, []);
}

export function sparingRequest(nodeVersion: string): object {
  return callOf(spareStartingWorkers, [BUILTIN], nodeVersion);
}

export function closingRequest(isDisarmed: boolean): object {
  return callOf(closeDebugger, [String(isDisarmed)]);
}

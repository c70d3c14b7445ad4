// Most workers and children inherit the run through their variables. This file reaches those that would not.
import { subscribe } from 'node:diagnostics_channel';
import { resolve } from 'node:path';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The real exports, whose `Worker` can be replaced.
import threads = require('node:worker_threads');
import { currentFolder, registerPath } from '../location';
import { addPreload, addRun, carriesRun, hasPreload, removeRunAndPreload, type Run } from './run';

/** The argument of `ChildProcess.prototype.spawn`. */
interface SpawnRequest {
  readonly file: string;
  readonly args?: readonly string[];
  readonly envPairs?: readonly string[];
}

const BY_NAME_IN_OPTIONS = /(?:^|\s+)(?:-r|--require|--import)(?:=|\s+)("?)profiler\/register\1(?=\s|$)/g;

/**
 * Removes the flags that preloaded us from what children inherit, which gets an absolute path instead: a name
 * would not resolve from another folder, and the child would die of it. Returns whether there were any.
 */
function takeOwnFlags(): boolean {
  const { execArgv, env } = process;
  const before = execArgv.join() + env.NODE_OPTIONS;
  for (let index = execArgv.length - 1; index >= 0; index--) {
    const [flag, joined] = execArgv[index].split(/=(.*)/);
    if (flag !== '-r' && flag !== '--require' && flag !== '--import') continue;
    const target = joined ?? execArgv[index + 1] ?? '';
    if (
      target === 'profiler/register' ||
      [resolve(target), `${resolve(target)}.js`].includes(registerPath())
    ) {
      execArgv.splice(index, joined === undefined ? 2 : 1);
    }
  }
  if (env.NODE_OPTIONS) env.NODE_OPTIONS = env.NODE_OPTIONS.replace(BY_NAME_IN_OPTIONS, '');
  return before !== execArgv.join() + env.NODE_OPTIONS;
}

function withHiddenRun(hostEnv: NodeJS.ProcessEnv, run: Run): NodeJS.ProcessEnv {
  const env = { ...hostEnv };
  addPreload(env);
  addRun(env, { ...run, hidden: true });
  return env;
}

function followedSpawn(request: SpawnRequest, run: Run): SpawnRequest {
  const isNode = request.file === process.execPath || /(^|[\\/])node(\.exe)?$/.test(request.file);
  if (!isNode || !request.envPairs || request.envPairs.includes('PROFILER_INTERNAL_SIDE_PROCESS=1'))
    return request;
  let env: NodeJS.ProcessEnv = Object.fromEntries(
    request.envPairs.map((pair) => [
      pair.slice(0, pair.indexOf('=', 1)),
      pair.slice(pair.indexOf('=', 1) + 1),
    ]),
  );
  const flags = [...(request.args ?? []), ...(env.NODE_OPTIONS?.split(' ') ?? [])];
  // A child under the permission model would die if it may not read this package.
  if (flags.some((flag) => /^--(experimental-)?permission$/.test(flag))) removeRunAndPreload(env);
  else if (carriesRun(env)) return request;
  else env = withHiddenRun(env, run);
  return { ...request, envPairs: Object.entries(env).map(([name, value]) => `${name}=${value}`) };
}

function followChildren(run: Run): void {
  // Published from the constructor, just before Node calls `spawn` on the new object.
  subscribe('child_process', (message) => {
    const child = (message as { process: { spawn(request: SpawnRequest): unknown } }).process;
    Object.defineProperty(child, 'spawn', {
      configurable: true,
      writable: true,
      value(request: SpawnRequest) {
        Reflect.deleteProperty(child, 'spawn');
        return child.spawn(request && followedSpawn(request, run));
      },
    });
  });
}

function followWorkers(run: Run, tookFlags: boolean): void {
  const firstFolder = currentFolder();
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, hostOptions]: [unknown, threads.WorkerOptions | undefined], newTarget) {
      const construct = (options?: threads.WorkerOptions) =>
        Reflect.construct(Worker, [file, options], newTarget) as object;
      let options = hostOptions;
      if (typeof options?.env === 'object' && options.env !== null && !hasPreload(options.env)) {
        options = { ...options, env: withHiddenRun(options.env, run) };
      }
      // A worker inherits the flags that this thread really began with. Ours would be resolved from today's
      // folder, and `--import` is not applied to evaluated code.
      if (tookFlags && !options?.execArgv && (options?.eval || currentFolder() !== firstFolder)) {
        try {
          return construct({ ...options, execArgv: process.execArgv });
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error;
        }
      }
      return construct(options);
    },
  });
}

/** Makes this thread's workers and child processes join the run. */
export function followDescendants(run: Run, isRoot: boolean): void {
  const tookFlags = takeOwnFlags();
  if (!run.recording && !run.alwaysOn) return;
  if (isRoot) addPreload(process.env);
  followChildren(run);
  followWorkers(run, tookFlags);
}

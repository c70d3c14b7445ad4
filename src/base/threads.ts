// Node's `worker_threads` loads all of its streams, which takes as long as starting to sample. So the main thread loads
// it only when it must.
import { builtinModule } from './builtin-module';

/** Node lists its own modules here as it finishes loading them. */
export type WithModules = typeof process & { readonly moduleLoadList: readonly string[] };

export const workerThreads = () => builtinModule('node:worker_threads');

/** Node deletes this function in every worker. If it is missing for another reason, `worker_threads` is asked. */
const isSurelyMainThread = () => '_debugProcess' in process;

export const currentThreadId = (): number => (isSurelyMainThread() ? 0 : workerThreads().threadId);

/** Whether this thread is a worker, or has loaded what it takes to start one. */
export function usesWorkers(): boolean {
  const loaded = (process as Partial<WithModules>).moduleLoadList;
  return !isSurelyMainThread() || !loaded || loaded.includes('NativeModule worker_threads');
}

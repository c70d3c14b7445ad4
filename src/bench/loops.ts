// The loops that call a benchmark's function. Their names mark them on a stack, and are keys, which minifiers keep.

export const SYNC_LOOP = 'profiler: benchmark loop';
export const ASYNC_LOOP = 'profiler: async benchmark loop';
export const DRIVER = 'profiler: benchmark';

/** Every result is stored where other code could read it, so that V8 cannot drop the work that makes it. */
export const kept: { result: unknown } = { result: undefined };

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';
}

export const loops = {
  /** Returns the number of calls made. It stops at a promise, which is left in `kept`. */
  'profiler: benchmark loop'(fn: () => unknown, calls: number): number {
    for (let call = 1; call <= calls; call++) {
      const result = (kept.result = fn());
      // `isThenable` is not called here, since samples in it would count as the benchmark's work.
      if (typeof result === 'object' && typeof (result as PromiseLike<unknown> | null)?.then === 'function')
        return call;
    }
    return calls;
  },

  async 'profiler: async benchmark loop'(fn: () => unknown, calls: number): Promise<void> {
    for (let call = 1; call <= calls; call++) kept.result = await fn();
  },
};

/** V8 starts to record which functions a loop calls only once the loop has run for a while. */
const PRIMING_CALLS = 500;

/**
 * Runs each loop with several functions, so that V8 inlines none into it. Otherwise V8 could hoist the work out of the
 * loop, and the first benchmark of a process would be compiled differently from the rest.
 */
export function primeLoops(): Promise<unknown> {
  const decoys = [() => 0, () => '', () => ({})];
  for (const decoy of decoys) loops[SYNC_LOOP](decoy, PRIMING_CALLS);
  return Promise.all(decoys.map((decoy) => loops[ASYNC_LOOP](decoy, PRIMING_CALLS)));
}

// The things that a program can do under which V8's profiler must not run.
import type { Watch } from './idle-profiler';

const SIGPROF_NOTICE = "Sampling stopped when the program took over SIGPROF, which V8's profiler needs.";
const LONG_WAIT_NOTICE =
  "Sampling of a worker stopped when it began an Atomics.wait that could last over a minute. V8's profiler would have filled the memory meanwhile.";
const LONGEST_WAIT_MS = 60_000;

/**
 * V8 samples by SIGPROF everywhere but on Windows. A listener for it would be called for every sample, and once it was
 * removed the next sample would kill the process. Node changes the signal's handler as a listener is added or removed,
 * so ours must run first.
 */
export const watchSigprof: Watch = (giveUp) => {
  const processEvents: NodeJS.EventEmitter = process;
  function onListener(event: string | symbol): void {
    if (event === 'SIGPROF') giveUp(SIGPROF_NOTICE);
  }
  processEvents.prependListener('newListener', onListener);
  if (processEvents.listenerCount('SIGPROF') > 0) processEvents.prependListener('removeListener', onListener);
  return () => processEvents.off('newListener', onListener).off('removeListener', onListener);
};

/** V8 keeps every sample until the thread saves it, and a pool's idle worker may wait for days. */
export const watchLongWaits: Watch = (giveUp) => {
  const { wait } = Atomics;
  const restore = () => Atomics.wait === watching && Reflect.set(Atomics, 'wait', wait);
  const watching: typeof wait = new Proxy(wait, {
    apply(_, self, args: unknown[]): unknown {
      const timeout = args.at(3);
      if (!(typeof timeout === 'number' && timeout <= LONGEST_WAIT_MS)) {
        restore();
        giveUp(LONG_WAIT_NOTICE);
      }
      return Reflect.apply(wait, self, args);
    },
  });
  Reflect.set(Atomics, 'wait', watching);
  return restore;
};

// Runs our last work on a thread after all of the host's own.
import { channel } from 'node:diagnostics_channel';
import type { AnyFunction } from '../../base/any-function';

interface ProcessInternals {
  /** Set before 'exit' is emitted, and not when a host merely emits an event of that name. */
  readonly _exiting?: boolean;
  /** The last function that `process.exit` calls. */
  reallyExit: AnyFunction;
  emit: AnyFunction;
}

/** Holds the callbacks. Node keeps one channel of each name for a thread, so every copy of this module shares them. */
const sharedChannel: object & { callbacks?: (() => void)[] } = channel('profiler:thread-end:1');

/**
 * Wraps the exit functions now, as the host may freeze `process` later. `Reflect` does not throw if it is frozen
 * already.
 */
function hookExit(finish: () => void): void {
  const host = process as unknown as ProcessInternals;
  // We patch the prototype if we can. Only `process` uses it, and freezing `process` does not freeze it.
  const holder = Object.hasOwn(host, 'emit') ? host : (Object.getPrototypeOf(host) as ProcessInternals);
  const ownEmit = Object.hasOwn(holder, 'emit') ? holder.emit : undefined;

  function emit(this: unknown, ...args: unknown[]): unknown {
    const next = ownEmit ?? (Object.getPrototypeOf(holder) as ProcessInternals).emit;
    if (args[0] !== 'exit' || !host._exiting) return next.apply(this, args);
    try {
      return next.apply(this, args);
    } finally {
      finish();
    }
  }
  Reflect.defineProperty(holder, 'emit', { value: emit, configurable: true, writable: true });

  // A listener that calls `process.exit` never returns to `emit`.
  const reallyExit = new Proxy(host.reallyExit, {
    apply(exit, self, code) {
      finish();
      return Reflect.apply(exit, self, code);
    },
  });
  Reflect.set(host, 'reallyExit', reallyExit);
}

/**
 * Calls `finish`, which must not throw, once the thread's last 'exit' listener has run. A listener of our own
 * would run before the host's, and the host could count it or remove it. Callbacks run in the order given.
 */
export function atThreadEnd(finish: () => void): void {
  if (!sharedChannel.callbacks) {
    hookExit(() => {
      while (sharedChannel.callbacks?.length) sharedChannel.callbacks.shift()?.();
    });
  }
  (sharedChannel.callbacks ??= []).push(finish);
}

// Every function of tracking that stays on the stack while the program's code runs. Readers of a profile leave out this
// file's frames. They know the file and `trackedCall` by name, so neither may be renamed.
import type { AnyFunction } from '../base/any-function';
import { running } from '../sampling/running';
import type { Call, TrackedName } from './call';
import { withNameOf } from './imitate';
import type { RunningWithCalls, SharedSession } from './shared-session';
import { unlessChained } from './thenables';
import { WaitingCalls } from './waiting-calls';

/**
 * Wraps a function that is not a constructor. The wrapper is a method, so it too refuses `new` and has no `prototype`.
 */
export function timedMethod(name: string, fn: AnyFunction): AnyFunction {
  let tally: TrackedName | undefined;
  const methods: Record<string, AnyFunction> = {
    trackedCall(...args) {
      const { session } = running as RunningWithCalls;
      if (session === undefined) return Reflect.apply(fn, this, args);

      if (tally?.owner !== session.names.id) tally = session.names.get(name);
      const call = session.begin(tally);
      let result: unknown;
      // There is no `catch`, since throwing again would change the line that Node shows for an uncaught error.
      try {
        return (result = Reflect.apply(fn, this, args));
      } finally {
        session.returned(call, unlessChained(result, this));
      }
    },
  };
  return methods.trackedCall;
}

/** Wraps a function that can also be called with `new`. */
export function timedConstructor(name: string, fn: AnyFunction): AnyFunction {
  const prototype: unknown = fn.prototype;
  let tally: TrackedName | undefined;
  return function trackedCall(...args) {
    const { session } = running as RunningWithCalls;
    let target = new.target as AnyFunction | undefined;
    // Under `new`, the original must see itself as `new.target`, unless the program replaced the wrapper's prototype.
    if (target === trackedCall && (target.prototype === prototype || prototype === undefined)) target = fn;
    if (session === undefined)
      return (target ? Reflect.construct(fn, args, target) : Reflect.apply(fn, this, args)) as unknown;

    if (tally?.owner !== session.names.id) tally = session.names.get(name);
    const call = session.begin(tally);
    let result: unknown;
    try {
      if (target) return Reflect.construct(fn, args, target) as unknown;
      return (result = Reflect.apply(fn, this, args));
    } finally {
      session.returned(call, unlessChained(result, this));
    }
  };
}

/** Runs `fn` with the thread given to `call`. */
export function runIn<Result>(
  { thread }: SharedSession,
  call: Call,
  fn: (...args: never[]) => Result,
  thisArg?: unknown,
  args: readonly unknown[] = [],
): Result {
  const outer = thread.current;
  thread.switchTo(call);
  try {
    return Reflect.apply(fn, thisArg, args) as Result;
  } finally {
    thread.switchTo(outer);
  }
}

interface ThenableWatch {
  readonly thenable: object;
  /** The thenable's real `then`. */
  readonly original: AnyFunction;
  waiters: WaitingCalls | undefined;
}

/** The key is the function that we put in place of a thenable's `then`. */
const watches = new WeakMap<AnyFunction, ThenableWatch>();

/**
 * Ends the call when the handlers that the program passes to `then` are called. We must not call `then` ourselves: that
 * would start a lazy thenable, such as a query builder, or start it twice. Returns false if the thenable's `then`
 * cannot be replaced.
 */
export function endWithThenable(
  session: SharedSession,
  call: Call,
  thenable: object,
  then: AnyFunction,
): boolean {
  const known = watches.get(then);
  if (known?.thenable === thenable) {
    known.waiters = WaitingCalls.with(known.waiters, session, call);
    return true;
  }
  const own = Object.getOwnPropertyDescriptor(thenable, 'then');
  // A copy of a watched thenable has our replacement as its `then`. Wrapping that would add a layer with every copy.
  const original = known?.original ?? then;
  if (own) own.value = original;
  const watch: ThenableWatch = { thenable, original, waiters: new WaitingCalls(session, call) };
  function firstThen(this: unknown, ...args: unknown[]): unknown {
    if (Object.getOwnPropertyDescriptor(thenable, 'then')?.value === firstThen) {
      if (own) Reflect.defineProperty(thenable, 'then', own);
      else Reflect.deleteProperty(thenable, 'then');
    }
    const { waiters } = watch;
    watch.waiters = undefined;
    return waiters ? thenEnding(waiters, original, this, args) : Reflect.apply(original, this, args);
  }
  watches.set(firstThen, watch);
  return Reflect.defineProperty(thenable, 'then', {
    value: withNameOf(original, firstThen),
    ...(!own && { writable: true, configurable: true }),
  });
}

/** Calls `then` with handlers that first end the calls. */
function thenEnding(waiters: WaitingCalls, then: AnyFunction, thenable: unknown, args: unknown[]): unknown {
  const { session, calls } = waiters;
  const ending = (handler: unknown, index: number) =>
    index > 1 || typeof handler !== 'function'
      ? handler
      : function (this: unknown, ...outcome: unknown[]): unknown {
          waiters.end();
          return Reflect.apply(handler, this, outcome);
        };
  const next = runIn(session, calls[0], then, thenable, args.map(ending));
  // We add no handler that the program left out, as the thenable could then act differently. The outcome that has no
  // handler reaches `next`, so the calls also end with that.
  if (typeof args[0] !== 'function' || typeof args[1] !== 'function') session.endAlsoWith(calls, next);
  return next;
}

/** Wraps a method so that `listener` is first called with the method's `this`. */
export function withListener(method: AnyFunction, listener: (target: unknown) => void): AnyFunction {
  return withNameOf(method, function (...args) {
    listener(this);
    return Reflect.apply(method, this, args);
  });
}

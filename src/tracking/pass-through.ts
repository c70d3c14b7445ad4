// Everything that stays on the stack while the program's code runs. The reader leaves out this file's frames.
import type { AnyFunction } from '../base/any-function';
import { running } from '../sampling/running';
import type { Call, TrackedName } from './call';
import { withNameOf } from './imitate';
import type { RunningWithCalls, SharedSession } from './shared-session';
import { unlessChained } from './thenables';
import { WaitingCalls } from './waiting-calls';

/** For a function that `new` refuses. As a method, the wrapper is refused too, and has no `prototype`. */
export function timedMethod(name: string, fn: AnyFunction): AnyFunction {
  let tally: TrackedName | undefined;
  const methods: Record<string, AnyFunction> = {
    trackedCall(...args) {
      const { session } = running as RunningWithCalls;
      if (session === undefined) return Reflect.apply(fn, this, args);

      if (tally?.owner !== session.names.id) tally = session.names.get(name);
      const call = session.begin(tally);
      let result: unknown;
      // Catching and throwing again would move the place where an uncaught error is said to come from.
      try {
        return (result = Reflect.apply(fn, this, args));
      } finally {
        session.returned(call, unlessChained(result, this));
      }
    },
  };
  return methods.trackedCall;
}

/** For a function that can also be called with `new`. */
export function timedConstructor(name: string, fn: AnyFunction): AnyFunction {
  const prototype: unknown = fn.prototype;
  let tally: TrackedName | undefined;
  return function trackedCall(...args) {
    const { session } = running as RunningWithCalls;
    let target = new.target as AnyFunction | undefined;
    // Objects are built from the wrapper's prototype only if the program has replaced that.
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
  /** The program's own method. */
  readonly original: AnyFunction;
  waiters: WaitingCalls | undefined;
}

/** By the function that stands in for a thenable's `then`. */
const watches = new WeakMap<AnyFunction, ThenableWatch>();

/**
 * Ends the call when the program's own `then` hears the outcome. To ask first would start a lazy thenable, such
 * as a query builder, or start it twice. Returns false if the object cannot be changed.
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
  // A copy of a watched thenable has its stand-in. Wrapping that would add a layer with every copy.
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
  // A missing handler stays missing, or the thenable could act differently. That outcome shows in `next` instead.
  if (typeof args[0] !== 'function' || typeof args[1] !== 'function') session.endAlsoWith(calls, next);
  return next;
}

/** A method that first tells `listener` what it was called on. */
export function withListener(method: AnyFunction, listener: (target: unknown) => void): AnyFunction {
  return withNameOf(method, function (...args) {
    listener(this);
    return Reflect.apply(method, this, args);
  });
}

// The wrappers that stand between the program and OpenTelemetry. Readers leave this file's frames out of stacks.
import type { AnyFunction } from '../base/any-function';
import type { Context } from './opentelemetry';

/** Neither method may throw, except when the stack is full. */
export interface Scopes<Outer> {
  /** Makes a context's span current, and returns what `leave` needs. */
  enter(context: Context): Outer;
  leave(outer: Outer): void;
}

/** Wraps a context manager's `with`. */
export function withSpan<Outer>(original: AnyFunction, scopes: Scopes<Outer>): AnyFunction {
  return function (this: unknown, ...args: unknown[]) {
    const outer = scopes.enter(args[0] as Context);
    try {
      return Reflect.apply(original, this, args);
    } finally {
      scopes.leave(outer);
    }
  };
}

/** Wraps a method, so that `after` is given its result each time that it returns. */
export function thenCall(original: AnyFunction, after: (result: unknown) => void): AnyFunction {
  return function (this: unknown, ...args: unknown[]) {
    const result: unknown = Reflect.apply(original, this, args);
    try {
      after(result);
    } catch {
      // The program's call has succeeded, and must not fail for our sake.
    }
    return result;
  };
}

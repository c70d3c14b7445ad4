import { isPromise, isProxy } from 'node:util/types';
import type { AnyFunction } from '../base/any-function';

/**
 * Says that `then` is behind a getter or a proxy. Reading it would run the program's code when it does not expect that.
 */
export const UNKNOWN = Symbol('unknown');

/** The `then` method of a result, found without running a getter or a proxy's trap. */
export function thenOf(result: unknown): AnyFunction | typeof UNKNOWN | undefined {
  if (typeof result !== 'object' && typeof result !== 'function') return undefined;
  for (let holder = result; holder !== null; holder = Reflect.getPrototypeOf(holder)) {
    if (holder !== Object.prototype && isProxy(holder)) return UNKNOWN;
    if (!Object.hasOwn(holder, 'then')) continue;
    const { get, value } = Object.getOwnPropertyDescriptor(holder, 'then') as Record<string, unknown>;
    if (get !== undefined) return UNKNOWN;
    return typeof value === 'function' ? (value as AnyFunction) : undefined;
  }
  return undefined;
}

/**
 * Whether `result` is a promise, of any realm, with the built-in `then`. A subclass with its own `then` is not plain,
 * since it may start its work only when that is called.
 */
export function isPlainPromise(result: object, then: AnyFunction): boolean {
  if (!isPromise(result)) return false;
  return then === Promise.prototype.then || Function.prototype.toString.call(then).includes('[native code]');
}

/**
 * The result, or undefined if a method returned its `this` for chaining. Such a method has finished, even if `this` is
 * a thenable, as Fastify's reply is.
 */
export const unlessChained = (result: unknown, self: unknown): unknown =>
  result === self ? undefined : result;

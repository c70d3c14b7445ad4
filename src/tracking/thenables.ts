import { isPromise, isProxy } from 'node:util/types';
import type { AnyFunction } from '../base/any-function';

/** Only the program's own code could tell, and the program may not expect that to run. */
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

/** Of any realm. A subclass with a `then` of its own may do its work only when that is called. */
export function isPlainPromise(result: object, then: AnyFunction): boolean {
  if (!isPromise(result)) return false;
  return then === Promise.prototype.then || Function.prototype.toString.call(then).includes('[native code]');
}

/** A method that returns its `this` has finished, even if that is a thenable, as Fastify's reply is. */
export const unlessChained = (result: unknown, self: unknown): unknown =>
  result === self ? undefined : result;

// Makes a wrapper answer as the function that it stands for.
import { isGeneratorFunction } from 'node:util/types';
import type { AnyFunction } from '../base/any-function';

/** As `util.inspect.custom`. */
const INSPECT = Symbol.for('nodejs.util.inspect.custom');
const NOT_STATIC = new Set<PropertyKey>(['name', 'length', 'prototype', 'arguments', 'caller']);

export function withNameOf(fn: AnyFunction, wrapper: AnyFunction): AnyFunction {
  for (const key of ['name', 'length']) {
    const own = Object.getOwnPropertyDescriptor(fn, key);
    if (own) Object.defineProperty(wrapper, key, own);
  }
  return wrapper;
}

export function isConstructor(fn: AnyFunction): boolean {
  if (Object.hasOwn(fn, 'prototype')) return !isGeneratorFunction(fn);
  // Only a bound function can be one with no prototype.
  if (!Function.prototype.toString.call(fn).endsWith('[native code] }')) return false;
  try {
    // A proxy takes `new` only if its target does, and this one never runs its target.
    Reflect.construct(new Proxy(fn, { construct: () => ({}) }), []);
    return true;
  } catch {
    return false;
  }
}

/** A write to the wrapper's property must reach `fn`, whose code reads its own. */
function shareProperty(fn: AnyFunction, wrapper: AnyFunction, key: PropertyKey): void {
  const own = Object.getOwnPropertyDescriptor(fn, key)!;
  // A static method or accessor is inherited.
  if (!own.enumerable && (typeof own.value === 'function' || !own.writable)) return;
  const shared = {
    get: () => Reflect.get(fn, key) as unknown,
    set(this: unknown, value: unknown) {
      Reflect.set(fn, key, value, this === wrapper ? fn : this);
    },
    enumerable: own.enumerable,
    configurable: true,
  };
  Object.defineProperty(wrapper, key, own.writable ? shared : own);
}

/** Stands between the wrapper and `fn`, so that the wrapper prints as `fn` and has no property more than it. */
function printingAs(fn: AnyFunction, wrapper: AnyFunction): object {
  const between = withNameOf(fn, () => undefined);
  const define = (key: PropertyKey, value: AnyFunction) =>
    Object.defineProperty(between, key, { value, writable: true, configurable: true });
  if (fn.toString === Function.prototype.toString) {
    define('toString', function toString() {
      return Function.prototype.toString.call(this === wrapper ? fn : this);
    });
  }
  if (!(INSPECT in fn)) {
    define(INSPECT, function () {
      return this === wrapper ? fn : this;
    });
  }
  return Object.setPrototypeOf(between, fn) as object;
}

export function imitating(fn: AnyFunction, wrapper: AnyFunction): AnyFunction {
  withNameOf(fn, wrapper);
  const prototype = Object.getOwnPropertyDescriptor(fn, 'prototype');
  if (prototype) {
    Object.defineProperty(wrapper, 'prototype', { value: prototype.value, writable: prototype.writable });
  }
  for (const key of Reflect.ownKeys(fn)) if (!NOT_STATIC.has(key)) shareProperty(fn, wrapper, key);
  // Later properties and metadata of `fn` show through, and so does its `constructor`, which frameworks ask.
  return Object.setPrototypeOf(wrapper, printingAs(fn, wrapper)) as AnyFunction;
}

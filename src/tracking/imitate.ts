// Makes a wrapper look like the function that it wraps: the same name, length, properties and printed form.
import { isGeneratorFunction } from 'node:util/types';
import type { AnyFunction } from '../base/any-function';

/** The same symbol as `util.inspect.custom`. */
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
  // A constructor with no `prototype` can only be a bound function, whose text reads as native code.
  if (!Function.prototype.toString.call(fn).endsWith('[native code] }')) return false;
  try {
    // A proxy accepts `new` only if its target does. The trap keeps `fn` itself from running.
    Reflect.construct(new Proxy(fn, { construct: () => ({}) }), []);
    return true;
  } catch {
    return false;
  }
}

/** Gives the wrapper a property of `fn`. Writes are passed on to `fn`, whose code reads the property from `fn`. */
function shareProperty(fn: AnyFunction, wrapper: AnyFunction, key: PropertyKey): void {
  const own = Object.getOwnPropertyDescriptor(fn, key)!;
  // The wrapper inherits static methods and accessors from `fn`, so they need no copy.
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

/**
 * Makes the wrapper's prototype, which in turn inherits from `fn`. It holds the methods that make the wrapper print as
 * `fn` does, so that the wrapper needs no own property that `fn` lacks.
 */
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
  // The wrapper inherits from `fn`. So it shows properties and metadata that `fn` gains later, and also the
  // `constructor` of `fn`, by which frameworks tell async functions.
  return Object.setPrototypeOf(wrapper, printingAs(fn, wrapper)) as AnyFunction;
}

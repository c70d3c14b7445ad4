import type { AnyFunction } from '../base/any-function';

/**
 * Replaces a method on one object, if it has that method and is not frozen. The new property does not show when the
 * object is printed. Returns a function that puts the old method back.
 */
export function wrapMethod(
  owner: object,
  key: PropertyKey,
  wrap: (original: AnyFunction) => AnyFunction,
): () => void {
  const original: unknown = Reflect.get(owner, key);
  if (typeof original !== 'function') return () => undefined;
  const before = Reflect.getOwnPropertyDescriptor(owner, key);
  const value = wrap(original as AnyFunction);
  Reflect.defineProperty(owner, key, { value, writable: true, configurable: true });
  return () => {
    // Someone else has wrapped ours since, and would lose their wrapper.
    if (Reflect.get(owner, key) !== value) return;
    if (before) Reflect.defineProperty(owner, key, before);
    else Reflect.deleteProperty(owner, key);
  };
}

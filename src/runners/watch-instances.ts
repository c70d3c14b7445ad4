import { quietly } from './watch';

/**
 * Tells of each write of a property to any object of a class. Watching each object by itself would give it a shape of
 * its own, which slows the runner down.
 */
export function watchInstances<Instance extends object>(
  prototype: Instance,
  key: string,
  onWrite: (instance: Instance, value: unknown) => void,
): void {
  const values = new WeakMap<Instance, unknown>();
  Reflect.defineProperty(prototype, key, {
    configurable: true,
    get(this: Instance) {
      return values.get(this);
    },
    set(this: Instance, value: unknown) {
      values.set(this, value);
      quietly(() => onWrite(this, value));
    },
  });
}

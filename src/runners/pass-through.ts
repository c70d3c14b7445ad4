// The one function of this folder that stands between a runner and the program. Readers leave its frames out of stacks.
import type { AnyFunction } from '../base/any-function';

/** A handler that tells `listener` of each event, and then does what `handler` does, if there is one. */
export function withEventListener(
  handler: AnyFunction | undefined,
  listener: (...args: unknown[]) => void,
): AnyFunction {
  return function (this: unknown, ...args) {
    listener(...args);
    return handler?.apply(this, args);
  };
}

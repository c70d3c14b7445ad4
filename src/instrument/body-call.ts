// What the rewritten body of a target calls.
import type { AnyFunction } from '../base/any-function';
import { running } from '../sampling/running';
import type { Call } from '../tracking/call';
import type { RunningWithCalls, SharedSession } from '../tracking/shared-session';
import { unlessChained } from '../tracking/thenables';
import { pausingSteps } from './pass-through';

// The global `Promise` may have been replaced by a library's, so the real one is taken from an async function.
const NativePromise = (async () => {})().constructor as PromiseConstructor;
const promiseOf = NativePromise.resolve.bind(NativePromise);

/** One call of a target. While nothing samples, it does nothing. */
export class BodyCall {
  #result: unknown = undefined;
  readonly #session: SharedSession | undefined = (running as RunningWithCalls).session;
  readonly #call: Call | undefined;

  constructor(name: string, isAsync: boolean) {
    const session = this.#session;
    if (isAsync) session?.followAsyncCalls();
    this.#call = session?.begin(session.names.get(name));
  }

  /**
   * Wraps the value of each `return`. It is a call, since an assignment would give an anonymous function in that value
   * the name of our variable.
   */
  returns(value: unknown): unknown {
    return (this.#result = value);
  }

  /** Wraps the value of an `await`. At the first `await` the function returns, so its caller gets the thread back. */
  pause(value: unknown): unknown {
    const call = this.#call;
    if (call === undefined || call.isAsync) return value;
    // We wrap the value in a promise, as `await` would. The next promise made is then the one that resumes the call.
    const promise = promiseOf(value);
    this.#session!.suspend(call);
    return promise;
  }

  /**
   * Wraps the iterable of a `for await`, to do what `pause` does. `text` is the source of the iterable's expression.
   */
  steps(iterable: Partial<Record<symbol, unknown>>, text: string): object {
    let key: symbol = Symbol.asyncIterator;
    const open = iterable[key] ?? iterable[(key = Symbol.iterator)];
    // V8's own message would quote the rewritten code.
    if (typeof open !== 'function') throw new TypeError(`${text} is not async iterable`);
    const bound = Function.prototype.bind.call(open, iterable) as AnyFunction;
    if (this.#call === undefined || this.#call.isAsync) return { [key]: bound };
    return { [key]: pausingSteps(bound, key === Symbol.iterator, (value) => this.pause(value)) };
  }

  /** Ends the call. `self` is the function's `this`, given if the function may return it for chaining. */
  end(self?: unknown): void {
    if (this.#call !== undefined) this.#session!.returned(this.#call, unlessChained(this.#result, self));
  }
}

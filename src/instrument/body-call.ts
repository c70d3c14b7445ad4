// What the rewritten body of a target calls.
import type { AnyFunction } from '../base/any-function';
import { running } from '../sampling/running';
import type { Call } from '../tracking/call';
import type { RunningWithCalls, SharedSession } from '../tracking/shared-session';
import { unlessChained } from '../tracking/thenables';
import { pausingSteps } from './pass-through';

// The global may be a library's promise.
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

  /** Takes the value of each `return`. An assignment would give our name to an anonymous function in that value. */
  returns(value: unknown): unknown {
    return (this.#result = value);
  }

  /** Takes the value of an `await`. At the first one the function returns, so its caller gets the thread back. */
  pause(value: unknown): unknown {
    const call = this.#call;
    if (call === undefined || call.isAsync) return value;
    // `await` would wrap the value itself. Doing so here leaves it one promise to make: the one that resumes the call.
    const promise = promiseOf(value);
    this.#session!.suspend(call);
    return promise;
  }

  /** The same for `for await`. `text` is the expression that gave the iterable. */
  steps(iterable: Partial<Record<symbol, unknown>>, text: string): object {
    let key: symbol = Symbol.asyncIterator;
    const open = iterable[key] ?? iterable[(key = Symbol.iterator)];
    // V8's own message would quote the rewritten code.
    if (typeof open !== 'function') throw new TypeError(`${text} is not async iterable`);
    const bound = Function.prototype.bind.call(open, iterable) as AnyFunction;
    if (this.#call === undefined || this.#call.isAsync) return { [key]: bound };
    return { [key]: pausingSteps(bound, key === Symbol.iterator, (value) => this.pause(value)) };
  }

  /** `self` is the function's `this`, where it may return that for chaining. */
  end(self?: unknown): void {
    if (this.#call !== undefined) this.#session!.returned(this.#call, unlessChained(this.#result, self));
  }
}

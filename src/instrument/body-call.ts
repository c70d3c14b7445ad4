// What the rewritten body of a target calls.
import { running } from '../sampling/running';
import type { Call } from '../tracking/call';
import type { Session } from '../tracking/session';
import { type AnyFunction, pausingSteps } from './pass-through';

// The global may be a library's promise.
const NativePromise = (async () => {})().constructor as PromiseConstructor;
const promiseOf = NativePromise.resolve.bind(NativePromise);

/** One call of a target. While nothing samples, it does nothing. */
export class BodyCall {
  /** Each `return` sets it. */
  result: unknown = undefined;
  readonly #session: Session | undefined = running.session;
  readonly #call: Call | undefined;
  readonly #isAsync: boolean;

  constructor(name: string, isAsync: boolean) {
    const session = this.#session;
    this.#isAsync = isAsync;
    if (isAsync) session?.followAsyncCalls();
    this.#call = session?.begin(session.names.get(name));
  }

  /** Gives the value to `await`. At the first one the function returns, so its caller gets the thread back. */
  pause(value: unknown): unknown {
    const call = this.#call;
    if (call === undefined || call.isAsync) return value;
    // `await` would take this step itself. After it, the only promise that `await` makes is the one that resumes.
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

  end(): void {
    const call = this.#call;
    if (call === undefined) return;
    if (this.#isAsync) this.#session!.asyncBodyEnded(call, this.result);
    else this.#session!.returned(call, this.result);
  }
}

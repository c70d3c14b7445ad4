// Every function of `--track` that stays on the stack while the program's code runs. Readers of a profile leave out
// this file's frames. They know the file by name, so it may not be renamed.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The real exports, which are patched.
import Module = require('node:module');
import type { AnyFunction } from '../base/any-function';
import { withNameOf } from '../tracking/imitate';
import type { OpenCall } from '../tracking/track';

/**
 * Wraps an iterable's `Symbol.iterator` or `Symbol.asyncIterator` method. Each step of the iterator passes `pause` what
 * `for await` is about to wait for: a sync iterator's value, or an async one's whole result.
 */
export function pausingSteps(
  open: AnyFunction,
  isSync: boolean,
  pause: (value: unknown) => unknown,
): AnyFunction {
  return () => {
    const iterator = open() as Partial<Record<string, AnyFunction>>;
    if (Object(iterator) !== iterator) return iterator;
    const { next } = iterator;
    return {
      next() {
        const step = Reflect.apply(next!, iterator, []) as IteratorResult<unknown, unknown>;
        if (!isSync) return pause(step);
        return Object(step) === step ? { done: step.done, value: pause(step.value) } : step;
      },
      get return() {
        const close = iterator.return;
        return typeof close === 'function' ? close.bind(iterator) : close;
      },
    };
  };
}

interface CompileHooks {
  /** Returns the source to run. */
  before?(source: string, path: string, format: unknown): string;
  after?(path: string, exports: unknown): void;
}

/** Hooks `Module._compile`. Every CommonJS module passes there after any loader, and so does a required ES module. */
export function aroundCompile(hooks: CompileHooks): void {
  const modules = Module.prototype as unknown as { _compile: AnyFunction };
  const compile = modules._compile;
  modules._compile = withNameOf(compile, function (source, path, ...rest) {
    const isUsual = typeof source === 'string' && typeof path === 'string';
    const code = isUsual && hooks.before ? hooks.before(source, path, rest[0]) : source;
    const result = compile.call(this, code, path, ...rest);
    if (isUsual) hooks.after?.(path, (this as Module).exports);
    return result;
  });
}

/** Wraps a method so that `after` runs when it returns. Does nothing if `owner` is frozen. */
export function afterMethod(
  owner: object,
  name: string,
  after: (self: unknown, args: unknown[]) => void,
): void {
  const methods = owner as Record<string, AnyFunction>;
  const method = methods[name];
  const withAfter = withNameOf(method, function (...args) {
    const result = method.apply(this, args);
    after(this, args);
    return result;
  });
  Reflect.set(owner, name, withAfter);
}

interface Emitter {
  readonly emit: AnyFunction;
}

/** Runs the listeners of an emitter's events inside the call that `callOf` gives for each, if it gives one. */
export function emitInside(emitter: object, callOf: (args: unknown[]) => OpenCall | undefined): void {
  const own = Object.hasOwn(emitter, 'emit') ? (emitter as Emitter).emit : undefined;
  function emit(this: unknown, ...args: unknown[]): unknown {
    // Looked up each time, as domains and tracing tools replace it later.
    const next = own ?? (Object.getPrototypeOf(emitter) as Emitter).emit;
    const call = callOf(args);
    return call ? call.run(next, this, args) : next.apply(this, args);
  }
  Reflect.defineProperty(emitter, 'emit', { value: emit, configurable: true, writable: true });
}

/** Calls `act` before each 'close' event of any instance of a class. Returns the `emit` that the instances then have. */
export function beforeEveryClose(prototype: object, act: (emitter: object) => void): AnyFunction {
  const next = Object.hasOwn(prototype, 'emit')
    ? { emit: (prototype as Emitter).emit }
    : (Object.getPrototypeOf(prototype) as Emitter);
  function emit(this: unknown, ...args: unknown[]): unknown {
    if (args[0] === 'close') act(this as object);
    // Looked up each time, as domains and tracing tools replace it later.
    return next.emit.apply(this, args);
  }
  Reflect.defineProperty(prototype, 'emit', { value: emit, configurable: true, writable: true });
  return emit;
}

/** A Fastify hook. The handler runs inside `done`. */
export function requestHook<Request>(before: (request: Request) => void) {
  return (request: Request, _reply: unknown, done: () => void) => {
    before(request);
    done();
  };
}

export interface LoadResult {
  readonly format?: string | null;
  readonly source?: string | NodeJS.TypedArray | ArrayBuffer | null;
}

export function loadHook(after: (url: string, loaded: LoadResult) => LoadResult) {
  return (url: string, context: unknown, next: (url: string, context: unknown) => LoadResult) =>
    after(url, next(url, context));
}

// What we use of OpenTelemetry. Its API keeps its state under well-known symbols, so none of its packages is loaded.

export interface Span {
  /** The SDK's spans have one. A span that is not recorded has none. */
  readonly name?: unknown;
  spanContext(): { readonly traceId: string; readonly spanId: string };
  isRecording(): boolean;
  updateName(name: string): unknown;
}

export interface Context {
  getValue(key: symbol): unknown;
}

export interface ContextManager {
  active(): Context;
  with(context: Context, ...rest: unknown[]): unknown;
  /** Makes a context active until the token that it returns is disposed of. Older SDKs lack it. */
  attach?(context: Context): object;
  disable(): unknown;
}

const API = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const SUPPRESSED = Symbol.for('OpenTelemetry SDK Context Key SUPPRESS_TRACING');

export function spanIn(context: Context): Span | undefined {
  const span = context.getValue(SPAN) as Span | undefined;
  // The SDK exports a batch of spans in the context of whichever request set its timer. That is not the request's work.
  return span && context.getValue(SUPPRESSED) === true && !span.isRecording() ? undefined : span;
}

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Calls `found` with a property's object, now or as soon as one is assigned. Returns a function that stops waiting. */
function whenAssigned(owner: object, key: PropertyKey, found: (value: object) => void): () => void {
  const present: unknown = Reflect.get(owner, key);
  if (isObject(present)) found(present);
  if (key in owner) return () => undefined;
  let isWaiting = Reflect.defineProperty(owner, key, {
    configurable: true,
    set(value: unknown) {
      isWaiting = false;
      Reflect.defineProperty(owner, key, { value, writable: true, enumerable: true, configurable: true });
      if (isObject(value)) found(value);
    },
  });
  return () => void (isWaiting && Reflect.deleteProperty(owner, key));
}

/** Calls `found` with the thread's context manager, now or once it is registered. Returns a function that stops waiting. */
export function whenRegistered(found: (manager: ContextManager) => void): () => void {
  let stopInner: (() => void) | undefined;
  const stopOuter = whenAssigned(globalThis, API, (api) => {
    stopInner = whenAssigned(api, 'context', (manager) => found(manager as ContextManager));
  });
  return () => {
    stopOuter();
    stopInner?.();
  };
}

// Hears of what a runner does through accessors. Unlike a wrapper, an accessor has returned before the runner's code
// goes on, so it is in no stack trace.

interface Listeners<Owner, Value> {
  readonly onRead?: (target: Owner) => void;
  /** Called once the property has its new value. */
  readonly onWrite?: (target: Owner, value: Value) => void;
}

/** A runner that is not as we expect gets no figures, and runs on. */
export function quietly(work: () => void): void {
  try {
    work();
  } catch {
    // See above.
  }
}

/**
 * Tells of the reads and writes of a property, on its owner and on objects that inherit it. Those get a property of
 * their own when they are written to, as they would unwatched. Returns the function that ends the watch.
 */
export function watch<Owner extends object, Value = unknown>(
  owner: Owner,
  key: string,
  { onRead, onWrite }: Listeners<Owner, Value>,
): () => void {
  const plain = { writable: true, configurable: true, enumerable: true };
  const before = Object.getOwnPropertyDescriptor(owner, key);
  if (before && !before.writable) return () => undefined;
  let value: unknown = before?.value;
  function get(this: Owner): unknown {
    if (onRead) quietly(() => onRead(this));
    return value;
  }
  function set(this: Owner, given: Value): void {
    if (this === owner) value = given;
    else Reflect.defineProperty(this, key, { ...plain, value: given });
    if (onWrite) quietly(() => onWrite(this, given));
  }
  Reflect.defineProperty(owner, key, { get, set, configurable: true, enumerable: before?.enumerable });
  return () => {
    if (Object.getOwnPropertyDescriptor(owner, key)?.get !== get) return;
    if (before) Reflect.defineProperty(owner, key, { ...before, value });
    else Reflect.deleteProperty(owner, key);
  };
}

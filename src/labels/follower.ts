import { addListener, type AsyncListener, removeListener, SHARED_RESOURCES, SOCKETS } from './async-hooks';
import { Stamp } from './stamp';

/** What is current on the thread: a label set, or a span. */
export interface Current<Value> {
  readonly value: Value;
  switchTo(value: Value): void;
  /** Told of each timer, request or handle that is made. */
  onResource?(type: string): void;
}

/** Carries the current value to the promise jobs, timers and I/O callbacks that are set up under it. */
export interface Follower {
  turnOn(): void;
  /** Takes effect in a microtask, after the running callbacks. Their value would otherwise stay current for ever. */
  turnOff(): void;
}

/** Resources that get no value. Unlike a call, a value never ends, so a pooled socket would keep its first user's. */
const UNFOLLOWED = new Set([...SHARED_RESOURCES, ...SOCKETS, 'JSSTREAM', 'HTTPINCOMINGMESSAGE']);

/** The classes are made anew for each follower, so that each has private fields of its own. */
export function followerOf<Value>(current: Current<Value>, none: Value): Follower {
  /** The value that was current when a resource was made. */
  class OfResource extends Stamp {
    #value = none;

    static set(resource: object, value: Value): void {
      if (#value in resource) resource.#value = value;
      else if (value !== none) new OfResource(resource).#value = value;
    }

    static get(resource: object): Value {
      return #value in resource ? resource.#value : none;
    }
  }

  /** The same for a promise. It is a separate class, as V8 is much faster at code that meets only one shape of object. */
  class OfPromise extends Stamp {
    #value = none;

    static set(promise: object, value: Value): void {
      if (value !== none) new OfPromise(promise).#value = value;
    }

    static get(promise: object): Value {
      return #value in promise ? promise.#value : none;
    }
  }

  let isOn = false;
  let isWanted = false;
  /** An entry for each running callback: the value that was current before that callback. */
  const outerValues: Value[] = [];
  let depth = 0;

  const listener: AsyncListener = {
    onPromise: (promise) => OfPromise.set(promise, current.value),
    onResource(type, resource) {
      OfResource.set(resource, UNFOLLOWED.has(type) ? none : current.value);
      current.onResource?.(type);
    },
    beforeCallback(resource, isPromiseJob) {
      outerValues[depth++] = current.value;
      current.switchTo(isPromiseJob ? OfPromise.get(resource) : OfResource.get(resource));
    },
    afterCallback() {
      // A callback that began before the hooks were on has no entry.
      if (depth > 0) current.switchTo(outerValues[--depth]);
    },
  };

  function stopUnlessWanted(): void {
    if (isWanted || !isOn) return;
    removeListener(listener);
    isOn = false;
    outerValues.length = depth = 0;
    current.switchTo(none);
  }

  return {
    turnOn() {
      isWanted = true;
      if (isOn) return;
      addListener(listener);
      isOn = true;
    },
    turnOff() {
      isWanted = false;
      if (isOn) void Promise.resolve().then(stopUnlessWanted);
    },
  };
}

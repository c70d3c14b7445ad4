import { addListener, type AsyncListener, removeListener, SHARED_RESOURCES, SOCKETS } from './async-hooks';
import { NO_LABELS } from './label-table';
import { Stamp } from './stamp';

export interface CurrentLabels {
  readonly set: number;
  switchTo(set: number): void;
}

/** The set that was current when a resource was made. */
class ResourceLabels extends Stamp {
  #set = NO_LABELS;

  static set(resource: object, set: number): void {
    if (#set in resource) resource.#set = set;
    else if (set !== NO_LABELS) new ResourceLabels(resource).#set = set;
  }

  static get(resource: object): number {
    return #set in resource ? resource.#set : NO_LABELS;
  }
}

/**
 * The set that was current when a promise was made. It is a separate class, as V8 is much faster at code that meets
 * only one shape of object.
 */
class PromiseLabels extends Stamp {
  #set = NO_LABELS;

  static set(promise: object, set: number): void {
    if (set !== NO_LABELS) new PromiseLabels(promise).#set = set;
  }

  static get(promise: object): number {
    return #set in promise ? promise.#set : NO_LABELS;
  }
}

/** Resources that get no labels. Unlike a call, labels never end, so a pooled socket would keep its first user's. */
const UNLABELLED = new Set([...SHARED_RESOURCES, ...SOCKETS, 'JSSTREAM', 'HTTPINCOMINGMESSAGE']);

/** Carries labels to the promise jobs, timers and I/O callbacks that are set up under them. */
export class LabelFollower implements AsyncListener {
  #isOn = false;
  #isWanted = false;
  /** A stack with an entry for each running callback: the set that was current before that callback. */
  readonly #outerSets: number[] = [];
  #depth = 0;

  constructor(private readonly current: CurrentLabels) {}

  turnOn(): void {
    this.#isWanted = true;
    if (this.#isOn) return;
    addListener(this);
    this.#isOn = true;
  }

  /** Takes effect in a microtask, after the running callbacks. Their labels would otherwise stay current for ever. */
  turnOff(): void {
    this.#isWanted = false;
    if (this.#isOn) void Promise.resolve().then(() => this.#disable());
  }

  onPromise(promise: object): void {
    PromiseLabels.set(promise, this.current.set);
  }

  onResource(type: string, resource: object): void {
    ResourceLabels.set(resource, UNLABELLED.has(type) ? NO_LABELS : this.current.set);
  }

  beforeCallback(resource: object, isPromiseJob: boolean): void {
    this.#outerSets[this.#depth++] = this.current.set;
    this.current.switchTo(isPromiseJob ? PromiseLabels.get(resource) : ResourceLabels.get(resource));
  }

  afterCallback(): void {
    // A callback that began before the hooks were on has no entry.
    if (this.#depth > 0) this.current.switchTo(this.#outerSets[--this.#depth]);
  }

  #disable(): void {
    if (this.#isWanted || !this.#isOn) return;
    removeListener(this);
    this.#isOn = false;
    this.#depth = 0;
    this.current.switchTo(NO_LABELS);
  }
}

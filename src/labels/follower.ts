import { createHook, executionAsyncResource } from 'node:async_hooks';
import { NO_LABELS } from './label-table';
import { SHARED_RESOURCES, SOCKETS } from './shared-resources';

/** Holds the number of the set that was current when the resource was made. */
const LABELS = Symbol('profiler.labels');

interface Resource {
  [LABELS]?: number;
}

export interface CurrentLabels {
  readonly set: number;
  switchTo(set: number): void;
}

/** Labels have no end, so a socket that kept its first user's would keep them in any pool. */
const UNLABELLED = new Set([...SHARED_RESOURCES, ...SOCKETS, 'JSSTREAM', 'HTTPINCOMINGMESSAGE']);

/** Carries labels to the promise jobs, timers and I/O callbacks that are set up under them. */
export class Follower {
  #isOn = false;
  #isWanted = false;
  /** For each callback under way, the set that was current before it. */
  readonly #displaced: number[] = [];
  #depth = 0;

  // Node ends the process if a hook throws, as any function does at the stack's limit.
  readonly #hook = createHook({
    init: (_id, type, _trigger, resource: Resource) => {
      try {
        const { set } = this.current;
        if (type !== 'PROMISE') stamp(resource, UNLABELLED.has(type) ? NO_LABELS : set);
        else if (set !== NO_LABELS) resource[LABELS] = set;
      } catch {
        // The resource has no labels.
      }
    },
    before: () => {
      try {
        this.#displaced[this.#depth++] = this.current.set;
        this.current.switchTo((executionAsyncResource() as Resource)[LABELS] ?? NO_LABELS);
      } catch {
        // The callback keeps the labels around it.
      }
    },
    after: () => {
      // A callback that began before the hooks did has displaced nothing.
      if (this.#depth === 0) return;
      const displaced = this.#displaced[--this.#depth];
      try {
        this.current.switchTo(displaced);
      } catch {
        // The next callback puts it right.
      }
    },
  });

  constructor(private readonly current: CurrentLabels) {}

  turnOn(): void {
    this.#isWanted = true;
    if (this.#isOn) return;
    this.#hook.enable();
    this.#isOn = true;
  }

  /**
   * Waits for the callbacks under way to end, since their labels would otherwise stay current for ever. Besides,
   * this may be called inside a hook, where to disable one leaves Node slowing every promise down.
   */
  turnOff(): void {
    this.#isWanted = false;
    if (this.#isOn) void Promise.resolve().then(() => this.#disable());
  }

  #disable(): void {
    if (this.#isWanted || !this.#isOn) return;
    this.#hook.disable();
    this.#isOn = false;
    this.#depth = 0;
    this.current.switchTo(NO_LABELS);
  }
}

/** A resource that is used again, such as a refreshed timer, comes here again. */
function stamp(resource: Resource, set: number): void {
  if (set !== NO_LABELS || resource[LABELS] !== undefined) resource[LABELS] = set;
}

// Tells whose the samples are while tests run at the same time. Its hooks are on only while a concurrent test runs.
import { addListener, type AsyncListener, removeListener, SHARED_RESOURCES } from '../labels/async-hooks';
import { Stamp } from '../labels/stamp';
import type { Probe } from '../sampling/engine';
import { now } from '../tracking/clock';
import { ownMillisOf } from '../tracking/probes';
import type { TestRun } from './test-run';

/** A turn this long may hold samples that no signal took, as those of a blocking system call are. */
const LONG_TURN_MILLIS = 1;

/** The test that had the thread when a promise or a resource was made. */
class Owner extends Stamp {
  #test: TestRun | undefined;

  static set(resource: object, test: TestRun | undefined): void {
    if (#test in resource) resource.#test = test;
    else if (test !== undefined) new Owner(resource).#test = test;
  }

  static get(resource: object): TestRun | undefined {
    return #test in resource ? resource.#test : undefined;
  }
}

export class TestFollower implements AsyncListener {
  /** Every sample raises this total. */
  readonly #ownMillis: Float64Array;
  /** A stack with an entry for each running callback: the test that had the thread before that callback. */
  readonly #outerTests: (TestRun | undefined)[] = [];
  #current: TestRun | undefined;
  #openTests = 0;
  /** On the clock of `now`, which is much quicker to read than the stream's. */
  #turnStart = 0;
  /** The end of the last turn that may have been sampled, and the total of own time then. */
  #sampledUntil = 0;
  #ownThen = 0;

  constructor(
    probe: Probe,
    private readonly streamMillis: () => number,
  ) {
    this.#ownMillis = ownMillisOf(probe);
  }

  begin(test: TestRun): void {
    if (this.#openTests++ === 0) {
      addListener(this);
      this.#sampledUntil = test.start;
    }
    this.switchTo(test);
  }

  end(test: TestRun): void {
    if (this.#current === test) this.switchTo(undefined);
    if (--this.#openTests > 0) return;
    removeListener(this);
    this.#outerTests.length = 0;
    this.#current = undefined;
  }

  /**
   * Gives `test` the rest of the running callback, and the async work that this starts. Most turns hold no sample, so
   * they are not kept: a kept stretch reaches back over them to the one before.
   */
  switchTo(test: TestRun | undefined): void {
    if (test === this.#current) return;
    const own = this.#ownMillis[0];
    const time = now();
    if (own !== this.#ownThen || time - this.#turnStart > LONG_TURN_MILLIS) {
      const until = this.streamMillis();
      if (this.#current?.isOpen) this.#current.stretches?.push(this.#sampledUntil, until);
      this.#sampledUntil = until;
      this.#ownThen = own;
    }
    this.#turnStart = time;
    this.#current = test;
  }

  onPromise(promise: object): void {
    Owner.set(promise, this.#current);
  }

  onResource(type: string, resource: object): void {
    // `node:test` makes a resource for each test and hook long before it runs them, and for another test.
    Owner.set(resource, type === 'Test' || SHARED_RESOURCES.has(type) ? undefined : this.#current);
  }

  beforeCallback(resource: object, isPromiseJob: boolean): void {
    this.#outerTests.push(this.#current);
    // A callback of nobody's that a test runs directly stays that test's.
    this.switchTo(Owner.get(resource) ?? (isPromiseJob ? undefined : this.#current));
  }

  afterCallback(): void {
    this.switchTo(this.#outerTests.pop());
  }
}

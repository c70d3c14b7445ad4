import { executionAsyncResource } from 'node:async_hooks';
import { promiseHooks } from 'node:v8';
import type { AnyFunction } from '../base/any-function';
import {
  addListener,
  type AsyncListener,
  isOneShot,
  removeListener,
  SHARED_RESOURCES,
  SOCKETS,
} from '../labels/async-hooks';
import { type Call, nearestOpen } from './call';
import { withListener } from './pass-through';
import type { Probes } from './probes';
import type { SharedSession } from './shared-session';
import { PromiseTurn, PromiseWaitingCalls, ResourceTurn } from './stamps';
import type { Thread, Turn } from './thread';
import { WaitingCalls } from './waiting-calls';

interface SocketInternals {
  readonly _handle?: unknown;
  _writeGeneric?: AnyFunction;
}

/** Follows calls through promises, timers and I/O, and hears when their promises settle. */
export class CallFollower implements AsyncListener {
  #isOn = false;
  /** A stack with an entry for each running callback: the call that had the thread before that callback. */
  readonly #outerCalls: (Call | undefined)[] = [undefined];
  /** The height of that stack. `push` and `pop` would free and allocate its storage for each callback. */
  #depth = 0;
  /**
   * Set if a call was adopted in a callback that began before the hooks were on. No hook may report that callback's
   * end, so the next callback must not give the thread back to the call.
   */
  #isAdoptedOutsideHooks = false;
  #isInPromiseJob = false;
  /** Watched promises that have been resolved, and whose calls have not been ended yet. */
  readonly #resolved: object[] = [];
  #turnOfNextPromise: Turn | undefined = undefined;
  #stopWatchingPromises: (() => void) | undefined;
  #stopWatchingWrites: (() => void) | undefined;

  constructor(
    private readonly session: SharedSession,
    private readonly thread: Thread,
    private readonly probes: Probes,
  ) {}

  get isOn(): boolean {
    return this.#isOn;
  }

  turnOn(): void {
    if (this.#isOn) return;
    addListener(this);
    this.#isOn = true;
  }

  turnOff(): void {
    this.#isOn = this.#isAdoptedOutsideHooks = this.#isInPromiseJob = false;
    removeListener(this);
    this.#outerCalls.fill(undefined);
    this.#depth = this.#resolved.length = 0;
    this.#stopWatchingPromises?.();
    this.#stopWatchingWrites?.();
    this.#stopWatchingPromises = this.#stopWatchingWrites = undefined;
  }

  /** Gives `call` the rest of the current callback, and later callbacks of the same async resource. */
  adopt(call: Call): void {
    if (!this.#isOn) return;
    this.#isAdoptedOutsideHooks = this.#depth === 0;
    this.thread.switchTo(call);
    // In a promise job, `executionAsyncResource` gives the resource of the enclosing callback, which is not the call's.
    if (!this.#isInPromiseJob) ResourceTurn.set(executionAsyncResource(), this.thread.turn);
  }

  /**
   * Call it just before an `await`. The next promise then belongs to the current call, even if the call has lost the
   * thread by the time that promise is made. So the job that resumes the `await` runs as part of the call.
   */
  keepNextPromise(): void {
    this.#turnOfNextPromise = this.thread.turn;
  }

  /** Ends `call` when `promise` settles. It uses a hook, since a `then` of ours would mark a rejection as handled. */
  endWithPromise(call: Call, promise: object): void {
    this.#stopWatchingPromises ??= promiseHooks.onSettled((resolved) => {
      try {
        if (PromiseWaitingCalls.get(resolved) !== undefined) this.#resolved.push(resolved);
      } catch {
        // The stack is full. The promise's calls stay open.
      }
    }) as () => void;
    PromiseWaitingCalls.set(promise, WaitingCalls.with(PromiseWaitingCalls.get(promise), this.session, call));
  }

  /**
   * Ends the calls of the promises that have settled. The hook cannot do so itself: it runs before a promise's state
   * changes, and it also runs for a promise that is resolved with another and so stays pending.
   */
  endSettledCalls(): void {
    for (let promise; (promise = this.#resolved.pop());) {
      if (this.probes.isPending(promise)) continue;
      const waiters = PromiseWaitingCalls.get(promise);
      PromiseWaitingCalls.set(promise, undefined);
      waiters?.end();
    }
  }

  onPromise(promise: object): void {
    const turn = this.#turnOfNextPromise ?? this.thread.turn;
    this.#turnOfNextPromise = undefined;
    if (turn !== undefined) PromiseTurn.set(promise, turn);
  }

  onResource(type: string, resource: object): void {
    const { turn } = this.thread;
    if (isOneShot(type)) return turn && ResourceTurn.setNew(resource, turn);
    ResourceTurn.set(resource, turn && !SHARED_RESOURCES.has(type) ? turn : undefined);
    // A call owns a socket that it opened, until other code writes to it.
    if (turn && SOCKETS.has(type)) this.#stopWatchingWrites ??= this.#watchWrites();
  }

  beforeCallback(resource: object, isPromiseJob: boolean): void {
    const { thread } = this;
    this.#outerCalls[this.#depth++] = this.#isAdoptedOutsideHooks ? undefined : thread.current;
    if (this.#resolved.length > 0) this.endSettledCalls();
    if (!this.#isOn) return;
    this.#isAdoptedOutsideHooks = false;
    this.#isInPromiseJob = isPromiseJob;
    const turn = this.#ours(isPromiseJob ? PromiseTurn.get(resource) : ResourceTurn.get(resource));
    thread.switchTo(turn?.call);
    if (turn === undefined) return;
    if (isPromiseJob) thread.noteResumption(turn);
    thread.continueTurn(turn);
  }

  afterCallback(): void {
    let outer;
    if (this.#depth > 0) {
      outer = this.#outerCalls[--this.#depth];
      this.#outerCalls[this.#depth] = undefined;
    }
    if (this.#resolved.length > 0) this.endSettledCalls();
    this.#isAdoptedOutsideHooks = this.#isInPromiseJob = false;
    this.thread.switchTo(outer);
  }

  /** Ignores a turn that an earlier session left on a resource. */
  #ours(turn: Turn | undefined): Turn | undefined {
    return turn?.thread === this.thread ? turn : undefined;
  }

  /**
   * Takes a socket away from its call when other code writes to it. A write is the only sign that a pool has handed a
   * connection on, and no async hook reports one that completes at once. Returns the function that undoes the patch.
   */
  #watchWrites(): () => void {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only a program with sockets loads it.
    const sockets = (require('node:net') as typeof import('node:net')).Socket.prototype as SocketInternals;
    const write = sockets._writeGeneric;
    if (!write) return () => undefined;
    const watchedWrite = withListener(write, (socket) => {
      const handle = (socket as SocketInternals)._handle;
      if (typeof handle !== 'object' || handle === null) return;
      const turn = this.#ours(ResourceTurn.get(handle));
      if (turn && !nearestOpen(turn.call)?.holds) ResourceTurn.set(handle, undefined);
    });
    Reflect.set(sockets, '_writeGeneric', watchedWrite);
    return () =>
      void (sockets._writeGeneric === watchedWrite && Reflect.set(sockets, '_writeGeneric', write));
  }
}

import { executionAsyncResource } from 'node:async_hooks';
import { promiseHooks } from 'node:v8';
import type { AnyFunction } from '../base/any-function';
import { addListener, type AsyncListener, removeListener } from '../labels/async-hooks';
import { SHARED_RESOURCES, SOCKETS } from '../labels/shared-resources';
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
  /** For each callback under way, the call that had the thread before it. */
  readonly #outerCalls: (Call | undefined)[] = [];
  /** A call was adopted in a callback that began before the hooks did, and whose end may go unheard. */
  #isAdoptedOutsideHooks = false;
  #isInPromiseJob = false;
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
    this.#outerCalls.length = this.#resolved.length = 0;
    this.#stopWatchingPromises?.();
    this.#stopWatchingWrites?.();
    this.#stopWatchingPromises = this.#stopWatchingWrites = undefined;
  }

  adopt(call: Call): void {
    if (!this.#isOn) return;
    this.#isAdoptedOutsideHooks = this.#outerCalls.length === 0;
    this.thread.switchTo(call);
    // In a promise job, Node names the resource of the callback around it.
    if (!this.#isInPromiseJob) ResourceTurn.set(executionAsyncResource(), this.thread.turn);
  }

  /** Just before an `await`: the job that resumes it goes to the current call, whoever has the thread by then. */
  keepNextPromise(): void {
    this.#turnOfNextPromise = this.thread.turn;
  }

  /** A reaction of ours would mark the promise as handled, so a hook tells when it is resolved. */
  endWithPromise(call: Call, promise: object): void {
    this.#stopWatchingPromises ??= promiseHooks.onSettled((resolved) => {
      try {
        if (PromiseWaitingCalls.get(resolved) !== undefined) this.#resolved.push(resolved);
      } catch {
        // At the stack's limit. Its call stays open.
      }
    }) as () => void;
    PromiseWaitingCalls.set(promise, WaitingCalls.with(PromiseWaitingCalls.get(promise), this.session, call));
  }

  /** The hook comes before the state changes, and also for a promise that is only resolved with another. */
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
    ResourceTurn.set(resource, turn && !SHARED_RESOURCES.has(type) ? turn : undefined);
    // A call owns a socket that it opened, until other code writes to it.
    if (turn && SOCKETS.has(type)) this.#stopWatchingWrites ??= this.#watchWrites();
  }

  beforeCallback(resource: object, isPromiseJob: boolean): void {
    const { thread } = this;
    this.#outerCalls.push(this.#isAdoptedOutsideHooks ? undefined : thread.current);
    if (this.#resolved.length > 0) this.endSettledCalls();
    if (!this.#isOn) return;
    this.#isAdoptedOutsideHooks = false;
    this.#isInPromiseJob = isPromiseJob;
    const turn = this.#ours(isPromiseJob ? PromiseTurn.get(resource) : ResourceTurn.get(resource));
    thread.switchTo(turn?.call);
    if (turn !== undefined && isPromiseJob) thread.noteResumption(turn);
  }

  afterCallback(): void {
    const outer = this.#outerCalls.pop();
    if (this.#resolved.length > 0) this.endSettledCalls();
    this.#isAdoptedOutsideHooks = this.#isInPromiseJob = false;
    this.thread.switchTo(outer);
  }

  /** A resource may hold a turn of an earlier session. */
  #ours(turn: Turn | undefined): Turn | undefined {
    return turn?.thread === this.thread ? turn : undefined;
  }

  /** No hook tells of a write that completes at once, and a pool hands a connection on with nothing else. */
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

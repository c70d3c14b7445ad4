import { executionAsyncResource } from 'node:async_hooks';
import { promiseHooks } from 'node:v8';
import type { AnyFunction } from '../base/any-function';
import { addListener, type AsyncListener, removeListener } from '../labels/async-hooks';
import { SHARED_RESOURCES, SOCKETS } from '../labels/shared-resources';
import { type Call, nearestOpen } from './call';
import { announced } from './pass-through';
import type { Probes } from './probes';
import type { SharedSession } from './shared-session';
import { PromiseTurn, PromiseWaiters, ResourceTurn } from './stamps';
import type { Thread, Turn } from './thread';
import { Waiters } from './waiters';

interface SocketInternals {
  readonly _handle?: unknown;
  _writeGeneric?: AnyFunction;
}

/** Follows calls through promises, timers and I/O, and hears when their promises settle. */
export class Callbacks implements AsyncListener {
  #isOn = false;
  /** For each callback under way, the call that had the thread before it. */
  readonly #displaced: (Call | undefined)[] = [];
  /** A call was adopted in a callback that began before the hooks did, and whose end may go unheard. */
  #isLoose = false;
  #isInPromiseJob = false;
  readonly #resolved: object[] = [];
  #turnOfNextPromise: Turn | undefined = undefined;
  #stopHearingPromises: (() => void) | undefined;
  #stopHearingWrites: (() => void) | undefined;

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
    this.#isOn = this.#isLoose = this.#isInPromiseJob = false;
    removeListener(this);
    this.#displaced.length = this.#resolved.length = 0;
    this.#stopHearingPromises?.();
    this.#stopHearingWrites?.();
    this.#stopHearingPromises = this.#stopHearingWrites = undefined;
  }

  adopt(call: Call): void {
    if (!this.#isOn) return;
    this.#isLoose = this.#displaced.length === 0;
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
    this.#stopHearingPromises ??= promiseHooks.onSettled((resolved) => {
      try {
        if (PromiseWaiters.get(resolved) !== undefined) this.#resolved.push(resolved);
      } catch {
        // At the stack's limit. Its call stays open.
      }
    }) as () => void;
    PromiseWaiters.set(promise, Waiters.with(PromiseWaiters.get(promise), this.session, call));
  }

  /** The hook comes before the state changes, and also for a promise that is only resolved with another. */
  endSettledCalls(): void {
    for (let promise; (promise = this.#resolved.pop());) {
      if (this.probes.isPending(promise)) continue;
      const waiters = PromiseWaiters.get(promise);
      PromiseWaiters.set(promise, undefined);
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
    if (turn && SOCKETS.has(type)) this.#stopHearingWrites ??= this.#hearWrites();
  }

  beforeCallback(resource: object, isPromiseJob: boolean): void {
    const { thread } = this;
    this.#displaced.push(this.#isLoose ? undefined : thread.current);
    if (this.#resolved.length > 0) this.endSettledCalls();
    if (!this.#isOn) return;
    this.#isLoose = false;
    this.#isInPromiseJob = isPromiseJob;
    const turn = this.#ours(isPromiseJob ? PromiseTurn.get(resource) : ResourceTurn.get(resource));
    thread.switchTo(turn?.call);
    if (turn !== undefined && isPromiseJob) thread.noteResumption(turn);
  }

  afterCallback(): void {
    const displaced = this.#displaced.pop();
    if (this.#resolved.length > 0) this.endSettledCalls();
    this.#isLoose = this.#isInPromiseJob = false;
    this.thread.switchTo(displaced);
  }

  /** A resource may hold a turn of an earlier session. */
  #ours(turn: Turn | undefined): Turn | undefined {
    return turn?.thread === this.thread ? turn : undefined;
  }

  /** No hook tells of a write that completes at once, and a pool hands a connection on with nothing else. */
  #hearWrites(): () => void {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only a program with sockets loads it.
    const sockets = (require('node:net') as typeof import('node:net')).Socket.prototype as SocketInternals;
    const write = sockets._writeGeneric;
    if (!write) return () => undefined;
    const hearing = announced(write, (socket) => {
      const handle = (socket as SocketInternals)._handle;
      if (typeof handle !== 'object' || handle === null) return;
      const turn = this.#ours(ResourceTurn.get(handle));
      if (turn && !nearestOpen(turn.call)?.holds) ResourceTurn.set(handle, undefined);
    });
    Reflect.set(sockets, '_writeGeneric', hearing);
    return () => void (sockets._writeGeneric === hearing && Reflect.set(sockets, '_writeGeneric', write));
  }
}

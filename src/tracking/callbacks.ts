import { createHook, executionAsyncResource } from 'node:async_hooks';
import { promiseHooks } from 'node:v8';
import { SHARED_RESOURCES, SOCKETS } from '../labels/shared-resources';
import { type Call, nearestOpen } from './call';
import { type AnyFunction, announced } from './pass-through';
import type { Probes } from './probes';
import { ResultStamp, setTurn, setTurnOfPromise, turnOf } from './stamps';
import type { Thread } from './thread';

interface SocketInternals {
  readonly _handle?: object | null;
  _writeGeneric?: AnyFunction;
}

/** Follows calls through promises, timers and I/O, and hears when their promises settle. */
export class Callbacks {
  #isOn = false;
  /** For each callback under way, the call that had the thread before it. */
  readonly #displaced: (Call | undefined)[] = [];
  /** A call was adopted in a callback that began before the hooks did, and whose end may go unheard. */
  #isLoose = false;
  #isEndingCalls = false;
  readonly #resolved: object[] = [];
  #stopHearingPromises: (() => void) | undefined;
  #stopHearingWrites: (() => void) | undefined;

  // Node ends the process if a hook throws, as any function does at the stack's limit.
  readonly #hook = createHook({
    init: (_id, type, _trigger, resource) => {
      try {
        this.#onInit(type, resource);
      } catch {
        // The resource belongs to no call.
      }
    },
    before: () => {
      this.#displaced.push(this.#isLoose ? undefined : this.thread.current);
      try {
        this.#onBefore();
      } catch {
        // The callback counts for the call that had the thread.
      }
    },
    after: () => {
      try {
        this.#onAfter(this.#displaced.pop());
      } catch {
        // The next callback puts it right.
      }
    },
  });

  constructor(
    private readonly thread: Thread,
    private readonly probes: Probes,
    private readonly end: (call: Call) => void,
  ) {}

  get isOn(): boolean {
    return this.#isOn;
  }

  turnOn(): void {
    if (this.#isOn) return;
    this.#isOn = true;
    this.#hook.enable();
  }

  turnOff(): void {
    this.#isOn = this.#isLoose = false;
    // Node goes on slowing every promise down if its last hook is disabled inside one, as by a last capture.
    if (this.#isEndingCalls) void Promise.resolve().then(() => this.#isOn || this.#hook.disable());
    else this.#hook.disable();
    this.#displaced.length = this.#resolved.length = 0;
    this.#stopHearingPromises?.();
    this.#stopHearingWrites?.();
    this.#stopHearingPromises = this.#stopHearingWrites = undefined;
  }

  adopt(call: Call): void {
    if (!this.#isOn) return;
    this.#isLoose = this.#displaced.length === 0;
    this.thread.switchTo(call);
    setTurn(executionAsyncResource(), this.thread.turn);
  }

  /** A reaction of ours would mark the promise as handled, so a hook tells when it is resolved. */
  endWithPromise(call: Call, promise: object): void {
    this.#stopHearingPromises ??= promiseHooks.onSettled((resolved) => {
      try {
        if (ResultStamp.get(resolved) !== undefined) this.#resolved.push(resolved);
      } catch {
        // At the stack's limit. Its call stays open.
      }
    }) as () => void;
    call.nextOnPromise = ResultStamp.get(promise);
    ResultStamp.set(promise, call);
  }

  /** The hook comes before the state changes, and also for a promise that is only resolved with another. */
  endSettledCalls(): void {
    const wasEnding = this.#isEndingCalls;
    this.#isEndingCalls = true;
    try {
      this.#endSettledCalls();
    } finally {
      this.#isEndingCalls = wasEnding;
    }
  }

  #endSettledCalls(): void {
    for (let promise; (promise = this.#resolved.pop());) {
      if (this.probes.isPending(promise)) continue;
      let call = ResultStamp.get(promise);
      ResultStamp.set(promise, undefined);
      while (call) {
        const next: Call | undefined = call.nextOnPromise;
        call.nextOnPromise = undefined;
        this.end(call);
        call = next;
      }
    }
  }

  #onInit(type: string, resource: object): void {
    const { turn } = this.thread;
    if (type === 'PROMISE') {
      if (turn !== undefined) setTurnOfPromise(resource, turn);
      return;
    }
    // A resource that is used again, such as a refreshed timer, comes here again.
    setTurn(resource, turn && !SHARED_RESOURCES.has(type) ? turn : undefined);
    // A call owns a socket that it opened, until other code writes to it.
    if (turn && SOCKETS.has(type)) this.#stopHearingWrites ??= this.#hearWrites();
  }

  #onBefore(): void {
    if (this.#resolved.length > 0) this.endSettledCalls();
    if (!this.#isOn) return;
    const { thread } = this;
    this.#isLoose = false;
    const resource = executionAsyncResource();
    const turn = turnOf(resource, thread);
    thread.switchTo(turn?.call);
    if (turn !== undefined) thread.noteResumption(turn, resource);
  }

  #onAfter(displaced: Call | undefined): void {
    if (this.#resolved.length > 0) this.endSettledCalls();
    this.#isLoose = false;
    this.thread.switchTo(displaced);
  }

  /** No hook tells of a write that completes at once, and a pool hands a connection on with nothing else. */
  #hearWrites(): () => void {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Only a program with sockets loads it.
    const sockets = (require('node:net') as typeof import('node:net')).Socket.prototype as SocketInternals;
    const write = sockets._writeGeneric;
    if (!write) return () => undefined;
    const hearing = announced(write, (socket) => {
      const handle = (socket as SocketInternals)._handle;
      const turn = handle && turnOf(handle, this.thread);
      if (turn && !nearestOpen(turn.call)?.holds) setTurn(handle, undefined);
    });
    Reflect.set(sockets, '_writeGeneric', hearing);
    return () => void (sockets._writeGeneric === hearing && Reflect.set(sockets, '_writeGeneric', write));
  }
}

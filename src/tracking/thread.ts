import { type Call, nearestOpen } from './call';
import { now } from './clock';
import type { Probes } from './probes';
import { WaitLog } from './wait-log';

/** A shorter gap is only the step from one of a call's jobs to the next, so it counts as running and not as a wait. */
const SHORTEST_WAIT_MILLIS = 0.01;

/**
 * The limit on nested async calls. Each promise job visits all the open calls that enclose its own, and a loop written
 * as `return again()` nests one more with every round.
 */
export const DEEPEST_ASYNC = 256;

/**
 * A stretch of time in which one call had the thread. Promises and async resources remember the turn that made them.
 */
export interface Turn {
  readonly thread: Thread;
  readonly call: Call;
  readonly tick: number;
}

/** Knows which call has the thread. When that changes, it updates the waits and the own time of the calls involved. */
export class Thread {
  current: Call | undefined = undefined;
  /** Open calls that may have been sampled. The next flush writes a row for each. */
  readonly unannounced = new Set<Call>();
  /** How many streams have begun. It rises when a recording joins, and when one rotates. */
  joins = 0;
  /** How many calls stopped being clocked since the last flush, because they waited too often. */
  overlongCalls = 0;
  /** Whether a call was cut loose from its parent, because it was nested over `DEEPEST_ASYNC` deep. */
  hasNestedTooDeep = false;
  #turn: Turn | undefined = undefined;
  /** A counter that puts turns, waits and resumptions in order. */
  #tick = 0;

  constructor(private readonly probes: Probes) {}

  /** The current turn, which is made on first use. Undefined while no call has the thread. */
  get turn(): Turn | undefined {
    if (this.#turn !== undefined || this.current === undefined) return this.#turn;
    this.current.escape();
    return (this.#turn = { thread: this, call: this.current, tick: this.#tick });
  }

  /** Uses an earlier turn again if a new one would equal it, which saves making one in most callbacks. */
  continueTurn(turn: Turn): void {
    if (this.#turn === undefined && turn.call === this.current && turn.tick === this.#tick) this.#turn = turn;
  }

  /**
   * The cheap form of `switchTo`, for a call that is just beginning or ending. No other call resumes or is suspended.
   */
  step(call: Call | undefined): void {
    this.current = call;
    this.#turn = undefined;
    this.probes.setContext(call === undefined ? 0 : call.id);
  }

  /** Gives the thread to `wanted` and the calls around it, and suspends the calls that had it. */
  switchTo(wanted: Call | undefined): void {
    const next = nearestOpen(wanted);
    const previous = this.current;
    if (next === previous) return;
    // Nearly every switch in a server is between a request and no call at all.
    if (previous === undefined && next !== undefined && next.parent === undefined) {
      const own = this.probes.ownMillis();
      this.step(next);
      if (next.holds++ === 0) this.#resume(next, own);
    } else if (next === undefined && previous !== undefined && previous.parent === undefined) {
      this.step(undefined);
      if (previous.isOpen && --previous.holds === 0) this.#suspend(previous, this.probes.ownMillis());
    } else {
      this.#switchBetween(previous, next);
    }
  }

  #switchBetween(previous: Call | undefined, next: Call | undefined): void {
    // Own time is read before and after the step. A sample between the readings then marks both calls as sampled.
    const ownBefore = this.probes.ownMillis();
    this.step(next);
    const ownAfter = this.probes.ownMillis();
    for (let call = next; call !== undefined; call = call.parent) {
      if (call.isOpen && call.holds++ === 0) this.#resume(call, ownBefore);
    }
    for (let call = previous; call !== undefined; call = call.parent) {
      if (call.isOpen && --call.holds === 0) this.#suspend(call, ownAfter);
    }
  }

  /** Gives the thread back to the caller, when a call goes on after its function has returned. */
  stepOut(call: Call): void {
    call.isAsync = true;
    call.escape();
    this.switchTo(call.parent);
    if (call.depth < DEEPEST_ASYNC) return;
    let around = 0;
    for (let outer = call.parent; outer && around < DEEPEST_ASYNC; outer = outer.parent)
      if (outer.isOpen) around++;
    if (around < DEEPEST_ASYNC) return;
    call.parent = undefined;
    this.hasNestedTooDeep = true;
  }

  /**
   * Call it just before a promise job that was set up in `turn`. If the job resumes an `await`, each clocked call's
   * waits since that turn are charged to the `await`.
   */
  noteResumption(turn: Turn): void {
    let number = 0;
    for (let call = this.current; call !== undefined; call = call.parent) {
      const { waits } = call;
      if (waits === undefined || !call.isOpen || !waits.hasWaitedSince(turn.tick) || waits.isFull) continue;
      if (number === 0 && !this.probes.markAwait((number = ++this.#tick))) return;
      waits.addResumption(number, turn.tick);
    }
  }

  endWait(call: Call, time: number): void {
    if (time - call.suspendedAt < SHORTEST_WAIT_MILLIS) return;
    const waits = (call.waits ??= new WaitLog());
    if (!waits.isFull) return waits.addWait(call.suspendedAt, time, ++this.#tick);
    this.overlongCalls++;
    call.isClocked = false;
    call.weight = 0;
    call.waits = undefined;
  }

  /** Queues an open call to be written, once for each stream. */
  announce(call: Call): void {
    if (call.announcedAt !== this.joins) this.unannounced.add(call);
    call.announcedAt = this.joins;
  }

  #resume(call: Call, own: number): void {
    call.ownAtResume = own;
    if (call.isClocked) this.endWait(call, now());
  }

  #suspend(call: Call, own: number): void {
    call.escape();
    if (own !== call.ownAtResume) {
      call.own += own - call.ownAtResume;
      this.announce(call);
    }
    if (call.isClocked) call.suspendedAt = now();
  }
}

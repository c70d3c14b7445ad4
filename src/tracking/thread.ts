import { type Call, nearestOpen } from './call';
import { now } from './clock';
import type { Probes } from './probes';
import { WaitLog } from './wait-log';

/** A shorter gap is the step from one of a call's jobs to the next, and counts as running. */
const SHORTEST_WAIT_MILLIS = 0.01;

/** Each promise job visits all the open calls around its own. A loop by `return again()` adds one with every round. */
export const DEEPEST_ASYNC = 256;

/** A stretch in which one call had the thread. Async resources remember the one that made them. */
export interface Turn {
  readonly thread: Thread;
  readonly call: Call;
  readonly tick: number;
}

/** Which call has the thread, and the clocks that run when that changes. */
export class Thread {
  current: Call | undefined = undefined;
  /** Open calls that were sampled, and have no row yet. */
  readonly unannounced = new Set<Call>();
  /** How many streams have begun: recordings that joined, and new parts of them. */
  joins = 0;
  /** Clocked calls that waited too often. */
  overlongCalls = 0;
  /** Whether a call was taken out of the calls around it, as there were too many. */
  hasNestedTooDeep = false;
  #turn: Turn | undefined = undefined;
  /** Orders waits and resumptions. */
  #tick = 0;

  constructor(private readonly probes: Probes) {}

  get turn(): Turn | undefined {
    if (this.#turn !== undefined || this.current === undefined) return this.#turn;
    this.current.escape();
    return (this.#turn = { thread: this, call: this.current, tick: this.#tick });
  }

  /** For a step into a call that is just beginning, or out of one that ends there: no other clock changes. */
  step(call: Call | undefined): void {
    this.current = call;
    this.#turn = undefined;
    this.probes.setContext(call === undefined ? 0 : call.id);
  }

  switchTo(wanted: Call | undefined): void {
    const next = nearestOpen(wanted);
    const previous = this.current;
    if (next === previous) return;
    // Read on both sides of the step, so that a sample between them cannot miss its call.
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

  /** For a call that goes on after its function has returned. */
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

  /** Just before a promise job that was set up in `turn`. If it resumes an `await`, that explains the waits since. */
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

import * as timers from 'node:timers';
import type { AnyFunction } from '../base/any-function';
import type { RunningRecording } from '../sampling/running';
import { Call, nearestOpen, type TrackedName } from './call';
import { CallFollower } from './call-follower';
import { now } from './clock';
import { Names } from './names';
import { withoutThrowing, CallWriters } from './call-writers';
import { endWithThenable } from './pass-through';
import { Probes } from './probes';
import type { SharedSession } from './shared-session';
import { isPlainPromise, thenOf, UNKNOWN } from './thenables';
import { Thread } from './thread';

// Saved at load, since a test's fake timers may replace them later.
const { clearInterval, clearTimeout, setInterval, setTimeout } = timers;

const FLUSH_EVERY_MILLIS = 200;
/**
 * Before a rotation, each flush is timed at this fraction of the time that is left. So flushes come ever closer
 * together, and a timer that fires late pushes few calls into the next part.
 */
const STEP_TO_ROTATION = 0.75;
const SHORTEST_STEP_MILLIS = 3;
const LAST_ID = 2 ** 31 - 1;
/**
 * How many `Call` objects are kept for reuse; a power of two. Depth itself has no bound, since each call may start the
 * next before it ends.
 */
const REUSED_DEPTHS = 1024;

/** Passed as arguments, these take as much stack as a flush does. */
const STACK_PROBE = new Array<undefined>(8192).fill(undefined);

function hasStackToSpare(): boolean {
  try {
    return Reflect.apply(() => true, undefined, STACK_PROBE) as boolean;
  } catch {
    return false;
  }
}

/** Times the tracked calls of one thread, from when a first recording runs until the last one stops. */
export class Session implements SharedSession {
  readonly #probes = new Probes();
  readonly thread = new Thread(this.#probes);
  readonly names: Names = new Names((name) => this.#writers.conditional.some((until) => until.watches(name)));
  readonly callbacks: CallFollower = new CallFollower(this, this.thread, this.#probes);
  readonly #writers: CallWriters;
  readonly #timer = setInterval(() => this.#flushIfDue(), FLUSH_EVERY_MILLIS).unref();
  #rotationTimer: NodeJS.Timeout | undefined;
  #nextPeriodAt = NaN;
  #nextFlushAt = NaN;
  #isClosed = false;

  /** The last call at each depth. Its object is reused unless it has escaped, so most sync calls allocate nothing. */
  readonly #lastAtDepth: Call[] = [];
  readonly #spareIds: number[] = [];
  #lastId = 0;
  /** Hooks slow every promise down, so they stay on only once a call has gone on after returning. */
  #hasAsyncCalls = false;

  constructor(ownFolders: ReadonlySet<string>) {
    this.#writers = new CallWriters(this.thread, this.names, ownFolders);
    this.#nextPeriodAt = this.#nextFlushAt = now();
  }

  join(recording: RunningRecording): void {
    this.#flush();
    if (recording.stream.probe) this.#probes.add(recording.stream.probe);
    this.#writers.add(recording);
    this.thread.joins++;
    for (const name of this.names.all) name.startOver();
  }

  save(recording: RunningRecording): void {
    this.callbacks.endSettledCalls();
    this.#flush();
    this.#writers.save(recording);
  }

  leave(recording: RunningRecording): void {
    this.save(recording);
    this.#writers.remove(recording);
    if (this.#writers.size > 0) return;
    this.#isClosed = true;
    clearInterval(this.#timer);
    clearTimeout(this.#rotationTimer);
    this.callbacks.turnOff();
    this.#probes.close();
  }

  begin(name: TrackedName): Call {
    if (!name.hasReturned) this.callbacks.turnOn();
    const probes = this.#probes;
    const call = this.#newCall(name, this.thread.current);
    call.holds = 1;
    // Read again if a sample came between the readings. Its cost would be subtracted from a call that it did not delay.
    let own;
    do {
      call.ownAtResume = own = probes.ownMillis();
      call.start = now();
    } while (own !== probes.ownMillis());
    this.thread.step(call);
    name.open++;
    return call;
  }

  beginOutside(name: TrackedName): Call {
    this.followAsyncCalls();
    const call = this.#newCall(name, undefined);
    call.holds = 0;
    call.hasEscaped = call.isAsync = true;
    // The call may be renamed as it ends, to a name that `until` asks for, and must then have its waits.
    call.isClocked ||= this.#writers.conditional.length > 0;
    name.open++;
    call.start = call.suspendedAt = now();
    return call;
  }

  /** Every sync call passes here, so the fast path comes first and is kept short. */
  returned(call: Call, result: unknown): void {
    const { thread } = this;
    const { name } = call;
    try {
      const then = thenOf(result);
      if (then !== undefined || thread.current !== call || !name.hasReturned) {
        return this.#returnedSlowPath(call, result as object, then);
      }
      thread.step(nearestOpen(call.parent));
      const end = now();
      const millis = end - call.start;
      const isUsual = millis <= name.usualMillis && end < this.#nextFlushAt && call.isPlain;
      if (isUsual && this.#probes.ownMillis() === call.ownAtResume) {
        name.add(millis);
        call.isOpen = false;
        name.open--;
        return;
      }
      call.end = end;
      this.#endSync(call);
    } catch {
      // The stack is full. The call stays current, so that the enclosing call ends it in `#endAbandoned`.
      if (call.isOpen && !(thread.current && thread.current.depth > call.depth)) thread.current = call;
    }
  }

  suspend(call: Call): void {
    if (this.#isClosed) return;
    this.#endAbandoned(call);
    call.name.hasReturned = true;
    this.thread.switchTo(call);
    this.callbacks.keepNextPromise();
    this.thread.stepOut(call);
  }

  endAlsoWith(calls: readonly Call[], result: unknown): void {
    for (const call of calls) {
      const then = thenOf(result);
      if (this.#isClosed || typeof then !== 'function') return;
      if (!this.#mayWait(result as object, then)) this.endAsync(call);
      else if (call.isOpen) this.#endWith(call, result as object, then);
    }
  }

  followAsyncCalls(): void {
    this.#hasAsyncCalls = true;
    this.callbacks.turnOn();
  }

  endAsync(call: Call, finalName?: string): void {
    if (!call.isOpen || call.name.owner !== this.names.id) return;
    const { thread } = this;
    const time = now();
    if (call.holds > 0) {
      // If a call inside this one is current, that call may go on, and it keeps the thread.
      if (thread.current === call) thread.step(nearestOpen(call.parent));
      const own = this.#probes.ownMillis();
      call.own += own - call.ownAtResume;
      call.ownAtResume = own;
    } else if (call.isClocked) {
      thread.endWait(call, time);
    }
    call.end = time;
    const firstName = call.name;
    if (finalName !== undefined) call.name = this.names.get(finalName);
    this.#count(call, firstName);
  }

  #endSync(call: Call): void {
    let own = call.ownAtResume;
    // If a sample came after the clock was read, read both again, so that the end time and the own time agree.
    while (own !== this.#probes.ownMillis()) {
      own = this.#probes.ownMillis();
      call.end = now();
    }
    call.own += own - call.ownAtResume;
    call.ownAtResume = own;
    this.#count(call, call.name);
  }

  /** For a name's first call, a call that returned a thenable, and a call that is no longer the current one. */
  #returnedSlowPath(call: Call, result: object, then: ReturnType<typeof thenOf>): void {
    this.#endAbandoned(call);
    const isFirst = !call.name.hasReturned;
    call.name.hasReturned = true;
    call.escape();
    if (then === UNKNOWN) call.name.hasUnwatchedResult = true;
    else if (then && !this.#isClosed && this.#endsLater(call, result, then)) return;
    this.thread.switchTo(call);
    this.endAsync(call);
    if (isFirst && !this.#hasAsyncCalls && !this.#hasCallOfNewName()) this.callbacks.turnOff();
  }

  /**
   * Ends the sync calls inside `call` that are still open. After a stack overflow they had no room to end themselves.
   */
  #endAbandoned(call: Call): void {
    const inside = [];
    let inner = this.thread.current;
    for (; inner !== undefined && inner !== call; inner = inner.parent) inside.push(inner);
    if (inner === call) for (const one of inside) if (!one.isAsync) this.endAsync(one);
  }

  /** Whether an enclosing call is of a name that has never returned. It may prove async, and so needs the hooks. */
  #hasCallOfNewName(): boolean {
    for (let call = this.thread.current; call; call = call.parent) if (!call.name.hasReturned) return true;
    return false;
  }

  /** Arranges for the call to end with its result. Returns false if the call must end now. */
  #endsLater(call: Call, result: object, then: AnyFunction): boolean {
    // Earlier calls of this name were all sync, so the hooks were off and missed the work that this call started.
    if (!this.callbacks.isOn) {
      call.isClocked = false;
      call.weight = 0;
      call.name.hasUnfollowedCall = true;
    }
    this.followAsyncCalls();
    if (!this.#mayWait(result, then)) return false;
    // The call gives up the thread first, since `WaitingCalls` may close it at once.
    const { parent } = call;
    this.thread.stepOut(call);
    if (this.#endWith(call, result, then)) return true;
    call.parent = parent;
    call.name.hasUnwatchedResult = true;
    return false;
  }

  #mayWait(result: object, then: AnyFunction): boolean {
    return !isPlainPromise(result, then) || this.#probes.isPending(result);
  }

  /** Ends the call when a pending promise or a thenable settles. Returns false if the result cannot be watched. */
  #endWith(call: Call, result: object, then: AnyFunction): boolean {
    if (isPlainPromise(result, then)) this.callbacks.endWithPromise(call, result);
    else if (!endWithThenable(this, call, result, then)) return false;
    call.isAwaited = true;
    return true;
  }

  #newCall(name: TrackedName, parent: Call | undefined): Call {
    const depth = parent === undefined ? 0 : parent.depth + 1;
    let call = this.#lastAtDepth[depth & (REUSED_DEPTHS - 1)] as Call | undefined;
    if (call === undefined || call.isOpen || call.hasEscaped || call.depth !== depth)
      call = this.#allocateCall(name, depth);
    if (call.name !== name) call.name = name;
    if (call.parent !== parent) call.parent = parent;
    call.isOpen = true;
    call.own = 0;
    call.weight = name.lot.draw();
    call.isClocked = call.weight > 0 || name.isWatched;
    return call;
  }

  #allocateCall(name: TrackedName, depth: number): Call {
    const id = this.#spareIds.pop() ?? (this.#lastId = (this.#lastId % LAST_ID) + 1);
    return (this.#lastAtDepth[depth & (REUSED_DEPTHS - 1)] = new Call(id, depth, name));
  }

  /**
   * Counts an ended call's duration, and keeps the call if it needs a row. `firstName` is the name that it began with.
   */
  #count(call: Call, firstName: TrackedName): void {
    const { end } = call;
    call.name.add(end - call.start - call.own);
    call.isOpen = false;
    firstName.open--;
    const isSlow = call.name.isSlow(call);
    const isWritten = call.isKept || call.own > 0 || call.weight > 0;
    const mayBeCaptured = firstName.isWatched || call.name.isWatched;
    if (isWritten || isSlow || (mayBeCaptured && this.#isWanted(call, firstName))) {
      this.#keep(call, firstName, isWritten, isSlow);
    } else if (call.hasEscaped || call.waits !== undefined) {
      call.hasEscaped = true;
      call.parent = nearestOpen(call.parent);
      call.waits = undefined;
      this.#spareIds.push(call.id);
    }
    // The flush timer cannot fire while the program computes, so a call that ends checks the time too.
    if (end >= this.#nextFlushAt && hasStackToSpare()) this.#flushIfDue();
  }

  #isWanted(call: Call, firstName: TrackedName): boolean {
    for (const until of this.#writers.conditional) if (until.wants(call, firstName)) return true;
    return false;
  }

  #keep(call: Call, firstName: TrackedName, isWritten: boolean, isSlow: boolean): void {
    if (this.#isClosed) return;
    call.isKept = true;
    call.escape();
    call.linkToParent();
    call.parent = nearestOpen(call.parent);
    if (call.announcedAt !== 0) this.thread.unannounced.delete(call);
    if (isWritten) this.#writers.ended.push(call);
    if (isSlow) call.name.addSlow(call, isWritten);
    if (this.#isWanted(call, firstName) && hasStackToSpare()) this.#capture(call, firstName);
  }

  #capture(call: Call, firstName: TrackedName): void {
    const { waits } = call;
    this.#asOwnTime(() => {
      this.#writers.flush();
      const wanting = this.#writers.conditional.filter((until) => until.wants(call, firstName));
      for (const tellOwner of wanting.map((until) => until.capture(call, waits))) tellOwner();
    });
  }

  #flushIfDue(): void {
    const time = now();
    if (time >= this.#nextPeriodAt - FLUSH_EVERY_MILLIS / 4) {
      this.#nextPeriodAt = time + FLUSH_EVERY_MILLIS;
      this.names.nextPeriod();
    } else if (time < this.#nextFlushAt) return;
    this.#flushAndPlan();
  }

  /**
   * Flushes, and plans the next flush. Flushes come sooner before a rotation, since a sample can be matched with its
   * call only if the call's row is in the same part.
   */
  #flushAndPlan(): void {
    this.#nextFlushAt = this.#nextPeriodAt;
    this.#asOwnTime(() => {
      this.#writers.flush();
      clearTimeout(this.#rotationTimer);
      // When a rotation is overdue, as when the disk stalls, the time is negative and the waits grow again.
      const wait = Math.max(
        STEP_TO_ROTATION * Math.abs(this.#writers.millisToRotation),
        SHORTEST_STEP_MILLIS,
      );
      if (wait >= FLUSH_EVERY_MILLIS) return;
      this.#nextFlushAt = Math.min(now() + wait, this.#nextPeriodAt);
      this.#rotationTimer = setTimeout(() => this.#flushAndPlan(), wait).unref();
    });
  }

  #flush(): void {
    this.#asOwnTime(() => this.#writers.flush());
  }

  /** Runs our own work, and counts its time as own time, so that the enclosing calls' durations leave it out. */
  #asOwnTime(work: () => void): void {
    const probes = this.#probes;
    const before = now() - probes.ownMillis();
    withoutThrowing(work);
    probes.addOwnMillis(now() - probes.ownMillis() - before);
  }
}

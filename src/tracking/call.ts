import { wholeNanos } from './clock';
import type { NameTally } from './name-tally';
import type { WaitLog } from './wait-log';

/** A name that calls are tracked under, with all that is known of those calls. */
export type TrackedName = NameTally<Call>;

/** One call of a tracked function. Times are in milliseconds. */
export class Call {
  /** The call inside which this one began. Once this one has ended, the nearest such call that was still open then. */
  parent: Call | undefined = undefined;
  /** The id of the nearest enclosing call that may have a row in the profile, or 0. */
  parentId = 0;
  start = NaN;
  end = NaN;
  /** The profiler's own time during this call. Every sample adds some, so above 0 the call may have been sampled. */
  own = NaN;
  /** The thread's total of own time when this call last got the thread. */
  ownAtResume = NaN;
  /** When this call last lost the thread. Kept up to date only if it is clocked. */
  suspendedAt = NaN;
  /** Above 0 while this call, or a call inside it, has the thread. */
  holds = 0;
  /** If the call was picked at random to be clocked, the number of calls that it stands for. Otherwise 0. */
  weight = NaN;
  isOpen = true;
  /** Whether the call went on after its function returned. */
  isAsync = false;
  /** Whether the call's waits are recorded. */
  isClocked = false;
  /** Whether the call may have a row in the profile. If so, its id is never used again. */
  isKept = false;
  /** Whether something may refer to this object after the call has ended. If so, the object is not reused. */
  hasEscaped = false;
  /** The value of `Thread.joins` when the call was last queued to be written as open. 0 if it never was. */
  announcedAt = 0;
  waits: WaitLog | undefined = undefined;
  /** Whether a promise or a thenable is being watched to end this call. */
  isAwaited = false;

  constructor(
    /** The context id that samples carry. */
    readonly id: number,
    /** How many calls enclosed this one when it began. */
    readonly depth: number,
    public name: TrackedName,
  ) {}

  /** In whole nanoseconds, once it has ended. */
  get duration(): number {
    return wholeNanos(this.end - this.start - this.own);
  }

  /** Whether only the call's duration needs saving. A call that was ever suspended has escaped, so it is not plain. */
  get isPlain(): boolean {
    return !this.isClocked && !this.hasEscaped;
  }

  /** Sets `parentId` for a call that gets a row. The parent is marked as kept, since it now needs a row too. */
  linkToParent(): void {
    let { parent } = this;
    while (parent && !parent.isOpen && !parent.isKept) parent = parent.parent;
    this.parentId = parent?.id ?? 0;
    if (parent) parent.isKept = true;
  }

  /** Stops this object, and those of the calls around it, from being reused. */
  escape(): void {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- Walks up from here.
    for (let call: Call | undefined = this; call && !call.hasEscaped; call = call.parent)
      call.hasEscaped = true;
  }
}

/** The call itself if it is open, or else its nearest open parent, which owns any work that the call left running. */
export function nearestOpen(call: Call | undefined): Call | undefined {
  while (call !== undefined && !call.isOpen) call = call.parent;
  return call;
}

import { wholeNanos } from './clock';
import type { NameTally } from './name-tally';
import type { WaitLog } from './wait-log';

/** A name that calls are tracked under, with all that is known of those calls. */
export type TrackedName = NameTally<Call>;

/** One call of a tracked function. Times are in milliseconds. */
export class Call {
  /** The call in which it began. Once it has ended, the nearest such call that was still open then. */
  parent: Call | undefined = undefined;
  /** The nearest call around it that may have a row. */
  parentId = 0;
  start = NaN;
  end = NaN;
  /** The profiler's own time while it ran. Above 0, a sample may have fallen in it. */
  own = NaN;
  ownAtResume = NaN;
  suspendedAt = NaN;
  /** Above 0 while it, or a call inside it, has the thread. */
  holds = 0;
  /** 1 over its chance, if it was drawn to have its waits clocked; else 0. */
  weight = NaN;
  isOpen = true;
  /** Whether it went on after its function returned. */
  isAsync = false;
  isClocked = false;
  /** Whether it may have a row, so that its id is never used again. */
  isKept = false;
  /** Whether something may point to it after it has ended, so that the object is never used again. */
  hasEscaped = false;
  /** How many streams had begun when it was last written as open. */
  announcedAt = 0;
  waits: WaitLog | undefined = undefined;
  /** Whether some promise or thenable will end it. */
  isAwaited = false;

  constructor(
    /** The context id that samples carry. */
    readonly id: number,
    /** How many calls were around it as it began. */
    readonly depth: number,
    public name: TrackedName,
  ) {}

  /** In whole nanoseconds, once it has ended. */
  get duration(): number {
    return wholeNanos(this.end - this.start - this.own);
  }

  /** Whether nothing but its duration matters. One that has been suspended has escaped. */
  get isPlain(): boolean {
    return !this.isClocked && !this.hasEscaped;
  }

  /** For a call that gets a row: names its parent, which then needs one too. */
  linkToParent(): void {
    let { parent } = this;
    while (parent && !parent.isOpen && !parent.isKept) parent = parent.parent;
    this.parentId = parent?.id ?? 0;
    if (parent) parent.isKept = true;
  }

  escape(): void {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- Walks up from here.
    for (let call: Call | undefined = this; call && !call.hasEscaped; call = call.parent)
      call.hasEscaped = true;
  }
}

/** Work that a call leaves running belongs to the call around it, if that is still open. */
export function nearestOpen(call: Call | undefined): Call | undefined {
  while (call !== undefined && !call.isOpen) call = call.parent;
  return call;
}

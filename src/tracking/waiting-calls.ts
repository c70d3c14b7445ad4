import type { Call, TrackedName } from './call';
import { now } from './clock';
import type { SharedSession } from './shared-session';
import { StartTimes } from './start-times';

/**
 * After this many calls wait for one promise, only the start time of each further call is kept. Memory would otherwise
 * grow without limit, as a function may return the same pending promise for ever.
 */
export const MOST_WAITING_CALLS = 1000;

/** The calls that end with one promise or thenable, in bounded memory. */
export class WaitingCalls {
  readonly calls: Call[];
  #later: Map<TrackedName, StartTimes> | undefined = undefined;

  constructor(
    readonly session: SharedSession,
    first: Call,
  ) {
    this.calls = [first];
  }

  /**
   * Adds a call to `waiters`, or to a new list. A list from an earlier session is dropped, since nothing would count
   * it.
   */
  static with(waiters: WaitingCalls | undefined, session: SharedSession, call: Call): WaitingCalls {
    if (waiters?.session !== session) return new WaitingCalls(session, call);
    if (waiters.calls.length < MOST_WAITING_CALLS) waiters.calls.push(call);
    else if (!call.isAwaited) waiters.#addStart(call);
    return waiters;
  }

  /** Ends all the calls. Calling it again does nothing. */
  end(): void {
    for (const call of this.calls) this.session.endAsync(call);
    if (this.#later === undefined) return;
    const end = now();
    for (const [name, starts] of this.#later) {
      starts.forEach((start, count) => {
        name.addMany(end - start, count);
        name.open -= count;
      });
    }
    this.#later = undefined;
  }

  #addStart(call: Call): void {
    const later = (this.#later ??= new Map<TrackedName, StartTimes>());
    let starts = later.get(call.name);
    if (!starts) later.set(call.name, (starts = new StartTimes()));
    starts.add(call.start + call.own);
    call.name.hasCrowded = true;
    // A call that has a row stays open in the profile, so that its samples keep their call.
    if (!call.isKept && call.announcedAt === 0) call.isOpen = false;
  }
}

import type { Running, TrackingSession } from '../sampling/running';
import type { Call, TrackedName } from './call';
import type { Names } from './names';
import type { Thread } from './thread';

/**
 * What wrappers need of the thread's session. Another installed copy of this package may have made the session, so
 * no property that can be reached from here may be renamed.
 */
export interface SharedSession extends TrackingSession {
  readonly thread: Thread;
  readonly names: Names;
  readonly callbacks: { adopt(call: Call): void };
  /** Begins a call that has the thread until `returned`. */
  begin(name: TrackedName): Call;
  /** Begins a call that does not have the thread, such as an HTTP request. */
  beginOutside(name: TrackedName): Call;
  /** Ends the call, or lets it go on if `result` is a pending promise or a thenable. */
  returned(call: Call, result: unknown): void;
  /** Called at the first `await` of a rewritten target, whose body calls `returned` only as it ends. */
  suspend(call: Call): void;
  /** Lets `result` end these calls too, if nothing has ended them sooner. */
  endAlsoWith(calls: readonly Call[], result: unknown): void;
  /** Turns the async hooks on for the rest of the session. */
  followAsyncCalls(): void;
  /** Ends a call, unless it has ended already. With `finalName`, it is counted under that name. */
  endAsync(call: Call, finalName?: string): void;
}

/** `running` as the tracking code sees it. Only `track.ts` opens a session, so every session has these members. */
export type RunningWithCalls = Running<SharedSession>;

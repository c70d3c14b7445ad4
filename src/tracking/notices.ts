// The notices that tell a profile's reader where tracking met one of its limits.
import { OTHER_NAMES } from '../profile/calls';
import { MOST_NAMES, type Names } from './names';
import { DEEPEST_ASYNC, type Thread } from './thread';
import { LONGEST_LOG } from './wait-log';
import { MOST_WAITING_CALLS } from './waiting-calls';

const TOO_MANY_NAMES = `More than ${MOST_NAMES} names were tracked. Calls of the later ones are counted as "${OTHER_NAMES}".`;
const TOO_MANY_WAITS = `Calls that waited or resumed over ${LONGEST_LOG} times were not clocked, so the waits leave them out.`;
const TOO_DEEP = `Async calls were nested over ${DEEPEST_ASYNC} deep. The outer ones count as waiting while the deeper ones run.`;

const unwatched = (name: string) =>
  `Some calls of "${name}" were timed only until they returned, as the result was a proxy or a thenable that ` +
  'cannot be watched. To time the wait as well, track an async function that awaits the result.';
const crowded = (name: string) =>
  `Over ${MOST_WAITING_CALLS} calls of "${name}" waited for one promise. The later ones are counted and timed, but have no waits.`;
const unfollowed = (name: string) =>
  `One call of "${name}" returned a promise, where earlier ones had not. It is timed, but has no waits, and no ` +
  'samples from after it returned.';

/** The notices for the limits that were met since the last call of this function. */
export function takeNotices(thread: Thread, names: Names): string[] {
  const notices = [];
  if (names.hasOverflowed) notices.push(TOO_MANY_NAMES);
  if (thread.overlongCalls > 0) notices.push(TOO_MANY_WAITS);
  if (thread.hasNestedTooDeep) notices.push(TOO_DEEP);
  thread.overlongCalls = 0;
  thread.hasNestedTooDeep = false;
  for (const name of names.all) {
    if (name.hasUnwatchedResult) notices.push(unwatched(name.text));
    if (name.hasCrowded) notices.push(crowded(name.text));
    if (name.hasUnfollowedCall) notices.push(unfollowed(name.text));
    name.hasUnwatchedResult = name.hasCrowded = name.hasUnfollowedCall = false;
  }
  return notices;
}

// Which of Pyroscope's errors say that a request can never succeed. The status does not tell: 422 is also the
// answer to an outage of storage, and to a rate limit before release 2.2. An error that is not known here is retried.

export interface Refusal {
  /** The profile is older than the server allows. */
  readonly isTooOld: boolean;
}

/** What comes before the error's code. Releases from 1.15 add the second part. */
const PREAMBLE =
  /^(parsing|pushing) IngestInput-pprof failed (push series with index \d+ and id \S* failed: )?/;

/** Times are UTC, and sort as text. */
const OUTSIDE_WINDOW =
  /is outside of ingestion window \(profile timestamp: (\S+ \S+)[^,]*, the ingestion window (?:starts at (\S+ \S+))?/;

export const withoutPreamble = (message: string) => message.replace(PREAMBLE, '');

function isInvalid(status: number, message: string): boolean {
  if (status === 400) return message.startsWith('name: ');
  if (status === 413) return message.startsWith('request body too large');
  const error = withoutPreamble(message);
  // A missing tenant has the same code, and is no fault of the profile.
  return status === 422 && error.startsWith('invalid_argument: ') && !error.endsWith('no org id');
}

/** `message` is the field of that name in Pyroscope's answer. */
export function refusalIn(status: number, message: string): Refusal | undefined {
  if (!isInvalid(status, message)) return undefined;
  const window = OUTSIDE_WINDOW.exec(message);
  if (!window) return { isTooOld: false };
  const [, time, windowStart = ''] = window;
  // A profile from ahead of the server's clock is taken once that clock has caught up.
  return time <= windowStart ? { isTooOld: true } : undefined;
}

// What Pyroscope's answers mean. The status alone does not tell whether a request can ever succeed: 422 is the
// answer to an invalid profile, to an outage of storage, and before release 2.2 to a rate limit. So the message is
// read too, and an error that is not known here is retried.
import type { Destination } from '../../modes/pushing/settings';
import type { Judgement } from '../backend';

const LONGEST_QUOTE = 200;

const HINTS: Partial<Record<number, string>> = {
  400: 'check the address, and whether it needs https',
  401: 'check the credentials and the tenant',
  403: 'check what the credentials may do',
  404: 'check the address',
  405: 'check the address',
};

/** The text that Pyroscope puts before an error's code. Releases from 1.15 add the second part. */
const PREAMBLE =
  /^(parsing|pushing) IngestInput-pprof failed (push series with index \d+ and id \S* failed: )?/;

/**
 * Captures the profile's time and the start of the accepted window. Both are in UTC, so they can be compared as text.
 */
const OUTSIDE_WINDOW =
  /is outside of ingestion window \(profile timestamp: (\S+ \S+)[^,]*, the ingestion window (?:starts at (\S+ \S+))?/;

const withoutPreamble = (message: string) => message.replace(PREAMBLE, '');

function isInvalid(status: number, message: string): boolean {
  if (status === 400) return message.startsWith('name: ');
  if (status === 413) return message.startsWith('request body too large');
  const error = withoutPreamble(message);
  // A missing tenant has the same code, and is no fault of the profile.
  return status === 422 && error.startsWith('invalid_argument: ') && !error.endsWith('no org id');
}

/** Undefined unless the request can never succeed. `message` is the field of that name in Pyroscope's answer. */
function refusalIn(status: number, message: string): { isTooOld: boolean } | undefined {
  if (!isInvalid(status, message)) return undefined;
  const window = OUTSIDE_WINDOW.exec(message);
  if (!window) return { isTooOld: false };
  const [, time, windowStart = ''] = window;
  // A profile from ahead of the server's clock is taken once that clock has caught up.
  return time <= windowStart ? { isTooOld: true } : undefined;
}

/** Every part of a destination that a message must not repeat, longest first. */
function secretsOf({ url, authorization = '', tenant = '' }: Destination): string[] {
  const [scheme, encoded = ''] = authorization.split(' ');
  const pair = scheme === 'Basic' ? Buffer.from(encoded, 'base64').toString() : '';
  const { pathname, searchParams } = new URL(url);
  const colon = pair.indexOf(':');
  const inUrl = [...pathname.split('/').slice(0, -1), ...searchParams.values()];
  return [encoded, pair.slice(0, colon), pair.slice(colon + 1), tenant, ...inUrl]
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .filter((secret) => secret !== '')
    .sort((a, b) => b.length - a.length);
}

/**
 * The message of an error in Pyroscope's own JSON form. No other body is ever quoted, since a proxy's error page may
 * echo the request.
 */
function messageIn(body: string): string | undefined {
  try {
    const { code, message } = JSON.parse(body) as Record<string, unknown>;
    return typeof code === 'string' && typeof message === 'string' ? message : undefined;
  } catch {
    return undefined;
  }
}

function quoteOf(message: string, destination: Destination): string {
  return (
    secretsOf(destination)
      .reduce((rest, secret) => rest.replaceAll(secret, '***'), withoutPreamble(message))
      // The message starts with the labels of the series. They are dropped, so that the reason fits.
      .replace(/'?\{.*\}'?/, '{…}')
      .replace(/\p{C}+/gu, ' ')
      .slice(0, LONGEST_QUOTE)
  );
}

export function judge(status: number, body: string, destination: Destination): Judgement {
  const said = `it answered ${status}`;
  if (status >= 200 && status < 300) {
    // Pyroscope accepts with an empty body. Another service at this address may answer 200 to anything.
    if (body.trim() === '') return { outcome: 'accepted' };
    return { outcome: 'misdirected', cause: `${said}, but not as Pyroscope does; check the address` };
  }
  const message = messageIn(body);
  const cause = message === undefined ? said : `${said} (${quoteOf(message, destination)})`;
  const refusal = message !== undefined && refusalIn(status, message);
  if (refusal) return { outcome: 'refused', cause, ...refusal };
  const hint =
    status >= 300 && status < 400 ? 'redirects are not followed, so give the final address' : HINTS[status];
  return hint ? { outcome: 'misdirected', cause: `${said}; ${hint}` } : { outcome: 'failed', cause };
}

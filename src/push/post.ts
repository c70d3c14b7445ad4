// One request to Pyroscope, and what its answer means.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import type { Destination } from '../modes/pushing/settings';
import { type Refusal, refusalIn, withoutPreamble } from './refusals';
import type { IngestRequest } from './requests';

export type Answer =
  | { readonly outcome: 'accepted' }
  /** Pyroscope itself has called the request invalid. */
  | ({ readonly outcome: 'refused'; readonly cause: string } & Refusal)
  | Failure;

/** It may succeed later: by itself, or if `misdirected`, once someone has mended the server or its accounts. */
export interface Failure {
  readonly outcome: 'failed' | 'misdirected';
  readonly cause: string;
  readonly retryAfterMillis?: number;
}

const TIME_LIMIT_MILLIS = 10_000;
/** A message may list all the labels of a series. */
const MOST_BODY_BYTES = 131_072;
const LONGEST_QUOTE = 200;
const LONGEST_RETRY_AFTER_MILLIS = 3_600_000;

const HINTS: Partial<Record<number, string>> = {
  400: 'check the address, and whether it needs https',
  401: 'check the credentials and the tenant',
  403: 'check what the credentials may do',
  404: 'check the address',
  405: 'check the address',
};

/** A number of seconds, or a date. A date is measured from the server's own clock where it tells that. */
export function retryAfterMillis({ headers }: Pick<IncomingMessage, 'headers'>): number | undefined {
  const text = headers['retry-after']?.trim() ?? '';
  // HTTP's oldest form of date names no zone, and means GMT.
  const dateOf = (date = '') =>
    /^[a-z]{3}/i.test(date) ? Date.parse(date.replace(/( GMT)?$/, ' GMT')) : NaN;
  const millis = /^\d+$/.test(text)
    ? 1000 * Number(text)
    : dateOf(text) - (dateOf(headers.date) || Date.now());
  return millis >= 0 ? Math.min(millis, LONGEST_RETRY_AFTER_MILLIS) : undefined;
}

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

/** The text of an error in Pyroscope's own form. No other is repeated, since a proxy's page may echo the request. */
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
      // The series' labels, which come first, would crowd out the reason.
      .replace(/'?\{.*\}'?/, '{…}')
      .replace(/\p{C}+/gu, ' ')
      .slice(0, LONGEST_QUOTE)
  );
}

function answerOf(response: IncomingMessage, body: string, destination: Destination): Answer {
  const status = response.statusCode ?? 0;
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
  const wait = { retryAfterMillis: retryAfterMillis(response) };
  const hint =
    status >= 300 && status < 400 ? 'redirects are not followed, so give the final address' : HINTS[status];
  return hint
    ? { outcome: 'misdirected', cause: `${said}; ${hint}`, ...wait }
    : { outcome: 'failed', cause, ...wait };
}

/** Never rejects. */
export async function post(
  destination: Destination,
  { query, body }: IngestRequest,
  signal: AbortSignal,
): Promise<Answer> {
  const url = new URL(destination.url);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const headers = {
    'content-type': 'application/octet-stream',
    'content-length': body.length,
    // A kept connection can be closed just as it is used again, and then no one knows what arrived.
    connection: 'close',
    'user-agent': 'profiler',
    ...(destination.authorization && { authorization: destination.authorization }),
    ...(destination.tenant && { 'x-scope-orgid': destination.tenant }),
  };
  const send = url.protocol === 'https:' ? (await import('node:https')).request : httpRequest;
  return new Promise((resolve) => {
    let response: IncomingMessage | undefined;
    let received = '';
    const request = send(url, { method: 'POST', headers, signal });
    const finish = (cause = 'the connection was closed') => {
      clearTimeout(timer);
      resolve(response ? answerOf(response, received, destination) : { outcome: 'failed', cause });
      request.destroy();
    };
    const timer = setTimeout(finish, TIME_LIMIT_MILLIS, `it did not answer in ${TIME_LIMIT_MILLIS / 1000} s`);
    // Only the code: an error's message can hold the address.
    request.on('error', ({ code }: NodeJS.ErrnoException) =>
      finish(signal.aborted ? 'it did not answer in time' : `the request failed with ${code ?? 'an error'}`),
    );
    request.on('close', () => response ?? finish());
    request.on('response', (incoming) => {
      response = incoming.setEncoding('utf8');
      incoming.on('data', (text: string) => (received += text).length > MOST_BODY_BYTES && finish());
      incoming.on('error', () => finish()).on('close', () => finish());
    });
    request.end(body);
  });
}

// Makes one HTTP request, within limits of time and size, and has the backend judge the answer.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import type { Destination } from '../modes/pushing/settings';
import type { Backend, PushRequest, Judgement } from './backend';

const TIME_LIMIT_MILLIS = 10_000;
/** How much of an answer is read. It is generous, because an error may list all the labels of a request. */
const MOST_BODY_BYTES = 131_072;
const LONGEST_RETRY_AFTER_MILLIS = 3_600_000;

/**
 * Reads `Retry-After`, which is a number of seconds or a date. A date is compared with the server's `Date` header if
 * it sends one.
 */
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

function withRetryAfter(judgement: Judgement, response: IncomingMessage): Judgement {
  if (judgement.outcome === 'accepted' || judgement.outcome === 'refused') return judgement;
  return { ...judgement, retryAfterMillis: retryAfterMillis(response) };
}

/** Never rejects: an error of the network is returned as a `Failure`. */
export async function post(
  backend: Backend,
  destination: Destination,
  { query, body }: PushRequest,
  signal: AbortSignal,
): Promise<Judgement> {
  const url = new URL(destination.url);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const headers = {
    ...backend.headers(destination),
    'content-length': body.length,
    // The server can close a kept connection just as it is reused. We would then not know whether the request arrived.
    connection: 'close',
    'user-agent': 'profiler',
  };
  const send = url.protocol === 'https:' ? (await import('node:https')).request : httpRequest;
  return new Promise((resolve) => {
    let response: IncomingMessage | undefined;
    let received = '';
    const request = send(url, { method: 'POST', headers, signal });
    const finish = (cause = 'the connection was closed') => {
      clearTimeout(timer);
      resolve(
        response
          ? withRetryAfter(backend.judge(response.statusCode ?? 0, received, destination), response)
          : { outcome: 'failed', cause },
      );
      request.destroy();
    };
    const timer = setTimeout(finish, TIME_LIMIT_MILLIS, `it did not answer in ${TIME_LIMIT_MILLIS / 1000} s`);
    // Only the error's code is shown, because its message can hold the address, which may be secret.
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

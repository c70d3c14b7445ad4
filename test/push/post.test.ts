import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Fault, faults } from '../../scripts/lib/pyroscope-stand-in.mjs';
import { pushFromOptions } from '../../src/modes/pushing/settings';
import { backoffMillis } from '../../src/push/drain';
import { post, retryAfterMillis } from '../../src/push/post';
import { pyroscope } from '../../src/push/pyroscope/index';
import { gapsIn, includes, type PartRange } from '../../src/push/ranges';
import { serve } from './support';

const request = { query: {}, body: Buffer.from('profile') };

const endless: Fault = {
  answer(response) {
    const more = () =>
      void (response.destroyed || response.write('x'.repeat(65_536), () => setImmediate(more)));
    response.writeHead(500);
    more();
  },
};

const worded = (status: number, message: string) =>
  faults.status(status, {}, JSON.stringify({ code: 'unknown', message }));

const outside = (time: string, window: string) =>
  faults.pyroscope(
    'invalid_argument',
    `profile with labels '{}' is outside of ingestion window (profile timestamp: 2026-03-01 ${time} +0000 UTC, the ingestion window ${window})`,
  );
const WINDOW = 'starts at 2026-03-01 12:00:00.5 +0000 UTC and ends at 2026-03-01 13:10:00.5 +0000 UTC';

test.for<[string, Fault, string]>([
  ['204', faults.status(204), 'accepted'],
  ['a login page', faults.status(200, { 'content-type': 'text/html' }, '<form>'), 'misdirected'],
  ["another service's 200", faults.status(200, {}, '{"ok":true}'), 'misdirected'],
  ["Pyroscope's 400", worded(400, 'name: invalid tag key'), 'refused'],
  ["a proxy's 400", faults.status(400, {}, 'Client sent an HTTP request to an HTTPS server.'), 'misdirected'],
  ["Pyroscope's 413", worded(413, 'request body too large: http: request body too large'), 'refused'],
  ["a proxy's 413", faults.status(413), 'failed'],
  ['a bare 422', faults.status(422), 'failed'],
  ['a 422 in unknown words', worded(422, 'could not store it'), 'failed'],
  [
    'a 422 for bytes that are no profile',
    worded(422, 'parsing IngestInput-pprof failed invalid_argument: EOF'),
    'refused',
  ],
  [
    'a 422 that lists long labels',
    faults.pyroscope('invalid_argument', `{a="${'b'.repeat(50_000)}"}`),
    'refused',
  ],
  ['a 422 of release 1.14 for a bad profile', faults.pyroscope('invalid_argument', 'bad', '1.14'), 'refused'],
  ['a 422 for a missing tenant', faults.pyroscope('invalid_argument', 'no org id'), 'failed'],
  ['an outage that quotes a refusal', faults.pyroscope('unknown', 'failed: invalid_argument: a'), 'failed'],
  ['a profile from before the window', outside('12:00:00', WINDOW), 'refused'],
  ['a profile from after the window', outside('13:20:00', WINDOW), 'failed'],
  ['a window with no start', outside('13:20:00', 'ends at 2026-03-01 13:10:00 +0000 UTC'), 'failed'],
  [
    'a 422 for a bad profile',
    faults.pyroscope('invalid_argument', '{route="failed unavailable"}'),
    'refused',
  ],
  ['a 422 for the rate limit', faults.pyroscope('resource_exhausted', 'push rate limit', '2.1'), 'failed'],
  ['a 422 for a restart', faults.pyroscope('unavailable', 'no ingester'), 'failed'],
  ['401', faults.status(401), 'misdirected'],
  ['403', faults.status(403), 'misdirected'],
  ['404', faults.status(404), 'misdirected'],
  ['408', faults.status(408), 'failed'],
  ['429', faults.status(429), 'failed'],
  ['502', faults.status(502), 'failed'],
  ['a reset', faults.reset, 'failed'],
  ['an endless body', endless, 'failed'],
])('%s', async ([, fault, outcome], context) => {
  const { url } = await serve(context, () => fault);
  expect(await post(pyroscope, { url: `${url}/ingest` }, request, context.signal)).toMatchObject({ outcome });
});

test('a redirect is not followed', async (context) => {
  const elsewhere = await serve(context);
  const { url } = await serve(context, () => faults.status(307, { location: `${elsewhere.url}/ingest` }));
  const answer = await post(
    pyroscope,
    { url: `${url}/ingest`, authorization: 'Bearer a' },
    request,
    context.signal,
  );
  expect(answer).toMatchObject({
    outcome: 'misdirected',
    cause: expect.stringContaining('redirects are not followed'),
  });
  expect(elsewhere.seen).toEqual([]);
});

test('a server that echoes credentials gets none of them into a message', async (context) => {
  const { url, seen } = await serve(context, ({ url: path, headers }) =>
    faults.pyroscope(
      'invalid_argument',
      `${headers.authorization} ${String(headers['x-scope-orgid'])} ann:hunter/2 ${path}\x1b[2J`,
    ),
  );
  const destination = pushFromOptions({
    url: `${url}/?key=swordfish`,
    user: 'ann',
    password: 'hunter/2',
    tenant: 'team-7',
  })!.destination();
  expect(await post(pyroscope, destination, request, context.signal)).toEqual({
    outcome: 'refused',
    isTooOld: false,
    cause: 'it answered 422 (invalid_argument: Basic *** *** ***:*** /ingest?key=*** [2J)',
  });
  expect(seen[0].headers).toMatchObject({
    authorization: `Basic ${btoa('ann:hunter/2')}`,
    'x-scope-orgid': 'team-7',
  });
});

test.each([
  ['120', 120_000],
  ['Sun, 06 Nov 1994 08:49:37 GMT', 37_000],
  ['Sunday, 06-Nov-94 08:49:37 GMT', 37_000],
  ['Sun Nov  6 08:49:37 1994', 37_000],
  ['9'.repeat(400), 3_600_000],
  ['Sun, 06 Nov 1994 08:00:00 GMT', undefined],
  ['-5', undefined],
  ['soon', undefined],
])('Retry-After: %s', (text, millis) => {
  expect(retryAfterMillis({ headers: { 'retry-after': text, date: 'Sun, 06 Nov 1994 08:49:00 GMT' } })).toBe(
    millis,
  );
});

test('back-off doubles up to a minute, with jitter', () => {
  const spans = [1, 2, 3, 5000].map((failures) => [backoffMillis(failures, 0), backoffMillis(failures, 1)]);
  expect(spans.flat()).toEqual([500, 1000, 1000, 2000, 2000, 4000, 30_000, 60_000]);
});

test('the gaps in a span are the numbers that no range includes', () => {
  const range = fc.tuple(fc.nat(30), fc.nat(8)).map(([first, more]): PartRange => [first, first + more]);
  const property = fc.property(range, fc.array(range, { maxLength: 6 }), (span, ranges) => {
    const gaps = gapsIn(span, ranges);
    for (let number = 0; number < 45; number++) {
      expect(includes(gaps, number)).toBe(includes([span], number) && !includes(ranges, number));
    }
  });
  fc.assert(property, { seed: 8 });
});

// A loopback server that treats `POST /ingest` as Pyroscope's source does with its default limits. It decodes
// by a schema of its own, and so shares no field numbers with our encoder.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import protobuf from 'protobufjs';

// Strings are read as bytes, since Pyroscope refuses any that is not UTF-8.
const Profile = protobuf
  .parse(
    `syntax = "proto3";
    message Profile {
      repeated Type types = 1; repeated Entry entries = 2; repeated Location locations = 4;
      repeated Function functions = 5; repeated bytes strings = 6;
      int64 time = 9; int64 duration = 10; Type periodType = 11; int64 period = 12;
    }
    message Type { int32 name = 1; int32 unit = 2; }
    message Entry { repeated uint32 locations = 1; repeated int64 values = 2; repeated Label labels = 3; }
    message Label { int32 key = 1; int32 text = 2; }
    message Location { uint32 id = 1; repeated Line lines = 4; }
    message Line { uint32 function = 1; int32 line = 2; }
    message Function { uint32 id = 1; int32 name = 2; int32 file = 4; }`,
  )
  .root.lookupType('Profile');

const NEWEST_VERSION = '2.2';
const MIB = 2 ** 20;
const LIMITS = {
  bytes: 4 * MIB,
  burstBytes: 2 * MIB,
  bytesPerMilli: (4 * MIB) / 1000,
  entries: 16_000,
  depth: 1000,
  labels: 30,
  labelNameBytes: 1024,
  labelValueBytes: 2048,
  series: 5000,
  pastMillis: 3_600_000,
  futureMillis: 600_000,
};

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const isFrom = (version, release) => version.localeCompare(release, 'en', { numeric: true }) >= 0;

/** What the distributor turns away. Its status and wording depend on the release. */
class PushError extends Error {
  constructor(code, reason) {
    super(reason);
    this.code = code;
  }

  refusalIn(version) {
    const series = isFrom(version, '1.15') ? 'push series with index 0 and id  failed: ' : '';
    const status = this.code === 'resource_exhausted' && isFrom(version, '2.2') ? 429 : 422;
    return new Refusal(status, `pushing IngestInput-pprof failed ${series}${this.code}: ${this.message}`);
  }
}

const CODES = { 400: 'invalid_argument', 404: 'unimplemented', 429: 'resource_exhausted' };

function refuse(response, { status = 500, message }) {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(`${JSON.stringify({ code: CODES[status] ?? 'unknown', message })}\n`);
}

function need(isMet, reason, code = 'invalid_argument') {
  if (!isMet) throw new PushError(code, reason);
}

/** As Go prints a time. */
const timeText = (millis) =>
  new Date(millis)
    .toISOString()
    .replace('T', ' ')
    .replace(/\.?0*Z/, ' +0000 UTC');

function checkAge(millis, pastMillis) {
  const [from, to] = [Date.now() - pastMillis, Date.now() + LIMITS.futureMillis];
  need(
    from < millis && millis < to,
    `profile with labels '{}' is outside of ingestion window (profile timestamp: ${timeText(millis)}, the ingestion window starts at ${timeText(from)} and ends at ${timeText(to)})`,
  );
}

function seriesOf(name) {
  const [, service, list = ''] = /^([\w./-]+)(?:\{(.*)\})?$/.exec(name ?? '') ?? [];
  const pairs = list === '' ? [] : list.split(',').map((pair) => /^([\w.]+)=([^}]*)$/.exec(pair)?.slice(1));
  if (!service || pairs.includes(undefined)) throw new Refusal(400, 'name: invalid');
  return { ...Object.fromEntries(pairs), service_name: service };
}

function decode(body) {
  try {
    const bytes = gunzipSync(body);
    const profile = Profile.toObject(Profile.decode(bytes), { longs: String, defaults: true });
    const decoder = new TextDecoder('utf-8', { fatal: true });
    return { ...profile, size: bytes.length, strings: profile.strings.map((text) => decoder.decode(text)) };
  } catch (error) {
    throw new Refusal(422, `parsing IngestInput-pprof failed invalid_argument: ${error.message}`);
  }
}

/** Pyroscope keeps these with each sample, and makes no series of them. */
const ID_LABELS = ['span_id', 'trace_id', 'profile_id'];

function checkLabels(labels) {
  need(Object.keys(labels).length <= LIMITS.labels, 'too many label names');
  for (const [name, value] of Object.entries(labels)) {
    need(/^[a-z_]\w*$/i.test(name) && name.length <= LIMITS.labelNameBytes, `invalid label name '${name}'`);
    need(Buffer.byteLength(value) <= LIMITS.labelValueBytes, 'label value too long');
  }
}

/** A request as Pyroscope would store it. */
function understand(query, body, pastMillis) {
  const series = seriesOf(query.get('name'));
  need(query.get('format') === 'pprof', 'not pprof');
  const { strings, types, periodType, size, entries, locations, functions, time } = decode(body);
  need(size <= LIMITS.bytes, 'the profile exceeds the size limit');
  need(entries.length <= LIMITS.entries, 'the profile exceeds the samples count limit');
  need(
    [...locations, ...functions].every(({ id }) => id !== 0),
    'an id is 0',
  );
  const typeNames = types.map(({ name }) => strings[name]);
  need(!typeNames.join().includes('-'), 'sample type contains -');
  const millis = Number(BigInt(time) / 1_000_000n);
  checkAge(millis, pastMillis);

  const name = typeNames.includes('wall')
    ? 'wall'
    : typeNames.join().includes('cpu')
      ? 'process_cpu'
      : /alloc_|inuse_/.test(typeNames.join())
        ? 'memory'
        : typeNames.at(-1);
  const spelled = (type) => `${strings[type.name]}:${strings[type.unit]}`;
  const added = { __name__: name, __delta__: 'false', pyroscope_spy: query.get('spyName') ?? 'unknown' };
  const functionNames = new Map(functions.map((fn) => [fn.id, strings[fn.name]]));
  const frameNames = new Map(locations.map(({ id, lines }) => [id, functionNames.get(lines[0].function)]));
  const samples = entries.map((entry) => {
    const own = Object.fromEntries(entry.labels.map(({ key, text }) => [strings[key], strings[text]]));
    need(Object.keys(own).length === entry.labels.length, 'duplicate label name');
    const labels = { ...own, ...series };
    checkLabels({ ...labels, ...added });
    const stack = entry.locations.map((id) => frameNames.get(id)).reverse();
    need(!stack.includes(undefined) && entry.values.length === types.length, 'malformed sample');
    const [count, amount] = [entry.values[0], entry.values.at(-1)].map(Number);
    return {
      stack: stack.slice(0, LIMITS.depth),
      labels,
      count,
      [name === 'memory' ? 'bytes' : 'nanos']: amount,
    };
  });
  return { type: `${name}:${spelled(types.at(-1))}:${spelled(periodType)}`, millis, size, samples };
}

export class StandIn {
  /** Requests that broke a limit other than the rate, by the reason given. */
  violations = [];
  requests = 0;
  /** Requests that held a series and a millisecond that were stored already. Pyroscope keeps one of those. */
  repeats = 0;
  #stored = new Set();
  #series = new Set();
  #bucket = { bytes: LIMITS.burstBytes, at: performance.now() };
  #port = 0;
  #server;

  constructor({ onProfile, onRequest, tls, version = NEWEST_VERSION, pastMillis = LIMITS.pastMillis }) {
    Object.assign(this, { onProfile, onRequest, version, pastMillis });
    const listener = (request, response) => this.#serve(request, response).catch(() => response.destroy());
    this.#server = tls ? createSecureServer(tls, listener) : createServer(listener);
    this.scheme = tls ? 'https' : 'http';
  }

  get url() {
    return `${this.scheme}://127.0.0.1:${this.#port}`;
  }

  /** After `stop`, it starts again on the same port with what it had stored. */
  async start() {
    await once(this.#server.listen(this.#port, '127.0.0.1'), 'listening');
    this.#port = this.#server.address().port;
    return this;
  }

  async stop() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(request, response) {
    const body = await buffer(request);
    const { pathname, searchParams } = new URL(request.url, this.url);
    const index = this.requests++;
    const fault = this.onRequest?.({ index, url: request.url, headers: request.headers, body });
    try {
      if (request.method !== 'POST' || !pathname.endsWith('/ingest')) throw new Refusal(404, 'not found');
      if (!fault || fault.isStored) this.#store(understand(searchParams, body, this.pastMillis));
    } catch (error) {
      if (!error.message.includes('push rate limit')) this.violations.push(error.message);
      return refuse(response, error instanceof PushError ? error.refusalIn(this.version) : error);
    }
    if (!fault) response.end();
    else fault.answer?.(response);
  }

  #store(profile) {
    const bucket = this.#bucket;
    const now = performance.now();
    bucket.bytes = Math.min(LIMITS.burstBytes, bucket.bytes + (now - bucket.at) * LIMITS.bytesPerMilli);
    bucket.at = now;
    need(profile.size <= LIMITS.burstBytes, 'larger than the burst', 'resource_exhausted');
    need(profile.size <= bucket.bytes, 'push rate limit (4.0 MiB) exceeded', 'resource_exhausted');
    bucket.bytes -= profile.size;

    const series = profile.samples.map(({ labels }) =>
      JSON.stringify([
        profile.type,
        Object.entries(labels)
          .filter(([name]) => !ID_LABELS.includes(name))
          .sort(),
      ]),
    );
    need(new Set([...this.#series, ...series]).size <= LIMITS.series, 'series limit', 'resource_exhausted');
    const samples = profile.samples.filter((_, index) => !this.#stored.has(series[index] + profile.millis));
    if (samples.length < series.length) this.repeats++;
    for (const one of series) {
      this.#series.add(one);
      this.#stored.add(one + profile.millis);
    }
    this.onProfile({ ...profile, samples });
  }
}

/** Ways for `onRequest` to fail a request. */
export const faults = {
  status: (status, headers = {}, body = '') => ({
    answer: (response) => response.writeHead(status, headers).end(body),
  }),
  pyroscope: (code, reason, version = NEWEST_VERSION) => ({
    answer: (response) => refuse(response, new PushError(code, reason).refusalIn(version)),
  }),
  hang: { isStored: false },
  reset: { answer: (response) => response.destroy() },
  storeAndHang: { isStored: true },
  storeAndReset: { isStored: true, answer: (response) => response.destroy() },
};

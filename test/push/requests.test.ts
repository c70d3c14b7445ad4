import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test, type TestContext } from 'vitest';
import type { ProfileData } from '../../src/profile/model';
import { post } from '../../src/push/post';
import { pyroscope as backend } from '../../src/push/pyroscope/index';
import { nameLabels } from '../../src/push/pyroscope/names';
import { withoutPatterns } from '../../src/wire/without-text';
import { run, succeeded } from '../support/children';
import { draw, drawnTraceId } from '../support/drawn';
import { tempFolder } from '../support/folders';
import { canRun } from '../support/tools';
import { serve, TYPES, WORK } from './support';

const sender = { service: 'shop', labels: { region: 'eu' } };
const NOTHING_SENT = { rows: 0, allocations: 0 };
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index));

async function deliver(context: TestContext, data: ProfileData) {
  const pyroscope = await serve(context);
  const pieces = backend.cut(data, sender, NOTHING_SENT);
  const millis = Date.now();
  for (let piece = 0; piece < pieces.count; piece++) {
    for (const request of [
      pieces.request(piece, 0, millis + piece),
      pieces.request(piece, 1, millis + piece),
    ]) {
      const send = () => post(backend, { url: `${pyroscope.url}/ingest` }, request!, context.signal);
      while (request && (await send()).outcome === 'failed' && pyroscope.server.violations.length === 0)
        await sleep(100);
    }
  }
  expect(pyroscope.server.violations).toEqual([]);
  return { ...pyroscope, pieces };
}

test('call sites stay apart, on both clocks, with their labels', async (context) => {
  const data = draw(`${WORK}\n main:3:5 > parse:2:9 x2 {route=/a}`, {
    host: 'web 1',
    threadId: 2,
    rate: 500,
  });
  const { samples, profiles } = await deliver(context, data);
  const labels = { service_name: 'shop', region: 'eu', hostname: 'web_1', pid: '10', thread: '2' };
  const onCpu = [
    {
      stack: ['main main.js:3:5', 'parse parse.js:2:9'],
      labels: { ...labels, route: '/a' },
      count: 42,
      nanos: 84e6,
    },
    { stack: ['main main.js:3:20', 'parse parse.js:2:9'], labels, count: 30, nanos: 60e6 },
  ];
  expect(profiles.map(({ type }) => type)).toEqual([TYPES.wall, TYPES.cpu]);
  expect(samples('cpu')).toEqual(onCpu);
  expect(samples()).toEqual([
    ...onCpu,
    { stack: ['main main.js:4:1', '[native] read'], labels, count: 30, nanos: 60e6 },
  ]);
});

test('samples carry their trace and span, under the names that Pyroscope reads', async (context) => {
  const spans = lines(6000, (index) => `f:1 x1 {@b${index}=GET /cart}`);
  const { samples } = await deliver(context, draw(['f:1 x3 {trace_id=mine,@a1=GET}', ...spans].join('\n')));
  expect(samples()).toHaveLength(6001);
  expect(samples()[0]).toMatchObject({
    count: 3,
    labels: {
      trace_id: drawnTraceId('a'),
      span_id: '0000000000000001',
      span_name: 'GET',
      label_trace_id: 'mine',
    },
  });
});

test('more than 16,000 stacks are split, and none is lost', async (context) => {
  const drawing = lines(17_000, (index) => `a:${1 + (index % 200)} > b:${1 + Math.floor(index / 200)} x2`);
  const { totals, profiles } = await deliver(context, draw(drawing.join('\n')));
  expect(profiles.map(({ samples }) => samples.length)).toEqual([16_000, 16_000, 1000, 1000]);
  expect(totals()).toEqual({ wall: 34_000, cpu: 34_000 });
});

test('a profile of over 4 MiB is split into requests that fit the burst', async (context) => {
  const drawing = lines(
    2500,
    (index) => `${'語'.repeat(300)}:${index + 1}@/${'径'.repeat(300)}${index} x3 javascript blocked`,
  );
  const { total, profiles, samples } = await deliver(context, draw(drawing.join('\n')));
  expect(total()).toBe(7500);
  expect(profiles.reduce((sum, { size }) => sum + size, 0)).toBeGreaterThan(3 * 2 ** 20);
  expect(Math.max(...profiles.map(({ size }) => size))).toBeLessThan(1.01 * 2 ** 20);
  expect(new Set(samples().map(({ stack }) => stack[0])).size).toBe(2500);
});

test('a deep stack keeps both its ends, and marks the cut', async (context) => {
  const { samples } = await deliver(
    context,
    draw(`${lines(1500, (index) => `f:${index + 1}`).join(' > ')} x1`),
  );
  const [{ stack }] = samples();
  expect([stack.length, stack[0], stack[500], stack[999]]).toEqual([
    1000,
    'f f.js:1:1',
    '[omitted]',
    'f f.js:1500:1',
  ]);
});

test('names that are source text, or hold credentials, are not sent', async (context) => {
  const drawing = `
    a:1 > regexp/^SECRET+$ x1 regexp
    b:1@data:text/javascript,SECRET() x1
    c:1@DATA:text/javascript,SECRET() x1
    d:1@webpack:///./data:text/javascript;base64,SECRET x1
    e:1@https://ann:SECRET@cdn.test/e.js?key=SECRET x1`;
  const { seen, samples } = await deliver(context, withoutPatterns(draw(drawing)));
  expect(samples().map(({ stack }) => stack.at(-1)?.replace(/#\w+/, ''))).toEqual([
    '[regexp]',
    'b [data URL]:1:1',
    'c [data URL]:1:1',
    'd [data URL]:1:1',
    'e https://cdn.test/e.js:1:1',
  ]);
  for (const { body } of seen) expect(gunzipSync(body).toString()).not.toContain('SECRET');
});

test('labels are renamed only where Pyroscope needs it', () => {
  const keys = ['__name__', '(other)', '7up', 'http.route', 'http_route', 'pid', 'service_name', 'tenant'];
  expect(nameLabels(new Map(keys.map((key) => [key, key])), [['pid', '1']]).map(([name]) => name)).toEqual([
    'label___name__',
    '_other_',
    'label_7up',
    'http_route_2',
    'http_route',
    'label_pid',
    'label_service_name',
    'tenant',
  ]);
});

test('any labels arrive, or are counted as left out', async (context) => {
  const unit = fc.constantFrom(...'ab_.-1 é語,{"\n', '\ud800', '😀');
  const text = (maxLength: number) => fc.string({ unit, minLength: 1, maxLength, size: 'max' });
  const sets = fc.sample(fc.dictionary(text(3), text(900), { maxKeys: 40, size: 'max' }), {
    seed: 8,
    numRuns: 60,
  });
  const data = draw(sets.map((_, index) => `f:${index + 1} x1 {n=${index}}`).join('\n'));
  const labelSets = [new Map(), ...sets.map((set) => new Map(Object.entries(set)))];
  const { samples } = await deliver(context, { ...data, labelSets });
  const accountedFor = samples().map(
    ({ labels: { labels_left_out: leftOut = 0, ...labels } }) =>
      Object.keys(labels).length - 3 + Number(leftOut),
  );
  expect(accountedFor).toEqual(sets.map((set) => Object.keys(set).length));
  expect(samples().some(({ labels }) => labels.labels_left_out)).toBe(true);
});

test.runIf(canRun('go', 'version'))(
  'go tool pprof reads a request',
  async () => {
    const cwd = tempFolder({
      'body.pb.gz': backend.cut(draw(WORK), sender, NOTHING_SENT).request(0, 0, Date.now())!.body,
    });
    const { stdout } = await succeeded(
      run('go', ['tool', 'pprof', '-top', '-tagfocus=route=/a', 'body.pb.gz'], { cwd }),
    );
    expect(stdout).toContain('of 100ms total');
    expect(stdout).toMatch(/ 40ms +40\.00% +main main\.js:3:5\n/);
  },
  600_000,
);

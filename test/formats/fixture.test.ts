// The native engine wrote these files on Node 20, and format 2 on Node 24. Every later release must read them the same,
// so never replace one.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stallsOf } from '../../src/analysis/stalls/stalls';
import { loadProfileData } from '../../src/formats/load';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { jsonReport } from '../support/printed';
import type { JsonReport } from '../support/reports';

test('a format 1 file from the native engine', () => {
  const data = loadProfileData([join(__dirname, 'fixtures', 'format-1.prof')]);
  const report = JSON.parse(jsonReport(data, {})) as JsonReport;
  expect(report).toMatchObject({
    engine: 'native',
    samples: 924,
    instants: { placed: 924, own: 16 },
    kinds: { javascript: 631, builtin: 2, native: 217, regexp: 65, gc: 6, compile: 3 },
    states: { user: 772, kernel: 5, blocked: 93, waitingForCpu: 54 },
    cpu: { sampledThreadsMs: expect.closeTo(752, 0) },
    notices: [],
  });
  const siteOf = (text: string) => report.sites.find((site) => site.text === text);
  // app.js is stored as UTF-16 and prices.js as Latin-1.
  const inServe = { file: '/srv/shop/app.js', function: 'serve' };
  expect(siteOf('await price(900000)')).toMatchObject({
    ...inServe,
    line: 6,
    column: 5,
    hits: 459,
    awaiting: true,
  });
  expect(siteOf('await price(300000)')).toMatchObject({ ...inServe, line: 6, column: 26, hits: 174 });
  expect(siteOf('total(steps)')).toMatchObject({
    file: '/srv/shop/prices.js',
    line: 9,
    column: 10,
    hits: 633,
  });
  expect(siteOf('JSON.parse(orders)')).toMatchObject({ selfHits: 127, kinds: { native: 121, gc: 6 } });
  expect(siteOf('/[a-z]+\\d+@/.test(orders)')).toMatchObject({ leaves: [{ kind: 'regexp', hits: 65 }] });
});

// The program clocked 409.3 ms around its one tracked call, which holds the loop across the cut.
test('two rotated files of format 1, with turns, labels and repeated callees', () => {
  const folder = join(__dirname, 'fixtures', 'format-1-rotated');
  const data = loadProfileData([folder]);
  expect(JSON.parse(jsonReport(data, {}))).toMatchObject({
    samples: 475,
    instants: { idle: 322, own: 16 },
    cost: { longestPauseMs: 0.127 },
    threads: [{ host: 'web-1', durationMs: 815.3, cutOff: false }],
  });
  expect(stallsOf(data).stalls).toMatchObject([
    {
      ms: 412.035,
      atMostMs: 416.013,
      shape: 'one',
      sites: [{ text: 'burn(400)', line: 9, column: 42, hits: 401 }],
      labels: [{ labels: { route: '/cart', tenant: 'é' }, hits: 402 }],
      calls: [{ name: 'checkout', hits: 402 }],
    },
  ]);
  expect(loadProfileData([folder], { from: 0.6 }).streams).toMatchObject([
    { series: '97809803', part: 1, rotate: 1000 },
  ]);
});

test('a format 2 file, with a packed source in each of two encodings', () => {
  const data = loadProfileData([join(__dirname, 'fixtures', 'format-2.prof')]);
  const siteOf = (text: string) => data.sites.find((site) => site.text() === text);
  expect(siteOf('total(3e7)')).toMatchObject({ file: '/srv/shop/production/app.js', line: 5002, column: 15 });
  expect(siteOf('total(3e7)')?.fileText()).toMatch(/^(\/\/ a line of €\n){5000}const/);
  expect(siteOf('sum(steps)')).toMatchObject({
    file: '/srv/shop/production/prices.js',
    line: 5002,
    column: 29,
  });
});

test('a format 2 file with spans, of which one has labels and one was renamed', () => {
  const reader = new Reader(loadProfileData([join(__dirname, 'fixtures', 'format-2-traces.prof')]));
  const hitsByName = (options: object) =>
    ask(reader, 'spans', options).map(({ name, total }) => [name, total.hits]);
  expect(hitsByName({ trace: ['4bf92f3577b34da6a3ce929d0e0e4736'] })).toEqual([
    ['GET /cart', 22],
    ['render', 12],
  ]);
  expect(hitsByName({ label: ['tenant=acme'] })).toEqual([['render', 12]]);
});

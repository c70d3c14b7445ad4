import { join } from 'node:path';
import { expect, test } from 'vitest';
import { select } from '../../../src/analysis/shares/selection';
import { labelRowsOf, overflowNotices } from '../../../src/analysis/views/labels';
import type { ProfileData } from '../../../src/profile/model';
import { clopperPearson } from '../../../src/stats/share';
import { runCli, succeeded } from '../../support/children';
import { draw, drawStream, fileOf, read } from '../../support/drawn';
import { tempFolder } from '../../support/folders';

const SHOP = `
  main:1 > cart:2 x400 {route=/cart,tenant=a}
  main:1 > cart:2 x200 {route=/cart,tenant=b}
  main:1 > list:3 x300 {route=/list}
  main:1 > sweep:4 x100
  - x500 idle
`;
const shop = draw(SHOP);
const rows = (data: ProfileData, key?: string) => labelRowsOf(select(data, {}), { key });
const notices = (data: ProfileData, ...label: string[]) =>
  select(data, { label }).data.notices.map(({ message }) => message);

test('each key’s rows add up to the busy samples', () => {
  expect(rows(shop).map(({ key, value, total }) => [key, value, total.hits])).toEqual([
    ['route', '/cart', 600],
    ['route', '/list', 300],
    ['route', null, 100],
    ['tenant', 'a', 400],
    ['tenant', null, 400],
    ['tenant', 'b', 200],
  ]);
  expect(rows(shop)[0].total).toEqual({ hits: 600, fraction: 0.6, interval: clopperPearson(600, 1000) });
});

test.each([
  [['route=/cart'], 600],
  [['route=/cart', 'route=/list'], 900],
  [['route=/cart', 'tenant=b'], 200],
  [['tenant='], 400],
  [['tenant'], 600],
  [['tenant=', 'tenant=b', 'route'], 500],
])('the filter %j keeps %d samples', (label, samples) => {
  const { tally, filteredOut, data } = select(shop, { label });
  expect([tally.samples, filteredOut, data.notices]).toEqual([samples, 1000 - samples, []]);
});

test('a filter that matches nothing says what there is', () => {
  expect(notices(shop, 'route=/car', 'tenat=a', 'rout=')).toEqual([
    'No sample has the label "route=/car". The values of route are "/cart", "/list".',
    'No sample has the label "tenat=a". The keys are "route", "tenant".',
    'No sample has the label "rout". The keys are "route", "tenant".',
  ]);
  expect(notices(draw('main:1 x5'), 'a=b')).toEqual([expect.stringContaining('withLabels()')]);
});

test('overflow is counted, and widens only the intervals of values that it may hold', () => {
  const data = read(
    fileOf(
      drawStream('f:1 x100 {user=a}\n f:1 x300 {user=(other)}'),
      drawStream('f:1 x200 {user=b}\n f:1 x50 {(other)=(other)}\n f:1 x350', { pid: 11 }),
    ),
  );
  const mostOf = (value: string | null) => rows(data).find((row) => row.value === value)!.total.interval[1];
  expect(['a', 'b', null, '(other)'].map(mostOf)).toEqual(
    [100 + 50, 200 + 350, 350 + 50, 350].map((hits) => clopperPearson(hits, 1000)[1]),
  );
  expect(overflowNotices(select(data, {}))).toEqual([
    expect.stringMatching(
      /in 350 samples \(35.*: a value of user in 300, the number of keys or sets in 50\./,
    ),
  ]);
  expect(notices(data, 'user=b')).toEqual([expect.stringContaining('leaves out 350 samples')]);
  expect(notices(data, 'user=')).toEqual([expect.stringContaining('leaves out 50 samples')]);
  expect(select(data, { label: ['user=(other)'] }).tally.samples).toBe(350);
});

test('faster streams count at the slowest rate, and a fallback’s samples may have any label', () => {
  const data = read(
    fileOf(
      drawStream('f:1 x600 {a=x}', { rate: 2000 }),
      drawStream('f:1 x100', { pid: 11, engine: 'inspector' }),
    ),
  );
  expect(rows(data).map(({ total }) => [total.hits, ...total.interval.map((end) => end.toFixed(1))])).toEqual(
    [
      [300, '0.7', '1.0'],
      [100, '0.0', '0.3'],
    ],
  );
});

test('the command groups and filters, in each format', async () => {
  const file = fileOf(drawStream(`${SHOP} f:1 x1 {\x1b[2J|k=\x1b[2J|v}`));
  const path = join(tempFolder({ 'shop.prof': file }), 'shop.prof');
  const run = async (...args: string[]) => (await succeeded(runCli([...args, path]))).stdout;
  const [plain, text, markdown, json, samples, refused] = await Promise.all([
    run('report'),
    run('report', '--by', 'label'),
    run('report', '--by', 'label', '--markdown', '--top', '1'),
    run('report', '--by', 'label:tenant', '--label', 'route=/cart', '--json'),
    run('samples', '--label', 'tenant=b', '-n', '1'),
    runCli(['report', path, '--by', 'label', '--tree', 'top-down']),
  ]);
  expect(plain).toMatch(/By route: \/cart 60%, \/list 30%, \(none\) 10%\./);
  expect(text).toMatch(/60% \(.*\) +600 +\/cart\n/);
  expect(markdown).toMatch(/\| +401 \| `and 2 more values/);
  expect(plain + text + markdown).not.toContain('\x1b');
  expect(JSON.parse(json)).toMatchObject({
    samples: 600,
    labels: [
      { key: 'tenant', value: 'a', total: { hits: 400 } },
      { key: 'tenant', value: 'b', total: { hits: 200 } },
    ],
  });
  expect(samples).toContain('route=/cart, tenant=b');
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("with option '--tree'")]);
});

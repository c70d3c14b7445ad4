// Where rows lead.
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { BY_BROWSER } from '../../support/tags';
import { browserTest, click, isInView, json, open, PHONE, stateOf, text, texts, visit } from './session';
import { storePage } from './store';

const rowOf = (page: Page, name: string | RegExp) => page.locator('.row', { hasText: name }).first();
const shownLine = (page: Page) => text(page.locator('.line.current .number'));

browserTest('a function, a line, a file and a package each lead to their hottest line', async () => {
  const page = await open(await storePage());
  const rows = {
    function: /^handle/,
    line: /^render\(body\); send\(body\);/,
    file: /^app\.js/,
    package: /^Your code/,
  };
  for (const [by, name] of Object.entries(rows)) {
    await visit(page, `view=functions&by=${by}`);
    await click(rowOf(page, name).locator('a.place'));
    expect([by, await shownLine(page), await text(page.locator('.picked'))]).toEqual([
      by,
      '3',
      'render(body)',
    ]);
  }
});

browserTest('so do an open row’s tab, a callee and a box, within the filters', async () => {
  const page = await open(await storePage(), 'view=functions');
  await click(page.getByRole('button', { name: 'handle', exact: true }));
  await click(page.getByRole('link', { name: 'Source', exact: true }));
  expect(await shownLine(page)).toBe('3');
  await visit(page, 'view=sites&search=timer&nodeFrames=1');
  await click(page.locator('td.name button'));
  await click(page.getByRole('region', { name: 'Callees' }).locator('a.place'));
  expect(await shownLine(page)).toBe('3');
  await visit(page, 'view=flame&search=handle&kind=native');
  await click(page.locator('.readout a.place'));
  expect(await shownLine(page)).toBe('5');
});

async function followRows(screen?: typeof PHONE): Promise<void> {
  const page = await open(await storePage(), 'view=sites&search=helper.js', screen);
  await click(page.locator('td.name button'));
  const callers = page.getByRole('region', { name: 'Callers' });
  for (let press = 0; press < 2; press++) await click(callers.locator('button'));
  // It is past the rows that a table lists at first.
  await click(callers.locator('.name a').nth(53));
  expect([await text(page.locator('.row.open code')), await isInView(page, '.row.open')]).toEqual([
    'helper(53)',
    true,
  ]);

  await click(page.locator('.row.open a.place'));
  expect([await shownLine(page), await isInView(page, '.line.current .number')]).toEqual(['54', true]);
  await click(page.getByRole('navigation', { name: 'Largest calls' }).locator('a').first());
  expect([await shownLine(page), await isInView(page, '.line.current .number')]).toEqual(['1', true]);
  await click(page.getByRole('link', { name: 'Callers and callees' }));
  await click(page.getByRole('region', { name: 'Callees' }).locator('.name a'));
  expect([await text(page.locator('.row.open code')), await isInView(page, '.row.open')]).toEqual([
    'helper',
    true,
  ]);
}

browserTest('on a laptop, a followed row or line is in view', () => followRows());
browserTest('on a phone, a followed row or line is in view', BY_BROWSER, () => followRows(PHONE));

browserTest('self means the same in Call sites and in Source', async () => {
  const page = await open(await storePage(), "view=sites&search=readFileSync('");
  const self = await text(page.locator('td.self'));
  expect(self).toMatch(/^11% /);
  await click(page.locator('a.place'));
  expect(await text(page.locator('.self-share'))).toBe(`Self: ${self}, with 11% in Node’s own code`);
});

browserTest('a visit to Node’s own code leaves the findings as they were', async () => {
  const page = await open(await storePage());
  const findings = await texts(page.locator('.finding'));
  await visit(page, "view=sites&search=readFileSync('");
  await click(page.locator('td.name button'));
  await click(page.getByRole('region', { name: 'Callees' }).locator('.name a'));
  expect(await text(page.locator('.row.open .where'))).toContain('node:fs');
  await click(page.getByRole('link', { name: 'Findings', exact: true }));
  expect([(await stateOf(page)).nodeFrames, await texts(page.locator('.finding'))]).toEqual([
    undefined,
    findings,
  ]);
});

browserTest('callers and callees account for all of a row', async () => {
  const page = await open(await storePage(), 'view=sites&search=check(');
  await click(page.locator('td.name button'));
  const sharesIn = (name: string) => texts(page.getByRole('region', { name }).locator('.share b'));
  expect(await text(page.locator('td.total b'))).toBe('0.7%');
  expect([await sharesIn('Callers'), await sharesIn('Callees')]).toEqual([['0.2%', '0.6%'], ['0.7%']]);
  const { callers } = await json('report', 'store.prof', '--callers', 'app.js:2');
  expect([callers.total.hits, callers.rows[0].total.hits, callers.noCaller.hits]).toEqual([80, 20, 60]);
});

browserTest('a finding says whose code it is, and in which process it ran', async () => {
  const page = await open(await storePage());
  const marks = async (name: string) => {
    const card = page.locator('.finding', { hasText: name }).first();
    return [await text(card.locator('.owner')), await text(card.locator('.origins dd'))];
  };
  expect(await marks('JSON.parse')).toEqual(['Your code', 'app.js (pid 10)']);
  expect(await marks('resize.js:1')).toEqual(['Your code', 'resize.js (pid 11)']);
  await click(page.getByRole('link', { name: 'resize.js (pid 11)' }));
  expect(await text(page.locator('.headline'))).toMatch(/^1,500 samples/);
  expect(await text(page.getByLabel('Thread', { exact: true }).locator(':checked'))).toBe(
    'resize.js (pid 11)',
  );
});

// Profiles with little in them, files that were altered, and small screens.
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { VIEWS } from '../../../src/viewer/state';
import { drawStream, fileOf } from '../../support/drawn';
import { BY_BROWSER } from '../../support/tags';
import {
  browserTest,
  chromiumTest,
  click,
  json,
  open,
  openUnsettled,
  pathOf,
  profiler,
  text,
  texts,
  visit,
  write,
  writePage,
} from './session';

/** The heading of each view that has nothing to show. None may fail. */
async function emptyViews(page: Page, more = ''): Promise<Record<string, string>> {
  const found: Record<string, string> = {};
  for (const view of VIEWS.filter(
    (one) => !['memory', 'labels', 'traces', 'stalls', 'calls', 'tests', 'diff'].includes(one),
  )) {
    await visit(page, `view=${view}&${more}`);
    expect(await texts(page.getByRole('alert'))).toEqual([]);
    expect(await text(page.locator('main'))).not.toMatch(/NaN|undefined|Infinity/);
    const heading = await text(page.locator('.empty h3'));
    if (heading) found[view] = heading;
  }
  return found;
}

const NO_SOURCE = 'There is no source text to show';

browserTest('an idle profile and a tiny one explain themselves', async () => {
  const idle = await open(await writePage('idle.html', { 'idle.prof': fileOf(drawStream('- x50 idle')) }));
  expect(await text(idle.locator('.notices'))).toContain('No busy sample was taken');
  expect(Object.values(await emptyViews(idle))).toEqual(Array(6).fill('Nothing to show'));

  const tiny = await open(await writePage('tiny.html', { 'tiny.prof': fileOf(drawStream('main:1 x1')) }));
  expect(await text(tiny.locator('.notices'))).toContain('Too few samples');
  expect(await emptyViews(tiny)).toEqual({
    findings: expect.stringContaining('No call site'),
    source: NO_SOURCE,
  });
});

browserTest('an imported profile says that it is approximate, and what it lacks', async () => {
  const page = await open(
    await writePage('folded.html', { 'in.folded': 'main;parse 700\nmain;render 300\n' }),
  );
  const { notices } = await json('report', 'in.folded');
  expect(await texts(page.locator('.notices li'))).toEqual(
    notices.map(({ message }) => message.replace('--by function', 'the table of functions')),
  );
  await click(page.locator('.notices a'));
  expect(await texts(page.locator('td.name code'))).toEqual(['parse', 'render', 'main']);
  expect(await text(page.locator('.headline'))).toContain('(approximate)');
  expect(await emptyViews(page, 'from=1&to=2')).toMatchObject({
    timeline: 'This profile has no timeline',
    source: NO_SOURCE,
  });
});

browserTest('any address shows something sound', async () => {
  const page = await open('shop.html');
  const large = '99999999';
  const absurd = ['at', 'ticked', 'zoom', 'page', 'sample', 'track', 'parents'].map(
    (key) => `${key}=${large}`,
  );
  expect(await emptyViews(page, `${absurd.join('&')}&sort=calls&ordered=1&from=x`)).toEqual({});
  expect(Object.keys(await emptyViews(page, `from=${large}`))).toHaveLength(7);
  await visit(page, 'view=functions&search=spin');
  const address = await page.locator('a.place').first().getAttribute('href');
  await visit(page, `${address}&from=${large}`);
  expect(await text(page.locator('.readout'))).toContain('the filters leave it out');
});

browserTest('without sources, the numbers stay', async () => {
  await profiler('html', 'shop.prof', '--no-sources', '-o', 'bare.html');
  const gains = await texts((await open('shop.html')).locator('.gain'));
  const bare = await open('bare.html');
  expect(await texts(bare.locator('.gain'))).toEqual(gains);
  expect(await emptyViews(bare)).toEqual({ source: NO_SOURCE });
});

browserTest(
  'a page saved with a BOM and CRLF works, and one that is cut short says so',
  BY_BROWSER,
  async () => {
    const html = readFileSync(pathOf('shop.html'), 'utf8');
    write({ 'crlf.html': `\ufeff${html.replaceAll('\n', '\r\n')}`, 'cut.html': html.slice(0, -200) });
    expect(await (await open('crlf.html')).locator('.finding').count()).toBeGreaterThan(0);
    const { page } = await openUnsettled('cut.html');
    expect(await page.getByRole('alert').textContent()).toContain('cut short');
  },
);

chromiumTest('the theme follows the system’s', async () => {
  const page = await open('shop.html');
  onTestFinished(() => page.emulateMedia({ colorScheme: 'light' }));
  expect(await page.locator('html').getAttribute('data-theme')).toBe('light');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(() => page.locator('html').getAttribute('data-theme'), { timeout: 60_000 }).toBe('dark');
});

// A search matches what the page shows, and leads to it.
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import {
  browserTest,
  click,
  isInView,
  open,
  PHONE,
  press,
  settled,
  stateOf,
  text,
  texts,
  visit,
} from './session';
import { storePage } from './store';

async function search(page: Page, words: string): Promise<void> {
  await page.getByRole('searchbox').fill(words);
  await settled(page);
}

browserTest('the flame graph finds what Findings names, and shows its box', async () => {
  const page = await open(await storePage());
  const [names, shares] = [await texts(page.locator('.about h3 code')), await texts(page.locator('.gain b'))];
  expect(names).toContain('JSON.parse(body)');
  for (const [at, name] of names.entries()) {
    await visit(page, 'view=flame');
    await search(page, name);
    expect([await text(page.locator('.matched b')), await text(page.locator('.readout code'))]).toEqual([
      shares[at],
      name,
    ]);
  }
});

browserTest('it finds what has no name, what is deep and thin, and what had no box', async () => {
  const page = await open(await storePage(), '', PHONE);
  const found = {
    GC: 'GC (scavenge)',
    'garbage collection': 'GC (scavenge)',
    bottom: 'bottom',
    tryRead: 'tryRead',
    '/srv/render.js': 'render',
  };
  for (const view of ['view=flame', 'view=flame&inverted=1']) {
    for (const [words, name] of Object.entries(found)) {
      await visit(page, view);
      await search(page, words);
      expect([words, await text(page.locator('.readout code'))]).toEqual([words, name]);
      // The outline is there only for a box that is drawn.
      const { width } = (await page.locator('.outline.cursor').boundingBox())!;
      expect([words, width > 6, await isInView(page, '.outline.cursor')]).toEqual([words, true, true]);
    }
  }
  await search(page, 'srv');
  expect([await text(page.locator('.matched')), (await stateOf(page)).zoom]).toEqual([
    'No box matches',
    undefined,
  ]);
});

browserTest('a table is searched by the names and the code that it shows', async () => {
  const page = await open('shop.html', 'view=functions&search=(anonymous)');
  expect(new Set(await texts(page.locator('td.name code')))).toContain('(anonymous)');
  await open(await storePage(), 'view=functions&by=line&search=; send(');
  expect(await texts(page.locator('td.name code'))).toEqual(['render(body); send(body);']);
  await search(page, 'scavenge');
  await click(page.locator('.empty a'));
  expect(await text(page.locator('.matched b'))).toBe('2.8%');
});

browserTest('the source goes to a line, to a location, and to text in any file', async () => {
  const page = await open(await storePage(), 'view=source');
  const current = async () => [
    await text(page.locator('.line.current .number')),
    await isInView(page, '.line.current .number'),
  ];
  const lines = { '8': '8', 'steps.js:110': '110', 'TO THE': '7' };
  for (const [words, line] of Object.entries(lines)) {
    await search(page, words);
    expect(await current()).toEqual([line, true]);
  }
  await search(page, 'app.js:3:17');
  expect(await text(page.locator('.picked'))).toBe('send(body)');
  await search(page, 'helper(11');
  await press(page, 'Enter');
  expect([await text(page.locator('.matched')), await current()]).toEqual(['2 of 11 lines', ['111', true]]);
  await search(page, 'absent');
  expect(await text(page.locator('.matched'))).toBe('No line matches');
});

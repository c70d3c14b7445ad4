// Back and Forward.
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { BY_BROWSER } from '../../support/tags';
import {
  browserTest,
  click,
  open,
  press,
  profiler,
  settled,
  stepInHistory,
  text,
  texts,
  visit,
} from './session';
import { storePage } from './store';

/** How far the window and each box are scrolled, and how long the lists are. */
const placeIn = (page: Page) =>
  page.evaluate<{ top: number; boxes: number[]; items: number }>(`({
    top: Math.round(scrollY),
    boxes: [...document.querySelectorAll('.listing, .scroller')].map((box) => Math.round(box.scrollTop)),
    items: document.querySelectorAll('.row, .measured > li').length,
  })`);

/** Firefox rounds a position between two pixels either way. */
const near = (place: { top: number }) => ({ ...place, top: expect.closeTo(place.top, -0.5) });

async function scroll(page: Page, selector: string, top: number): Promise<void> {
  await page.evaluate(`new Promise((resolve) => {
    document.querySelector('${selector}').scrollTop = ${top};
    requestAnimationFrame(() => requestAnimationFrame(resolve));
  })`);
}

browserTest(
  'Back returns to the same place in a table, with the same lists unfolded',
  BY_BROWSER,
  async () => {
    const page = await open(await storePage(), 'view=functions');
    await click(page.locator('.more'));
    await click(page.getByRole('button', { name: 'helper', exact: true }));
    const callers = page.getByRole('region', { name: 'Callers' });
    await click(callers.locator('button'));
    const link = callers.locator('.name a').nth(17);
    await link.scrollIntoViewIfNeeded();
    const inFunctions = await placeIn(page);
    expect([inFunctions.top > 200, inFunctions.items > 118]).toEqual([true, true]);

    await click(link);
    await scroll(page, 'html', 900);
    const inSites = await placeIn(page);
    await stepInHistory(page, -1);
    expect(await placeIn(page)).toEqual(near(inFunctions));
    await stepInHistory(page, 1);
    expect(await placeIn(page)).toEqual(near(inSites));

    // A new visit to the view starts afresh, and leaves the earlier one as it was.
    await click(page.getByRole('link', { name: 'Functions', exact: true }));
    expect(await page.locator('.row').count()).toBeLessThan(52);
    await stepInHistory(page, -2);
    expect(await placeIn(page)).toEqual(near(inFunctions));
  },
);

browserTest(
  'Back returns to the same place in a listing and in a graph, and to the search',
  BY_BROWSER,
  async () => {
    const page = await open(await storePage(), 'view=source&search=steps.js:3', { width: 1300, height: 600 });
    await click(page.getByRole('navigation', { name: 'Matching lines' }).locator('a'));
    await scroll(page, '.listing', 1500);
    const inSource = await placeIn(page);
    expect(inSource.boxes).toEqual([1500]);

    // A driver would scroll to the top to click the tab.
    await press(page, '4');
    await page.getByRole('searchbox').fill('bottom');
    await settled(page);
    await scroll(page, '.scroller', 700);
    await scroll(page, 'html', 60);
    const inGraph = await placeIn(page);
    expect([inGraph.top, inGraph.boxes]).toEqual([60, [700]]);

    await stepInHistory(page, -1);
    expect([await placeIn(page), await page.getByRole('searchbox').inputValue()]).toEqual([
      near(inSource),
      'steps.js:3',
    ]);
    await stepInHistory(page, 1);
    expect([await placeIn(page), await text(page.locator('.readout code'))]).toEqual([
      near(inGraph),
      'bottom',
    ]);
  },
);

browserTest('Back returns to the same place on the first screen', async () => {
  const page = await open(await storePage(), '', { width: 800, height: 500 });
  const link = page.locator('.finding a.place').nth(3);
  await link.scrollIntoViewIfNeeded();
  const [first, findings] = [await placeIn(page), await texts(page.locator('.finding'))];
  expect(first.top).toBeGreaterThan(200);
  await click(link);
  await stepInHistory(page, -1);
  expect([await placeIn(page), await texts(page.locator('.finding'))]).toEqual([near(first), findings]);
});

browserTest('Back returns to the same place in a diff, with its list of sites unfolded', async () => {
  await storePage();
  await profiler('html', 'store.prof', '--before', 'store.prof', '-o', 'store-diff.html');
  const page = await open('store-diff.html', 'view=diff');
  await click(page.locator('.tested summary'));
  await click(page.locator('.tested .more'));
  const link = page.locator('.tested a.place').last();
  await link.scrollIntoViewIfNeeded();
  const inDiff = await placeIn(page);
  await click(link);
  await stepInHistory(page, -1);
  expect([await placeIn(page), await link.isVisible()]).toEqual([near(inDiff), true]);
});

const focused = (page: Page) => page.evaluate<string>('document.activeElement.textContent');

browserTest(
  'Back gives the focus to the link that was followed, and never drops it',
  BY_BROWSER,
  async () => {
    const page = await open(await storePage());
    const link = await text(page.locator('.finding a.place').nth(1));
    await page.evaluate("document.querySelectorAll('.finding a.place')[1].focus()");
    await press(page, 'Enter');
    await page.evaluate("document.querySelector('[type=search]').focus()");
    await stepInHistory(page, -1);
    expect(await focused(page)).toBe(link);

    // The first page of samples has no use for Previous, so the view's tab takes over.
    await visit(page, 'view=samples');
    await page.evaluate('document.activeElement.blur()');
    await visit(page, 'view=samples&page=2');
    await page.evaluate("document.querySelector('.pager button').focus()");
    await stepInHistory(page, -1);
    expect(await focused(page)).toBe('Samples');
  },
);

// What the page shows while its worker is busy, and when that fails.
import { readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { BY_BROWSER } from '../../support/tags';
import {
  browserTest,
  chromiumTest,
  open,
  openUnsettled,
  pathOf,
  PHONE,
  settled,
  stateOf,
  text,
  visit,
  write,
} from './session';
import { storePage } from './store';

/** Keeps questions from the worker until `release()`, and lists the state of each in `asked`. */
const HOLD_QUESTIONS = `{
  const post = Worker.prototype.postMessage;
  let held = [];
  window.asked = [];
  Worker.prototype.postMessage = function (request) {
    asked.push(request.situation.state);
    if (held) held.push(() => post.call(this, request));
    else post.call(this, request);
  };
  window.release = () => {
    for (const send of held) send();
    held = undefined;
  };
} 0`;

const goTo = (page: Page, fragment: string) =>
  page.evaluate(`new Promise((resolve) => {
    addEventListener('hashchange', () => requestAnimationFrame(() => resolve()), { once: true });
    location.hash = ${JSON.stringify(fragment)};
  })`);

browserTest(
  'old figures are marked while the worker is busy, and only the last choice is answered',
  BY_BROWSER,
  async () => {
    const page = await open('shop.html', 'view=sites&to=0.3');
    const lastChoice = await text(page.locator('.headline'));
    await visit(page, 'view=sites');
    const whole = await text(page.locator('.headline'));
    await page.evaluate(HOLD_QUESTIONS);
    for (const to of [0.1, 0.2, 0.3]) await goTo(page, `view=sites&to=${to}`);
    expect(await text(page.locator('main.stale .headline'))).toBe(whole);
    expect(await text(page.locator('.working'))).toContain('from before your choice');
    expect(await page.locator('nav a').first().getAttribute('href')).toContain('to=0.3');

    await page.evaluate('release()');
    await settled(page);
    expect(await page.evaluate('asked.map(({ to }) => to)')).toEqual([0.1, 0.3]);
    expect(await text(page.locator('.headline'))).toBe(lastChoice);
    expect(await page.locator('.stale, .working').count()).toBe(0);
  },
);

browserTest(
  'an error in the worker takes the place of the view, until another choice',
  BY_BROWSER,
  async () => {
    const page = await open('shop.html');
    await page.evaluate(`{
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (request) {
      Worker.prototype.postMessage = post;
      post.call(this, { ...request, name: 'unknown' });
    };
  } 0`);
    await visit(page, 'view=flame');
    expect(await text(page.getByRole('alert'))).toMatch(/This cannot be shown.*is not a function/);
    await visit(page, 'view=sites');
    expect([(await stateOf(page)).view, await page.getByRole('alert').count()]).toEqual(['sites', 0]);
  },
);

chromiumTest('a page that may not start its worker says so', async () => {
  const html = readFileSync(pathOf('shop.html'), 'utf8');
  write({ 'no-worker.html': html.replace('worker-src blob:', "worker-src 'none'") });
  const { page, faults } = await openUnsettled('no-worker.html');
  expect(await page.getByRole('alert').textContent()).toContain('did not start its worker');
  expect(faults.splice(0).join()).toContain('worker-src');
});

browserTest('a menu goes back with a choice that is taken back before its answer', async () => {
  const page = await open('shop.html', 'view=sites');
  await page.evaluate(HOLD_QUESTIONS);
  await page.getByLabel('Clock').selectOption('CPU time');
  await goTo(page, 'view=sites');
  await page.evaluate('release()');
  await settled(page);
  expect(await text(page.getByLabel('Clock').locator(':checked'))).toBe('Busy time');
});

browserTest('Enter does not go to a match of the search before', async () => {
  const page = await open(await storePage(), 'view=source&search=helper(11');
  await page.evaluate(HOLD_QUESTIONS);
  await page.getByLabel('Search').fill('8');
  await page.keyboard.press('Enter');
  await page.evaluate('release()');
  await settled(page);
  expect(await text(page.locator('.line.current .number'))).toBe('8');
});

browserTest('a link in a faded view keeps the choice that is still awaited', BY_BROWSER, async () => {
  const page = await open('shop.html', 'view=sites');
  await page.evaluate(HOLD_QUESTIONS);
  await page.getByLabel('Clock').selectOption('CPU time');
  await page.locator('main.stale a.place').first().click();
  await page.evaluate('release()');
  expect(await stateOf(page)).toMatchObject({ view: 'source', clock: 'cpu' });
});

browserTest.for([undefined, PHONE])('two clicks on Next turn two pages of samples', async (screen) => {
  const page = await open('shop.html', 'view=samples&ordered=1&page=4', screen);
  const next = page.getByRole('button', { name: 'Next' });
  const { x } = (await next.boundingBox())!;
  await page.evaluate(HOLD_QUESTIONS);
  await next.click();
  await next.click();
  await page.evaluate('release()');
  expect((await stateOf(page)).page).toBe(6);
  // The text beside the button is longer now.
  expect([await text(page.locator('.pager p')), (await next.boundingBox())!.x]).toEqual([
    expect.stringMatching(/^101–120 of/),
    x,
  ]);
});

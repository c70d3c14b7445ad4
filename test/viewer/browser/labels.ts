// Labels, traces, tests and stalls.
import { expect } from 'vitest';
import { drawnTraceId, drawStream, fileOf } from '../../support/drawn';
import { began, ended, fileWithTests } from '../../support/drawn-tests';
import { browserTest, click, open, stateOf, text, texts, visit, writePage } from './session';

const MARKUP = '<img src onerror&#61;alert(1)>';
const IDLE = `^ ${'- x1 idle\n'.repeat(300)}`;
const SERVICE = [
  IDLE + `main:1 > cart:2 x1 {route=/cart,tenant=${MARKUP}}\n`.repeat(300),
  IDLE + 'main:1 > list:3 x1 {route=/list}\n'.repeat(100),
  IDLE + 'main:1 > sweep:4 x1\n'.repeat(20),
  IDLE,
].join('');
const service = () =>
  writePage('service.html', { 'service.prof': fileOf(drawStream(SERVICE, { turns: true })) });

browserTest('a label’s row narrows the page to it, until its filter is removed', async () => {
  const page = await open(await service(), 'view=labels');
  expect(await texts(page.locator('.labels a'))).toEqual(['/cart', '/list', '(none)', MARKUP, '(none)']);
  await click(page.getByRole('link', { name: MARKUP }));
  expect(await stateOf(page)).toEqual({ view: 'findings', label: [`tenant=${MARKUP}`] });
  expect(await text(page.locator('.headline'))).toMatch(/^300 samples/);
  await click(page.locator('.chip'));
  expect(await text(page.locator('.headline'))).toMatch(/^420 samples/);
});

browserTest('a test’s row narrows the page to it', async () => {
  const records = [began(0, 0, '/srv/a.test.js'), began(1, 100, MARKUP), ended(2, 100, 350)];
  const page = await open(
    await writePage('tests.html', { 'tests.prof': fileWithTests(records) }),
    'view=tests',
  );
  expect(await texts(page.locator('.labels a'))).toEqual([MARKUP, 'a.test.js']);
  await click(page.getByRole('link', { name: MARKUP }));
  expect(await text(page.locator('.headline'))).toMatch(/^250 samples/);
});

browserTest('a stall’s row chooses its range of time', async () => {
  const page = await open(await service());
  await click(page.getByRole('link', { name: 'See each stall' }));
  const rows = page.locator('.stalls > ol > li');
  expect(await texts(rows)).toEqual([
    expect.stringContaining('route=/cart'),
    expect.stringMatching(/^99 ms at 0.900 s.*main.js:1/),
  ]);
  await click(rows.nth(1).locator('.when'));
  expect(await text(page.locator('.headline'))).toMatch(/^100 samples/);
  expect(await text(page.locator('.stalls [aria-current]'))).toContain('route=/list');
  expect(await rows.count()).toBe(2);
});

browserTest(
  'a trace is found by its pasted id, and narrows the page until its filter is removed',
  async () => {
    const drawing = `main:1 > cart:2 x300 {@a1=${MARKUP}}\nmain:1 > list:3 x100 {@b1=list}\nmain:1 x20`;
    const page = await open(
      await writePage('traces.html', { 'traces.prof': fileOf(drawStream(drawing)) }),
      'view=traces',
    );
    const [a, b] = ['a', 'b'].map(drawnTraceId);
    expect(await texts(page.locator('.labels a'))).toEqual([MARKUP, 'list', a, b]);
    // A row is a grid of two columns, so a third child would push the share to a line of its own.
    expect(await page.locator('.labels li > :nth-child(2)').count()).toBe(5);
    expect(await page.locator('.labels li > :nth-child(3)').count()).toBe(0);
    await visit(page, `view=traces&search=00-${b}-00f067aa0ba902b7-01`);
    await click(page.locator('.labels a'));
    expect(await stateOf(page)).toEqual({ view: 'findings', trace: b });
    expect(await text(page.locator('.headline'))).toMatch(/^100 samples/);
    await click(page.locator('.chip'));
    expect(await text(page.locator('.headline'))).toMatch(/^420 samples/);
  },
);

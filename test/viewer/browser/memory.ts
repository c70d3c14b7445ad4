// The metrics of memory, and the Memory view. one-answer.ts holds their figures to those of the commands.
import { expect } from 'vitest';
import type { MemoryAccount } from '../../../src/analysis/memory/memory-account';
import { size } from '../../../src/base/numbers';
import { VIEWS } from '../../../src/viewer/state';
import { BY_BROWSER } from '../../support/tags';
import { leakyPage } from './leaky';
import {
  browserTest,
  click,
  drag,
  json,
  open,
  press,
  profiler,
  stateOf,
  text,
  texts,
  visit,
  writePage,
} from './session';

browserTest('the first screen leads with the leak, whose links lead to its retained bytes', async () => {
  const page = await open(await leakyPage(), 'metric=time&clock=cpu');
  expect(await text(page.locator('.heading h2').first())).toBe('Leaks');
  expect(await texts(page.locator('.leak mark'))).toEqual(['new Receipt(order)']);
  await click(page.locator('.leak a.place'));
  expect(await text(page.locator('.readout code'))).toBe('new Receipt(order)');
  expect(await text(page.locator('.readout .share b'))).toBe('100%');

  await profiler('html', 'healthy.prof');
  const healthy = await open('healthy.html');
  expect(await text(healthy.locator('.leaks'))).toMatch(/^No leak/);
  await click(healthy.getByRole('link', { name: 'live bytes over time' }));
  expect(await stateOf(healthy)).toEqual({ view: 'memory' });
});

browserTest(
  'the page opens on its metric, keeps another in the address, and has none without memory',
  async () => {
    const page = await open(await leakyPage());
    const headline = () => text(page.locator('.headline'));
    expect(await headline()).toMatch(/MB .* retained/);
    await page.getByLabel('Metric').selectOption({ label: 'Time' });
    expect([await stateOf(page), await headline()]).toEqual([
      { metric: 'time' },
      expect.stringContaining('busy time'),
    ]);
    await visit(page, 'metric=time&clock=cpu&kind=gc&from=1');
    await page.getByLabel('Metric').selectOption({ label: 'Bytes allocated' });
    expect(await stateOf(page)).toEqual({ metric: 'allocated', from: 1 });
    await click(page.getByRole('link', { name: 'Clear filters' }));
    expect(await stateOf(page)).toEqual({ metric: 'allocated' });

    const plain = await open('shop.html', 'metric=retained');
    expect(await text(plain.locator('.headline'))).toContain('busy time');
    expect([await plain.getByLabel('Metric').count(), await texts(plain.locator('nav a'))]).toEqual([
      0,
      expect.not.arrayContaining(['Memory']),
    ]);
  },
);

browserTest(
  'under a metric of memory, every view has something to show and none speaks of speed',
  async () => {
    const page = await open(await leakyPage());
    for (const view of VIEWS.filter((one) => !['memory', 'stalls', 'calls'].includes(one))) {
      await visit(page, `view=${view}&metric=allocated&clock=cpu&ticked=0`);
      expect([view, await page.locator('.empty').count()]).toEqual([view, 0]);
      const said = (await text(page.locator('main'))).replace(
        /(?:range of|over) time|Time(?=Bytes|line)/g,
        '',
      );
      expect(said, view).not.toMatch(
        /\btime\b|faster|slower|\bgain|without it|spent|busy|\bNaN|undefined|null/i,
      );
    }
    await visit(page, 'view=diff');
    expect(await text(page.locator('.verdict h2'))).toMatch(/^More memory: bytes retained/);
    expect(await text(page.locator('.row.slower code').first())).toBe('new Receipt(order)');
  },
);

browserTest('the chart of live bytes reads out a moment, and chooses a range', BY_BROWSER, async () => {
  const page = await open(await leakyPage(), 'view=memory&metric=time');
  const { live } = (await json<{ memory: MemoryAccount }>('report', 'leaky.prof')).memory;
  const readout = () => texts(page.locator('.live .all > *'));
  await page.evaluate("document.querySelector('.plot').focus()");
  await press(page, 'Home', 'PageUp', 'PageUp', 'PageUp', 'ArrowLeft');
  await expect.poll(readout).toEqual(['All, at 1 s', size(live.bytes[29])]);

  const { x, y, width, height } = (await page.locator('.plot').boundingBox())!;
  await page.mouse.move(x + 0.75 * width, y + height / 2);
  await expect.poll(readout).toEqual(['All, at 1.5 s', size(live.bytes[44])]);

  await drag(page.locator('.plot'), 0.25, 0.75);
  const { from, to } = await stateOf(page);
  expect([from, to]).toEqual([expect.closeTo(0.5, 1), expect.closeTo(1.5, 1)]);
  await visit(page, 'view=memory&from=99');
  await click(page.locator('.empty a'));
  expect(await page.locator('.plot').count()).toBe(1);
});

browserTest('a profile that has only bytes opens on them', async () => {
  const callFrame = (functionName: string) => ({
    functionName,
    scriptId: '1',
    url: 'file:///srv/app.js',
    lineNumber: 0,
    columnNumber: 0,
  });
  const children = [{ callFrame: callFrame('keep'), selfSize: 5e6, id: 2, children: [] }];
  const head = { callFrame: { ...callFrame('(root)'), url: '' }, selfSize: 0, id: 1, children };
  const files = { 'app.heapprofile': JSON.stringify({ head, samples: [] }) };
  const page = await open(await writePage('heap.html', files));
  expect(await text(page.locator('.headline'))).toMatch(/^5\.00 MB .*retained/);
  expect(await page.getByLabel('Metric').count()).toBe(0);
  for (const view of VIEWS) {
    await visit(page, `view=${view}&metric=time`);
    expect([view, await texts(page.getByRole('alert'))]).toEqual([view, []]);
  }
  await visit(page, 'view=functions');
  expect(await text(page.locator('td.total .bytes'))).toMatch(/^5\.00 MB/);
});

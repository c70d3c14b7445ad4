// The page's sentence on the bottleneck, and its table of the thread pool.
import { expect } from 'vitest';
import { printable } from '../../../src/base/printable';
import { fileOf } from '../../support/drawn';
import { drawPool } from '../../support/drawn-pool';
import { browserTest, click, expectOnlyText, open, PHONE, text, texts, writePage } from './session';

const HASH = '<img src=x onerror=alert(1)>\u202e\x1b[2J';
const STAT = '</td><script>alert(2)</script>';
const FILE = `/srv/<style>${'long'.repeat(30)}.js`;

browserTest('a full pool leads the page, in place of the findings, and its names stay text', async () => {
  const stream = drawPool('respond:3 x5\n- x95 idle\n'.repeat(10), [
    { stack: `${HASH}:5@${FILE}`, jobs: 40, runningMs: 3900, cpuMs: 1800, aheadMs: 3600, queuedMs: 9000 },
    { stack: `${STAT}:7@${FILE}`, jobs: 10, runningMs: 1, cpuMs: 0, queuedMs: 3000 },
  ]);
  const page = await open(await writePage('pool.html', { 'pool.prof': fileOf(stream) }), '', PHONE);
  const sentence = await text(page.locator('.bottleneck'));
  expect(sentence).toMatch(/^The run is limited by the thread pool/);
  expect(sentence).toContain(printable(HASH));
  expect(await texts(page.locator('.pool td.name code'))).toEqual([printable(HASH), STAT]);
  expect(await text(page.locator('.pool'))).toContain(`${STAT} only waits behind that work.`);
  expect(await page.locator('.finding, .notices li').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(PHONE.width);
  await expectOnlyText(page);

  await click(page.locator('.empty a'));
  expect((await texts(page.locator('.finding h3 code')))[0]).toBe(printable(HASH));
  expect(await text(page.locator('.bottleneck'))).toBe(sentence);
  await expectOnlyText(page);
});

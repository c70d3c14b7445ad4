// A page that holds only the lines near its samples.
import { expect } from 'vitest';
import type { Diff } from '../../../src/analysis/diff/result';
import { VIEWS } from '../../../src/viewer/state';
import { sampledScripts } from '../../html/planted';
import { fileOf } from '../../support/drawn';
import { browserTest, click, json, open, settled, text, texts, visit, writePage } from './session';

const SECRETS = '// SECRET\n'.repeat(500);
const NEAR = '//\n//\n';
const FILLER = 'x;'.repeat(200);
const SCRIPT = `${SECRETS}${NEAR}§first();\n${NEAR}${SECRETS}${NEAR}SECRET;${FILLER}§second();${FILLER}SECRET;`;
const files = (script: string) => fileOf(sampledScripts({ '/srv/app.js': script }));

browserTest('the source marks its gaps, and no view shows what was left out', async () => {
  const profiles = { 'gaps.prof': files(SCRIPT), 'gaps-before.prof': files(`\n\n${SCRIPT}`) };
  const page = await open(
    await writePage('gaps.html', profiles, '--before', 'gaps-before.prof'),
    'view=source',
  );
  expect(await texts(page.locator('.gap'))).toEqual([
    'Lines 1–500 are left out',
    'Lines 506–1005 are left out',
  ]);
  expect((await texts(page.locator('.listing .number'))).join()).toBe('501,502,503,504,505,1006,1007,1008');
  expect(await text(page.locator('.toolbar .muted'))).toContain('--whole-files');
  await click(page.locator('mark', { hasText: 'second()' }));
  expect(await text(page.locator('.current .number'))).toBe('1008');
  await page.reload();
  await settled(page);
  const [box, call] = [
    await page.locator('.listing').boundingBox(),
    await page.locator('.picked').boundingBox(),
  ];
  expect(call!.x + call!.width).toBeLessThanOrEqual(box!.x + box!.width + 1);
  expect(await texts(page.locator('.current .cut'))).toEqual(['…', '…']);

  for (const view of VIEWS) {
    await visit(page, `view=${view}`);
    expect(await page.locator('#app').innerHTML()).not.toMatch(/SECRET|\uffff/);
  }
  await visit(page, 'view=diff');
  const { sites } = await json<Diff>('diff', 'gaps-before.prof', 'gaps.prof');
  expect(sites.map((site) => site.text)).toEqual(['first()', 'second()']);
  const tested = page.locator('.tested');
  expect(await texts(tested.locator('td.name code'))).toEqual(['first()', 'second()']);
});

browserTest('with whole files there is no gap, and a long file opens a part at a time', async () => {
  const page = await open(
    await writePage('whole.html', { 'whole.prof': files(SCRIPT) }, '--whole-files'),
    'view=source',
  );
  expect(await page.locator('.gap, .cut, .toolbar .muted').count()).toBe(0);
  expect(await texts(page.locator('.listing .more'))).toEqual([
    'Show more of the 302 lines above',
    'Show more of the 305 lines below',
  ]);
  await click(page.locator('.listing .more').first());
  expect(await text(page.locator('.listing .line').first())).toBe('103// SECRET');
});

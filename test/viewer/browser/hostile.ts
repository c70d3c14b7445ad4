// Text from the profiled program stays text.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { printable } from '../../../src/base/printable';
import { VIEWS } from '../../../src/viewer/state';
import { drawStream, fileOf } from '../../support/drawn';
import { tipAt } from './canvas';
import { leakyPage } from './leaky';
import {
  browserTest,
  chromiumTest,
  click,
  expectOnlyText,
  open,
  openUnsettled,
  pathOf,
  settled,
  text,
  texts,
  visit,
  write,
  writePage,
} from './session';
import hostile from '../programs/hostile.json';

browserTest('hostile names, paths and source show as text in every view', async () => {
  const page = await open('every-view.html');
  for (const view of VIEWS) {
    await visit(page, `view=${view}&shortest=0`);
    expect(await page.getByRole('alert').count()).toBe(0);
    await expectOnlyText(page);
  }
  await visit(page, 'view=functions&search=onerror');
  expect(await texts(page.locator('td.name code'))).toEqual([printable(hostile.name)]);
  expect(await text(page.locator('a.place'))).toContain(printable(hostile.file));
  await click(page.locator('td.name button'));
  await expectOnlyText(page);
  await click(page.locator('.row a.place'));
  expect(await text(page.locator('.listing'))).toContain(printable(hostile.comment));
  await expectOnlyText(page);
});

browserTest('so do a hostile entry script, version and notice', async () => {
  const stream = drawStream('__proto__:1 > constructor:2 x10', {
    main: `<\ud800${hostile.name.slice(9)}`,
    node: hostile.name,
  });
  stream.notice(0, hostile.name);
  const page = await open(await writePage('title.html', { 'title.prof': fileOf(stream) }));
  expect(await page.title()).toBe(printable(`Profile of <\ud800${hostile.name.slice(9)}`));
  expect(await texts(page.locator('.notices li'))).toContain(printable(hostile.name));
  await expectOnlyText(page);
  await visit(page, 'view=flame');
  expect((await tipAt(page, 0.5, 1))[0]).toBe('__proto__');
});

browserTest('so do the names of types and holders', async () => {
  const page = await open(await leakyPage());
  expect(await texts(page.locator('.leak dd'))).toContain(printable(`held ${hostile.name}`));
  for (const view of ['findings', 'memory', 'functions&by=type', 'samples&ordered=1']) {
    await visit(page, `metric=retained&view=${view}`);
    expect(await text(page.locator('main')), view).toContain(printable(hostile.name.slice(0, 20)));
    await expectOnlyText(page);
  }
});

chromiumTest('the policy stops a script that is not ours, and any request', async () => {
  const html = readFileSync(pathOf('shop.html'), 'utf8');
  const added = '<script>document.title = "ran"</script><img src="other.png">';
  write({ 'altered.html': html.replace('<body>', `<body>${added}`) });
  const { page, faults } = await openUnsettled('altered.html');
  await settled(page);
  expect(await page.title()).toBe('Profile of shop.cjs');
  const refusals = faults.splice(0).filter((fault) => fault.includes('Content Security Policy'));
  expect(['script-src', 'img-src'].map((rule) => refusals.some((one) => one.includes(rule)))).toEqual([
    true,
    true,
  ]);
});

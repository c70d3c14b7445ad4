// Locations that open in the reader's editor.
import type { Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { drawStream, fileOf } from '../../support/drawn';
import { BY_BROWSER } from '../../support/tags';
import { browserTest, click, open, press, stateOf, writePage } from './session';

const DRAWING = `
  main:3:5@/srv/app/main.js > parse:9:7@/srv/app/a "b" #1?.js x400
  main:4:5@/srv/app/main.js > read:2:1@/opt/lib/read.js x300
  made:1:9@[eval in main]#3f9a61c2 x200
  wrap:5:1@/home/ann/profiler/dist/wrap.js x100
  built:7:1@/srv/app/view.ts (generated) x90
  open:8:1@node:fs x80`;

async function openDrawn(fragment = ''): Promise<Page> {
  const profile = fileOf(drawStream(DRAWING, { cwd: '/srv/app', home: '/home/ann/profiler/dist' }));
  const page = await open(await writePage('editor.html', { 'editor.prof': profile }), fragment);
  onTestFinished(() => page.evaluate('localStorage.clear()'));
  return page;
}

const urlsIn = (page: Page) =>
  page.evaluate<string[]>(`[...new Set(
    [...document.querySelectorAll('a:not([href^="#"])')].map((link) => link.getAttribute('href')),
  )].sort()`);

browserTest('each location in a file links to the editor, and no other does', BY_BROWSER, async () => {
  const page = await openDrawn('view=sites&nodeFrames=1');
  expect(await urlsIn(page)).toEqual([
    'vscode://file/opt/lib/read.js:2:1',
    'vscode://file/srv/app/a%20%22b%22%20%231%3F.js:9:7',
    'vscode://file/srv/app/main.js:3:5',
    'vscode://file/srv/app/main.js:4:5',
  ]);
  // The page calls the profiler's own folder "profiler:".
  expect(await page.evaluate('document.body.innerHTML.includes("/home/ann")')).toBe(false);
});

browserTest('the locations under a finding link to the editor too', async () => {
  const page = await openDrawn();
  const link = page.locator('.details a.in-editor').first();
  expect([await link.textContent(), await link.getAttribute('href')]).toEqual([
    'a "b" #1?.js:9:7',
    'vscode://file/srv/app/a%20%22b%22%20%231%3F.js:9:7',
  ]);
});

browserTest('the keyboard chooses an editor and a folder, which the browser alone keeps', async () => {
  let page = await openDrawn('view=sites');
  await page.evaluate("document.querySelector('.choose-editor').focus()");
  await press(page, 'Enter');
  await page.getByRole('combobox', { name: 'Editor' }).selectOption('WebStorm');
  await page.getByRole('textbox').fill('C:\\work\\my app\\');
  await press(page, 'Tab', '1', 'Escape');
  expect(await page.evaluate('document.activeElement.className')).toBe('choose-editor');
  expect(await stateOf(page)).toEqual({ view: 'sites' });
  expect(await page.evaluate('location.hash')).toBe('#view=sites');

  page = await open('editor.html', 'view=sites');
  expect(await urlsIn(page)).toEqual(
    expect.arrayContaining([
      'webstorm://open?file=/C:/work/my%20app/main.js&line=3&column=5',
      'webstorm://open?file=/opt/lib/read.js&line=2&column=1',
    ]),
  );
});

browserTest('another address is used if it is a template, and cannot be a script', async () => {
  const page = await openDrawn('view=sites');
  await click(page.getByRole('button', { name: 'Choose your editor' }));
  await page.getByRole('combobox', { name: 'Editor' }).selectOption('Another address');
  const address = page.getByRole('textbox').first();
  await address.fill('mine://{path}?at={line}');
  await expect.poll(() => urlsIn(page)).toContain('mine:///srv/app/main.js?at=3');
  await address.fill('javascript:alert("{path}")');
  await expect.poll(() => urlsIn(page)).toEqual([]);
  expect(await address.getAttribute('aria-invalid')).toBe('true');
});

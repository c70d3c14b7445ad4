import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findChromium, launchChromium } from '../../../scripts/lib/chromium.mjs';
import type { Findings } from '../../../src/analysis/findings/findings';
import type { CallSite } from '../../../src/analysis/shares/call-sites';
import type { Neighbours } from '../../../src/analysis/views/neighbours';
import type { Overview } from '../../../src/analysis/views/overview';
import type { TreeRow } from '../../../src/analysis/views/trees';
import type { ViewRow } from '../../../src/analysis/views/views';
import type { Notice } from '../../../src/profile/model';
import { formatState, parseState } from '../../../src/viewer/state';
import { runCli, succeeded } from '../../support/children';
import { type Files, makeFolder, removeFolder, writeFiles } from '../../support/folders';
import { canUse } from '../../support/tools';

export interface Report extends Overview, Findings {
  readonly notices: Notice[];
  readonly sites: CallSite[];
  readonly view: ViewRow[];
  readonly tree: TreeRow[];
  readonly callers: Neighbours;
  readonly callees: Neighbours;
}

const isSkipped = !canUse('a Chromium on PATH or in CHROMIUM', findChromium() !== undefined);

export const browserTest = test.skipIf(isSkipped);
export const SHOP = join(__dirname, '..', 'programs', 'shop.cjs');

let browser: Browser | undefined;
let folder: string | undefined;
/** One for all tests, as a new one takes longer than most of them do. It is offline. */
let tab: Page;
const faults: string[] = [];

const LAPTOP = { width: 1300, height: 1000, colorScheme: 'light' as 'light' | 'dark' };
/** Without this, a test that reads a canvas twice makes Chromium log advice on speed. */
const READABLE_CANVASES = `{
  const get = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (sort) { return get.call(this, sort, { willReadFrequently: true }); };
}`;

export const profiler = (...args: string[]) => succeeded(runCli(args, { cwd: folder }));
export const pathOf = (name: string) => join(folder!, name);

const printed = new Map<string, Promise<string>>();

/** What a command prints with `--json`. */
export async function json<Result = Report>(...args: string[]): Promise<Result> {
  const key = args.join('\0');
  if (!printed.has(key))
    printed.set(
      key,
      profiler(...args, '--json').then(({ stdout }) => stdout),
    );
  return JSON.parse(await printed.get(key)!) as Result;
}

export const write = (files: Files) => writeFiles(folder!, files);

/** Writes the files, and then the page of the first. */
export async function writePage(name: string, files: Files, ...flags: string[]): Promise<string> {
  write(files);
  await profiler('html', Object.keys(files)[0], '-o', name, ...flags);
  return name;
}

beforeAll(async () => {
  if (isSkipped) return;
  folder = makeFolder();
  browser = await launchChromium();
  tab = await browser.newPage({ offline: true, reducedMotion: 'reduce' });
  tab.setDefaultTimeout(60_000);
  await tab.addInitScript(READABLE_CANVASES);
  tab.on('console', (message) => faults.push(message.text()));
  tab.on('pageerror', (error) => faults.push(String(error.stack)));
  tab.on('dialog', (dialog) => void (faults.push(dialog.message()), dialog.dismiss()));
  tab.on('request', (request) => {
    if (!request.isNavigationRequest() || !request.url().startsWith('file:')) faults.push(request.url());
  });
  await profiler('run', '-o', 'shop.prof', SHOP);
  await profiler('html', 'shop.prof');
  await profiler('html', 'shop.prof', '--before', 'shop.prof', '-o', 'every-view.html');
});

afterAll(async () => {
  await browser?.close();
  if (folder) removeFolder(folder);
});

/** Waits until the page shows what its address says. */
export async function settled(page: Page): Promise<void> {
  const address = formatState(parseState(await page.evaluate<string>('location.hash')));
  await page.evaluate(`(async () => {
    while (document.querySelector('main')?.dataset.shown !== ${JSON.stringify(address)}) await new Promise(requestAnimationFrame);
  })()`);
}

export async function stateOf(page: Page) {
  await settled(page);
  return parseState(await page.evaluate<string>('location.hash'));
}

/** Loads a file afresh. The test fails if the page logs anything, throws, opens a dialog or asks for anything. */
export async function openUnsettled(name: string, fragment = '', { width, height, colorScheme } = LAPTOP) {
  await tab.goto('about:blank');
  await tab.setViewportSize({ width, height });
  await tab.emulateMedia({ colorScheme });
  onTestFinished(() => expect(faults.splice(0)).toEqual([]));
  await tab.goto(`${pathToFileURL(pathOf(name)).href}#${fragment}`);
  return { page: tab, faults };
}

export async function open(...args: Parameters<typeof openUnsettled>): Promise<Page> {
  const { page } = await openUnsettled(...args);
  await settled(page);
  return page;
}

export async function click(target: Locator): Promise<void> {
  await target.click();
  await settled(target.page());
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

export async function visit(page: Page, fragment: string): Promise<void> {
  await page.evaluate(`location.hash = ${JSON.stringify(fragment)}`);
  await settled(page);
}

/** Drags between two places across an element, as shares of its width. */
export async function drag(target: Locator, from: number, to: number): Promise<void> {
  const { mouse } = target.page();
  await target.scrollIntoViewIfNeeded();
  const { x, y, width, height } = (await target.boundingBox())!;
  await mouse.move(x + from * width, y + height / 2);
  await mouse.down();
  await mouse.move(x + to * width, y + height / 2, { steps: 2 });
  await mouse.up();
  await settled(target.page());
}

export const texts = async (target: Locator) => (await target.allTextContents()).map((text) => text.trim());
export const text = async (target: Locator) => (await texts(target)).join('\n');

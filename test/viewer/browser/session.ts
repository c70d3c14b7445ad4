import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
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
import { platformHasAddon } from '../../support/paths';
import { canUse } from '../../support/tools';
import { browser, browserName, type Tab } from './drivers/launch';

export interface Report extends Overview, Findings {
  readonly notices: Notice[];
  readonly sites: CallSite[];
  readonly view: ViewRow[];
  readonly tree: TreeRow[];
  readonly callers: Neighbours;
  readonly callees: Neighbours;
}

// The shared recording has labels and stalls, which only the native engine gives.
const isSkipped = !platformHasAddon || !canUse(browser.needs, browser.isPresent);

export const browserTest = test.skipIf(isSkipped);
/** For what only Chromium's driver can do: to read the console, and to choose the system's theme. */
export const chromiumTest = test.skipIf(isSkipped || browserName !== 'chromium');
export const SHOP = join(__dirname, '..', 'programs', 'shop.cjs');

let folder: string | undefined;
/** One for all tests, as a new one takes longer than most of them do. It is offline. */
let tab: Tab | undefined;
const faults: string[] = [];

const LAPTOP = { width: 1300, height: 1000 };
export const PHONE = { width: 360, height: 740 };
/** Without this, a test that reads a canvas twice makes Chromium log advice on speed. */
const READABLE_CANVASES = `{
  const get = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (sort) { return get.call(this, sort, { willReadFrequently: true }); };
}`;

/** Classic WebDriver reports nothing that happens in a page, so there the page notes its own faults once it is loaded. */
const NOTE_FAULTS = `{
  window.faults = [];
  for (const name of ['error', 'unhandledrejection', 'securitypolicyviolation'])
    addEventListener(name, (event) => window.faults.push(String(event.message ?? event.reason ?? event.violatedDirective)));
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

let service: Promise<unknown> | undefined;

/** The page of a saved recording that has every view: two threads, labels, tracked calls, stalls and a diff. */
export async function servicePage(): Promise<string> {
  const [file, other] = ['before.prof', 'after.prof'].map((name) =>
    join(__dirname, '../../golden/fixtures', name),
  );
  await (service ??= profiler('html', file, '--before', other, '-o', 'saved-service.html'));
  return 'saved-service.html';
}

async function watchForFaults(page: Page): Promise<void> {
  page.setDefaultTimeout(60_000);
  await page.addInitScript(READABLE_CANVASES);
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(String(error.stack)));
  page.on('dialog', (dialog) => void (faults.push(dialog.message()), dialog.dismiss()));
  page.on('request', (request) => {
    // The page starts its worker from a blob in its own memory.
    const isOwn = request.url().startsWith(request.isNavigationRequest() ? 'file:' : 'blob:');
    if (!isOwn) faults.push(request.url());
  });
}

beforeAll(async () => {
  if (isSkipped) return;
  folder = makeFolder();
  tab = await browser.launch();
  if (browserName === 'chromium') await watchForFaults(tab.page);
  await profiler('run', '-o', 'shop.prof', SHOP);
  await profiler('html', 'shop.prof');
  await profiler('html', 'shop.prof', '--before', 'shop.prof', '-o', 'every-view.html');
});

afterAll(async () => {
  await tab?.close();
  if (folder) removeFolder(folder);
});

/** Waits until the page shows what its address says, and waits for no answer. A search may first change the address. */
export async function settled(page: Page): Promise<void> {
  for (let isShown = false; !isShown;) {
    const fragment = await page.evaluate<string>('location.hash');
    const address = formatState(parseState(fragment));
    isShown = await page.evaluate<boolean>(`(async () => {
      while (location.hash === ${JSON.stringify(fragment)}) {
        const isShown = document.querySelector('main')?.dataset.shown === ${JSON.stringify(address)};
        if (isShown && !document.querySelector('[aria-busy=true]')) return true;
        await new Promise(requestAnimationFrame);
      }
      return false;
    })()`);
  }
}

export async function stateOf(page: Page) {
  await settled(page);
  return parseState(await page.evaluate<string>('location.hash'));
}

/** Loads a file afresh. The test fails if the page logs anything, throws, opens a dialog or asks for anything. */
export async function openUnsettled(name: string, fragment = '', screen: typeof LAPTOP = LAPTOP) {
  const { page } = tab!;
  await page.goto('about:blank');
  await page.setViewportSize(screen);
  onTestFinished(async () => {
    const noted = await page.evaluate<string[]>('window.faults ?? []');
    expect([...faults.splice(0), ...noted]).toEqual([]);
  });
  await page.goto(`${pathToFileURL(pathOf(name)).href}#${fragment}`);
  if (browserName !== 'chromium') await page.evaluate(NOTE_FAULTS);
  return { page, faults };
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

/** Goes back for a negative number of steps, as the browser's button does, and else forward. */
export async function stepInHistory(page: Page, steps: number): Promise<void> {
  await page.evaluate(`new Promise((resolve) => {
    addEventListener('popstate', () => resolve(), { once: true });
    history.go(${steps});
  })`);
  await settled(page);
}

/** Whether the element's top and bottom are in the window, and not scrolled out of their box or under the header. */
export function isInView(page: Page, selector: string): Promise<boolean> {
  return page.evaluate(`(() => {
    const element = document.querySelector(${JSON.stringify(selector)});
    const { top, bottom } = element.getBoundingClientRect();
    const box = element.closest('.listing, .scroller')?.getBoundingClientRect() ?? { top, bottom };
    const header = document.querySelector('header').getBoundingClientRect();
    return top >= Math.max(0, header.bottom, box.top) - 1 && bottom <= Math.min(innerHeight, box.bottom) + 1;
  })()`);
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

/** Nothing from the profiled program has become markup, or stands in the page as a control character. */
export async function expectOnlyText(page: Page): Promise<void> {
  expect(await page.locator('img, body style, #app script').count()).toBe(0);
  const all = await page.evaluate<string>('document.title + document.getElementById("app").outerHTML');
  expect(all).not.toMatch(/[\p{Cs}\u202e]|(?![\t\n])\p{Cc}/u);
}

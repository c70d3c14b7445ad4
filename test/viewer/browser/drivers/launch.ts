// Starts the browser that TEST_BROWSER names, from among those installed here. None is ever downloaded.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Page } from 'playwright-core';
import { findChromium, launchChromium } from '../../../../scripts/lib/chromium.mjs';
import type { Files } from '../../../support/folders';
import { FIREFOX_FILES, startFirefox } from './firefox';
import { Programs } from './programs';
import { type Send, WebDriverPage } from './webdriver-page';
import { startWebKit, WEBKIT_FILES } from './webkit';

export interface Tab {
  readonly page: Page;
  readonly close: () => Promise<void>;
}

interface Browser {
  readonly needs: string;
  readonly isPresent: boolean;
  readonly launch: () => Promise<Tab>;
}

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** Opens a tab in a browser that Playwright cannot drive. */
async function webDriverTab(files: Files, start: (programs: Programs) => Promise<Send>): Promise<Tab> {
  const programs = new Programs(files);
  try {
    const send = await start(programs);
    await send('timeouts', { script: 60_000 });
    // A test that calls a method which the stand-in lacks fails by that name.
    return { page: new WebDriverPage(send) as unknown as Page, close: () => programs.stop() };
  } catch (error) {
    await programs.stop();
    throw error;
  }
}

const firefoxPath = process.env.FIREFOX ?? onPath('firefox-esr', 'firefox');

const BROWSERS: Record<string, Browser | undefined> = {
  chromium: {
    needs: 'a Chromium on PATH or in CHROMIUM',
    isPresent: findChromium() !== undefined,
    async launch() {
      const browser = await launchChromium();
      const page = await browser.newPage({ offline: true, reducedMotion: 'reduce' });
      return { page, close: () => browser.close() };
    },
  },
  firefox: {
    needs: 'a Firefox on PATH or in FIREFOX',
    isPresent: firefoxPath !== undefined,
    launch: () => webDriverTab(FIREFOX_FILES, (programs) => startFirefox(programs, firefoxPath ?? 'firefox')),
  },
  webkit: {
    needs: 'WebKitWebDriver and Xvfb on PATH',
    isPresent: onPath('WebKitWebDriver') !== undefined && onPath('Xvfb') !== undefined,
    launch: () => webDriverTab(WEBKIT_FILES, startWebKit),
  },
};

export const browserName = process.env.TEST_BROWSER ?? 'chromium';
if (!BROWSERS[browserName])
  throw new Error(`TEST_BROWSER must be one of ${Object.keys(BROWSERS).join(', ')}, not "${browserName}".`);
export const browser = BROWSERS[browserName];

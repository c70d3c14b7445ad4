// Opens an HTML report in Chromium and uses each view, and times the tasks of the page's own thread.
import { pathToFileURL } from 'node:url';

/* global document, location, requestAnimationFrame, window */

const ROW_HEIGHT = 22;
/** Where to click in turn, as a share of the width and a row of what is in sight. Row 0 zooms out by three. */
const CLICKS = [[0.3, 8], [0.3, 10], [0.6, 9], [0.1, 12], [0.5, 0], [0.8, 6]]; // prettier-ignore
const INVERTED_CLICKS = [[0.01, 1], [0.1, 2], [0.5, 0], [0.2, 1]]; // prettier-ignore

/** Runs in the page. The browser tells only of tasks of 50 ms or more. */
function watchLongTasks() {
  const durations = [];
  const note = (entries) => durations.push(...entries.map((entry) => entry.duration));
  const observer = new PerformanceObserver((list) => note(list.getEntries()));
  observer.observe({ type: 'longtask', buffered: true });
  window.takeLongestTask = () => (note(observer.takeRecords()), Math.max(0, ...durations.splice(0)));
}

/** Runs in the page. Resolves once its address has been shown in full for a few frames. */
async function settle() {
  const deadline = performance.now() + 30_000;
  const isShown = () =>
    document.querySelector('main')?.dataset.shown === (location.hash || '#') &&
    !document.querySelector('[aria-busy=true]');
  for (let frames = 0; frames < 3; frames = isShown() ? frames + 1 : 0) {
    if (performance.now() > deadline) throw new Error(`${location.hash} was not shown`);
    await new Promise(requestAnimationFrame);
  }
}

async function timed(page, action) {
  const began = performance.now();
  await action();
  await page.evaluate(settle);
  return {
    ms: performance.now() - began,
    longestTaskMs: await page.evaluate(() => window.takeLongestTask()),
  };
}

/** The slowest of the clicks that fell on a box. */
async function zooms(page, clicks) {
  const made = [];
  for (const [across, row] of clicks) {
    const { x, y, width } = await page.locator('.scroller').boundingBox();
    const before = page.url();
    const figures = await timed(page, () =>
      page.mouse.click(x + across * width, y + (row + 0.5) * ROW_HEIGHT),
    );
    if (page.url() !== before) made.push(figures);
  }
  if (made.length === 0) throw new Error('no click fell on a box');
  const most = (key) => Math.max(...made.map((figures) => figures[key]));
  return { ms: most('ms'), longestTaskMs: most('longestTaskMs') };
}

/** The steps of a visit, in order. Each is a title, and a function that gives its `ms` and `longestTaskMs`. */
export async function stepsOfVisit(browser, path) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(watchLongTasks);
  const goTo = (fragment) => () =>
    timed(page, () => page.evaluate((hash) => (location.hash = hash), fragment));
  const search = (text) => () =>
    timed(page, async () => {
      await page.locator('[type=search]').fill(text);
      await page.waitForFunction((wanted) => location.hash.includes(wanted), text);
    });
  return [
    ['Opening the page', () => timed(page, () => page.goto(pathToFileURL(path).href))],
    ['Flame graph', goTo('view=flame')],
    ['Its slowest zoom', () => zooms(page, CLICKS)],
    ['A search in it', search('getUnion')],
    ['Inverted flame graph', goTo('view=flame&inverted=1')],
    ['Its slowest zoom, inverted', () => zooms(page, INVERTED_CLICKS)],
    ['Call sites', goTo('view=sites')],
    ['A search in them', search('check')],
    ['Functions', goTo('view=functions')],
    ['Timeline', goTo('view=timeline')],
    ['Source', goTo('view=source')],
    ['Stalls', goTo('view=stalls')],
    ['Samples', goTo('view=samples')],
    ['Flame graph of a time range', goTo('view=flame&from=1&to=11')],
    ['Findings of a time range', goTo('from=1&to=11')],
  ];
}

// Times the HTML report in Chromium, on a million samples of the TypeScript compiler.
// Usage: node scripts/bench-html.mjs [PROFILE] [--seconds N]. A PROFILE that is not there is recorded, and kept.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { launchChromium } from './lib/chromium.mjs';
import { main, require, run } from './lib/project.mjs';

/* global document, location, requestAnimationFrame, MutationObserver, addEventListener, window */

const TARGET = { samples: 1_000_000, usableMs: 2000, zoomMs: 100, viewerBytes: 226_000 };
const LOADS = 3;
const ROW_HEIGHT = 22;
/** Where to click in turn, as a share of the width and a row of what is in sight. Row 0 zooms out by three. */
const CLICKS = [[0.3, 8], [0.3, 10], [0.6, 9], [0.1, 12], [0.5, 0], [0.8, 6], [0.4, 13], [0.2, 13], [0.5, 1], [0.7, 5]]; // prettier-ignore
const INVERTED_CLICKS = [[0.01, 1], [0.1, 2], [0.5, 0], [0.2, 1], [0.1, 2], [0.5, 0], [0.4, 1], [0.1, 3]]; // prettier-ignore

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const say = (name, value) => console.log(`${name.padEnd(46)}${value}`);
const ms = (value) => `${Math.round(value)} ms`;

/** Runs in the page. Notes when each state has been painted, and when the click or key that asked for it came. */
function watch() {
  window.painted = [];
  const note = (shown) =>
    requestAnimationFrame(() => setTimeout(() => window.painted.push({ shown, at: performance.now() })));
  let [last, hasFindings] = [];
  new MutationObserver(() => {
    const shown = document.querySelector('main')?.dataset.shown;
    if (!hasFindings && (hasFindings = document.querySelector('.finding') !== null)) note('first screen');
    if (shown !== undefined && shown !== last) note((last = shown));
  }).observe(document, { subtree: true, childList: true, attributeFilter: ['data-shown'] });
  addEventListener('click', (event) => (window.askedAt = event.timeStamp), true);
}

/** From the action until its result is on screen. Undefined if it changed nothing. */
async function timed(page, action) {
  const before = await page.evaluate(() => ((window.painted = []), location.hash));
  await action();
  if (before === (await page.evaluate(() => location.hash))) return undefined;
  await page.waitForFunction(() => window.painted.length > 0);
  return page.evaluate(() => window.painted[0].at - window.askedAt);
}

const visit = (page, fragment) =>
  timed(page, () =>
    page.evaluate((hash) => ((window.askedAt = performance.now()), (location.hash = hash)), fragment),
  );

async function zooms(page, clicks) {
  const times = [];
  for (const [across, row] of clicks) {
    const { x, y, width } = await page.locator('.scroller').boundingBox();
    times.push(await timed(page, () => page.mouse.click(x + across * width, y + (row + 0.5) * ROW_HEIGHT)));
  }
  const made = times.filter((time) => time !== undefined);
  if (made.length < 3) throw new Error('too few clicks fell on a box');
  return made;
}

async function measure(browser, path) {
  const loads = [];
  let page;
  for (let load = 0; load < LOADS; load++) {
    await page?.close();
    page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(300_000);
    await page.addInitScript(watch);
    await page.goto(pathToFileURL(path).href);
    await page.waitForFunction(() => window.painted.some(({ shown }) => shown === '#'));
    loads.push(await page.evaluate(() => window.painted.map(({ at }) => at)));
  }
  const usable = median(loads.map((times) => times.at(-1)));
  say('Findings on screen', ms(median(loads.map((times) => times[0]))));
  say('Usable: the whole profile is read', ms(usable));

  const slowest = [];
  for (const [name, fragment, clicks] of [
    ['flame graph', 'view=flame', CLICKS],
    ['inverted flame graph', 'view=flame&inverted=1', INVERTED_CLICKS],
  ]) {
    say(`Opening the ${name}`, ms(await visit(page, fragment)));
    const times = await zooms(page, clicks);
    slowest.push(Math.max(...times));
    say(`  ${times.length} zooms, median and slowest`, `${ms(median(times))}, ${ms(slowest.at(-1))}`);
  }
  for (const view of ['sites', 'functions', 'timeline', 'source', 'samples'])
    say(`Opening ${view}`, ms(await visit(page, `view=${view}`)));
  say('Flame graph of seconds 1 to 11', ms(await visit(page, 'view=flame&from=1&to=11')));
  say('Findings of seconds 1 to 11', ms(await visit(page, 'from=1&to=11')));
  return { usable, zoom: Math.max(...slowest) };
}

await main(async () => {
  const options = { seconds: { type: 'string', default: '120' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const folder = mkdtempSync(join(tmpdir(), 'profiler-bench-'));
  const profiler = (...args) => run(process.execPath, ['dist/cli/main.js', ...args], { stdio: 'ignore' });
  const browser = await launchChromium();
  try {
    const [profile, page] = [
      resolve(positionals[0] ?? join(folder, 'compiler.prof')),
      join(folder, 'page.html'),
    ];
    if (!existsSync(profile)) {
      console.log(`Recording the compiler for ${values.seconds} s at 10,000 samples a second.`);
      profiler('run', '--rate', '10000', '-o', profile, 'scripts/bench/check-types.cjs', values.seconds);
    }
    const started = performance.now();
    profiler('html', profile, '-o', page);
    say('Writing the page', ms(performance.now() - started));
    const data = require('../../dist/formats/load.js').loadProfileData([profile]);
    const { samples } = require('../../dist/analysis/shares/selection.js').select(data, {}).tally;
    const html = readFileSync(page, 'latin1');
    const viewerBytes = html.replace(/(id="(?:opening|contents)">)[^<]*/g, '$1').length;
    say(
      'Samples, stacks, sites',
      [samples, data.stacks.frame.length, data.sites.length].map(Math.round).join(', '),
    );
    say(
      'Page, and the viewer in it',
      `${(html.length / 1e6).toFixed(1)} MB, ${Math.round(viewerBytes / 1000)} KB`,
    );

    const { usable, zoom } = await measure(browser, page);
    if (samples < TARGET.samples)
      console.log('This profile is smaller than the one that the targets are for.');
    const missed = [
      usable > TARGET.usableMs && `usable within ${TARGET.usableMs} ms`,
      zoom > TARGET.zoomMs && `every zoom within ${TARGET.zoomMs} ms`,
      viewerBytes > TARGET.viewerBytes && `a viewer under ${TARGET.viewerBytes / 1000} KB`,
    ].filter(Boolean);
    if (missed.length > 0) throw new Error(`missed: ${missed.join('; ')}`);
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true, force: true });
  }
});

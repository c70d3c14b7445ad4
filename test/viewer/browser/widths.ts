// The page fits every window from 360 px up.
import { expect } from 'vitest';
import { formatState, type State, VIEWS } from '../../../src/viewer/state';
import { BY_BROWSER } from '../../support/tags';
import { leakyPage } from './leaky';
import { browserTest, open, PHONE, servicePage, visit } from './session';

const NARROWEST = [360, 761, 1001];
/** The menus wrap in other places at each of these. */
const BETWEEN = [410, 560, 1101];

/**
 * What reaches past the window's right edge, and each menu that has no room for a dozen of its letters. A part that
 * scrolls or shortens its own contents may hold more.
 */
const MISFITS = `(async () => {
  // Charts learn their width two frames later.
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const { clientWidth, scrollWidth } = document.documentElement;
  const isClipped = (box) =>
    box.id !== 'app' && ((getComputedStyle(box).overflowX !== 'visible' && !box.matches('.card')) || isClipped(box.parentElement));
  const stickingOut = [...document.querySelectorAll('#app *')].filter(
    (one) => one.getBoundingClientRect().right > clientWidth + 0.5 && !isClipped(one.parentElement));
  const stubs = [...document.querySelectorAll('select')].filter(
    (menu) => menu.clientWidth < 30 + 4.5 * Math.min(12, menu.selectedOptions[0].label.length));
  return [
    ...(scrollWidth > clientWidth ? ['the page scrolls sideways'] : []),
    ...[...stickingOut, ...stubs].map((one) => one.parentElement.className + ' > ' + one.localName),
  ];
})()`;

const EVERY_FILTER: State = {
  from: 0.123456,
  thread: 0,
  clock: 'cpu',
  kind: 'javascript',
  label: ['route=/order', 'route=/a/route/with/a/name/that/is/longer/than/any/phone/is/wide'],
  shortest: 20_000,
};

async function sweep(filters: State, widths: readonly number[]): Promise<void> {
  const page = await open(await servicePage(), '', PHONE);
  for (const view of VIEWS) {
    await visit(page, formatState({ view, ...filters }));
    expect(await page.locator('.empty').count(), view).toBe(0);
    for (const width of widths) {
      await page.setViewportSize({ ...PHONE, width });
      expect.soft(await page.evaluate(MISFITS), `${view} at ${width} px`).toEqual([]);
    }
  }
}

browserTest('with every filter, every view fits the narrowest window of each layout', BY_BROWSER, () =>
  sweep(EVERY_FILTER, NARROWEST),
);

browserTest('and the windows between them', () => sweep(EVERY_FILTER, BETWEEN));

browserTest('with no filter, every view fits them all', () => sweep({}, [...NARROWEST, ...BETWEEN]));

browserTest('so do the views of memory', BY_BROWSER, async () => {
  const page = await open(await leakyPage(), '', PHONE);
  for (const view of ['findings', 'memory', 'sites', 'functions&by=type', 'labels']) {
    await visit(page, `metric=allocated&view=${view}`);
    for (const width of NARROWEST) {
      await page.setViewportSize({ ...PHONE, width });
      expect.soft(await page.evaluate(MISFITS), `${view} at ${width} px`).toEqual([]);
    }
  }
});

/** That page has names and paths that are longer than a phone is wide. */
async function fitOnDarkPhone(style: string): Promise<void> {
  const page = await open('every-view.html', 'theme=dark', PHONE);
  await page.evaluate(`{
    document.adoptedStyleSheets = [new CSSStyleSheet()];
    document.adoptedStyleSheets[0].replaceSync(${JSON.stringify(style)});
  }`);
  // The gain of many ticked sites has other wording than that of one.
  const all = Array.from({ length: 200 }, (_, site) => site).join('.');
  for (const address of [...VIEWS.map((view) => `view=${view}&ticked=1`), `view=sites&ticked=${all}`]) {
    await visit(page, `${address}&shortest=20000&theme=dark`);
    expect([address, await page.evaluate(MISFITS)]).toEqual([address, []]);
  }
}

browserTest('on a dark phone, long names fit in this machine’s font', () => fitOnDarkPhone(''));

browserTest('on a dark phone, long names fit in a very wide font', BY_BROWSER, () =>
  fitOnDarkPhone(':root { --sans: monospace } * { letter-spacing: 3px !important }'),
);

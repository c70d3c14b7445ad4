// Each view of a real recording, against what the terminal's JSON says.
import { expect } from 'vitest';
import { perCallPhrase } from '../../../src/analysis/views/count-wording';
import type { RawSample } from '../../../src/analysis/views/random-samples';
import { count, percent } from '../../../src/base/numbers';
import { headline } from '../../../src/phrases/run';
import { sharePhrase, speedupPhrase } from '../../../src/phrases/sites';
import {
  browserTest,
  click,
  json,
  open,
  press,
  profiler,
  settled,
  SHOP,
  stateOf,
  stepInHistory,
  text,
  texts,
  write,
} from './session';

browserTest('opens on the findings, with their shares, gains, code and notices', async () => {
  const [page, report] = [await open('shop.html'), await json('report', 'shop.prof')];
  const sites = report.findings.map(({ site }) => site);
  expect(sites.length).toBeGreaterThan(1);
  expect(await text(page.locator('.headline'))).toBe(headline(report));
  expect(await texts(page.locator('.gain > .share'))).toEqual(sites.map(sharePhrase));
  expect(await texts(page.locator('.speedup .share'))).toEqual(
    sites.map((site) => speedupPhrase(site, report.speedupOf)),
  );
  expect(await texts(page.locator('.together .share-cell'))).toEqual(
    report.findings.slice(1).map(({ joint }) => sharePhrase(joint)),
  );
  expect(await page.locator('li[data-code]').count()).toBe(report.notices.length);
  const own = sites.findIndex(({ file }) => file === SHOP);
  const card = page.locator('.finding').nth(own);
  const marked = await text(card.locator('mark'));
  expect([marked !== '', sites[own].text]).toEqual([true, expect.stringContaining(marked)]);

  await click(card.locator('a.place'));
  expect(await text(page.locator('.source .readout .share'))).toBe(sharePhrase(sites[own]));
  await stepInHistory(page, -1);
  expect(await stateOf(page)).toEqual({});
});

browserTest(
  'the table of sites has the terminal’s rows, with bars to match, and sorts and searches them',
  async () => {
    const page = await open('shop.html', 'view=sites');
    const { view, sites } = await json('report', 'shop.prof', '--by', 'site');
    const own = view
      .slice(0, 50)
      .map(
        (row) =>
          sites.find(
            (site) => site.file === row.file && site.line === row.line && site.column === row.column,
          ) ?? row.total,
      );
    expect(await texts(page.locator('td.total'))).toEqual(own.map(sharePhrase));
    expect(await texts(page.locator('td.self'))).toEqual(
      view.slice(0, 50).map(({ self }) => sharePhrase(self)),
    );

    const [bar, fill, whiskers] = await Promise.all(
      ['.bar', '.fill', '.whiskers'].map(
        async (part) => (await page.locator(`td.total ${part}`).nth(1).boundingBox())!,
      ),
    );
    const pixels = bar.width / Math.max(...view.map(({ total }) => total.interval[1]));
    const drawn = [fill.width, whiskers.x - bar.x, whiskers.x + whiskers.width - bar.x];
    [own[1].fraction, ...own[1].interval].forEach((share, at) =>
      expect(Math.abs(drawn[at] - share * pixels)).toBeLessThan(2.5),
    );

    await click(page.getByRole('button', { name: 'Self' }));
    const bySelf = view.map(({ self }) => self).sort((a, b) => b.hits - a.hits);
    expect(await texts(page.locator('td.self'))).toEqual(bySelf.slice(0, 50).map(sharePhrase));
    await click(page.getByRole('button', { name: 'Self' }));
    expect(await texts(page.locator('td.self'))).toEqual(bySelf.reverse().slice(0, 50).map(sharePhrase));

    await press(page, '/');
    await page.keyboard.type('LARGE()');
    await settled(page);
    expect(await texts(page.locator('td.name code'))).toContain('large()');
    expect((await texts(page.locator('td.name code'))).every((code) => code.includes('large()'))).toBe(true);
  },
);

browserTest(
  'ticked sites give the gain of the samples that hold any of them, and survive a reload',
  async () => {
    const page = await open('shop.html', 'view=sites');
    const { findings, speedupOf } = await json('report', 'shop.prof');
    for (const { site } of findings.slice(0, 2))
      await click(page.getByRole('checkbox', { name: new RegExp(`\\.c?js:${site.line}:${site.column}$`) }));
    await page.reload();
    await settled(page);
    const { joint } = findings[1];
    expect(await texts(page.locator('.ticked b'))).toEqual([
      sharePhrase(joint),
      speedupPhrase(joint, speedupOf),
    ]);
    await click(page.getByRole('button', { name: 'Clear' }));
    expect(await page.locator('.ticked').count()).toBe(0);
  },
);

browserTest('a function opens, by keyboard, to its callers, callees and contexts', async () => {
  const page = await open('shop.html', 'view=functions');
  const { view } = await json('report', 'shop.prof', '--by', 'function');
  expect(await texts(page.locator('td.total'))).toEqual(
    view.slice(0, 50).map(({ total }) => sharePhrase(total)),
  );

  await page.getByRole('button', { name: 'spin', exact: true }).focus();
  await press(page, 'Enter');
  await page.getByLabel('Parents').selectOption('by 1 parent');
  await settled(page);
  const report = await json('report', 'shop.prof', '--callers', 'spin', '--callees', 'spin');
  const { view: split } = await json('report', 'shop.prof', '--by', 'function', '--parents', '1');
  const lists = {
    Callers: report.callers.rows,
    Callees: report.callees.rows,
    Contexts: split.find((row) => row.function === 'spin')!.contexts!,
  };
  expect(lists.Callers.length).toBeGreaterThan(3);
  for (const [name, rows] of Object.entries(lists)) {
    const shown = await texts(page.getByRole('region', { name }).locator('ul:not(.rest) .share'));
    expect(shown).toEqual(rows.slice(0, 6).map(({ total }) => sharePhrase(total)));
  }

  await click(page.getByRole('region', { name: 'Callers' }).locator('.name a').first());
  expect(await text(page.locator('.row.open .where'))).toContain(
    `:${lists.Callers[0].line}:${lists.Callers[0].column}`,
  );
});

browserTest('counts add calls and times per call, to sort by', async () => {
  const program =
    'function tick(n) { return n + 1; }\nfunction all() { let n = 0; while (n < 3e6) n = tick(n); }\nall();';
  write({ 'counted.js': program });
  await profiler('run', '--counts', '-o', 'counted.prof', 'counted.js');
  await profiler('html', 'counted.prof');
  const page = await open('counted.html', 'view=functions');
  await click(page.getByRole('button', { name: 'Calls', exact: true }));
  const { view } = await json('report', 'counted.prof', '--by', 'function', '--sort', 'calls');
  expect(view[0].calls).toBe(3e6);
  expect(await texts(page.locator('td.calls'))).toEqual(
    view.map(({ calls }) => (calls === null ? 'unknown' : count(calls!))),
  );
  expect(await texts(page.locator('td.total-per-call'))).toEqual(
    view.map(({ totalPerCall }) => (totalPerCall ? perCallPhrase(totalPerCall) : '')),
  );
});

browserTest('the source tells two calls on one line apart', async () => {
  const page = await open('shop.html', 'view=sites&search=large()');
  const { sites } = await json('report', 'shop.prof');
  const calls = ['large()', 'small()'].map((call) => sites.find((site) => site.text === call)!);
  expect(calls[0].line).toBe(calls[1].line);
  await click(page.locator('a.place').first());
  const line = page.locator('.line.current');
  for (const call of calls) {
    const mark = line.locator('mark', { hasText: call.text! });
    await click(mark);
    expect(await text(mark)).toBe(call.text);
    expect(await text(line.locator('.badge[aria-pressed=true]'))).toBe(percent(call.fraction));
    expect(await text(page.locator('.readout .share'))).toBe(sharePhrase(call));
  }
  const { view } = await json('report', 'shop.prof', '--by', 'line');
  const whole = view.find((row) => row.file === SHOP && row.line === calls[0].line)!;
  expect(await text(line.locator('.line-share'))).toBe(percent(whole.total.fraction));
});

browserTest('pages of raw samples are the terminal’s draws, or all samples in order', async () => {
  const page = await open('shop.html', 'view=samples&nodeFrames=1');
  await click(page.getByRole('button', { name: 'Next' }));
  const { samples } = await json<{ samples: RawSample[] }>('samples', 'shop.prof', '-n', '20', '--seed', '2');
  const times = () => texts(page.locator('.sample-list span'));
  expect(await times()).toEqual(samples.map(({ time }) => `${time!.toFixed(3)} s`));
  await page.getByRole('radiogroup', { name: 'Samples' }).getByRole('radio').first().focus();
  await press(page, 'ArrowDown');
  const marks = samples[1].frames.flatMap(({ seenIn }) =>
    seenIn !== null && seenIn > 1 ? `${seenIn}/20` : [],
  );
  expect(new Set((await texts(page.locator('.seen'))).filter(Boolean))).toEqual(new Set(marks));

  await click(page.getByRole('radio', { name: 'In order' }));
  const first = await times();
  await click(page.getByRole('button', { name: 'Next' }));
  const all = await json<{ samples: RawSample[] }>('samples', 'shop.prof', '-n', '10000');
  const { samples: total } = await json('report', 'shop.prof');
  expect(await text(page.locator('.toolbar .muted'))).toBe(`21–40 of ${count(total)}`);
  // On a stalled machine, there may be more samples than the terminal prints.
  if (total <= 10_000)
    expect([...first, ...(await times())]).toEqual(
      all.samples.slice(0, 40).map(({ time }) => `${time!.toFixed(3)} s`),
    );
});

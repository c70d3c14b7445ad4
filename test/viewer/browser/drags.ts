// Ranges of time and of durations.
import { expect } from 'vitest';
import type { CallComparison } from '../../../src/analysis/calls/comparison';
import type { Calls } from '../../../src/analysis/calls/summary';
import { count, percent } from '../../../src/base/numbers';
import { printable } from '../../../src/base/printable';
import { comparisonTitle, outlierSentence, quantilePhrase } from '../../../src/phrases/calls';
import { headline } from '../../../src/phrases/run';
import { sharePhrase } from '../../../src/phrases/sites';
import { formatRange, parseCondition } from '../../../src/profile/duration-range';
import { run, succeeded } from '../../support/children';
import { drawStream, fileOf } from '../../support/drawn';
import { indexPath } from '../../support/paths';
import { BY_BROWSER } from '../../support/tags';
import { pointAt, tipAt } from './canvas';
import {
  browserTest,
  click,
  drag,
  json,
  open,
  press,
  profiler,
  settled,
  SHOP,
  stateOf,
  text,
  texts,
  visit,
  write,
  writePage,
} from './session';
import hostile from '../programs/hostile.json';

browserTest('a range dragged on the strip filters every view as --from and --to do', async () => {
  const page = await open('shop.html');
  await drag(page.locator('.strip .range-drag'), 0.95, 0.2);
  const { from, to } = await stateOf(page);
  expect(to! / from!).toBeCloseTo(0.95 / 0.2, 0);
  const flags = ['shop.prof', '--from', String(from), '--to', String(to)];
  const report = await json('report', ...flags, '--by', 'function');
  expect(report.filteredOut).not.toBeNull();
  expect(await text(page.locator('.headline'))).toBe(headline(report));
  expect(await texts(page.locator('.gain > .share'))).toEqual(
    report.findings.map(({ site }) => sharePhrase(site)),
  );

  await press(page, '3');
  expect(await texts(page.locator('td.self'))).toEqual(
    report.view.slice(0, 50).map(({ self }) => sharePhrase(self)),
  );
  await press(page, '6');
  expect(await text(page.locator('.readout .share'))).toBe(sharePhrase(report.findings[0].site));
  await click(page.getByRole('link', { name: 'Samples' }));
  expect(await text(page.locator('.toolbar .muted'))).toContain(`of ${count(report.samples)}`);
  await click(page.getByRole('link', { name: 'Clear filters' }));
  expect(await text(page.locator('.headline'))).toBe(headline(await json('report', 'shop.prof')));
});

browserTest(
  'the timeline has a track a thread, stacks in order of time, and drags of its own',
  BY_BROWSER,
  async () => {
    const main = drawStream(
      `${'first:1 x1\n'.repeat(400)}${'- x1 idle\n'.repeat(200)}${'last:1 > gc/scavenge x1 gc\n'.repeat(400)}`,
    );
    const worker = drawStream('helper:1 x1\n'.repeat(1000), { threadId: 1 });
    const page = await open(
      await writePage('time.html', { 'time.prof': fileOf(main, worker) }),
      'view=timeline',
    );
    const tracks = page.locator('.timeline .range-drag');
    const colours = await page.evaluate<string[]>(`(() => {
    const canvas = document.querySelector('.timeline .range-drag canvas');
    const { data } = canvas.getContext('2d').getImageData(0, 10, canvas.width, 1);
    const hex = (x) => '#' + [...data.slice(4 * x, 4 * x + 3)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
    const named = (colour) => ['program', 'idle', 'gc'].find((name) => getComputedStyle(canvas).getPropertyValue('--' + name) === colour);
    return [0.2, 0.5, 0.8].map((across) => named(hex(Math.round(across * canvas.width))));
  })()`);
    expect([await tracks.count(), colours]).toEqual([2, ['program', 'idle', 'gc']]);
    expect([(await tipAt(page, 0.39, 0))[0], (await tipAt(page, 0.61, 0))[0]]).toEqual(['first', 'last']);
    await pointAt(page, 0.5, 0);
    expect(await page.locator('.tip').count()).toBe(0);
    await click(page.getByRole('button', { name: 'Worker 1' }));
    expect((await tipAt(page, 0.5, 0))[0]).toBe('helper');

    // The second drag is within the range of the first.
    await drag(tracks.first(), 0.5, 1.01);
    await drag(tracks.first(), 0.1, 0.6);
    const { from, to } = await stateOf(page);
    expect([from, to]).toEqual([expect.closeTo(0.55, 2), expect.closeTo(0.8, 2)]);
    await page.getByLabel('Thread', { exact: true }).selectOption('Main thread');
    await page.getByLabel('From time').fill('0.3');
    await page.getByLabel('To time').fill('0.7');
    await press(page, 'Enter');
    const report = await json('report', 'time.prof', '--from', '0.3', '--to', '0.7', '--thread', '0');
    expect([report.samples, await text(page.locator('.headline'))]).toEqual([200, headline(report)]);
    await press(page, 'Tab');
    await click(page.getByRole('link', { name: 'Flame graph' }));
    expect(await tipAt(page, 0.25, 1)).toEqual(['first', sharePhrase(report.sites[0])]);
  },
);

browserTest(
  'the histogram has the terminal’s buckets and quantiles, with a later capture over the first',
  async () => {
    await profiler('run', '-o', 'again.prof', SHOP);
    await profiler('html', 'shop.prof', 'again.prof', '-o', 'two.html');
    const page = await open('two.html', 'view=calls');
    for (const flags of [[], ['--scale', 'log']]) {
      const [named] = (await json<Calls>('calls', 'shop.prof', 'again.prof', ...flags)).names;
      const drawn = await page.evaluate<number[][]>(`['first', 'second'].map((capture) =>
      [...document.querySelectorAll('.bucket')].map((bucket) => Number(bucket.querySelector('.' + capture)?.dataset.count ?? 0)))`);
      expect(drawn).toEqual(named.captures.map(({ counts }) => counts));
      const figures = await texts(page.locator('.spread > .figures dd'));
      expect(figures.slice(0, -1)).toEqual(['120', ...named.quantiles.slice(0, 2).map(quantilePhrase)]);
      expect(await text(page.locator('.remarks'))).toContain(outlierSentence(named));
      expect((await page.locator('.bucket .outlier').count()) > 0).toBe(named.outliers!.count > 0);
      await click(page.getByRole('radio', { name: 'Log' }));
    }
  },
);

browserTest(
  'dragged durations set those calls beside the typical ones, with a command for another',
  async () => {
    const page = await open('shop.html', 'view=calls');
    await drag(page.locator('.histogram .range-drag'), 0.5, 1.01);
    const { shortest, longest } = await stateOf(page);
    const [named] = (await json<Calls>('calls', 'shop.prof')).names;
    expect(longest).toBeUndefined();
    expect((shortest! / 1000 - named.shortestMs!) / (named.longestMs! - named.shortestMs!)).toBeCloseTo(
      0.5,
      1,
    );

    const range = { lowMicros: shortest!, highMicros: Infinity };
    const { calls } = await json<{ calls: CallComparison }>(
      'report',
      'shop.prof',
      '--duration',
      formatRange(range),
    );
    expect(await text(page.locator('.chosen-calls h3'))).toBe(printable(comparisonTitle(calls)));
    expect(await texts(page.locator('.compared td.total'))).toEqual(
      calls.sites.map(({ chosen }) => sharePhrase(chosen)),
    );
    expect(await texts(page.locator('.compared td.self .share'))).toEqual(
      calls.sites.flatMap(({ typical }) => (typical ? sharePhrase(typical) : [])),
    );
    const groups = [calls.chosen, calls.typical!];
    expect(await page.getByRole('application').count()).toBe(
      groups.filter(({ samples }) => samples > 0).length,
    );
    const awaits = groups
      .flatMap(({ waiting }) => waiting?.awaits ?? [])
      .filter(({ fraction }) => fraction >= 0.01);
    expect(await texts(page.locator('.awaits b'))).toEqual(awaits.map(({ fraction }) => percent(fraction)));
    expect(await texts(page.locator('.awaits code'))).toEqual(awaits.flatMap(({ site }) => site?.text ?? []));

    // A real shell must read the hostile name as one word, and run none of it.
    const command = (await text(page.locator('.command code'))).replace(
      'npx --no -- profiler run',
      "printf '%s\\n'",
    );
    const [flag, condition, script] = (await succeeded(run('sh', ['-c', command]))).stdout.split('\n');
    expect([flag, script]).toEqual(['--until', SHOP]);
    expect(parseCondition(condition, '--until')).toEqual({ name: printable(hostile.name), ...range });

    expect(await text(page.locator('.command p'))).toContain('Add any arguments');

    await page.getByLabel('From duration').fill('1e9');
    await press(page, 'Enter');
    await settled(page);
    expect(await text(page.locator('.chosen-calls h3'))).toBe('No call took that long');
  },
);

browserTest('a conditional capture shows its call, and blames no site if that only waited', async () => {
  const index = JSON.stringify(indexPath);
  write({
    'waits.js': `require(${index}).track('nap', async () => { await require('timers/promises').setTimeout(400); })();`,
  });
  await profiler('run', '--until', 'nap>50ms', '-o', 'until.prof', 'waits.js');
  await profiler('html', 'until.prof');
  const { calls } = await json<{ calls: CallComparison }>('report', 'until.prof');
  const page = await open('until.html');
  // On a stalled machine, even this call can seem to run.
  if (calls.mostlyWaited)
    expect(await text(page.locator('.empty h3'))).toBe('The captured calls mostly waited');
  await visit(page, 'view=calls');
  expect(await text(page.locator('.chosen-calls h3'))).toBe('1 call of nap captured by nap>50ms');
  expect((await texts(page.locator('.awaits b')))[0]).toBe(percent(calls.chosen.waiting!.awaits[0].fraction));
});

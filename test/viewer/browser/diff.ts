import { expect } from 'vitest';
import type { Diff } from '../../../src/analysis/diff/result';
import { ratioPhrase, sectionsOf, timesPhrase, verdictSentence } from '../../../src/phrases/diff';
import { drawStream, fileOf } from '../../support/drawn';
import { coloursAt, pointAt } from './canvas';
import { browserTest, click, drag, json, open, stateOf, text, texts, visit, writePage } from './session';

/** Three runs, in which `steady` varies and does not change. */
function side(pid: number, [grows, shrinks]: number[]): Buffer {
  const runs = [-6, 0, 9].map((noise, run) => {
    const drawing = `main:1 > steady:1 x${500 + noise + pid / 10}\nmain:2 > grows:1 x${grows + noise}\nmain:3 > shrinks:1 x${shrinks - noise}`;
    return drawStream(drawing, {
      run: `${pid} ${run}`,
      pid: pid + run,
      startedAt: 1e12 + 5000 * run + 100 * pid,
    });
  });
  return fileOf(...runs);
}

browserTest(
  'the diff has the terminal’s changes, with colour only beyond noise, and follows a range',
  async () => {
    const files = { 'after.prof': side(20, [440, 60]), 'before.prof': side(10, [140, 360]) };
    const page = await open(await writePage('diff.html', files, '--before', 'before.prof'), 'view=diff');
    const expectDiff = async (diff: Diff) => {
      const table = page.locator('.tested');
      expect(await text(page.locator('.verdict h2'))).toBe(verdictSentence(diff));
      expect(await texts(page.locator('[aria-label^="What got"] td.ratio'))).toEqual(
        sectionsOf(diff, {}).flatMap(({ changes }) => changes.map(ratioPhrase)),
      );
      expect(await table.locator('table').isVisible()).toBe(false);
      expect(await texts(table.locator('td.times'))).toEqual(diff.sites.map(timesPhrase));
      expect(await texts(table.locator('td.ratio'))).toEqual(diff.sites.map(ratioPhrase));
      for (const change of ['slower', 'faster'])
        expect(await table.locator(`.row.${change}`).count()).toBe(
          diff.sites.filter((site) => site.change === change).length,
        );
    };
    const diff = await json<Diff>('diff', 'before.prof', 'after.prof');
    expect(diff.causes.map(({ change }) => change).sort()).toEqual(['faster', 'slower']);
    await expectDiff(diff);

    const [steady, grown, shrunk] = await Promise.all(
      [0.4, 0.8, 0.97].map((across) => coloursAt(page, across, 2, 1)),
    );
    const [red, blue] = [0, 2].map(
      (channel) => (colours: string[]) => Number(colours[0].split(',')[channel]),
    );
    expect(Math.abs(red(steady) - blue(steady))).toBeLessThan(16);
    expect(red(grown) - blue(grown)).toBeGreaterThan(100);
    expect(blue(shrunk) - red(shrunk)).toBeGreaterThan(100);
    expect(await coloursAt(page, 0.8, 2, 0)).toEqual(shrunk);
    await pointAt(page, 0.8, 2, 1);
    expect(await text(page.locator('.tip'))).toContain(
      ratioPhrase(diff.sites.find(({ after }) => after?.function === 'grows')!),
    );

    await drag(page.locator('.strip .range-drag').first(), 0.3, 0.98);
    const { from, to } = await stateOf(page);
    expect(to).toBeLessThan(1.1);
    await expectDiff(
      await json<Diff>('diff', 'before.prof', 'after.prof', '--from', String(from), '--to', String(to)),
    );

    await visit(page, 'view=diff&from=500');
    expect(await text(page.getByRole('alert'))).toContain('There is no busy sample to compare');
    await click(page.getByRole('link', { name: 'Clear the filters' }));
    await page.locator('.verdict').waitFor();
    await expectDiff(diff);
  },
);

/** A run of so many seconds, in a process and its child. */
function lasting(seconds: number, pid: number): Buffer {
  const drawing = Array<string>(20 * seconds)
    .fill('main:1 > work:1 x50')
    .join('\n');
  return fileOf(drawStream(drawing, { pid }), drawStream('child:1 x50', { pid: pid + 1 }));
}

for (const [longer, before, after] of [
  ['before', 4, 2],
  ['after', 2, 4],
] as const) {
  browserTest(
    `where the run ${longer} is the longer, the whole strip is no range, and a cut is told of`,
    async () => {
      const files = { [`${longer}-b.prof`]: lasting(after, 20), [`${longer}-a.prof`]: lasting(before, 10) };
      const page = await open(
        await writePage(`${longer}.html`, files, '--before', `${longer}-a.prof`),
        'view=diff',
      );
      const [verdict, cut] = [page.locator('.verdict h2'), page.locator('.verdict [data-code=uneven-range]')];
      const whole = verdictSentence(await json<Diff>('diff', `${longer}-a.prof`, `${longer}-b.prof`));
      expect(whole).toContain(longer === 'before' ? '×0.51' : '×1.98');

      for (const strip of await page.locator('.strip .range-drag').all()) {
        await drag(strip, 0.002, 0.5);
        expect((await stateOf(page)).to).toBeCloseTo(2, 1);
        expect(await text(cut)).toMatch(new RegExp(`2\\.0 s of a run ${longer}`));
        await drag(strip, 0.998, 0.002);
        expect([await text(verdict), await cut.count(), await stateOf(page)]).toEqual([
          whole,
          0,
          { view: 'diff' },
        ]);
      }

      await visit(page, 'view=diff&pid=21');
      expect(await text(verdict)).toBe(whole);
      expect(await page.locator('.verdict [data-code=unapplied-filter]').isVisible()).toBe(true);
    },
  );
}

browserTest('the diff of two checkouts does not say that a file moved', async () => {
  const checkout = (cwd: string, ms: number) =>
    fileOf(
      ...[0, 1, 2].map((run) =>
        drawStream(`f:4@${cwd}/a.js x${ms + run}`, { cwd, run: `${cwd} ${run}`, pid: ms + run }),
      ),
    );
  const files = { 'after.prof': checkout('/head', 900), 'before.prof': checkout('/base', 200) };
  const page = await open(await writePage('checkouts.html', files, '--before', 'before.prof'), 'view=diff');
  const changes = page.locator('[aria-label="What got slower"]');
  expect(await text(changes.locator('td.times'))).toContain('201 ms');
  expect(await text(changes.locator('td.name'))).not.toContain('was');
});

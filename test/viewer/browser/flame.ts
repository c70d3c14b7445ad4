import { expect } from 'vitest';
import { sharePhrase } from '../../../src/phrases/sites';
import { ROW_HEIGHT } from '../../../src/viewer/flame/layout';
import { drawStream, fileOf } from '../../support/drawn';
import { BY_BROWSER } from '../../support/tags';
import { coloursAt, pointAt, tipAt } from './canvas';
import { browserTest, click, json, open, press, settled, stateOf, text, visit, writePage } from './session';

const DRAWING = `
  main:1 > walk:2 > visit:3 > walk:2 > leaf:4 x400
  main:1 > walk:5 > leaf:4 x100
  main:2 > get:1@/srv/node_modules/db/get.js x200
  main:3 > read:1@node:fs > inner:2@node:fs > native/read x100 native
  main:4 > gc/scavenge x60 gc
  await serve:1 > leaf:4 x140`;

let written: Promise<string> | undefined;
const drawnPage = () => (written ??= writePage('flame.html', { 'flame.prof': fileOf(drawStream(DRAWING)) }));

browserTest('a box is as wide as its share, and its tip has the share, interval and speedup', async () => {
  const page = await open(await drawnPage(), 'view=flame');
  expect(await tipAt(page, 0.49, 2)).toEqual(['walk', '50% (46–54)']);
  expect(await text(page.locator('.tip'))).toContain('Without it: 2.00× faster (1.88–2.14)');
  expect(await tipAt(page, 0.51, 2)).toEqual(['get', '20% (17–23)']);
  expect((await tipAt(page, 0.75, 3))[0]).toBe('read');
  await click(page.getByLabel('All of Node’s frames'));
  expect((await tipAt(page, 0.75, 3))[0]).toBe('inner');
  await click(page.getByRole('radio', { name: 'Call sites' }));
  await pointAt(page, 0.45, 2);
  expect(await text(page.locator('.tip'))).toMatch(/walk\.js:5:1.*10%/);
});

browserTest('each owner has a colour, and awaiting callers are striped', BY_BROWSER, async () => {
  const page = await open(await drawnPage(), 'view=flame');
  const boxes = [[0.4, 2], [0.6, 2], [0.75, 2], [0.75, 3], [0.83, 2]]; // prettier-ignore
  const colours = await Promise.all(boxes.map(([across, row]) => coloursAt(page, across, row)));
  expect(colours.map(({ length }) => length)).toEqual([1, 1, 1, 1, 1]);
  expect(new Set(colours.map(([colour]) => colour.replace(/,\d+$/, ''))).size).toBe(5);
  expect((await coloursAt(page, 0.95, 1)).length).toBeGreaterThan(1);
  await pointAt(page, 0.95, 1);
  expect(await text(page.locator('.tip .tag'))).toBe('awaiting');

  await click(page.getByRole('button', { name: 'Use the dark theme' }));
  expect(await coloursAt(page, 0.4, 2)).not.toEqual(colours[0]);
});

browserTest('folded and inverted graphs have the terminal’s trees', async () => {
  const page = await open(await drawnPage(), 'view=flame');
  await click(page.getByLabel('Fold recursion'));
  const { tree } = await json('report', 'flame.prof', '--tree', 'top-down');
  expect(tree[2]).toMatchObject({ function: 'leaf', total: { hits: 500 } });
  for (const { depth, function: name, total } of tree.slice(0, 3))
    expect(await tipAt(page, 0.45, depth + 1)).toEqual([name, sharePhrase(total)]);

  await click(page.getByRole('radio', { name: 'Inverted' }));
  const up = await json('report', 'flame.prof', '--tree', 'bottom-up');
  for (const { depth, function: name, total } of up.tree.slice(0, 3))
    expect(await tipAt(page, 0.45, depth + 1)).toEqual([name, sharePhrase(total)]);
});

browserTest('a click or Enter zooms, the address keeps it, and Escape undoes it', BY_BROWSER, async () => {
  const page = await open(await drawnPage(), 'view=flame');
  await pointAt(page, 0.6, 2);
  await page.mouse.down();
  await page.mouse.up();
  const { zoom } = await stateOf(page);
  await page.reload();
  await settled(page);
  expect(await tipAt(page, 0.05, 2)).toEqual(['get', '20% (17–23)']);

  await page.getByRole('application').focus();
  await press(page, 'Escape');
  expect((await stateOf(page)).zoom).toBeUndefined();
  await press(page, 'ArrowDown', 'ArrowDown', 'ArrowRight');
  expect(await text(page.locator('.readout code'))).toBe('get');
  await press(page, 'Enter');
  expect((await stateOf(page)).zoom).toEqual(zoom);
});

browserTest('a search gives the share that matches, counting a recursion once', async () => {
  const page = await open(await drawnPage(), 'view=flame');
  const { view } = await json('report', 'flame.prof', '--by', 'function');
  const totalOf = (name: string) => sharePhrase(view.find((row) => row.function === name)!.total);
  await page.getByRole('searchbox').fill('walk');
  await settled(page);
  expect(await text(page.locator('.matched .share'))).toBe(totalOf('walk'));
  await visit(page, 'view=flame&folded=1&search=visit');
  expect(await text(page.locator('.matched .share'))).toBe(totalOf('visit'));
});

browserTest('a stack of a thousand frames scrolls to its end', async () => {
  const deep = `${'down:1 > '.repeat(1000)}bottom:1 x10`;
  const page = await open(
    await writePage('deep.html', { 'deep.prof': fileOf(drawStream(deep)) }),
    'view=flame',
  );
  await page.evaluate(`(async () => {
    const scroller = document.querySelector('.scroller');
    while (scroller.classList.contains('has-more')) {
      scroller.scrollTop = scroller.scrollHeight;
      await new Promise(requestAnimationFrame);
    }
  })()`);
  const { height } = (await page.locator('.scroller').boundingBox())!;
  expect((await tipAt(page, 0.5, height / ROW_HEIGHT - 1))[0]).toBe('bottom');
});

// Every view applies each filter, or says that it does not. A choice that leaves nothing has a way back.
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { formatState, type State, VIEWS } from '../../../src/viewer/state';
import { drawStream, fileOf } from '../../support/drawn';
import { pointAt } from './canvas';
import {
  browserTest,
  click,
  open,
  press,
  servicePage,
  stateOf,
  text,
  texts,
  visit,
  writePage,
} from './session';

const FILTERS: State[] = [
  { label: ['tenant=a'] },
  { kind: 'javascript' },
  { clock: 'cpu' },
  { from: 0.6 },
  { thread: 0 },
];

/** The figures of the view, and a sum over each of its pictures. Times and faded rows count as figures. */
const FIGURES = `[
  ...[...document.querySelectorAll('main :is(.share, .sample-list span, .stalls li:not(.outside) .when b)')].map((one) => one.textContent),
  ...[...document.querySelectorAll('.card canvas')].map((canvas) =>
    new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer).reduce((a, b) => a + b, 0)),
]`;

browserTest(
  'each filter changes each view’s figures, or else the view says why and claims nothing',
  async () => {
    const page = await open(await servicePage());
    const unapplied: string[] = [];
    for (const view of VIEWS) {
      await visit(page, `view=${view}`);
      const [whole, headline] = [
        await page.evaluate<string[]>(FIGURES),
        await text(page.locator('.headline')),
      ];
      for (const filter of FILTERS) {
        await visit(page, formatState({ view, ...filter }));
        const name = `${view} ${Object.keys(filter)[0]}`;
        if (await page.locator('[data-code=unapplied-filter], [data-code=whole-files]').count()) {
          unapplied.push(name);
          expect([name, await text(page.locator('.headline'))]).toEqual([name, headline]);
        } else if (!['calls thread', 'stalls thread'].includes(name)) {
          expect.soft(await page.evaluate(FIGURES), name).not.toEqual(whole);
        }
      }
    }
    expect(unapplied).toEqual([
      ...['stalls label', 'stalls kind', 'stalls clock'],
      ...['calls label', 'calls kind', 'calls clock', 'calls from'],
      'diff label',
    ]);
  },
);

browserTest('one label is never shown another’s waits', async () => {
  const page = await open(await servicePage());
  for (const range of ['', '&shortest=20000']) {
    await visit(page, `view=calls&label=["route=/health"]${range}`);
    expect(await text(page.locator('.waits'))).not.toMatch(/\d/);
    await click(page.getByRole('link', { name: 'See all the waits' }));
    expect(await text(page.locator('.waits'))).toMatch(/Running [\d.]+%/);
  }
});

const idle = `^ ${'- x1 idle\n'.repeat(300)}`;
const busy = (stack: string, ms: number, rest = '') =>
  `${stack} x1 ${rest}\n`.repeat(ms).replaceAll(' \n', '\n');
const TENANTS = [
  busy('load:1', 200),
  idle + busy('cart:1', 300, '{tenant=a}'),
  idle + busy('list:1', 100, '{tenant=b}'),
  idle,
].join('');
let written: Promise<string> | undefined;
const tenantsPage = () =>
  (written ??= writePage('tenants.html', { 'tenants.prof': fileOf(drawStream(TENANTS, { turns: true })) }));

browserTest('the timeline shows only the chosen label’s stacks', async () => {
  const page = await open(await tenantsPage(), 'view=timeline&label=["tenant=b"]');
  const names = [];
  for (const seconds of [0.65, 1.15]) {
    await pointAt(page, seconds / 1.5, 0);
    names.push(await text(page.locator('.tip code')));
  }
  expect(names).toEqual(['', 'list']);
});

browserTest(
  'Stalls counts as Findings does, and a stall’s links drop the filters that it ignores',
  async () => {
    const page = await open(await tenantsPage());
    expect(await text(page.getByRole('region', { name: 'Stalls' }))).toContain(
      '2 times for 50 ms or more: 398 ms in all',
    );
    await visit(page, 'view=stalls');
    expect(await text(page.locator('.heading p'))).toContain(
      '2 stalls of 50 ms or more, 398 ms in all, and 1 more at start-up',
    );
    await visit(page, 'view=stalls&from=1');
    expect(await texts(page.locator('.when b'))).toEqual(['99 ms', '299 ms', '199 ms']);

    await visit(page, 'view=stalls&label=["tenant=b"]&kind=gc');
    await click(page.locator('.when').first());
    await click(page.getByRole('link', { name: 'flame graph', exact: true }));
    expect(await text(page.locator('.headline'))).toMatch(/^300 samples/);
    await visit(page, 'view=stalls&label=["tenant=b"]');
    await click(page.locator('.stalls a.place').first());
    expect(await text(page.locator('.readout .share b'))).toBe('100%');
  },
);

async function typeRange(page: Page, what: string, from: string, to: string): Promise<string> {
  await page.getByLabel(`To ${what}`).fill(to);
  await press(page, 'Enter');
  await page.getByLabel(`From ${what}`).fill(from);
  await press(page, 'Enter');
  return text(page.getByRole('alert'));
}

browserTest('a range that cannot be is refused in words, and can be undone', async () => {
  const page = await open(await servicePage(), 'view=calls');
  const marked = () => page.locator('[aria-invalid=true]').count();
  expect(await typeRange(page, 'time', '0.9', '0.5')).toBe('The range must end after it starts. Undo');
  await click(page.getByRole('button', { name: 'Undo' }));
  expect([await marked(), await page.getByLabel('From time').inputValue()]).toEqual([0, '']);
  expect(await typeRange(page, 'time', '1e30', '1e31')).toMatch(/^The recording ends at/);
  expect(await typeRange(page, 'time', '-1', '1')).toBe('Type a number from 0 up. Undo');
  await click(page.getByRole('link', { name: 'Durations' }));
  await click(page.getByRole('radio', { name: 'Log' }));
  expect(await marked()).toBe(0);
  expect(await typeRange(page, 'duration', '1e30', '1e31')).toBe('No call can take that long. Undo');
});

browserTest('a choice that leaves nothing to show has a link back', async () => {
  const page = await open(await servicePage());
  const empties = ['shortest=1e33', 'shortest=1e9', 'shortest=20000&to=0.001', 'thread=7'].map(
    (one) => `view=calls&${one}`,
  );
  for (const address of [...empties, 'view=timeline&from=99', 'view=labels&label=["tenant=","route="]']) {
    await visit(page, address);
    await click(page.locator('.empty a, .chosen-calls > p a').first());
    expect([address, await texts(page.locator('.empty'))]).toEqual([address, []]);
    expect(formatState(await stateOf(page))).not.toBe(`#${address}`);
  }
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Selection } from '../../src/analysis/shares/selection';
import { treeOf } from '../../src/analysis/views/trees';
import { endsInBox } from '../../src/viewer/worker/flame/box-samples';
import { type Box, inverted, topDown } from '../../src/viewer/worker/flame/boxes';
import { forestOf, type ForestOptions, matchedHits } from '../../src/viewer/worker/flame/forest';
import { rowOfBox } from '../../src/viewer/flame/box-key';
import { itemAt, stepFrom } from '../../src/viewer/flame/layout';
import { layOut } from '../../src/viewer/worker/flame/lay-out';
import { wideMatch, zoomToSee } from '../../src/viewer/worker/flame/matches';
import { Rows } from '../../src/viewer/worker/rows';
import { stackChart, stacksByColumn } from '../../src/viewer/worker/flame/stack-chart';
import { draw } from '../support/drawn';

const FRAMES = ['a:1', 'a:2', 'b:1', 'c:1', 'fs:1@node:fs', 'net:1@node:net', 'builtin/map'];
const stacks = fc.array(
  fc.tuple(
    fc.array(fc.constantFrom(...FRAMES), { minLength: 1, maxLength: 7 }),
    fc.integer({ min: 1, max: 50 }),
  ),
  { minLength: 1 },
);
const seeded = { seed: 7, numRuns: 150 };
const nameOf = (frame: string) => frame.replace(/^builtin\/|:.*/g, '');

function graphOf(drawn: readonly [string[], number][], options: ForestOptions, grow = topDown) {
  const selection = new Selection(
    draw(drawn.map(([frames, weight]) => `${frames.join(' > ')} x${weight}`).join('\n')),
  );
  const rows = Rows.of(selection.data, 'function');
  const forest = forestOf(selection, rows, options);
  const root = grow(forest, selection.tally.samples);
  const hitsByPath: Record<string, number> = {};
  for (const pending = [...root.children]; pending.length > 0;) {
    const box = pending.pop()!;
    hitsByPath[box.path.map((key) => rows.subjects[rowOfBox(key)].function).join(' ')] = box.hits;
    pending.push(...box.children);
  }
  return { selection, rows, forest, root, hitsByPath };
}

test("the nodes at which a box's samples end hold exactly its hits", () => {
  fc.assert(
    fc.property(stacks, fc.boolean(), fc.boolean(), (drawn, folded, isInverted) => {
      const { selection, forest, root } = graphOf(drawn, { folded }, isInverted ? inverted : topDown);
      const boxes = [...root.children];
      for (const box of boxes) {
        const { ends } = endsInBox(forest, box, isInverted);
        const own = ends.map((node) => selection.totals[node + 1] - selection.totals[node]);
        expect(own.reduce((sum, hits) => sum + hits, 0)).toBe(box.hits);
        boxes.push(...box.children);
      }
    }),
    seeded,
  );
});

test.each(Object.entries({ topDown, inverted }))(
  'each box of %s has the samples whose stacks begin with its path',
  (_, grow) => {
    fc.assert(
      fc.property(stacks, (drawn) => {
        const expected: Record<string, number> = {};
        for (const [frames, weight] of drawn) {
          const names = (grow === inverted ? frames.toReversed() : frames).map(nameOf);
          for (const path of names.map((_, at) => names.slice(0, at + 1).join(' ')))
            expected[path] = (expected[path] ?? 0) + weight;
        }
        const { hitsByPath, forest, rows } = graphOf(drawn, { nodeFrames: true }, grow);
        expect(hitsByPath).toEqual(expected);
        const withA = drawn
          .filter(([frames]) => frames.map(nameOf).includes('a'))
          .reduce((sum, [, weight]) => sum + weight, 0);
        expect(
          matchedHits(
            forest,
            Uint8Array.from(rows.subjects, (label) => Number(label.function === 'a')),
          ),
        ).toBe(withA);
      }),
      seeded,
    );
  },
);

test.each(Object.entries({ topDown, inverted }))(
  'in %s, a search leads to a matching box that is drawn',
  (_, grow) => {
    fc.assert(
      fc.property(stacks, fc.boolean(), (drawn, folded) => {
        const { hitsByPath, forest, rows, root } = graphOf([...drawn, [['a:1'], 5000]], { folded }, grow);
        const isMatch = Uint8Array.from(rows.subjects, (label) => Number(label.function === 'c'));
        const box = wideMatch(forest, root, grow === inverted, isMatch);
        expect(box !== undefined).toBe(Object.keys(hitsByPath).some((path) => path.endsWith('c')));
        if (!box) return;
        expect(isMatch[rowOfBox(box.key)]).toBe(1);
        const row = layOut(root.follow(zoomToSee(box, root) ?? []), 300, 20)[box.depth];
        expect(row.map(({ item }) => item)).toContain(box);
      }),
      seeded,
    );
  },
);

test('Node’s frames that call one another are told by the first', () => {
  const { hitsByPath } = graphOf(
    [[['a:1', 'fs:1@node:fs', 'builtin/map', 'net:1@node:net', 'b:1', 'net:1@node:net'], 5]],
    {},
  );
  expect(Object.keys(hitsByPath).at(-1)).toBe('a fs map b net');
});

test('folded, the boxes hold every row of the terminal’s tree', () => {
  fc.assert(
    fc.property(stacks, fc.boolean(), (drawn, nodeFrames) => {
      const { selection, hitsByPath } = graphOf(drawn, { folded: true, nodeFrames });
      const path: (string | null)[] = [];
      for (const row of treeOf(selection, { minFraction: 0, nodeFrames })) {
        path.splice(row.depth, Infinity, row.function);
        expect(hitsByPath[path.join(' ')]).toBe(row.total.hits);
      }
    }),
    seeded,
  );
});

test('boxes lie under their callers, apart, as wide as their share, and where the pointer and keys find them', () => {
  fc.assert(
    fc.property(stacks, fc.nat(2), fc.integer({ min: 20, max: 900 }), (drawn, depth, width) => {
      const { root } = graphOf(drawn, {});
      let zoomed: Box = root;
      while (zoomed.depth < depth && zoomed.children.length > 0) zoomed = zoomed.children.at(-1)!;
      expect(root.follow([...zoomed.path, 9999])).toBe(zoomed);
      const layout = layOut(zoomed, width, 20);
      layout.forEach((row, index) =>
        row.forEach(({ item, left, width: wide }, at) => {
          expect(wide).toBeCloseTo(width * Math.min(1, item.hits / zoomed.hits));
          expect(left + wide).toBeLessThanOrEqual((row[at + 1]?.left ?? width) + 1e-9);
          expect(itemAt(layout, left + wide / 2, index)).toBe(item);
          expect(stepFrom(layout, item, index, 'ArrowUp')).toBe(item.parent);
          const below = layout[index + 1]?.find((one) => one.item.parent === item);
          expect(stepFrom(layout, item, index, 'ArrowDown')).toBe(below?.item);
        }),
      );
    }),
    seeded,
  );
});

test('the stack chart joins equal neighbours under equal callers, and is blank where no busy sample is near', () => {
  const each = (stack: string, kind = '') => `${stack} x1 ${kind}\n`.repeat(10);
  const data = draw(
    `${each('a:1 > c:1')}${each('a:2 > c:1')}${each('b:1 > c:1')}${each('-', 'idle')}${each('b:1')}b:1 x20`,
  );
  const rows = Rows.of(data, 'function');
  const columns = stacksByColumn(data.streams, data.streams[0].startedAt, [0.002, 0.072], 7);
  const drawn = stackChart(data, rows, columns, [0, 0.07], false).map((row) =>
    row.map(({ item, left, width }) => `${rows.subjects[rowOfBox(item.key)].function} ${left}+${width}`),
  );
  expect(drawn).toEqual([['a 0+2', 'b 2+1', 'b 4+1'], ['c 0+2', 'c 2+1']]); // prettier-ignore
});

test('children too narrow to draw are told together', () => {
  const { root } = graphOf(
    [
      [['a:1'], 900],
      [['b:1'], 60],
      [['c:1'], 40],
    ],
    {},
  );
  const [[top], drawn] = layOut(root, 40, 5);
  expect(drawn).toHaveLength(1);
  expect(top.rest).toEqual({ left: expect.closeTo(36), width: expect.closeTo(4), count: 2 });
});

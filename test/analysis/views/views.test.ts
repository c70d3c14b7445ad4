import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { RowSubject } from '../../../src/analysis/shares/grouping';
import { type SampleChoice, select } from '../../../src/analysis/shares/selection';
import { neighboursOf } from '../../../src/analysis/views/neighbours';
import { overviewOf } from '../../../src/analysis/views/overview';
import { randomSamplesOf } from '../../../src/analysis/views/random-samples';
import { treeOf } from '../../../src/analysis/views/trees';
import { viewOf } from '../../../src/analysis/views/views';
import { clopperPearson } from '../../../src/stats/share';
import { draw, drawStream, fileOf, read } from '../../support/drawn';
import { drawingOf, type Stacks, stacks } from '../random-stacks';

const functionOf = (frame: string) => frame.split(':')[0];
const siteName = (label: RowSubject) => `${label.function}:${label.line}`;
const selected = (drawn: Stacks, choice: SampleChoice = {}) => select(draw(drawingOf(drawn)), choice);
const always = (check: (drawn: Stacks) => void) =>
  fc.assert(fc.property(stacks, check), { seed: 1, numRuns: 100 });
const hitsBy = <Row>(rows: Row[], entry: (row: Row) => [string, number]) =>
  Object.fromEntries(rows.map(entry).filter(([, hits]) => hits > 0));

/** The oracle: each stack adds its weight once to each key that it names. */
function countBy(drawn: Stacks, keysOf: (frames: string[]) => string[]): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const { frames, weight } of drawn)
    for (const key of new Set(keysOf(frames))) sums[key] = (sums[key] ?? 0) + weight;
  return sums;
}

describe('against counting stacks one by one', () => {
  test.each([
    ['site', (frame: string) => frame, siteName],
    ['function', functionOf, (row: RowSubject) => `${row.function}`],
    [
      'line',
      (frame: string) => `/srv/${frame.replace(':', '.js:')}`,
      (row: RowSubject) => `${row.file}:${row.line}`,
    ],
    ['file', (frame: string) => `/srv/${functionOf(frame)}.js`, (row: RowSubject) => `${row.file}`],
    ['package', () => 'null', (row: RowSubject) => `${row.package}`],
  ] as const)('self and total by %s', (by, keyOf, nameOf) => {
    always((drawn) => {
      const rows = viewOf(selected(drawn), { by });
      expect(hitsBy(rows, (row) => [nameOf(row), row.total.hits])).toEqual(
        countBy(drawn, (frames) => frames.map(keyOf)),
      );
      expect(hitsBy(rows, (row) => [nameOf(row), row.self.hits])).toEqual(
        countBy(drawn, (frames) => frames.slice(-1).map(keyOf)),
      );
    });
  });

  test('contexts', () => {
    always((drawn) => {
      const contexts = viewOf(selected(drawn), { parents: 2 }).flatMap((row) =>
        row.contexts!.map((context) => ({
          name: [row.function, ...context.parents.map(siteName)].join(),
          ...context,
        })),
      );
      const contextOf = (frames: string[], frame: string) => {
        const first = frames.map(functionOf).indexOf(functionOf(frame));
        return [functionOf(frame), ...frames.slice(0, first).reverse().slice(0, 2)].join();
      };
      expect(hitsBy(contexts, (one) => [one.name, one.total.hits])).toEqual(
        countBy(drawn, (frames) => frames.map((frame) => contextOf(frames, frame))),
      );
      expect(hitsBy(contexts, (one) => [one.name, one.self.hits])).toEqual(
        countBy(drawn, (frames) => [contextOf(frames, frames.at(-1)!)]),
      );
    });
  });

  test.each([
    ['a', (frame?: string) => frame?.startsWith('a') === true],
    ['b.js:2:1', (frame?: string) => frame === 'b:2'],
  ])('callers and callees of %s', (pattern, matches) => {
    always((drawn) => {
      for (const [side, step] of [
        ['callers', 1],
        ['callees', -1],
      ] as const) {
        const { rows, total, noCaller } = neighboursOf(selected(drawn), side, pattern, { by: 'site' });
        expect(hitsBy(rows, (row) => [siteName(row), row.total.hits])).toEqual(
          countBy(drawn, (frames) =>
            frames.filter((frame, at) => !matches(frame) && matches(frames[at + step])),
          ),
        );
        expect(total.hits).toBe(countBy(drawn, (frames) => [`${frames.some(matches)}`]).true ?? 0);
        expect(noCaller.hits).toBe(countBy(drawn, (frames) => [`${matches(frames[0])}`]).true ?? 0);
      }
    });
  });

  test.each(['top-down', 'bottom-up'] as const)('the %s tree', (direction) => {
    always((drawn) => {
      const path: string[] = [];
      const rows = treeOf(selected(drawn), { direction, minFraction: 0 });
      const found = hitsBy(rows, (row) => {
        path.splice(row.depth, Infinity, row.function!);
        return [path.join(), row.total.hits];
      });
      const expected = countBy(drawn, (frames) => {
        const folded: string[] = [];
        for (const name of frames.map(functionOf))
          folded.splice(folded.includes(name) ? folded.indexOf(name) : folded.length, Infinity, name);
        if (direction === 'bottom-up') folded.reverse();
        return folded.map((_, at) => folded.slice(0, at + 1).join());
      });
      expect(found).toEqual(expected);
      expect(rows).toHaveLength(Object.keys(expected).length);
    });
  });

  test('focus and hide', () => {
    always((drawn) => {
      const rows = viewOf(selected(drawn, { focus: ['a'], hide: [/^[ab]$/] }), { by: 'site' });
      const left = (frames: string[]) => {
        const kept = frames.filter((frame) => !/^[ab]/.test(frame));
        return !frames.some((frame) => frame.startsWith('a'))
          ? []
          : kept.length > 0
            ? kept
            : frames.slice(0, 1);
      };
      expect(hitsBy(rows, (row) => [siteName(row), row.total.hits])).toEqual(countBy(drawn, left));
      expect(hitsBy(rows, (row) => [siteName(row), row.self.hits])).toEqual(
        countBy(drawn, (frames) => left(frames).slice(-1)),
      );
    });
  });
});

test('packages are told by their innermost node_modules, on any system', () => {
  const data = draw(
    String.raw`a:1 > b:1@/srv/node_modules/x/node_modules/@s/y/i.js > c:1@C:\p\node_modules\z\i.js > d:1@node:fs x1`,
  );
  expect(viewOf(select(data, {}), { by: 'package' }).map((row) => row.package)).toEqual([
    'node:',
    null,
    '@s/y',
    'z',
  ]);
});

test("Node's frames get rows on request, and are otherwise their caller's self time", () => {
  const selection = select(draw('load:1@node:main > a:1 > read:1@node:fs x5'), {});
  expect(viewOf(selection, {})).toMatchObject([{ function: 'a', self: { hits: 5 } }]);
  expect(treeOf(selection, { nodeFrames: true }).map((row) => row.function)).toEqual(['load', 'a', 'read']);
});

test("a callback's caller is the call that was handed it", () => {
  const { rows } = neighboursOf(select(draw('a:1 > builtin/ArrayMap > f:1 x5'), {}), 'callers', 'f');
  expect(rows.map(siteName)).toEqual(['a:1']);
});

test('an unknown position widens only the sites of its own function', () => {
  const selection = select(draw('main:1 > a:1 x400\nmain:2 > b:1 x400\nmain:2 > b x200'), {});
  const highEnds = (rows: (RowSubject & { total: { interval: number[] } })[]) =>
    Object.fromEntries(rows.map((row) => [siteName(row), row.total.interval[1]]));
  const [narrow, wide] = [400, 600].map((hits) => expect.closeTo(clopperPearson(hits, 1000)[1], 6) as number);
  expect(highEnds(viewOf(selection, { by: 'site' }))).toMatchObject({ 'a:1': narrow, 'b:1': wide });
  expect(highEnds(neighboursOf(selection, 'callers', 'a').rows)).toEqual({ 'main:1': narrow });
  expect(highEnds(neighboursOf(selection, 'callers', 'b.js:1').rows)).toEqual({ 'main:2': wide });
});

describe('filters', () => {
  const data = read(
    fileOf(
      drawStream(
        'a:1 x1000\nb:1 > gc/Scavenge x500 gc\nc:1@/srv/node_modules/db/c.js x500 native blocked\n- x2000 idle',
      ),
      drawStream('d:1 x100', { threadId: 1, startedAt: 1_700_000_001_200 }),
    ),
  );

  test.each<[SampleChoice, number]>([
    [{ to: 1 }, 1000],
    [{ from: 1, to: 1.4 }, 600],
    [{ thread: [1] }, 100],
    [{ pid: [10] }, 2100],
    [{ kind: ['gc', 'blocked'] }, 1000],
    [{ focus: ['db'] }, 500],
    [{ focus: ['/srv/a.js', 'd'] }, 1100],
    [{ focus: ['/^[AB]$/i'] }, 1500],
    [{ focus: ['Scavenge'], thread: [0] }, 500],
    [{ hide: ['a'] }, 2100],
  ])('%j keeps %d samples', (choice, samples) => {
    expect(select(data, choice).tally.samples).toBe(samples);
  });

  test('a speedup is then of the selection, and the idle share stays that of the thread', () => {
    expect(overviewOf(select(data, { kind: ['gc'], thread: [0] }))).toMatchObject({
      speedupOf: 'selected time',
      filteredOut: 1500,
      idleFraction: 0.5,
    });
  });

  test.each<SampleChoice>([{ focus: ['sr'] }, { hide: ['a.js:2'] }, { thread: [7] }, { from: 60 }])(
    '%j says that nothing matches',
    (choice) => {
      expect(select(data, choice).data.notices).toMatchObject([{ code: 'no-match' }]);
    },
  );
});

describe('random samples', () => {
  const selection = select(draw('a:1 > b:1 x9000\na:2 x1000\n- x50000 idle'), {});

  test('are picked by weight, among busy instants, and repeat with a seed', () => {
    const samples = randomSamplesOf(selection, { count: 1000, seed: 1 });
    const inB = samples.filter(({ frames }) => frames[0].function === 'b');
    // Over six standard deviations: a false alarm for under one seed in a hundred million.
    expect(Math.abs(inB.length - 900)).toBeLessThan(60);
    expect(inB[0].frames.map((frame) => [siteName(frame), frame.seenIn])).toEqual([
      ['b:1', inB.length],
      ['a:1', inB.length],
    ]);
    expect(randomSamplesOf(selection, { count: 1000, seed: 1 })).toEqual(samples);
  });

  test('are all there are, once each, when more are asked for', () => {
    const samples = randomSamplesOf(select(draw('a:1 x1\nb:1 x2'), {}), { count: 9 });
    expect(samples.map(({ frames }) => frames[0].function)).toEqual(['a', 'b', 'b']);
  });
});

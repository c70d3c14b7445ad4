// What keeps a report quick, and its memory bounded, when the program's sources are large.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveScript } from '../../src/sources/index';
import { LineTable } from '../../src/sources/line-table';
import { parseJavaScript, withinParsedLength } from '../../src/sources/parse';
import { lineLengths } from '../../src/wire/without-text';

test.each([
  ['an offset', (offset: number) => offset],
  ['a column', (offset: number) => ({ line: 1, column: offset + 1 })],
])('a site at %s that is said never to iterate does not, and saying so parses nothing', (_, positionOf) => {
  const source = 'for (const row of rows.map(f)) row?.cells.find(g).some(h) || map(row.filter, a. sort());';
  const script = resolveScript({
    name: '/a.js',
    sourceUrl: '',
    lineOffset: 0,
    columnOffset: 0,
    isEval: false,
    cwd: '/',
    source,
  });
  const sites = withinParsedLength(0, () =>
    Array.from(source, (_, offset) => script.site(positionOf(offset), { name: '' })),
  )!;
  const offsetsWhere = (holds: (site: (typeof sites)[number]) => boolean) =>
    sites.flatMap((site, offset) => (holds(site) ? offset : []));
  const iterating = ['map(f', 'find(', 'some('].map((text) => source.indexOf(text));
  expect(offsetsWhere((site) => site.callText()?.repetition === 'iterates')).toEqual(iterating);
  expect(offsetsWhere((site) => !site.neverIterates)).toEqual([...iterating, source.indexOf('filter')]);
});

test('work that needs more parsing than it is allowed has no result', () => {
  const parseTwice = () => [parseJavaScript('f();')?.type, parseJavaScript('g();')?.type];
  expect(withinParsedLength(8, parseTwice)).toEqual(['Program', 'Program']);
  expect(withinParsedLength(7, parseTwice)).toBeUndefined();
  expect(parseTwice()).toEqual(['Program', 'Program']);
});

test.each([[['a', '\n']], [['a', '\n', '\r', '\u2028', '\u2029']]])(
  'the lines of a text made of %j',
  (units) => {
    const extents = (table: LineTable) =>
      Array.from({ length: table.lineCount }, (_, line) => table.extentOf(line + 1));
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...units), maxLength: 200, size: 'max' }), (text) => {
        expect(extents(LineTable.ofText(text))).toEqual(extents(LineTable.ofLengths([...lineLengths(text)])));
      }),
      { seed: 1 },
    );
  },
);

import { expect, test } from 'vitest';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { Selection } from '../../../src/analysis/shares/selection';
import { type Chain, ChainFolder } from '../../../src/analysis/views/chains';
import { draw } from '../../support/drawn';

/** Each row as `caller [site] callee`, with `+n` for a recursion. */
function fold(drawing: string, { showsNode = false, top = 10 } = {}) {
  const data = draw(drawing);
  const name = (site: number) => `${data.functions[data.sites[site].function].name}:${data.sites[site].line}`;
  const tell = ({ callers, site, callees, recursion }: Chain) =>
    [
      ...callers.map(name),
      `[${name(site)}]`,
      ...callees.map(name),
      ...(recursion === null ? [] : [`+${recursion}`]),
    ].join(' ');
  const folder = new ChainFolder(new SiteTable(new Selection(data)), showsNode);
  const chains = folder.top(top);
  return { rows: chains.map(tell) };
}

test('a chain is one row, told by its deepest site', () => {
  expect(fold('z:1 > y:1 > x:1 > work:1 x60\nz:1 > y:1 > x:1 > work:2 x39\nz:2 x1').rows).toEqual([
    'z:1 y:1 [x:1]',
    '[work:1]',
    '[work:2]',
    '[z:2]',
  ]);
});

test("a chain into a package is told by the program's own site, and Node's frames stay out", () => {
  const drawing = 'load:1@node:main > main:1 > query:1@/srv/node_modules/db/index.js > read:1@node:fs x10';
  expect(fold(drawing).rows).toEqual(['[main:1] query:1']);
  expect(fold(drawing, { showsNode: true }).rows).toEqual(['load:1 [main:1] query:1 read:1']);
});

test("the profiler's own frames stay out", () => {
  expect(fold('main:1 > construct:1@/srv/node_modules/profiler/dist/a.js x10').rows).toEqual(['[main:1]']);
});

test('the callers of a shared helper keep their rows', () => {
  expect(fold('main:1 > work:1 x93\nmain:2 > work:1 x7').rows).toEqual(['[work:1]', '[main:1]', '[main:2]']);
});

test('a helper that calls what it is handed gets no row, unless that is mostly one function', () => {
  const relayed = 'm:1 > each:1 > f:1 x50\nm:2 > each:1 > g:1 x50';
  expect(fold(relayed).rows.join()).not.toContain('each');
  expect(fold(`${relayed}\nm:2 > each:1 > f:1 x80`).rows[0]).toBe('[each:1]');
});

test('sites with equal hits in different samples are not folded', () => {
  expect(fold('a:1 x50\nb:1 x50').rows).toEqual(['[a:1]', '[b:1]']);
});

test('a recursion is one row, and another recursion below it is another', () => {
  const walk = 'visit:1 > each:1 > visit:1 > each:1';
  const { rows } = fold(`
    a:1 > ${walk} > visit:1 > visit:2 > clone:1 > clone:1 > clone:2 x20
    b:1 > ${walk} > visit:1 > visit:2 > clone:1 > clone:1 > clone:3 x20
    a:1 > ${walk} > visit:3 x20
    b:1 > visit:1 > visit:4 x25`);
  expect(rows.filter((row) => row.includes('+'))).toEqual(['[visit:1] +1']);
  expect(rows).toContain('[visit:2] clone:1');
  expect(rows.join()).not.toContain('each:1');
});

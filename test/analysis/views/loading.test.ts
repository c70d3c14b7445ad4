import { expect, test } from 'vitest';
import { packagesLoadedBy } from '../../../src/analysis/findings/loaded-packages';
import { Selection } from '../../../src/analysis/shares/selection';
import { loadingOf } from '../../../src/analysis/views/loading';
import { draw } from '../../support/drawn';

const LOADER = 'load:1@node:internal/modules/cjs/loader';
const ENTRY = `${LOADER} > :1@/srv/main.js > ${LOADER}`;

function loading(drawing: string) {
  const data = draw(drawing);
  const { hits, imports } = loadingOf(new Selection(data));
  return [hits, ...imports.map(({ site, hits }) => `${data.sites[site].file} ${hits}`)];
}

test("loading has the top level of imported modules, under the program's innermost import", () => {
  expect(
    loading(`
      ${LOADER} > :2@/srv/main.js > work:1 x50
      ${ENTRY} > read:1@node:fs x5
      ${ENTRY} > :1@/srv/db.js > ${LOADER} > :1@/node_modules/a/a.js > table:1@/node_modules/a/a.js x20
      ${ENTRY} > :1@/srv/db.js > ${LOADER} > :2@/node_modules/a/a.js > ${LOADER} x25`),
  ).toEqual([50, '/srv/db.js 45', '/srv/main.js 5']);
});

test('a module that runs for most of the time is the program, and not loading', () => {
  expect(loading(`${ENTRY} x20\n${ENTRY} > :1@/srv/cli.js > work:1 x80`)).toEqual([20, '/srv/main.js 20']);
});

test('an import tells the packages that it loads, and a call tells none', () => {
  const data = draw(`
    plugins:1 > ${LOADER} > :1@/node_modules/a/a.js > ${LOADER} > :1@/node_modules/b/b.js x20
    plugins:1 > ${LOADER} > :1@/srv/own.js > ${LOADER} > :1@/node_modules/c/c.js x30
    plugins:1 > ${LOADER} > :2@/srv/own.js > called:1@/node_modules/d/d.js x40
    plugins:2 > lazy:1 > ${LOADER} > :1@/node_modules/e/e.js x10`);
  const loadsAt = (line: number) =>
    packagesLoadedBy(
      new Selection(data),
      data.sites.findIndex((site) => site.file === '/srv/plugins.js' && site.line === line),
    );
  expect(loadsAt(1)).toEqual([
    { package: 'c', hits: 30 },
    { package: 'a', hits: 20 },
  ]);
  expect(loadsAt(2)).toEqual([]);
});

import { describe, expect, test } from 'vitest';
import type { ProfileData } from '../../src/profile/model';
import { ask, type OptionsOf } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { Terminal } from '../../src/report/terminal';
import { draw, drawStream, fileOf, read } from '../support/drawn';
import { textReport } from '../support/printed';

const LOADER = 'load:1@node:internal/modules/cjs/loader';
const REQUIRE = `${LOADER} > :2@/srv/app.js > ${LOADER} > read:1@node:fs x1\n`.repeat(600);
const SET_UP = '^ setUp:1 x1\n'.repeat(50);
const REQUEST = '^ parserOnIncoming:1@node:_http_server > route:1 x1\n- x4 idle\n';
const MESSAGE = '^ onMessage:1 x1\n- x4 idle\n';
const WAIT = '- x500 idle\n';
const SERVER = REQUIRE + SET_UP + WAIT + REQUEST.repeat(350);

const found = (data: ProfileData, options: OptionsOf<'findings'> = {}) =>
  ask(new Reader(data), 'findings', options);
const placesOf = (data: ProfileData, options?: OptionsOf<'findings'>) =>
  found(data, options).findings.map(({ site }) => `${site.file}:${site.line}`);

describe('a server under load', () => {
  const data = draw(SERVER);

  test('has its start-up apart, up to the wait for its first request', () => {
    const { startup, findings, remarks } = found(data);
    expect(startup).toMatchObject({ durationMs: 649, hits: 650, fraction: 0.65, loadingHits: 600 });
    expect(startup?.imports).toMatchObject([{ file: '/srv/app.js', line: 2, hits: 600, fraction: 0.6 }]);
    expect(findings).toMatchObject([{ site: { function: 'route', hits: 350, fraction: 0.35 } }]);
    expect(remarks.map(({ code }) => code)).not.toContain('module-loading');
    expect(textReport(data, {}, new Terminal({ columns: 200 }))).toContain(
      'Start-up took 649 ms and 65% of the samples, and is in no finding.\nIts largest import: /srv/app.js:2:1 60%.',
    );
  });

  test('shows its start-up when that is asked for', () => {
    const to = found(data).startup?.endSeconds;
    expect(placesOf(data, { to })).toEqual(['/srv/app.js:2', '/srv/setUp.js:1']);
    expect(placesOf(data, { focus: ['app.js'] })).toEqual(['/srv/app.js:2']);
  });

  test('shares its start-up with the process that started it', () => {
    const launcher = drawStream(`${'launch:1 x1\n'.repeat(300)}- x3000 idle`, { pid: 9 });
    expect(placesOf(read(fileOf(launcher, drawStream(SERVER))))).toEqual(['/srv/route.js:1']);
  });

  test('still has a finding for what it loads while serving', () => {
    const lazy = `^ parserOnIncoming:1@node:_http_server > lazy:7 > ${LOADER} x1\n`.repeat(400);
    expect(placesOf(draw(SERVER + lazy))).toEqual(['/srv/lazy.js:7', '/srv/route.js:1']);
  });
});

test('a service that does not listen is told by its turns', () => {
  expect(placesOf(draw(REQUIRE + MESSAGE.repeat(500)))).toEqual(['/srv/onMessage.js:1']);
});

test.each([
  ['a script', REQUIRE + 'work:1 x100'],
  ['a script that then does some I/O', REQUIRE + MESSAGE.repeat(250)],
  ['a script that then waits', REQUIRE + '^ - x5000 idle\n^ done:1 x5'],
  ['a server with two requests', REQUIRE + (WAIT + REQUEST).repeat(2)],
])('%s has its import as the first finding', (_, drawing) => {
  const data = draw(drawing);
  expect(found(data).startup).toBeUndefined();
  expect(placesOf(data)[0]).toBe('/srv/app.js:2');
});

test('a recording that began under load has no start-up', () => {
  expect(found(draw(REQUEST.repeat(5) + REQUIRE + REQUEST.repeat(350))).startup).toBeUndefined();
});

test.each([
  ["many small modules of the program's", '/srv/app.js', (n: number) => `:${n}@/srv/routes.js > ${LOADER}`],
  ['a package, by a tool', '/node_modules/tool/run.js', (n: number) => `:${n % 20}1@/node_modules/big/a.js`],
])('an import of %s is one finding', (_, file, below) => {
  const lines = Array.from({ length: 200 }, (_, n) => `:2@${file} > ${LOADER} > ${below(n + 1)} x2`);
  const data = draw([...lines, `:2@${file} > ${LOADER} x200`, 'work:1 x300'].join('\n'));
  expect(placesOf(data)).toEqual([`${file}:2`, '/srv/work.js:1']);
});

// How much of a program's text a page holds.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffRuns } from '../../src/analysis/diff/diff';
import { runsIn } from '../../src/analysis/diff/runs';
import { flatten, modelsOf, restore } from '../../src/html/contents';
import { type PageText, withText } from '../../src/html/page-text';
import { partnersOf } from '../../src/html/partners';
import { LEFT_OUT, SourceText } from '../../src/html/source-lines';
import { FunctionKind } from '../../src/profile/records';
import { runCli, runNode, succeeded } from '../support/children';
import { fileOf, read } from '../support/drawn';
import { linkedProject, tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { plantedIn } from './pages';
import { PLANTED_PROGRAM, sampledScripts } from './planted';

const profileOf = (scripts: Record<string, string>) => read(fileOf(sampledScripts(scripts)));
const keptSites = (script: string) =>
  withText({ data: profileOf({ '/srv/app.js': script }) }, 'sampled lines').data.sites;
const keptText = (script: string) => keptSites(script)[0].fileText()!.replaceAll(LEFT_OUT, '~');
const html = async (cwd: string, ...args: string[]) =>
  plantedIn((await succeeded(runCli(['html', ...args, '-o', '-'], { cwd }))).stdout);

test.skipIf(!platformHasAddon)('no secret away from the samples of a real run is in its page', async () => {
  const cwd = linkedProject({
    ...PLANTED_PROGRAM,
    'api.cjs': `const profile = require('profiler').loadProfile('app.prof');
      profile.saveHtml('lines.html');
      profile.saveHtml('whole.html', { wholeFiles: true });`,
  });
  await succeeded(runCli(['run', '-o', 'app.prof', 'app.js'], { cwd }));
  const shown = 'eval file function literal minified next_line original same_line vm'.split(' ');
  const lines = await html(cwd, 'app.prof');
  expect(lines).toEqual(shown.map((name) => `SHOWN_${name}`));
  expect(await html(cwd, 'app.prof', '--before', 'app.prof')).toEqual(lines);
  expect(await html(cwd, 'app.prof', '--before', 'app.prof', '--no-sources')).toEqual([]);

  const whole = await html(cwd, 'app.prof', '--whole-files');
  const secrets = 'argument between eval file function left long_neighbour original pattern right vm';
  expect(whole).toEqual(expect.arrayContaining(secrets.split(' ').map((name) => `SECRET_${name}`)));
  await succeeded(runNode(['api.cjs'], { cwd }));
  const saved = ['lines.html', 'whole.html'].map((name) => plantedIn(readFileSync(join(cwd, name), 'utf8')));
  expect(saved).toEqual([lines, whole]);
});

test('a page holds only the calls of the side before, and no text of samples outside its range', async () => {
  const gap = '\n'.repeat(6);
  const cwd = tempFolder({
    'before.prof': fileOf(sampledScripts({ '/srv/app.js': `§f(SHOWN_before); // SECRET_beside_before` })),
    'after.prof': fileOf(sampledScripts({ '/srv/app.js': `§f(SECRET_early);${gap}§g(SHOWN_late);` })),
  });
  expect(await html(cwd, 'after.prof', '--from', '0.1s')).toEqual(['SHOWN_late']);
  expect(await html(cwd, 'after.prof', '--before', 'before.prof', '--whole-files')).toEqual([
    'SECRET_early',
    'SHOWN_before',
    'SHOWN_late',
  ]);
});

test('two lines are kept on each side, and the rest become gaps', () => {
  const text = keptSites('a;\n\nb;\nc;\nd;\n§hot();\ne;\nf;\ng;\n')[0].fileText()!;
  expect(text.replaceAll(LEFT_OUT, '~')).toBe('~\n\n~\nc;\nd;\nhot();\ne;\nf;\n~\n');
  const gaps = new SourceText(text).rows().filter(({ isGap }) => isGap);
  expect(gaps.map(({ first, last }) => [first, last])).toEqual([[1, 3], [9, 9]]); // prettier-ignore
});

test('a long line is cut around its samples, and never inside a character', () => {
  const side = `/*${'😀'.repeat(100)}*/`;
  expect(keptText(`${side} §hot();${side}`)).toBe(`~${'😀'.repeat(39)}*/ hot();/*${'😀'.repeat(36)}~`);
});

test('a comment that names a source map or an address is left out, even beside a sample', () => {
  expect(keptText('§hot(); //# sourceURL=https://me:pw@host/\n//# sourceMappingURL=data:,{}')).toBe(
    'hot(); ~\n~',
  );
});

test('the text of a call ends where the kept lines do', () => {
  const [long, short] = keptSites('§open(\n1,\n2,\n3,\n4);\n\n\n§close(\n1);');
  expect([long.text(), short.text()]).toEqual(['open(1, 2,…', 'close(1)']);
});

test('a regular expression keeps its pattern only if a sampled file has it as a literal', () => {
  const data = profileOf({ '/srv/app.js': 'const [A, B] = [/a+/, /long one/];\n\n\n\n§run();' });
  const patterns = ['/a+/', '/long…/', '/token/', '/other token/'];
  const functions = [
    ...data.functions,
    ...patterns.map((name) => ({ ...data.functions[0], kind: FunctionKind.regexp, name })),
  ];
  const namesWith = (text: PageText) =>
    withText({ data: { ...data, functions } }, text)
      .data.functions.slice(-4)
      .map(({ name }) => name);
  expect(namesWith('sampled lines')).toEqual(['/a+/', '/long…/', '/…/ #1', '/…/ #2']);
  expect(namesWith('none')).toEqual(['/…/ #1', '/…/ #2', '/…/ #3', '/…/ #4']);
  expect(namesWith('whole files')).toEqual(patterns);
});

test('a word is in the page if it is near a sample, and only then', () => {
  const line = fc.record({
    words: fc.constantFrom(0, 1, 3, 60),
    hot: fc.option(fc.nat(), { freq: 2 }),
    end: fc.constantFrom('\n', '\r\n', '\u2028'),
  });
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 14 }), (drawn) => {
      // Each word takes 10 characters.
      const wordAt = (row: number, at: number) => `w${String(1000 * row + at).padStart(5, '0')}`;
      const hotOf = ({ words, hot }: (typeof drawn)[0]) => (hot === null || words === 0 ? NaN : hot % words);
      const words = drawn.map((one, row) => Array.from({ length: one.words }, (_, at) => wordAt(row, at)));
      const script = drawn
        .map(
          (one, row) =>
            words[row].map((word, at) => `${at === hotOf(one) ? '§' : ''}${word}(); `).join('') + one.end,
        )
        .join('');
      fc.pre(script.includes('§'));
      const isNear = (row: number, at: number) =>
        drawn[row].words === 60
          ? at >= hotOf(drawn[row]) - 8 && at < hotOf(drawn[row]) + 8
          : drawn.some((other, hotRow) => hotOf(other) >= 0 && Math.abs(hotRow - row) <= 2);
      const sites = keptSites(script);
      const kept = sites[0].fileText()!;
      expect(kept.split(/\r?\n|\u2028/).map((text) => text.match(/w\d+/g) ?? [])).toEqual([
        ...words.map((inLine, row) => inLine.filter((_, at) => isNear(row, at))),
        [],
      ]);
      for (const site of sites) {
        const call = `${wordAt(site.line - 1, hotOf(drawn[site.line - 1]))}()`;
        expect([site.text(), kept.slice(site.extent()!.start, site.extent()!.end)]).toEqual([call, call]);
      }
    }),
    { seed: 11, numRuns: 150 },
  );
});

test.each<PageText>(['none', 'sampled lines', 'whole files'])(
  'with %s, the diff of a page pairs the sites that the terminal does',
  (text) => {
    // Equal calls far apart are told apart by the calls between them, which the page does not hold.
    const statement = fc.constantFrom(
      '§f();',
      'f();',
      '§g(1);',
      '§g(2);',
      '§h(() => {\n\n\n\nx;});',
      '\n\n\n\n\n',
    );
    const body = fc.array(statement, { maxLength: 5 }).map((lines) => lines.join('\n'));
    const side = fc.tuple(body, body, body, fc.boolean()).map(([top, first, second, isMoved]) => ({
      '/srv/a.js': `${top}\nfunction one() {${first}}\n${isMoved ? '' : `function two() {${second}}`}`,
      '/srv/b.js': `§main();${isMoved ? `function two() {${second}}` : ''}`,
    }));
    fc.assert(
      fc.property(side, side, (before, after) => {
        const data = profileOf(after);
        const runs = { before: runsIn(profileOf(before)), after: runsIn(data) };
        const given = { data, comparison: { runs } };
        const page = restore(flatten(withText(given, text), partnersOf(runs, modelsOf(given))));
        const [inPage, inTerminal] = [page.comparison!.runs, runs].map((sides) =>
          diffRuns(sides).sites.map((site) => ({ ...site, text: null })),
        );
        expect(inPage).toEqual(inTerminal);
      }),
      { seed: 3, numRuns: 60 },
    );
  },
);

// Scripts that ran with another text than their file has, and no source map.
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { resolveScript } from '../../src/sources/index';
import type { ResolvedSite, ScriptInput } from '../../src/sources/types';
import { lineLengthsOf, probeFrames, savedMap, scriptOf, summarize } from './probe';
import { ORIGINAL, ORIGINAL_SITES } from './shop-text';

const FILE = '/app/src/shop.ts';
const onDiskOf = (text: string, flags = {}) => ({
  isNewer: false,
  ownsMap: false,
  lineLengths: lineLengthsOf(text).concat(text.endsWith('\n') ? 0 : []),
  ...flags,
});

function sitesOf(ran: string, file: string, more: Partial<ScriptInput> = {}): ResolvedSite[] {
  const input = { name: FILE, originals: new Map([['', file]]), onDisk: onDiskOf(file), ...more };
  const script = resolveScript(scriptOf(ran, input));
  return probeFrames(ran).map(({ offset, fn }) => script.site(offset, fn));
}

const withoutText = (ran: string) => ({
  source: undefined,
  originals: undefined,
  lineLengths: lineLengthsOf(ran),
});
const placeOf = ({ file, line, column, mismatch }: ResolvedSite) => [`${file}:${line}:${column}`, mismatch];

describe('a site is matched to its file', () => {
  const tsc = (target: ts.ScriptTarget) =>
    ts.transpileModule(ORIGINAL, { compilerOptions: { target } }).outputText;
  test.each([
    ['tsc', () => tsc(ts.ScriptTarget.ES2022)],
    ['tsc for ES2015, which moves fields', () => tsc(ts.ScriptTarget.ES2015)],
    ['esbuild, on one line', () => transformSync(ORIGINAL, { loader: 'ts', minifyWhitespace: true }).code],
    [
      'a wrapper of several lines',
      () => `(function () {\n'use strict';\n${tsc(ts.ScriptTarget.ES2022)}\n})()`,
    ],
  ])('through %s', (_, compile) => {
    const sites = sitesOf(compile(), ORIGINAL);
    expect(sites.map(summarize)).toEqual(ORIGINAL_SITES);
    expect(new Set(sites.map(({ mismatch }) => mismatch))).toEqual(new Set(['rewritten']));
  });

  test('through a module runner, which renames imports and moves mocks to the top', () => {
    const file = `import load, { sum as add } from './lib';
      test('a', () => { add(1); load(); });
      vi.mock('./db', () => { add(1); });`;
    const ran = `const run = (_, fn) => fn(), vi = { mock: run }, test = run, imported = { sum: probe, default: probe };
      vi.mock("./db", () => {
        (0,imported.sum)(1);
      });
      (0,test)("a", () => {
        (0,imported.sum)(1);
        (0,imported.default)();
      });`;
    expect(sitesOf(ran, file).map(summarize)).toEqual(
      ['3:31 : add(1)', '2:25 : add(1)', '2:33 : load()'].map((site) => `${FILE}:${site}`),
    );
  });

  test('at an import, whose path the loader resolved', () => {
    const file = "import a from '@acme/db';\nimport b from './lib';\nimport c from '../c.js';\n";
    const paths = ['/node_modules/.pnpm/x/node_modules/@acme/db/dist/index.js', '/src/lib/index.ts', '/c.ts'];
    const imports = paths.map((path, n) => `const m${n} = __vite_ssr_import__("${path}");`);
    const sites = sitesOf(`const __vite_ssr_import__ = probe; ${imports.join('')}`, file);
    expect(sites.map((site) => site.callText()?.text)).toEqual(file.split(';\n').slice(0, -1));
  });

  test('by its order among calls that are alike', () => {
    const sites = sitesOf(
      '\n\n0; probe(1); probe(1);\nprobe(1);',
      'probe(1);\n// Again.\nprobe(1);\nprobe(1);\n',
    );
    expect(sites.map(({ line }) => line)).toEqual([1, 3, 4]);
  });

  test('from a line with no column', () => {
    const file = 'function f(n: number) {\n  return probe(n);\n}\n';
    const input = { name: FILE, originals: new Map([['', file]]) };
    const script = resolveScript(scriptOf('0;\n0;\nfunction f(n) {\n\treturn probe(n);\n}', input));
    const site = script.site({ line: 4, column: 0 }, { name: 'f', start: { line: 3, column: 11 } });
    expect([summarize(site), site.function.line]).toEqual([`${FILE}:2:0 f: return probe(n)`, 1]);
  });
});

describe('a site is marked as generated', () => {
  const file = 'const a = 1;\nprobe(a);\nprobe.last();\n';

  test('if the file lacks its call, or has fewer calls like it', () => {
    const ran = `var a;\nprobe.added();\nprobe(a);\nprobe(a);\nprobe.last();\n`;
    expect(sitesOf(ran, file).map(summarize)).toEqual([
      `${FILE} (generated):2:7 : probe.added()`,
      `${FILE} (generated):3:1 : probe(a)`,
      `${FILE} (generated):4:1 : probe(a)`,
      `${FILE}:3:7 : probe.last()`,
    ]);
  });

  test.each([
    ['the profile has no text', (ran: string) => withoutText(ran)],
    [
      'the lengths of its lines were left out too',
      (ran: string) => ({ ...withoutText(ran), onDisk: onDiskOf('') }),
    ],
    [
      'the file is in another language',
      () => ({ originals: new Map([['', 'a = 1\nprobe a\nif b then c\n']]) }),
    ],
  ])('if %s', (_, more) => {
    const ran = `'use strict';\n${file}`;
    expect(sitesOf(ran, file, more(ran)).map(placeOf)).toEqual([
      [`${FILE} (generated):3:1`, 'rewritten'],
      [`${FILE} (generated):4:7`, 'rewritten'],
    ]);
  });

  test('only on the lines that a wrapper moved or added', () => {
    const code = `probe(0);\n${file}`;
    expect(sitesOf(`(function () { ${code}probe(9); })()`, code).map(placeOf)).toEqual([
      [`${FILE} (generated):1:16`, 'rewritten'],
      [`${FILE}:3:1`, undefined],
      [`${FILE}:4:7`, undefined],
      [`${FILE} (generated):5:1`, undefined],
    ]);
  });
});

describe.each(['with', 'without'])('%s text, a site stays exact', (how) => {
  const code = 'const a = 1;\nprobe(a);\n';
  test.each<[string, string, string, Partial<ScriptInput>?]>([
    ['if a byte order mark was kept', `\ufeff${code}\n//# extra`, code],
    ['if a shebang was dropped', '\nprobe(0);\n', '#!/usr/bin/env node\nprobe(0);\n'],
    ['if CRLF became LF', code, code.replaceAll('\n', '\r\n')],
    ['if the last comment was dropped', code, `${code}//# sourceMappingURL=a.js.map\n`],
    ['if code was added to the end', `${code};void 0;\nvoid 1;`, code],
    [
      'in a wrapper that a column offset cancels',
      `(()=>{${code.trim()}})()`,
      code.trim(),
      { columnOffset: -6 },
    ],
    ['in a wrapper that a line offset cancels', `(()=>{\n${code}})()`, code, { lineOffset: -1 }],
    ['in a part of a larger file', code, `<p>\n<script>${code}</script>`, { lineOffset: 1, columnOffset: 8 }],
  ])('%s', (_, ran, file, offsets = {}) => {
    const sites = sitesOf(ran, file, { ...offsets, ...(how === 'without' && withoutText(ran)) });
    expect(sites.map(placeOf)).toEqual([
      [`${FILE}:${2 + Math.max(0, offsets.lineOffset ?? 0)}:1`, undefined],
    ]);
  });
});

test('a file that changed during the recording gives way to the text that ran', () => {
  const edited = '// New.\nprobe(2);\nprobe(3);\n';
  const [site] = sitesOf('probe(1);\nvoid 0;\n', edited, { onDisk: onDiskOf(edited, { isNewer: true }) });
  expect([summarize(site), site.mismatch]).toEqual([`${FILE}:1:1 : probe(1)`, 'edited']);
});

test("a loader's own map explains its changes, and a map that came with the file does not", () => {
  const map = savedMap({
    version: 3,
    sources: ['a.ts'],
    sourcesContent: ['a();\nb();'],
    mappings: 'AAAA;AACA',
  });
  const file = 'probe(1);\nvoid 0;\n';
  const placeWith = (ownsMap: boolean) =>
    sitesOf(`void 1;\n${file}`, file, { ...map, onDisk: onDiskOf(file, { ownsMap }) }).map(placeOf);
  expect(placeWith(false)).toEqual([['/app/dist/a.ts:2:1', undefined]]);
  expect(placeWith(true)).toEqual([[`${FILE}:1:1`, 'rewritten']]);
});

test('any two texts give a site whose extent lies in its file', () => {
  const piece = fc.constantFrom(
    'f(1);',
    'a.b;',
    '\n',
    'return 1;',
    'x = () => g();',
    'class A { y = f(1) }',
    '{',
    ' ',
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(
      text,
      text,
      fc.nat(60),
      fc.nat(60),
      fc.integer({ min: -2, max: 2 }),
      (ran, file, at, start, lineOffset) => {
        const script = resolveScript(scriptOf(ran, { lineOffset, originals: new Map([['', file]]) }));
        const site = script.site(at, { name: 'f', start, end: ran.length });
        expect(site.callText()?.end ?? 0).toBeLessThanOrEqual(script.textOf(site.file)?.length ?? 0);
      },
    ),
    { seed: 4, numRuns: 150 },
  );
});

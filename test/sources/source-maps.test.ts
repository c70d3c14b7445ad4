import { transformSync } from 'esbuild';
import fc from 'fast-check';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { resolveScript } from '../../src/sources/index';
import type { ScriptInput } from '../../src/sources/types';
import { lineLengthsOf, probeFrames, probeSites, savedMap, scriptOf, summarize } from './probe';
import { ORIGINAL, ORIGINAL_SITES } from './shop-text';

interface Build {
  readonly code: string;
  readonly map: Record<string, unknown>;
}

function tsc(target: ts.ScriptTarget, text = ORIGINAL): Build {
  const compilerOptions = { target, sourceMap: true, inlineSources: true, sourceRoot: '../src' };
  const { outputText, sourceMapText = '' } = ts.transpileModule(text, {
    fileName: 'shop.ts',
    compilerOptions,
  });
  return { code: outputText, map: JSON.parse(sourceMapText) as Build['map'] };
}

function minified(text = ORIGINAL): Build {
  const options = { loader: 'ts', minify: true, format: 'iife', sourcemap: true } as const;
  const { code, map } = transformSync(text, { ...options, sourcefile: '../src/shop.ts' });
  return { code, map: JSON.parse(map) as Build['map'] };
}

const { code, map } = minified();
const json = JSON.stringify(map);
const sitesWith = (more: Partial<ScriptInput>, source = code) => probeSites(source, more).map(summarize);

describe('a site has the same position, function and text', () => {
  test.each([
    ['tsc', () => tsc(ts.ScriptTarget.ES2022)],
    ['tsc for ES2015', () => tsc(ts.ScriptTarget.ES2015)],
    ['minified esbuild', () => minified()],
    [
      'tsc, from CRLF and a BOM',
      () => tsc(ts.ScriptTarget.ES2022, `\ufeff${ORIGINAL.replaceAll('\n', '\r\n')}`),
    ],
    ['esbuild, from CRLF and a BOM', () => minified(`\ufeff${ORIGINAL.replaceAll('\n', '\r\n')}`)],
  ])('through %s', (_, build) => {
    const built = build();
    expect(sitesWith(savedMap(built.map), built.code)).toEqual(ORIGINAL_SITES);
  });

  test.each([
    ['a BOM', `\ufeff${json}`],
    ['a guard line', `)]}'\r\n${json}`],
    ['a sourceRoot', { ...map, sourceRoot: '../src/', sources: ['shop.ts'] }],
    ['a sourceRoot before a slash', { ...map, sourceRoot: '/app/src', sources: ['/shop.ts'] }],
    [
      'a sourceRoot that its source repeats',
      { ...map, sourceRoot: '/app/src', sources: ['/app/src/shop.ts'] },
    ],
    ['backslashes', { ...map, sourceRoot: '..\\src\\', sources: ['.\\shop.ts'] }],
    ['a file: URL', { ...map, sourceRoot: '/ignored', sources: ['file:///app/src/shop.ts'] }],
  ])('from a map with %s', (_, variant) => {
    expect(sitesWith(savedMap(variant))).toEqual(ORIGINAL_SITES);
  });

  test('with the original saved apart from the map', () => {
    const originals = new Map([['../src/shop.ts', ORIGINAL]]);
    expect(sitesWith({ ...savedMap({ ...map, sourcesContent: [null] }), originals })).toEqual(ORIGINAL_SITES);
  });

  test.each([
    `;charset=utf-8;base64,${Buffer.from(json).toString('base64')}`,
    `,${encodeURIComponent(json)}`,
  ])('from inline map %#', (data) => {
    const decoy = '"//# sourceMappingURL=data:application/json;base64,e30=";';
    const source = `${code}${decoy}\n//# sourceMappingURL=data:application/json${data}\r\n${decoy}\n`;
    expect(sitesWith({ sourceMap: { status: 1, location: '', content: '' } }, source)).toEqual(
      ORIGINAL_SITES,
    );
  });

  test('from nested sections', () => {
    const inner = { version: 3, sections: [{ offset: { line: 0, column: 3 }, map }] };
    const sections = [
      { offset: { line: 0, column: 0 }, map: { version: 3, sources: ['other.ts'], mappings: 'AAAA;AACA' } },
      { offset: { line: 1, column: 2 }, map: inner },
    ];
    expect(sitesWith(savedMap({ version: 3, sections }), `0;\n0;00;${code}`)).toEqual(ORIGINAL_SITES);
  });

  test("inside Jest's wrapper and inside one that a column offset cancels", () => {
    const jest = `({"Object.<anonymous>":function(module,require){${code}\n}})["Object.<anonymous>"]();`;
    expect(sitesWith(savedMap(map), jest)).toEqual(ORIGINAL_SITES);
    expect(sitesWith({ ...savedMap(map), columnOffset: -7 }, `(()=>{ ${code}\n})()`)).toEqual(ORIGINAL_SITES);
  });
});

test('a function is named and placed alike with and without a position, and extents are in its file', () => {
  const script = resolveScript(scriptOf(code, savedMap(map)));
  const [{ offset, fn }] = probeFrames(code);
  const defined = { name: 'loadOrders', file: '/app/src/shop.ts', line: 2, column: 23 };
  const site = script.site(offset, fn);
  expect([script.function(fn), site.function]).toEqual([defined, defined]);
  expect(summarize(script.site(fn.start ?? 0, fn))).toBe(
    '/app/src/shop.ts:2:23 loadOrders: function loadOrders<T>(count: number): T',
  );
  expect(script.textOf(site.file)?.slice(site.callText()?.start, site.callText()?.end)).toBe(
    'probe<T>(count as number)',
  );
  expect(script.notices()).toEqual([]);
});

test.each([
  ['tsc', (text: string) => tsc(ts.ScriptTarget.ES2022, text)],
  ['minified esbuild', (text: string) => minified(text)],
])('the end of a return is that of the original, through %s', (_, build) => {
  const built = build(
    'export function total(cart: Cart) {\n  log(cart);\n  for (const a of b) {}\n  return cart.sum(1) + cart.tax;\n}',
  );
  const end = /\.tax;?/.exec(built.code)!;
  const site = resolveScript(scriptOf(built.code, savedMap(built.map))).site(end.index + end[0].length, {
    name: '',
  });
  expect(summarize(site)).toBe('/app/src/shop.ts:4:33 total: return cart.sum(1) + cart.tax');
});

test('an await that a bundler moved, and mapped to the variable that it replaced, is found by its operand', () => {
  const sourcesContent = ['const a = await f();\ng(a);'];
  const moved = { version: 3, sources: ['a.js'], sourcesContent, mappings: 'AACA,EAAE,MADc' };
  const site = resolveScript(scriptOf('g(await f());', savedMap(moved))).site(2, { name: '' });
  expect(summarize(site)).toBe('/app/dist/a.js:1:11 : await f()');
});

test('of several mappings for one position, the one that leads to a like expression counts', () => {
  const sourcesContent = ['return rows;\nload(1);'];
  const inlined = { version: 3, sources: ['a.js'], sourcesContent, mappings: 'AAAO,AACP' };
  expect(sitesWith(savedMap(inlined), 'probe(1)')).toEqual(['/app/dist/a.js:2:1 : load(1)']);
});

test('without sources, the map still gives the file, the line and a minified name', () => {
  const lineLengths = lineLengthsOf(code);
  const script = resolveScript(
    scriptOf(undefined, { ...savedMap({ ...map, sourcesContent: undefined }), lineLengths }),
  );
  const sites = probeFrames(code).map(({ offset, fn }) => script.site(offset, fn));
  expect(sites.map(({ line }) => line)).toEqual(ORIGINAL_SITES.map((site) => Number(site.split(':')[1])));
  expect(summarize(sites[0])).toBe('/app/src/shop.ts:3:10 loadOrders: undefined');
});

test('a line from a fallback engine is mapped only if it stands for one original line', () => {
  const built = tsc(ts.ScriptTarget.ES2022);
  const line = built.code.split('\n').findIndex((text) => text.includes('.filter(8)')) + 1;
  const site = resolveScript(scriptOf(built.code, savedMap(built.map))).site(
    { line, column: 0 },
    { name: '' },
  );
  expect(summarize(site)).toBe('/app/src/shop.ts:17:0 : .filter(8)');
  const oneLine = resolveScript(scriptOf(code, savedMap(map))).site({ line: 1, column: 0 }, { name: '' });
  expect(oneLine.line).toBe(0);
});

test('code that the map leaves out keeps its generated position, apart from an original of the same path', () => {
  const source = 'a();function helper(){probe()}helper()';
  const own = { version: 3, sources: ['main.js'], sourcesContent: ['a();'], mappings: 'AAAA,CAAC' };
  expect(sitesWith(savedMap(own), source.replace('a()', '0;0'))).toEqual([
    '/app/dist/main.js (generated):1:23 helper: probe()',
  ]);
});

test.each([
  ['0||probe.push(1)', '!full && list.push(size(1));', '1:15 : list.push(size(1))'],
  ['0||probe.push(1)', '!a.push(0) && b.push(1);', '1:1 : !a.push(0) && b.push(1)'],
  ['0,probe(1)', '<p>{name(1)}</p>;', '1:1 : <p>{name(1)}</p>'],
  ['probe(1)', 'new Error(1);', '1:1 : new Error(1)'],
])('%s, which a minifier made of %s and mapped only at its start, is %s', (source, original, site) => {
  const coarse = { version: 3, sources: ['a.js'], sourcesContent: [original], mappings: 'AAAA' };
  expect(sitesWith(savedMap(coarse), source)).toEqual([`/app/dist/a.js:${site}`]);
});

test("a compiler's helper is not taken for the call that it feeds", () => {
  const helped = { version: 3, sources: ['a.js'], sourcesContent: ['[...a].sort()'], mappings: 'AAAA,SAAO' };
  expect(sitesWith(savedMap(helped), 'probe(1).sort()').map((site) => site.split(' ')[0])).toEqual([
    '/app/dist/a.js:1:1',
    '/app/dist/a.js:1:8',
  ]);
});

describe('a function that a minifier moved and left unmapped', () => {
  const moved = 'function pay(card) {\n  const total = probe.sum(card);\n  probe.charge(total);\n}\n';
  const source = '0;(function(t){probe.charge(probe.sum(t))})()';
  const mapOf = (more: string) =>
    savedMap({
      version: 3,
      sources: ['a.js'],
      sourcesContent: [`0; pay();\n${moved}${more}`],
      mappings: 'AAAA,EAAG',
    });

  test('is found by its calls, and the reader is told', () => {
    const script = resolveScript(scriptOf(source, mapOf('')));
    expect(probeFrames(source).map(({ offset, fn }) => summarize(script.site(offset, fn)))).toEqual([
      '/app/dist/a.js:3:23 pay: probe.sum(card)',
      '/app/dist/a.js:4:9 pay: probe.charge(total)',
    ]);
    expect(script.notices()).toEqual([expect.stringContaining('matched to their originals')]);
  });

  test('keeps its generated position if two originals fit', () => {
    expect(sitesWith(mapOf(moved.replace('pay', 'refund')), source)).toEqual([
      '/app/dist/main.js:1:35 : probe.sum(t)',
      '/app/dist/main.js:1:22 : probe.charge(probe.sum(t))',
    ]);
  });
});

test("the call of a bundle's wrapper is not taken for the last statement in it", () => {
  const site = resolveScript(scriptOf(code, savedMap(map))).site(code.lastIndexOf('('), {
    name: '',
    start: 0,
    end: code.length,
  });
  expect(site.file).toBe('/app/dist/main.js');
});

test('an original in another language gives its line', () => {
  const coffee = {
    version: 3,
    sources: ['a.coffee'],
    sourcesContent: ['# why\n  probe x for x in xs'],
    mappings: 'AACA',
  };
  expect(sitesWith(savedMap(coffee), 'probe(1)')).toEqual(['/app/dist/a.coffee:2:1 : probe x for x in xs']);
});

test.each([
  ['webpack://shop/./src/a.ts', '/srv/shop/public/js/main.js', '/', '/srv/shop/src/a.ts'],
  ['webpack://@acme/shop/./src/a.ts?1f2e', '/srv/api/dist/js/main.js', '/srv', '/srv/api/src/a.ts'],
  ['webpack:///./src/a.ts', '/srv/api/dist/main.js', '/srv/api/dist', '/srv/api/src/a.ts'],
  ['webpack:///../lib/a.ts', '/srv/api/bundles/main.js', '/srv/api', '/srv/lib/a.ts'],
  ['webpack://shop/webpack/bootstrap', '/srv/main.js', '/srv', 'webpack:webpack/bootstrap'],
  ['turbopack:///[project]/app/[id]/a.ts', '/app/.next/server/chunks/1.js', '/app', '/app/app/[id]/a.ts'],
  ['turbopack://[project]/apps/web/a.ts', '/repo/apps/web/.next/server/1.js', '/', '/repo/apps/web/a.ts'],
  ['turbopack:///[turbopack]/runtime.ts', '/app/.next/1.js', '/app', 'turbopack:[turbopack]/runtime.ts'],
  ['..\\src\\a.ts', 'C:\\srv\\dist\\main.js', 'C:\\', 'C:\\srv\\src\\a.ts'],
  ['../src/my%20a.ts', '/srv/dist/main.js', '/', '/srv/src/my a.ts'],
  ['../src/a.ts', 'C:\\srv\\dist\\main.js', 'C:\\', 'C:\\srv\\src\\a.ts'],
  ['src/a.ts', 'evalmachine.<anonymous>', '/srv', '/srv/src/a.ts'],
])('the source %s of %s, run in %s, is %s', (entry, name, cwd, file) => {
  const input = scriptOf('f()', {
    name,
    cwd,
    ...savedMap({ version: 3, sources: [entry], mappings: 'AAAA' }, ''),
  });
  expect(resolveScript(input).site(0, { name: '' }).file).toBe(file);
});

describe('a map that cannot be used', () => {
  const plain = { version: 3, sources: ['a.ts'], mappings: 'AAAA' };
  test.each([
    [
      'it does not exist',
      { sourceMap: { status: 2, location: '/app/dist/main.js.map', content: 'it does not exist' } },
    ],
    ['it is not valid JSON', savedMap(json.slice(0, 99))],
    ['it is not a version 3 source map', savedMap('null')],
    ['it lacks its mappings or sources', savedMap({ ...plain, sources: 'a.ts' })],
    ['its mappings are not valid', savedMap({ ...plain, mappings: 'AA!A' })],
    ['its mappings name sources that it does not list', savedMap({ ...plain, mappings: 'ACAA' })],
    ['it has over 10 million mappings', savedMap({ ...plain, mappings: ';'.repeat(10_000_001) })],
    [
      'a section lacks its map or offset',
      savedMap({ version: 3, sections: [{ offset: { line: -1 }, map: plain }] }),
    ],
    [
      'it has more lines than the script, so it is from another build',
      savedMap({ version: 3, sections: [{ offset: { line: 2 ** 40, column: 0 }, map: plain }] }),
    ],
  ])('is reported when %s', (reason, more) => {
    const script = resolveScript(scriptOf('\n f(1)', more));
    expect(summarize(script.site(2, { name: 'g' }))).toBe('/app/dist/main.js:2:2 g: f(1)');
    expect(script.notices()).toEqual([
      `The source map of /app/dist/main.js (/app/dist/main.js.map) was not used, as ${reason}. Its positions are those of the generated code.`,
    ]);
  });

  test('as V8 ignored its comment and it was not saved, is reported', () => {
    const script = resolveScript(scriptOf('f(1)\n//# sourceMappingURL=my app.js.map\n'));
    expect(script.notices()).toEqual([
      expect.stringContaining('the comment that names it could not be followed'),
    ]);
  });

  test('for text, as the original has changed, is reported too', () => {
    const script = resolveScript(scriptOf(code, savedMap({ ...map, sourcesContent: ['gone();'] })));
    const [{ offset, fn }] = probeFrames(code);
    expect(summarize(script.site(offset, fn))).toBe('/app/src/shop.ts:3:10 loadOrders: undefined');
    expect(script.notices()).toEqual([expect.stringContaining('points outside /app/src/shop.ts')]);
  });

  test('never throws, whatever it holds', () => {
    const mappings = fc.string({ unit: fc.constantFrom(...'AAAACDEFgh/+,,;'), maxLength: 60 });
    const field = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.array(fc.webPath()), mappings);
    const changes = fc.dictionary(fc.constantFrom(...Object.keys(map), 'sections', 'sourceRoot'), field, {
      maxKeys: 2,
    });
    fc.assert(
      fc.property(
        changes,
        fc.option(mappings),
        fc.nat(code.length),
        fc.nat(code.length),
        (changed, noise, at, start) => {
          const script = resolveScript(
            scriptOf(code, savedMap({ ...map, mappings: noise ?? map.mappings, ...changed })),
          );
          const site = script.site(at, { name: 'f', start, end: code.length });
          expect(site.callText()?.end ?? 0).toBeLessThanOrEqual(script.textOf(site.file)?.length ?? 0);
          expect(
            [site.line, site.column, site.function.line].every((n) => Number.isInteger(n) && n >= 0),
          ).toBe(true);
        },
      ),
      { seed: 3, numRuns: 500 },
    );
  });
});

describe('a script whose types Node blanked', () => {
  const source = 'probe   (1     );\n\n//# sourceURL=/app/a.ts';
  const sitesOf = (text: string) => {
    const script = resolveScript(scriptOf(source, { name: '/app/a.ts', originals: new Map([['', text]]) }));
    return summarize(script.site(0, { name: '' }));
  };

  test('shows its original text', () => {
    expect(sitesOf('probe<T>(1 as T);')).toBe('/app/a.ts:1:1 : probe<T>(1 as T)');
  });

  test('shows what ran if the file has changed', () => {
    expect(sitesOf('other<T>(1 as T);')).toBe('/app/a.ts (generated):1:1 : probe   (1     )');
  });
});

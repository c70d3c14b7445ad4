import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resolveScript } from '../../src/sources/index';
import type { ScriptInput } from '../../src/sources/types';
import { lineLengthsOf, probeFrames, scriptOf } from './probe';

describe('lines and columns', () => {
  test('are those of Error.stack, with or without the source', () => {
    const piece = fc.constantFrom(
      'probe();',
      '\n',
      '\r\n',
      '\r',
      '\u2028',
      '\u2029',
      '\t',
      '"😀é";',
      '/*\n*/',
    );
    const offset = fc.integer({ min: -3, max: 20 });
    fc.assert(
      fc.property(
        fc.array(piece),
        offset,
        offset,
        fc.boolean(),
        (pieces, lineOffset, columnOffset, labelled) => {
          const source = `${pieces.join('')}probe()${labelled ? '\n//# sourceURL=label' : ''}`;
          const common = { lineOffset, columnOffset, sourceUrl: labelled ? 'label' : '' };
          const scripts = [
            resolveScript(scriptOf(source, common)),
            resolveScript(scriptOf(undefined, { ...common, lineLengths: lineLengthsOf(source) })),
          ];
          for (const { offset, fn, line, column } of probeFrames(source, { lineOffset, columnOffset })) {
            const expected = { line: line ?? 0, column: line === null ? 0 : (column ?? 0) };
            for (const script of scripts) expect(script.site(offset, fn)).toMatchObject(expected);
          }
        },
      ),
      { seed: 1, numRuns: 60 },
    );
  });

  test('are unknown where nothing says where the lines are, or past the end', () => {
    const unknown = { file: '/app/dist/main.js', line: 0, column: 0 };
    expect(resolveScript(scriptOf(undefined)).site(0, { name: 'f' })).toMatchObject(unknown);
    expect(resolveScript(scriptOf('f()')).site(4, { name: 'f' })).toMatchObject(unknown);
    expect(resolveScript(scriptOf('f()')).function({ name: 'f' })).toEqual({ ...unknown, name: 'f' });
  });

  test("from a fallback engine are kept, and find their text through the script's offsets", () => {
    const script = resolveScript(scriptOf('a(b(1));\n  c(); d();\n', { lineOffset: 10, columnOffset: 5 }));
    const exact = script.site({ line: 11, column: 8 }, { name: '' });
    expect([exact.line, exact.column, exact.callText()?.text]).toEqual([11, 8, 'b(1)']);
    const lineOnly = script.site({ line: 12, column: 0 }, { name: '' });
    expect([lineOnly.line, lineOnly.column, lineOnly.callText()?.text]).toEqual([12, 0, 'c(); d()']);
  });
});

describe("a script's file", () => {
  const fileOf = (more: Partial<ScriptInput>, source = 'f()') => resolveScript(scriptOf(source, more)).file;

  test.each([
    ['/app/50%25 #1?.js', '/app/50%25 #1?.js'],
    ['file:///app/my%20caf%C3%A9.mjs?v=2#x', '/app/my café.mjs'],
    ['file://localhost/app/100%.mjs', '/app/100%.mjs'],
    ['file:///C:/app/a.mjs', 'C:\\app\\a.mjs'],
    ['file://server/share/a.mjs', '\\\\server\\share\\a.mjs'],
    ['node:internal/timers', 'node:internal/timers'],
    ['template.ejs', 'template.ejs'],
    ['[eval]', '[eval]'],
  ])('%s is %s', (name, file) => {
    expect(fileOf({ name })).toBe(file);
  });

  test('is its sourceURL if it has one', () => {
    expect(fileOf({ sourceUrl: 'file:///app/a.ts' })).toBe('/app/a.ts');
    expect(fileOf({ name: '', isEval: true, sourceUrl: 'rules' })).toBe('rules');
  });

  test.each([
    [{ name: '', isEval: true, evalCaller: 'compile' }, /^\[eval in compile\]#[\da-f]{8}$/],
    [{ name: '', isEval: true }, /^\[eval\]#[\da-f]{8}$/],
    [{ name: '' }, /^\[script\]#[\da-f]{8}$/],
    [{ name: 'evalmachine.<anonymous>' }, /^evalmachine\.<anonymous>#[\da-f]{8}$/],
    [{ name: '[worker eval]' }, /^\[worker eval\]#[\da-f]{8}$/],
    [{ name: 'data:text/javascript,f()' }, /^\[data URL\]#[\da-f]{8}$/],
  ])('tells apart the scripts that share %j', (more, pattern) => {
    expect(fileOf(more)).toMatch(pattern);
    expect(fileOf(more)).toBe(fileOf({ ...more, cwd: '/elsewhere' }));
    expect(fileOf(more)).not.toBe(fileOf(more, 'g()'));
  });
});

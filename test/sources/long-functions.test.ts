import { createRequire } from 'node:module';
import type * as Babel from '@babel/parser';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ScriptSyntax } from '../../src/sources/script-syntax';

test('all the sites of a long function are found without parsing the functions in it', () => {
  const filler = 'other(1);'.repeat(300);
  const blocks = (n: number) => `
    function inner${n}(a = f(1)) { ${filler} }
    const arrow${n} = () => { ${filler} };
    const table${n} = { method() { ${filler} }, row: site(${n}, 0) };
    if (ready(${n})) { site(${n}, 1); }
    for await (const item of list()) { site(${n}, 2); }`;
  const source = Array.from({ length: 30 }, (_, n) => blocks(n)).join('');
  const parse = vi.spyOn(createRequire(__filename)('@babel/parser') as typeof Babel, 'parse');
  onTestFinished(() => parse.mockRestore());

  const syntax = new ScriptSyntax(source);
  for (const { index, 0: call } of source.matchAll(/site\(.*?\)/g))
    expect(syntax.indexAt(index)?.textAt(source, index)?.text).toBe(call);
  expect(parse.mock.calls.map(([text]) => text.length < source.length / 20)).toEqual([true, true]);
});

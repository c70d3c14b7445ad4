import { expect, test } from 'vitest';
import { cachingResolver } from '../../src/push/script-cache';
import type { ScriptInput } from '../../src/sources/types';

function mapped(original: string): ScriptInput {
  const content = JSON.stringify({ version: 3, sources: [original], names: [], mappings: 'AAAA' });
  const place = {
    name: '/srv/a.js',
    sourceUrl: '',
    lineOffset: 0,
    columnOffset: 0,
    isEval: false,
    cwd: '/srv',
  };
  return { ...place, source: 'work();', sourceMap: { status: 0, location: '/srv/a.js.map', content } };
}

test('a mapped script is resolved once, until it changes or is crowded out', () => {
  // Room for two of them.
  const resolve = cachingResolver(160);
  const [a, b] = [resolve(mapped('a.ts')), resolve(mapped('b.ts'))];
  expect([a, b].map((script) => script.site(0, { name: 'f' }).file)).toEqual(['/srv/a.ts', '/srv/b.ts']);
  expect(resolve(mapped('a.ts'))).toBe(a);
  resolve(mapped('c.ts'));
  expect(resolve(mapped('a.ts'))).toBe(a);
  expect(resolve(mapped('b.ts'))).not.toBe(b);
});

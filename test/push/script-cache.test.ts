import { expect, test, vi } from 'vitest';
import { ScriptCache } from '../../src/push/script-cache';
import { resolveScript } from '../../src/sources/index';

function get(cache: ScriptCache, name: string, source = 'work();') {
  const input = { name, source, sourceUrl: '', lineOffset: 0, columnOffset: 0, isEval: false, cwd: '/srv' };
  const contents = [Buffer.from(source)];
  return cache.get(name, contents, () => ({ input, contents, resolved: resolveScript(input) }));
}

test('a script is read once, until it changes or is crowded out', () => {
  const cache = new ScriptCache(2 * 'work();'.length);
  const [a, b] = [get(cache, 'a.js'), get(cache, 'b.js')];
  expect(get(cache, 'a.js')).toBe(a);
  get(cache, 'c.js');
  expect(get(cache, 'a.js')).toBe(a);
  expect(get(cache, 'b.js')).not.toBe(b);
  expect(get(cache, 'a.js', 'rest();').input.source).toBe('rest();');
});

test('only the scripts that have gone unused are dropped', ({ onTestFinished }) => {
  const now = vi.spyOn(Date, 'now').mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  const cache = new ScriptCache();
  const [busy, startUp] = [get(cache, 'busy.js'), get(cache, 'start-up.js')];
  now.mockReturnValue(30_000);
  get(cache, 'busy.js');
  cache.dropUnusedFor(25_000);
  expect(get(cache, 'busy.js')).toBe(busy);
  expect(get(cache, 'start-up.js')).not.toBe(startUp);
});

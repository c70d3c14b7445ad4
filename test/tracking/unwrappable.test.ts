import { runInNewContext } from 'node:vm';
import { transformSync } from 'esbuild';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import type { AnyFunction } from '../../src/base/any-function';
import { whyNotWrappable } from '../../src/tracking/unwrappable';
import { countsIn, sampled } from './support';

const COUNTER = 'class A { static #count = 0; static next() { return ++this.#count; } }';
const obstacleIn = (source: string) => whyNotWrappable(runInNewContext(`${source}; A`) as AnyFunction);

describe('a function that a wrapper would break', () => {
  test.each([
    COUNTER,
    'class A { static #make() {} static get one() { return this.#make(); } }',
    'class A { static #brand; static is(other) { return #brand in other; } }',
    transformSync(COUNTER, { target: 'es2020' }).code,
    ts.transpile(COUNTER, { target: ts.ScriptTarget.ES2020 }),
  ])('is told by its static private members (%#)', (source) => {
    expect(obstacleIn(source)).toContain('static private members');
  });

  test.each(['function A() { return A.caller; }', 'var A = function () { return arguments.callee.caller; }'])(
    'is told by its use of its caller: %s',
    (source) => {
      expect(obstacleIn(source)).toContain('`caller`');
    },
  );

  test.each([
    'class A { static #count = 0; static next() { return ++A.#count; } }',
    'class A { #size = 0; static #most = 1; get size() { return this.#size; } }',
    'function A(request) { return request.caller; }',
  ])('is not seen in: %s', (source) => {
    expect(obstacleIn(source)).toBeUndefined();
  });

  test('runs as it is, and track says why, once', async () => {
    const { stderr, data } = await sampled(`${COUNTER}
      assert.equal(track('counter', A).next(), 1);
      assert.equal(track('counter', A), A);
      function asks() { return asks.caller; }
      (function outer() { assert.equal(track('asks', asks)(), outer); })();
      track('other', () => {})();`);
    expect(stderr.match(/counter is not tracked: .*static private/g)).toHaveLength(1);
    expect(stderr).toContain('asks is not tracked: it reads its `caller`');
    expect(countsIn(data.streams[0])).toEqual({ other: 1 });
  });
});

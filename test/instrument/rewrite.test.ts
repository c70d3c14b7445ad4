import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { installRuntime } from '../../src/instrument/runtime';
import { fileMatcher, type FunctionTarget, parseTarget } from '../../src/instrument/target';
import { MapStatus } from '../../src/profile/records';
import { resolveScript } from '../../src/sources/index';
import { TargetStatus } from '../../src/wire/side-stream';
import { evaluate, rewritten } from './rewriting';

const tracked = new Map<string, number>();

// Test files share their modules, so those that hold the mock are loaded afresh and dropped afterwards.
vi.hoisted(() => vi.resetModules());
afterAll(() => {
  vi.doUnmock('../../src/instrument/body-call');
  vi.resetModules();
});

// The real runtime, which also counts the calls that reach their end.
vi.mock('../../src/instrument/body-call', async (original) => {
  const { BodyCall } = await original<typeof import('../../src/instrument/body-call')>();
  class Counted extends BodyCall {
    constructor(
      private readonly name: string,
      isAsync: boolean,
    ) {
      super(name, isAsync);
    }

    override end(self?: unknown): void {
      tracked.set(this.name, (tracked.get(this.name) ?? 0) + 1);
      super.end(self);
    }
  }
  return { BodyCall: Counted };
});

beforeAll(installRuntime);

interface Shape {
  readonly name: string;
  readonly prefix: string;
  readonly params: string;
  readonly body: string;
}

/** Each gives the definition, the target, and the expression that reaches the function. */
const FORMS: ((shape: Shape) => [string, string, string])[] = [
  ({ name, prefix, params, body }) => [`${prefix}function ${name}(${params}) ${body}`, name, name],
  ({ name, prefix, params, body }) => [`const ${name} = ${prefix}(${params}) => ${body}`, name, name],
  ({ name, prefix, params, body }) => [`var ${name} = ${prefix}function (${params}) ${body};`, name, name],
  ({ name, prefix, params, body }) => [
    `let ${name} = ${prefix}function own(${params}) ${body.replace(`${name}(`, 'own(')};`,
    name,
    name,
  ],
  ({ name, prefix, params, body }) => [
    `exports.${name} = ${prefix}function (${params}) ${body};`,
    name,
    `exports.${name}`,
  ],
  ({ name, prefix, params, body }) => [
    `const o${name} = { __proto__: { up: 1 }, ${prefix}${name}(${params}) ${body}, up() { return super.up } };`,
    `o${name}.${name}`,
    `o${name}.${name}`,
  ],
  ({ name, prefix, params, body }) => [
    `class C${name}{static early = this.${name};static ${prefix}${name}(${params}) ${body}}`,
    `C${name}.${name}`,
    `C${name}.early`,
  ],
  ({ name, prefix, params, body }) => [
    `class C${name} extends Object { ${prefix}${name}(${params}) ${body} }`,
    name,
    `new C${name}().${name}`,
  ],
  ({ name, prefix, params, body }) => [
    `class C${name} { ${name} = ${prefix}(${params}) => ${body}\n ['other']() {} }`,
    `C${name}.${name}`,
    `new C${name}().${name}`,
  ],
  ({ name, prefix, params, body }) => [
    `function C${name}() {}; C${name}.prototype.${name} = ${prefix}function (${params}) ${body};`,
    `C${name}.prototype.${name}`,
    `new C${name}().${name}`,
  ],
  ({ name, prefix, params, body }) => [
    `const ${name} = (() => { return ${name}; ${prefix}function ${name}(${params}) ${body} })();`,
    name,
    name,
  ],
];

const moduleArbitrary = fc
  .record({
    opening: fc.constantFrom(
      '',
      '"use strict"\n',
      "'use strict';",
      '#!/usr/bin/env node\n',
      '\ufeff',
      '// é😀\n',
    ),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    gap: fc.constantFrom('\n', ';', '\n[0].map(String);', ' /* } */\n\n'),
    functions: fc.array(
      fc.record({
        form: fc.nat(FORMS.length - 1),
        isAsync: fc.boolean(),
        params: fc.constantFrom('a', 'a, b', 'a, b = note("default")', 'a, ...rest', 'a, { length } = ""'),
        ending: fc.constantFrom('return a', 'throw a', 'var a; a++; return [a, arguments[0] === a]'),
        recurses: fc.boolean(),
        isSpread: fc.boolean(),
      }),
      { minLength: 1, maxLength: 4 },
    ),
  })
  .map(({ opening, lineEnd, gap, functions }) => {
    const parts = functions.map(({ form, isAsync, params, ending, recurses, isSpread }, index) => {
      const shape = { name: `f${index}`, prefix: isAsync ? 'async ' : '', params, body: '' };
      const reach = FORMS[form](shape)[2];
      const statements = [
        `ran["${shape.name}"] = (ran["${shape.name}"] ?? 0) + 1`,
        'note(typeof this, (function () { return !this })(), new Error().stack.split("\\n")[1].split(":").at(-2))',
        ...(isAsync ? ['note(await a)'] : []),
        ...(recurses ? [`if (a > 0) note(${isAsync ? 'await ' : ''}${reach}(a - 1))`] : []),
        // A class field has no `arguments`.
        form === 8 ? ending.replace('arguments[0]', '0') : ending,
      ];
      const [definition, target] = FORMS[form]({
        ...shape,
        body: `{ ${statements.join(isSpread ? ';\n' : '; ')} }`,
      });
      const use = `for (const fn of [${reach}]) {
        note(fn.name, fn.length, fn.constructor.name, 'prototype' in fn, String(fn));
        try { note(await fn.call(7, 2, 'b')) } catch (error) { note('threw', error) }
      }`;
      return { name: shape.name, definition, target, use };
    });
    const text = `${opening}var notes = [], ran = {}, note = (...what) => { notes.push(what) };
      ${parts.map(({ definition }) => definition + gap).join('')}
      return (async () => { ${parts.map(({ use }) => use).join('\n')} return { notes, ran } })()`;
    return { source: text.replaceAll('\n', lineEnd), parts };
  });

describe('a rewritten module', () => {
  test('behaves as the original, and every call of a target is tracked once', async () => {
    await fc.assert(
      fc.asyncProperty(moduleArbitrary, async ({ source, parts }) => {
        const { code, outcomes } = rewritten(
          source,
          parts.map(({ target }) => target),
        );
        expect(outcomes.filter(({ status }) => status !== TargetStatus.tracked)).toEqual([]);
        const expected = (await evaluate(source)) as { ran: Record<string, number> };
        tracked.clear();
        expect(await evaluate(code)).toEqual(expected);
        expect(parts.map(({ target }) => tracked.get(`m.js:${target}`))).toEqual(
          parts.map(({ name }) => expected.ran[name]),
        );
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  test('gives every call the line, column and text that it had', () => {
    const script = {
      name: '/app/m.js',
      sourceUrl: '',
      lineOffset: 0,
      columnOffset: 0,
      isEval: false,
      cwd: '/app',
    };
    const sourceMap = { status: MapStatus.inlineInSource, location: '', content: '' };
    const sitesIn = (source: string, more = {}) => {
      const resolved = resolveScript({ ...script, source, ...more });
      return [...source.matchAll(/\b(note|map|call)\(/g)].map(({ index }) => {
        const site = resolved.site(index, { name: '', start: 0 });
        return [site.file, site.line, site.column, site.callText()?.text];
      });
    };
    fc.assert(
      fc.property(moduleArbitrary, ({ source, parts }) => {
        const { code } = rewritten(
          source,
          parts.map(({ target }) => target),
        );
        expect(sitesIn(code, { sourceMap })).toEqual(sitesIn(source.replace(/^\ufeff/, '')));
      }),
      { seed: 2, numRuns: 40 },
    );
  });

  test('keeps constructors, their prototypes and their static members', () => {
    const source = `Old.count = 0;
      function Old(x) { if (!(this instanceof Old)) return new Old(x); Old.count++; this.own = new.target === Old; }
      const before = Old.prototype.constructor === Old;
      Old.prototype = { kind: 'replaced' };
      class Sub extends Old {}
      return [before, Old(1).kind, new Old(1).own, new Sub().own, new Sub() instanceof Old, Old.count];`;
    expect(evaluate(rewritten(source, ['Old']).code)).toEqual([true, 'replaced', true, false, true, 4]);
  });

  test.each([
    ['a constructor', 'class A extends Object { constructor() { super() } } new A()', 'A.constructor'],
    ['a getter', 'class A { get size() { return 1 } } new A().size', 'size'],
    ['a private method', 'class A { #f() {} constructor() { this.#f() } } new A()', 'A.#f'],
    ['one declared under a case', 'switch (1) { case 1: f(); function f() {} }', 'f'],
    ['a method before a spread', 'const o = { f() {}, ...{} }; o.f()', 'f'],
    ['a body of directives', 'function f() { "use strict" } f()', 'f'],
    ['an arrow in parentheses', 'const f = (a) => /* ( */ (({ a }))\nf().a', 'f'],
    ['a returned regular expression', 'function f() {return/a/}f().test("")', 'f'],
    ['a function declared twice', 'function f() { return 1 } function f() { return 2 } f()', 'f'],
    ['one declared in a block', 'if (true) { function f() {} } f()', 'f'],
    ['a named callback', '[1].forEach(function f() {})', 'f'],
    ['the head of a loop', 'for (var f = () => {}; !f(); ) break', 'f'],
    ['the name that it is exported by', 'function g() {} module.exports = { f: g }; module.exports.f()', 'f'],
    ['the only export', 'module.exports = function () {}; module.exports()', 'default'],
    ['a member set in a constructor', 'class A { constructor() { this.f = () => {} } } new A().f()', 'A.f'],
    ['a private field', 'class A { #f = () => {}; constructor() { this.#f() } } new A()', 'A.#f'],
    ['a method of a returned object', 'function make() {return{f(){}}} make().f()', 'f'],
    ['a shadowed globalThis', 'const globalThis = 0, Symbol = 0, Object = 0; function f() {} f()', 'f'],
  ])('tracks %s', (_, source, name) => {
    tracked.clear();
    evaluate(rewritten(source, [name]).code);
    expect([...tracked]).toEqual([[`m.js:${name}`, 1]]);
  });
});

describe('a target that cannot be tracked', () => {
  const SOURCE = `function* walk() {} function calculateTotal() {}
    class Cart { add() {} } class Order { add() {} }
    function shadows(a) { function a() {} } function redeclares() { { var { b } = {}; } function b() {} }
    function evaluates(code) { function c() {} eval(code); } async function disposes() { await using d = open(); }`;

  test.each([
    ['walk', 'it is a generator'],
    ['Cart', 'it is a class'],
    ['add', 'it could be Cart.add or Order.add'],
    ['shadows', 'it declares a twice'],
    ['redeclares', 'it declares b twice'],
    ['evaluates', 'beside `eval`'],
    ['disposes', '`await using`'],
    ['calculateTotals', 'Did you mean calculateTotal?'],
    ['Cart.ad', 'Did you mean Cart.add'],
    ['zzz', 'You could track walk, calculateTotal'],
  ])('%s leaves the module as it is, and says why', (name, reason) => {
    const { code, outcomes } = rewritten(SOURCE, [name]);
    expect([code, outcomes[0].reason]).toEqual([SOURCE, expect.stringContaining(reason)]);
  });

  test.each(['', 'app.js', 'app.js:', ':f', 'app.js:12', 'C:\\app.js', 'HTTP'])(
    '%j is refused as typed',
    (text) => {
      expect(() => parseTarget(text)).toThrow('must be "http" or file:function');
    },
  );
});

test.each([
  ['cart.js', '/app/src/cart.js', true],
  ['./src/cart', '/app/src/cart.mjs', true],
  ['cart.js', '/app/src/mycart.js', false],
  ['src\\cart.js', 'C:\\app\\src\\cart.js', true],
  ['index.js', '/app/node_modules/qs/index.js', false],
  ['qs/index.js', '/app/node_modules/qs/index.js', true],
  ['node_modules/qs/index.js', '/app/node_modules/.pnpm/qs@6/node_modules/qs/index.js', true],
])('the target file %s names %s: %s', (file, path, isMatch) => {
  expect(fileMatcher(parseTarget(`${file}:f`) as FunctionTarget)(path)).toBe(isMatch);
});

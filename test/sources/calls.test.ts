// Each case is a script in which `caller` has `callee` right under it. A call that can have done that is marked `‹›`.
import { describe, expect, test } from 'vitest';
import { FunctionKind } from '../../src/profile/records';
import { KnownScripts } from '../../src/sources/calls/known-scripts';
import { type Callee, callsReaching, canMean } from '../../src/sources/calls/reaching';
import { ScriptCode } from '../../src/sources/calls/script-code';

const scriptOf = (text: string, known: KnownScripts, file = '/app/app.js') =>
  new ScriptCode(text.replace(/[‹›§¶]/g, ''), file, known);
const offsetsOf = (text: string, mark: string) =>
  [...text.matchAll(/[‹›§¶]/g)].flatMap((match, before) => (match[0] === mark ? match.index - before : []));

/**
 * `§` is at the caller's parameters, and `¶` at the callee's. `‹` is at each call that must be found. `text` is the
 * callee's script, and `third` is another of the profile.
 */
function reach(text: string, given: Partial<Callee> & { text?: string; third?: string } = {}) {
  const known = new KnownScripts(Infinity);
  const script = scriptOf(text, known);
  if (given.third) scriptOf(given.third, known, '/app/third.js');
  const other = given.text === undefined ? script : scriptOf(given.text, known, '/app/other.js');
  const start = offsetsOf(given.text ?? text, '¶').at(0);
  const code = start === undefined ? undefined : other.functionAt(start)!;
  const callee = { kind: FunctionKind.javascript, name: code?.name ?? '', file: '/app/other.js', ...given };
  const caller = script.functionAt(offsetsOf(text, '§')[0])!;
  const { calls, verdict } = callsReaching(script, caller, {
    ...callee,
    source: code && { script: other, code },
  });
  expect(calls.map(({ offset }) => offset)).toEqual(offsetsOf(text, '‹'));
  return verdict;
}

const G = 'function g¶() {}';

describe('one call names the callee', () => {
  test.each([
    ['a function', `${G} function h() {} function f§() { h(); ‹g(); x.y(); }`],
    [
      'not the calls of nested functions',
      `${G} function f§() { later(() => g()); class A { a = g(); } ‹g(); }`,
    ],
    ['an alias', `${G} const other = g; function f§() { ‹other(); }`],
    ['a bound function', `${G} function f§() { const bound = g.bind(null); ‹bound(); }`],
    ['not a variable that hides it', `${G} function f§() { { const g = () => {}; g(); } ‹g(); }`],
    ['call and apply', `${G} function f§() { g.‹call(null); }`],
    ['a method', 'class A { run¶() {} stop() {} f§() { this.stop(); this.‹run(); } }'],
    ['a private method', 'class A { #run¶() {} f§() { this.#run‹(); } }'],
    ['a callback of a builtin', 'function f§(a, cb) { a.map((x) => x); a.‹map(¶(x) => x); cb(); }'],
    ['a comparator by name', `${G} function f§(a) { a.‹sort(g); a.join(); }`],
    ["a promise's executor", 'function f§() { return ‹new Promise(¶(done) => done()); }'],
    ['Reflect.apply', `${G} function f§() { Reflect.‹apply(g, null, []); }`],
    ['the map of an array', 'function f§(o) { return [...Object.keys(o).‹map(¶(x) => x)]; }'],
    [
      'a map that is not read here',
      'function f§(a, b) { for (const x of b); return a.‹map(¶(x) => x).join(); }',
    ],
    ['a constructor', 'class A { constructor¶() {} } function f§(cb) { cb(); ‹new A(); }'],
    ['a base class', 'class A { constructor¶() {} } class B extends A { constructor§() { ‹super(); } }'],
    [
      'past a default constructor',
      'class A { constructor¶() {} } class B extends A {} function f§() { ‹new B(); }',
    ],
    ['a getter', 'class A { get size¶() {} f§() { return this.other + this.‹size; } }'],
    ['a tagged template', `${G} function f§() { g‹\`a\`; }`],
    ['recursion', 'function f§¶(n) { return n && ‹f(n - 1); }'],
    ['a default of a parameter', `${G} function f§(a = ‹g()) {}`],
    ['toJSON', 'class A { toJSON¶() {} } function f§(a) { JSON.‹stringify(a); }'],
  ])('%s', (_, text) => expect(reach(text)).toBe('named'));

  test.each([
    ['import { g as h } from "./other"; function f§() { ‹h(); }', `export ${G}`],
    [
      'const { g: h } = require("./other"); function f§() { ‹h(); console.info(); }',
      `${G} module.exports = { g };`,
    ],
    ['const m = require("./other"); function f§() { m.‹h(); }', `${G} exports.h = g;`],
    ['import h from "./other"; function f§() { ‹h(); }', `export default ${G}`],
    ['const h = require("./other"); function f§() { ‹h(); }', `module.exports = ${G}`],
    ['function f§() { (0, other_1.g)‹(); }', `${G} exports.g = g;`],
  ])('under another name: %s', (text, other) => expect(reach(text, { text: other })).toBe('named'));

  test("one of Node's, or a regular expression", () => {
    expect(
      reach('const fs = require("fs"); function f§() { fs.statSync(); fs.‹readFileSync(); }', {
        name: 'readFileSync',
      }),
    ).toBe('named');
    const regexp = { kind: FunctionKind.regexp, name: 'a+' };
    expect(reach('function f§(s) { s.split(","); /b/.test(s); s.‹replace(/a+/, ""); }', regexp)).toBe(
      'named',
    );
  });
});

describe('one call remains', () => {
  test.each([
    ['a parameter', 'function h() {} function f§(list, cb) { h(); list.push(‹cb()); } f([], ¶() => {});'],
    ['a parameter that a builtin calls', 'function f§(list, cb) { list.‹forEach(cb); } f([], ¶() => {});'],
  ])('%s', (_, text) => expect(reach(text)).toBe('remaining'));
});

describe('no call is inferred', () => {
  test.each([
    ['two calls', `${G} function f§() { ‹g(); ‹g(); }`],
    ['a call and a callback', `${G} function f§(a) { ‹g(); a.‹map(g); }`],
    ['a parameter that may be it', `${G} function f§(cb) { ‹g(); ‹cb(); } f(g);`],
    ['a property that may hold it', `${G} function f§(o) { ‹g(); o.‹onDone(); } setUp(g);`],
    ['a variable that is assigned', `${G} let h = () => {}; h = g; function f§() { ‹g(); ‹h(); }`],
    ['a computed method', 'class A { run¶() {} f§(name) { this.‹run(); this[name]‹(); } }'],
    ['methods of one name', 'class A { run¶() {} } function f§(a, b) { a.‹run(); b.‹run(); }'],
    ['a method under two names', `${G} const o = { g, h: g }; function f§() { o.‹g(); o.‹h(); }`],
    ['a generator', 'function* g¶() {} function f§() { const all = ‹g(); for (‹const one of all); }'],
    ['an iterator', 'const it = { next¶() {} }; function f§() { it.‹next(); return [‹...it]; }'],
    ["an iterator's lazy map", 'function f§(set) { return set.values().‹map(¶(x) => x).‹toArray(); }'],
    [
      'the map of what may be an iterator',
      'function f§(all) { const m = all.‹map(¶(x) => x); for (‹const x of m); }',
    ],
    ['a lazy map that is taken apart', 'function f§(all) { const ‹[a] = all.‹filter(¶(x) => x); }'],
    [
      'a lazy map that came in',
      'function f§(all, cb) { ‹cb(); return [‹...all]; } const m = it.map(¶(x) => x);',
    ],
    [
      'a lazy map of it that came in',
      `${G} function f§(all) { ‹g(); new Set([]); Array.‹from(all); } f(it.map(g));`,
    ],
    ['Reflect.apply beside a call', `${G} function f§() { ‹g(); Reflect.‹apply(g, null, []); }`],
    ["a minified bundle's export", `${G}var n={};d(n,{h:()=>g});function f§(){‹g(),n.‹h()}`],
    ['a default export in a bundle', `${G} var n = {}; fill(n, g); function f§() { ‹g(); n.default‹(); }`],
    ['a call of call', `${G} function f§() { ‹g(); Function.prototype.call.‹call(g); }`],
    ['a private method that is bound', 'class A { #run¶() {} f§(cb) { this.#run‹(); ‹cb(); } }'],
    ['a named expression', 'const h = function g¶() {}; function f§(cb) { ‹h(); ‹cb(); } f(h);'],
    [
      'a variable that a pattern assigns',
      `${G} function h() {} function f§(o) { ({ h } = o); ‹g(); ‹h(); } f({ h: g });`,
    ],
    ['a variable that a loop assigns', `${G} function h() {} function f§() { for (h of [g]) ‹h(); ‹g(); }`],
    ["an object's constructor", 'function A¶() {} function f§(a) { ‹new A(); ‹new a.constructor(); }'],
    [
      'a subclass of Array',
      'class A extends Array { constructor¶() {} } function f§() { ‹new A().slice(); }',
    ],
    [
      "a property with a builtin's name",
      'class A { constructor(p) { this.filter = p; } f§(cb) { ‹cb(); this.‹filter(); } } new A(¶() => {});',
    ],
    [
      'a method that a decorator replaced',
      'const wrap = (m) => function ¶() {}; class A { a() {} f§(cb) { ‹cb(); this.‹a(); } }',
    ],
    [
      'a getter that a builtin reads',
      'const o = { get a¶() {} }; function f§() { o.‹a; JSON.‹stringify(o); }',
    ],
    [
      'a getter that is named elsewhere',
      `${G} Object.defineProperty(o, "a", { get: g }); function f§() { ‹g(); o.a; }`,
    ],
    [
      "a class's proxy trap",
      'class H { get¶() {} } const p = new Proxy({}, new H()); function f§(m) { m.‹get(p.a); }',
    ],
    [
      'a function under a symbol',
      'const o = { [Symbol.toPrimitive]: ¶() => 1 }; function f§(cb) { cb(); o + 1; }',
    ],
    ['a function that is put under one', `${G} o[Symbol.toPrimitive] = g; function f§() { ‹g(); o + 1; }`],
    ['a conversion', 'class A { toString¶() {} } function f§(a) { return a.‹toString() + `${a}`; }'],
    ['a getter and a computed key', 'class A { get a¶() {} f§(k) { return this.‹a + this‹[k]; } }'],
    ["a descriptor's getter", 'Object.defineProperty(o, "a", { get¶() {} }); function f§(m) { m.get(o.a); }'],
    ['a callback for later', 'function later(cb) {} function f§() { later(¶() => {}); }'],
    ['a function that nothing here can reach', `${G} function h() { g(); } function f§(cb) { h(); cb(); }`],
  ])('%s', (_, text) => expect(reach(text)).toBe('open'));
});

describe('a third script', () => {
  const IMPORT = 'const { g } = require("./other"), third = require("./third"), { h, parse } = third;';
  const text = `${G} class A { run() {} } module.exports = { g, A };`;

  test.each(['‹h()', '‹parse()', 'third.‹parse()', '‹third()', 'options.‹onDone()'])(
    'that the profile lacks may have given the callee to %s',
    (call) => expect(reach(`${IMPORT} function f§(options) { ‹g(); ${call}; }`, { text })).toBe('open'),
  );

  test('may have bound a method', () => {
    expect(reach('function f§(a, cb) { a.‹run(); ‹cb(); }', { text: 'class A { run¶() {} }' })).toBe('open');
  });

  test.each([
    ['list.‹add()', 'exports.list = { add: other.g };'],
    ['‹h()', 'function h() {} exports.h = pick(h, other.g);'],
    ['‹h()', 'const unused = { h() {} }; export { g as h } from "./other";'],
  ])('that it has shows that %s may be the callee', (call, third) => {
    expect(reach(`${IMPORT} function f§(list) { ‹g(); ${call}; }`, { text, third })).toBe('open');
  });

  test.each([
    ['h()', 'exports.h = () => {};'],
    ['third()', 'function own() {}\nmodule.exports = own;'],
    ['db.query()', 'class Db { async query(text, values = []) {} }'],
  ])('that it has shows that %s is another function', (call, third) => {
    expect(reach(`${IMPORT} function f§(db) { ‹g(); ${call}; }`, { text, third })).toBe('named');
  });

  test("is not needed for Node's functions, or those of the debug package", () => {
    const start = `${IMPORT} const fs = require("node:fs"), log = require("debug")("app");`;
    expect(reach(`${start} function f§(res) { ‹g(); log(); fs.statSync(); res.end(); }`, { text })).toBe(
      'named',
    );
  });
});

test("one of Node's functions can have two names", () => {
  const callee = { name: 'addListener', file: 'node:events' };
  expect(reach('function f§(e) { e.‹addListener(); e.‹on(); }', callee)).toBe('open');
});

test.each([
  ['./a', '/app/a.js', true],
  ['../a.js', '/app/b/a.js', true],
  ['./a', 'C:\\app\\a\\index.js', true],
  ['./a', '/app/a/b.js', false],
  ['@x/pack/part', '/app/node_modules/@x/pack/lib/main.js', true],
  ['pack', '/pack/node_modules/other/index.js', false],
])('%s can mean %s: %s', (specifier, file, expected) => expect(canMean(specifier, file)).toBe(expected));

describe('a long script', () => {
  const filler = Array.from(
    { length: 300 },
    (_, id) => `function p${id}() { ${'a.b(c); '.repeat(100)} }`,
  ).join('\n');
  // The string hides the parenthesis of the `if`, so its block looks like a function's.
  const text = `${filler}\n${G}\nfunction outer() { ${filler}\nfunction f§(s) { if (s === "f(") { ‹g(); } } }`;

  test('gives the same answer', () => expect(reach(text)).toBe('named'));

  test('is parsed only around the function, and not beyond the budget', () => {
    const [start] = offsetsOf(text, '§');
    expect(
      scriptOf(text, new KnownScripts(text.length / 10))
        .functionAt(start)
        ?.body()?.calls,
    ).not.toEqual([]);
    expect(scriptOf(text, new KnownScripts(1000)).functionAt(start)).toBeUndefined();
  });
});

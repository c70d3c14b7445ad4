import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { resolveScript } from '../../src/sources/index';
import { probeSites, scriptOf } from './probe';
import * as parsing from '../../src/sources/parse';

function textsIn(source: string): (string | undefined)[] {
  return probeSites(source).map((site) => site.callText()?.text);
}

/** The text at the ▸ of a function whose parameters start at the «, if there is one. */
function textAtMark(marked: string): string | undefined {
  const source = marked.replace(/[«»▸]/g, '');
  const offsetOf = (mark: string) => marked.slice(0, marked.indexOf(mark)).replace(/[«»▸]/g, '').length;
  const extent = marked.includes('«') ? { start: offsetOf('«'), end: offsetOf('»') } : {};
  const site = resolveScript(scriptOf(source)).site(offsetOf('▸'), { name: '', ...extent });
  return site.callText()?.text;
}

describe('the text at the position that V8 gives', () => {
  test.each([
    'probe(1, 2)',
    'probe.a.b(1)',
    'probe.delete(1)',
    'probe.await(1)',
    'probe.yield(1)',
    'probe.enum(1)',
    'probe["a"](1)',
    'probe?.a(1)',
    'probe.a?.(1)',
    '(0, probe.a)(1)',
    '(probe)(1)',
    'probe /* ( */ (1)',
    'new probe.A(1)',
    'new probe',
    'probe.sql`a ${1}`',
    'any.total',
    'any?.total',
    'any["to" + "tal"]',
  ])('is all of %s', (code) => {
    expect(textsIn(`x = 1 + ${code};`)).toEqual([code]);
    expect(textsIn(`function f(a) { const y = [${code}]; }\nf();`)).toEqual([code]);
    expect(textsIn(`const f = (a) => ${code};\nf();`)).toEqual([code]);
  });

  test('is an operation, where the frame stands at an operator among a call’s arguments', () => {
    expect(textAtMark('save({ day: 1 + (index ▸% 365) });')).toBe('index % 365');
  });

  test('tells apart the calls on one line', () => {
    const source = 'probe(probe(1)).b(2)(3);';
    const extents = probeSites(source).map((site) =>
      source.slice(site.callText()?.start, site.callText()?.end),
    );
    expect(extents).toEqual([
      'probe(1)',
      'probe(probe(1))',
      'probe(probe(1)).b(2)',
      'probe(probe(1)).b(2)(3)',
    ]);
  });

  test('is one link of a chain over several lines, on one line', () => {
    expect(
      textsIn('probe(0)\r\n  .filter(1) // why\r\n  ?.map(\r\n    2,\r\n    3,\r\n  )\r\n  .catch(4);'),
    ).toEqual(['probe(0)', '.filter(1)', '?.map(2, 3)', '.catch(4)']);
  });

  test('is found in functions that are not valid outside their class or script', () => {
    const source = `class A extends probe { #p = probe; static { probe(0); }
      constructor() { const self = super(1); return self; } }
      class B { #p = probe; field = probe(2); *run() { yield this.#p(3); } }
      new A(); new B().run().next();
      function old(await, yield) { with (probe) probe(await, yield, 010); } old();`;
    expect(textsIn(source)).toEqual([
      'probe(0)',
      'super(1)',
      'probe(2)',
      'this.#p(3)',
      'probe(await, yield, 010)',
    ]);
  });

  test('is the header of a loop that runs an iterator', () => {
    const source =
      'function f() { for (const item of { [Symbol.iterator]: () => ({ next: probe }) }) { break; } } f()';
    expect(textsIn(source)).toEqual(['for (const item of { [Symbol.iterator]: () => ({ next: probe }) })']);
  });
});

test.each([
  ['async function f«() { const a = ▸await g(1) + 2; }»', 'await g(1)'],
  ['f(«async (a) => ▸await a»)', 'await a'],
  ['function f«() { ▸for (let i = 0; i < n; i++) { g(); } }»', 'for (let i = 0; i < n; i++)'],
  ['function f«() { while (a ▸< b) a++; }»', 'while (a < b)'],
  ['function f«() { do { a++; } while (a ▸< b); }»', 'while (a < b)'],
  ['function f«() { if (a ▸% 2) { b(); } else c(); }»', 'if (a % 2)'],
  ['function f«() { switch (▸a) { case 1: b(); } }»', 'switch (a)'],
  ['function f«() { for (;;) { sum ▸+= g(i) * 2; } }»', 'sum += g(i) * 2'],
  ['function f«() { return a ▸* b; }»', 'return a * b'],
  ['function fib«(n) { if (n < 2) return n;▸ return fib(n - 1) + fib(n - 2); }»', 'return n'],
  [
    'function fib«(n) { if (n < 2) return n; return fib(n - 1) + fib(n - 2);▸ }»',
    'return fib(n - 1) + fib(n - 2)',
  ],
  ['function f«() { for (;;) { return a▸ } }»', 'return a'],
  ['function f«(){if(a)return b;▸c=1}»', 'c=1'],
  ['function f() { g((a) => a + 1▸, 2); }', 'a + 1'],
  ['function f«▸(a, b) { return a; }»', '(a, b)'],
  ['f(«(a) => a + 1»▸)', 'a + 1'],
  ['class A ▸extends B { m() {} }', 'class A extends B'],
  ['#!/usr/bin/env node\nimport a from "a";\n▸await a();', 'await a()'],
  ['%Intrinsic(); ▸f(1);\ng();', 'f(1)'],
  ['\n▸\n', undefined],
])('in %j the text is %j', (marked, text) => {
  expect(textAtMark(marked)).toBe(text);
});

test('long text is cut between characters, and keeps its whole extent', () => {
  const source = `probe("${'😀'.repeat(5000)}!")`;
  for (const code of [source, source.replace('"', '"a')]) {
    const { text, start, end } = probeSites(code)[0].callText() ?? {};
    expect(text).toMatch(/^probe\("a?(?:😀){90,96}…$/u);
    expect([start, end]).toEqual([0, code.length]);
  }
});

describe('in a huge script', () => {
  const filler = (n: number) =>
    `function unused${n}(a) { const s = "}" + '{' + \`\${{ a }.a} }\`; /* { */ // }\n` +
    `  if (/[/{]}/.test(s)) return a / 2 / 3; ${'a++; '.repeat(200)}}\n`;
  const fillers = Array.from({ length: 300 }, (_, n) => filler(n)).join('');

  test('only a small part is parsed', () => {
    const parse = vi.spyOn(parsing, 'parseJavaScript');
    const source = `(function () {${fillers} function used() { probe(1); } used(); { probe({ a: 2 }); } probe(3);})(probe(0));`;
    expect(textsIn(source)).toEqual(['probe(0)', 'probe(1)', 'probe({ a: 2 })', 'probe(3)']);
    const parsedLength = parse.mock.calls.reduce((sum, [text]) => sum + text.length, 0);
    parse.mockRestore();
    expect(parsedLength).toBeGreaterThan(0);
    expect(parsedLength).toBeLessThan(source.length / 10);
  });

  test('a regular expression that looks like a division does not hide a call', () => {
    expect(textsIn(`{ if (1) /}"/.test(""); ${fillers} } probe(1); { probe(2) + 1; }`)).toEqual([
      'probe(1)',
      'probe(2)',
    ]);
  });

  test('nesting too deep to parse gives the rest of the line', () => {
    expect(textAtMark(`${'['.repeat(200_000)}\n▸f(1)\n${']'.repeat(200_000)}`)).toBe('f(1)');
  });
});

test('any text and position give an extent inside the text, or none', () => {
  const token = fc.constantFrom(
    ...'f ( ) { } [ ] ` ${ " / . ?. => ; , new await class function \n 😀'.split(' '),
  );
  const offset = fc.nat(60);
  fc.assert(
    fc.property(
      fc.array(token, { maxLength: 30 }),
      offset,
      offset,
      offset,
      (tokens, position, start, end) => {
        const source = tokens.join('');
        const call = resolveScript(scriptOf(source)).site(position, { name: '', start, end }).callText();
        return call === undefined || (call.start >= 0 && call.start < call.end && call.end <= source.length);
      },
    ),
    { seed: 2, numRuns: 1000 },
  );
});

test('TypeScript that takes exponential time to parse is given up on', () => {
  const text = `${'<T>('.repeat(60)}a${')'.repeat(60)}`;
  expect(parsing.parseOriginal(text, 'a.ts', 50)).toBeUndefined();
  expect(parsing.parseOriginal('<T>(a)', 'a.ts')).toBeDefined();
});

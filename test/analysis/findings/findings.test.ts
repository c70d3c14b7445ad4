import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type FindingOptions, findingsOf } from '../../../src/analysis/findings/findings';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { SampleSet } from '../../../src/analysis/shares/sample-set';
import { Selection } from '../../../src/analysis/shares/selection';
import { clopperPearson } from '../../../src/stats/share';
import { signTest } from '../../../src/stats/ties';
import { draw, fileOf, read } from '../../support/drawn';
import { drawSigns } from '../../support/drawn-signs';
import { drawingOf, stacks, weightOf } from '../random-stacks';

const find = (drawing: string, options?: FindingOptions) =>
  findingsOf(new SiteTable(new Selection(draw(drawing))), options);
const nameOf = (site: { function: string; line: number }) => `${site.function}:${site.line}`;
const sitesOf = (drawing: string, options?: FindingOptions) =>
  find(drawing, options).findings.map(({ site }) => nameOf(site));
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');
const inLibrary = (frame: string) => `${frame}@/srv/node_modules/lib/${frame.split(':')[0]}.js`;

describe('which sites are findings', () => {
  test('the callers of a shared helper, not the helper or the loop above them', () => {
    const { findings } = find(`main:1 > run:1 > a:1 > helper:1 > spin:1 x500
      main:1 > run:2 > b:1 > helper:1 > spin:1 x250
      main:1 > run:3 > c:1 > other:1 > spin:1 x120
      ${lines(10, (n) => `main:1 > run:4 > rest:${n} > builtin/Work x10 builtin`)}`);
    expect(findings.slice(0, 3).map(({ site }) => nameOf(site))).toEqual(['a:1', 'b:1', 'other:1']);
    expect(findings[0].path.map(nameOf)).toEqual(['main:1', 'run:1']);
    expect(findings[0].below).toMatchObject([{ function: 'spin', hits: 500 }]);
    expect(findings.slice(0, 3).map(({ joint }) => joint.hits)).toEqual([500, 750, 870]);
  });

  test.each([0, 1, 30, 53, 90, 99, 100])('the same, if %i%% of the leaves have no position', (percent) => {
    const drawing = Object.entries({ 'a:1 > helper:1': 50, 'b:1 > helper:1': 25, 'c:1': 12, 'd:1': 5 })
      .flatMap(([callers, share], index) =>
        Object.entries({ spin: percent, 'spin:2': 100 - percent })
          .filter(([, part]) => part > 0)
          .map(([leaf, part]) => `run:${index + 1} > ${callers} > digest:1 > ${leaf} x${share * part}`),
      )
      .join('\n');
    expect(sitesOf(drawing)).toEqual(['a:1', 'b:1', 'c:1', 'd:1']);
  });

  test('the helper, when its callers are many and small', () => {
    expect(sitesOf(lines(300, (n) => `f${n}:1 > helper:7 > builtin/Sort x10 builtin`))).toEqual(['helper:7']);
  });

  test("a helper's one large caller, and then the helper for what is left", () => {
    const { findings } = find(`big:1 > helper:7 > builtin/Sort x700 builtin
      large:1 > helper:7 > builtin/Sort x400 builtin
      ${lines(100, (n) => `f${n}:1 > helper:7 > builtin/Sort x3 builtin`)}`);
    expect(findings.map(({ site, addedHits }) => [nameOf(site), addedHits])).toEqual([
      ['big:1', 700],
      ['large:1', 400],
      ['helper:7', 300],
    ]);
  });

  test('the costs inside a phase, not the phase', () => {
    const drawing =
      'main:1 > check:1 > builtin/A x30 builtin\nmain:1 > check:2 > builtin/B x20 builtin\nmain:2 > builtin/C x25 builtin';
    expect(sitesOf(drawing)).toEqual(['check:1', 'main:2', 'check:2']);
  });

  test('the call to a hot function, not each of its statements', () => {
    expect(sitesOf(lines(10, (n) => `main:1 > run:3 > hash:${n} x100`))).toEqual(['run:3']);
  });

  test('never a call for the little time that its own statement takes', () => {
    expect(
      sitesOf('send:1 x20\nsend:1 > a:1 > native/A x600 native\nsend:1 > a:2 > native/B x380 native'),
    ).toEqual(['a:1', 'a:2']);
  });

  test('never a call to whatever a helper is handed', () => {
    expect(sitesOf(lines(400, (n) => `main:1 > each:1 > f${n}:1 x5`))).not.toContain('each:1');
  });

  test("the user's call into a library, and the user's code that a library calls", () => {
    expect(
      sitesOf(`${inLibrary('serve:1')} > handler:1 > ${inLibrary('render:1')} > ${inLibrary('a:1')} x50
        ${inLibrary('serve:1')} > handler:1 > ${inLibrary('render:2')} > ${inLibrary('b:1')} x30
        ${inLibrary('serve:2')} > write:1@node:net x20`),
    ).toEqual(['handler:1', 'serve:2']);
  });

  test("the user's best site, even after five in libraries", () => {
    const drawing = `${lines(8, (n) => `${inLibrary(`f${n}:1`)} x100`)}\nmine:1 x9`;
    expect(sitesOf(drawing)).toHaveLength(6);
    expect(sitesOf(drawing).at(-1)).toBe('mine:1');
    expect(sitesOf(drawing, { top: 2 })).toHaveLength(2);
  });

  const compiler = (caller: (n: number) => string) =>
    `${lines(200, (n) => `${caller(n)} > ${inLibrary(`compile:${n}`)} > ${inLibrary(`f${n}:1`)} x4`)}
    ${caller(0)} > ${inLibrary('compile:999')} > ${inLibrary('scan:1')} x200`;

  test('sites inside a package that is the real program', () => {
    const { findings, remarks } = find(compiler((n) => `main:${1 + (n % 3)}`));
    expect(findings.map(({ site }) => nameOf(site))).toContain('compile:999');
    expect(remarks).toMatchObject([{ code: 'main-package', fraction: 1 }]);
  });

  test('one call that holds most of the time in a package, and then the findings inside it', () => {
    const { findings, remarks } = find(compiler(() => 'main:1'));
    expect(findings).toMatchObject([
      { site: { function: 'main' }, inside: [{ function: 'compile', line: 999, hits: 200 }] },
    ]);
    expect(remarks).toEqual([]);
  });

  test("inside a call are neither the package's sites that led to it, nor those of other calls", () => {
    const [times, clone] = [inLibrary('times:1'), inLibrary('clone:1')];
    const { findings } = find(`main:1 > ${times} > each:1 > ${clone} > builtin/Keys x60 builtin
      main:2 > ${clone} > builtin/Keys x10 builtin
      main:3 > ${inLibrary('merge:1')} > builtin/Assign x30 builtin`);
    expect(findings[0]).toMatchObject({
      site: { function: 'each' },
      inside: [{ function: 'clone', hits: 60 }],
    });
    expect(findings.slice(1).map(({ inside }) => inside)).toEqual([undefined, undefined]);
  });

  test('a costly line, not its callers, if they would trade places', () => {
    const calledBy = (a: number, b: number) =>
      sitesOf(`a:1 > helper:7 > builtin/Sort x${a} builtin\nb:1 > helper:7 > builtin/Sort x${b} builtin`);
    expect([calledBy(520, 480), calledBy(480, 520), calledBy(700, 300)]).toEqual([
      ['helper:7'],
      ['helper:7'],
      ['a:1', 'b:1'],
    ]);
  });

  test('two equal calls on one line do not split a cost', () => {
    expect(sitesOf('a:1:5 > helper:7 > spin:1 x520\na:1:20 > helper:7 > spin:1 x480')).toEqual(['helper:7']);
  });

  test("a library call of the user's, even if it calls back into a hot function", () => {
    expect(
      sitesOf(`a:1 > ${inLibrary('sort:1')} x350\na:1 > ${inLibrary('sort:2')} > key:1 x50\n- x600 gc`),
    ).toEqual(['a:1']);
  });

  test('nothing under 0.5%, and nothing seen once', () => {
    expect(sitesOf('a:1 x991\nb:1 x5\nc:1 x4')).toEqual(['a:1', 'b:1']);
    expect(sitesOf('a:1 x2\nb:1 x1')).toEqual(['a:1']);
  });
});

describe('their numbers', () => {
  test.each([
    [15, 5, 0.041389],
    [60, 40, 0.056888],
    [0, 0, 1],
    [7, 7, 1],
    [0, 6, 0.03125],
  ])('%d against %d has p = %d', (a, b, p) => {
    expect(signTest(a, b)).toBeCloseTo(p, 6);
  });

  test("ties are with a group's leader", () => {
    const { findings } = find('a:1 x60\nb:1 x40\nc:1 x30\nd:1 x28\ne:1 x5');
    expect(findings.map(({ rank }) => rank)).toEqual([1, 1, 3, 3, 5]);
  });

  test('a joint gain is that of the union', () => {
    const selection = new Selection(draw('a:1 > b:1 x30\na:1 x20\nb:1 x10\nc:1 x40'));
    const union = new SampleSet(selection);
    for (const site of [0, 1]) union.add(site);
    expect(union.hits).toBe(60);
    expect(find('a:1 x35\nb:1 x25\n- x40 gc').findings[1].joint).toMatchObject({
      speedup: 2.5,
      interval: clopperPearson(60, 100),
    });
  });

  test('simultaneous intervals share 5% among all the sites seen', () => {
    const [first] = find(lines(50, (n) => `f${n}:1 x${n === 1 ? 69 : 19}`)).findings;
    expect(first.simultaneousInterval).toEqual(clopperPearson(69, 1000, 0.001));
  });

  test('joint hits equal a count of the stacks, and each finding adds enough', () => {
    fc.assert(
      fc.property(stacks, (drawn) => {
        const { findings } = find(drawingOf(drawn), { top: 20 });
        findings.forEach(({ joint, addedHits }, index) => {
          const chosen = findings.slice(0, index + 1).map(({ site }) => nameOf(site));
          expect(joint.hits).toBe(
            weightOf(drawn, (frames) => frames.some((frame) => chosen.includes(frame))),
          );
          expect(addedHits).toBe(joint.hits - (index > 0 ? findings[index - 1].joint.hits : 0));
          expect(addedHits).toBeGreaterThanOrEqual(2);
        });
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

test.each([
  ['blocked', 'a:1 x600 native blocked\na:2 x400'],
  ['kernel', 'a:1 x600 native kernel\na:2 x400'],
  ['module-loading', 'a:1 > load:1@node:internal/modules/cjs/loader > read:1@node:fs x600\na:2 x400'],
  ['spread', lines(400, (n) => `main:1 > run:${n} > f${n}:1 x10`)],
  [undefined, 'load:1@node:internal/modules/cjs/loader > main:1 x950\nmain:2 > gc/Scavenge x50 gc'],
])('remarks on %s', (code, drawing) => {
  expect(find(drawing).remarks.map((remark) => remark.code)).toEqual(code ? [code] : []);
});

test("a run that mostly loads modules is told that Node's own start is in no gain", () => {
  const { remarks } = find('a:1 > load:1@node:internal/modules/cjs/loader > read:1@node:fs x950\na:2 x50');
  expect(remarks.map(({ code }) => code)).toEqual(['module-loading', 'node-start']);
});

test("an await of Node's many steps is no relay", () => {
  const drawing = ['open', 'read', 'close'].map(
    (step) => `await all:1 > await render:3 > ${step}:1@node:fs x30`,
  );
  expect(findingsOf(new SiteTable(new Selection(draw(drawing.join('\n'))))).findings[0].site.function).toBe(
    'render',
  );
});

test.each([
  [' !buildingFormatter', [1, 2]],
  ['', [2, 1]],
])("a formatter's constructor comes before a use with the sign '%s'", (sign, lines) => {
  const drawing = `money:1:11 > native/New x150 native !buildingFormatter\nmoney:2:3 > native/Format x300 native${sign}`;
  const sources = { '/srv/money.js': "const f = new Intl.NumberFormat('de');\nf.format(1);" };
  const data = read(fileOf(drawSigns(drawing, {}, sources)));
  expect(findingsOf(new SiteTable(new Selection(data))).findings.map(({ site }) => site.line)).toEqual(lines);
});

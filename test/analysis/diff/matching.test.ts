import { expect, test } from 'vitest';
import { diffRuns } from '../../../src/analysis/diff/diff';
import { runsIn } from '../../../src/analysis/diff/runs';
import { Precision, SampleKind } from '../../../src/profile/records';
import { StreamWriter } from '../../../src/wire/stream-writer';
import { describeStream, draw, fileOf, read } from '../../support/drawn';

/** A run of files in which `#40#` stands before each call that took 40 ms. */
function runOf(files: Record<string, string>, description?: object) {
  const writer = new StreamWriter(describeStream(description));
  let timeMicros = 0;
  for (const [name, marked] of Object.entries(files)) {
    const unmarked = (text: string) => text.replace(/#\d+#/g, '');
    const script = writer.script({ name });
    writer.source(script, unmarked(marked));
    for (const { 1: ms, index } of marked.matchAll(/#(\d+)#/g)) {
      const head = unmarked(marked.slice(0, index));
      const opening = [...head.matchAll(/function ?(\w*)\(/g)].at(-1)!;
      const fn = writer.function({
        name: opening[1],
        script,
        start: { offset: opening.index + opening[0].length - 1 },
      });
      const frame = writer.frame({
        function: fn,
        precision: Precision.exact,
        position: { offset: head.length },
      });
      writer.sample({
        kind: SampleKind.javascript,
        stack: writer.stack(0, frame),
        weight: Number(ms),
        timeMicros,
      });
      timeMicros += 1000 * Number(ms);
    }
  }
  writer.end(timeMicros);
  return runsIn(read(fileOf(writer)));
}

/** The time before and after of each site, in the order of the time before. */
function pairsOf(before: ReturnType<typeof runOf>, after: ReturnType<typeof runOf>): string[] {
  const { sites } = diffRuns({ before, after });
  return sites.map(({ beforeMs, afterMs }) => `${Math.round(beforeMs)}>${Math.round(afterMs)}`).sort();
}

const edited = (before: string, after: string) =>
  pairsOf(runOf({ '/srv/a.js': before }), runOf({ '/srv/a.js': after }));

test('follows calls that moved, swapped places and were reformatted', () => {
  const before = 'function f() {\n  #10#load(a, b);\n  #20#save(a);\n}';
  const after =
    '// New.\r\n\r\nfunction f() {\r\n\t#21#save(a);\r\n\tlog();\r\n\t#11#load(\r\n a,\r\n b\r\n);\r\n}';
  expect(edited(before, after)).toEqual(['10>11', '20>21']);
});

test('tells equal calls apart by their order in the source, sampled or not', () => {
  const before = 'function f() {\n#10#step();\n#20#step();\nstep();\n}';
  const after = 'function f() {\nmisstep();\nstep();\n#21#step();\n#31#step();\n}';
  expect(edited(before, after)).toEqual(['0>31', '10>0', '20>21']);
});

test('tells equal calls apart by their function, with or without a name', () => {
  const before =
    'function f() { #10#go(); }\nfunction g() { #20#go(); }\nx(function () { #30#run(); }, function () { #40#run(); });';
  const after =
    'function g() { #21#go(); }\nfunction f() { #11#go(); }\n\nx(function () { #31#run(); },\nfunction () { #41#run(); });';
  expect(edited(before, after)).toEqual(['10>11', '20>21', '30>31', '40>41']);
});

test('follows a call whose arguments or callback were edited', () => {
  const before =
    'function f() { #10#parse(a); #20#parse(b); list.#30#map((x) => x); (async () => { a(); })#40#(); }';
  const after =
    'function f() { #11#parse(a, 1); #21#parse(b, 2); list.#31#map((x) => g(x)); (async () => { a(); b(); })#41#(); }';
  expect(edited(before, after)).toEqual(['10>11', '20>21', '30>31', '40>41']);
});

test('does not take another call at the same position for the old one', () => {
  expect(edited('function f() { #10#load(); }', 'function f() { #20#save(); }')).toEqual(['0>20', '10>0']);
});

test('follows files to another checkout, an entry script to another name, and a function to another file', () => {
  const index = (ms: number) => `function f() { #${ms}#go(); }`;
  const top = (ms: number) => `x(function () { #${ms}#start(); });`;
  const before = runOf(
    {
      '/base/a/index.js': index(10),
      '/base/b/index.js': index(20),
      '/base/old.js': `${top(30)}\nfunction util() { #40#work(); }`,
    },
    { cwd: '/', main: '/base/old.js' },
  );
  const after = runOf(
    {
      '/head/b/index.js': index(21),
      '/head/a/index.js': index(11),
      '/head/new.js': top(31),
      '/head/util.js': 'function util() { #41#work(); }',
    },
    { cwd: '/', main: '/head/new.js' },
  );
  expect(pairsOf(before, after)).toEqual(['10>11', '20>21', '30>31', '40>41']);
});

test('joins the runs of a side that were made in different folders', () => {
  const inFolder = (cwd: string) => runsIn(draw(`f:3@${cwd}/a.js x50`, { cwd }));
  expect(
    pairsOf([...inFolder('/job1'), ...inFolder('/job2')], [...inFolder('/job3'), ...inFolder('/job4')]),
  ).toEqual(['50>50']);
});

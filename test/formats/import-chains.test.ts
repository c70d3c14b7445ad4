import { expect, test } from 'vitest';
import { NONE } from '../../src/profile/model';
import {
  FunctionKind,
  ModuleMark,
  Precision,
  RecordType,
  SampleKind,
  ThreadState,
} from '../../src/profile/records';
import { ByteWriter } from '../../src/wire/byte-writer';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream, fileOf, read } from '../support/drawn';

/** One sample in the loader, under a mark. `importers` has the importer of each module, by name, or '' for a root. */
function stackUnder(library: string, importers: Record<string, string>, badFrame?: number): string[] {
  const writer = new StreamWriter(describeStream());
  const markOf = (name: string, kind: string) =>
    writer.function({ kind: FunctionKind.native, name: `file:///srv/${name}.js`, library: kind });
  const topLevelOf = (name: string) => writer.function({ name: '', script: writer.script({ name }) });
  const frameOf = (fn: number) => writer.frame({ function: fn, precision: Precision.none });
  const subjects = { leaf: markOf('leaf', library), a: topLevelOf('a'), b: topLevelOf('b') };
  const subjectOf = (name: string) => subjects[name as keyof typeof subjects];
  for (const [name, importer] of Object.entries(importers)) {
    const position = { line: 2, column: 1 };
    const site =
      importer && writer.frame({ function: subjectOf(importer), precision: Precision.exact, position });
    const module = badFrame ?? frameOf(markOf(name, ModuleMark.calledFor));
    writer.copy(
      RecordType.import,
      new ByteWriter()
        .uint(subjectOf(name))
        .uint(module)
        .uint(site || 0)
        .take(),
    );
  }
  const loader = frameOf(topLevelOf('node:internal/modules/esm/loader'));
  const stack = [loader, frameOf(subjects.leaf), loader].reduce(
    (above, frame) => writer.stack(above, frame),
    0,
  );
  writer.sample({ kind: SampleKind.javascript, state: ThreadState.user, stack, weight: 1, timeMicros: 0 });

  const { streams, stacks, frames, functions } = read(fileOf(writer));
  const names: string[] = [];
  for (let row = streams[0].samples.stack[0]; row !== NONE; row = stacks.parent[row]) {
    const { name, file } = functions[frames.function[stacks.frame[row]]];
    names.unshift(name || file!.replace(/.*\//, ''));
  }
  return names;
}

test("a chain of imports takes the place of the loader's frames above a mark", () => {
  expect(stackUnder(ModuleMark.imported, { leaf: 'b', b: 'a', a: '' })).toEqual([
    'a',
    'load b.js',
    'b',
    'load leaf.js',
    'loader',
  ]);
});

test('a module with no record has no importer', () => {
  expect(stackUnder(ModuleMark.imported, {})).toEqual(['load leaf.js', 'loader']);
});

test.each([
  ['no record', {}],
  ['a chain that breaks off', { leaf: 'b' }],
  ['a chain that runs in a circle', { leaf: 'b', b: 'a', a: 'b' }],
])('a request with %s leaves the stack as it was', (_, importers) => {
  expect(stackUnder(ModuleMark.request, importers)).toEqual(['loader', 'loader']);
});

test('a record that names no frame is damage', () => {
  expect(() => stackUnder(ModuleMark.imported, { leaf: '' }, 99)).toThrow(/damaged/);
});

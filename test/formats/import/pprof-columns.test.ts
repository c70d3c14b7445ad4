import { join } from 'node:path';
import { Profile, StringTable } from 'pprof-format';
import { describe, expect, test } from 'vitest';
import { diffProfiles } from '../../../src/api/diff';
import { loadProfileData } from '../../../src/formats/load';
import type { ChunkedFile } from '../../../src/formats/read/chunks';
import { saveFiles } from '../../../src/formats/save';
import { draw } from '../../support/drawn';
import { tempFolder } from '../../support/folders';
import { exported, imported, refusal, seen, SHOP } from '../exchange';

const MS = 1e6;
const DATADOG = ['sample/count', 'wall/nanoseconds', 'cpu/nanoseconds'];

/** Each key of `rows` is one frame, as `name` or `name file line`. Types are `name/unit`, and the period is 10 ms. */
function pprof(types: string[], rows: Record<string, number[]>, rename = (name: string) => name): Uint8Array {
  const stringTable = new StringTable();
  const text = (value: string) => stringTable.dedup(value);
  const typeOf = (name: string) => ({ type: text(name.split('/')[0]), unit: text(name.split('/')[1]) });
  const frames = Object.keys(rows).map((row, at) => {
    const [, name, file = '', line = 0] = /^(.*?)(?: (\S+\.js) (\d+))?$/.exec(row)!;
    return { id: at + 1, name, file, line: BigInt(line) };
  });
  return new Profile({
    sampleType: types.map(typeOf),
    sample: Object.values(rows).map((value, at) => ({ locationId: [at + 1], value })),
    location: frames.map(({ id, line }) => ({ id, line: [{ functionId: id, line }] })),
    function: frames.map(({ id, name, file }) => ({
      id,
      name: text(rename(name)),
      systemName: text(name),
      filename: text(file),
    })),
    periodType: typeOf(types.at(1) ?? 'cpu/nanoseconds'),
    period: 10 * MS,
    durationNanos: 5000 * MS,
    stringTable,
  }).encode();
}

const ROWS = {
  'compute /a.js 3': [50, 500 * MS, 495 * MS],
  'block /a.js 9': [48, 480 * MS, 2 * MS],
  'Garbage Collection': [2, 20 * MS, 20 * MS],
  '(idle)': [400, 0, 3 * MS],
  'Non JS threads activity': [0, 0, 80 * MS],
};
const shop = pprof(DATADOG, ROWS);
const [COMPUTE, BLOCK] = ['compute /a.js:3:null', 'block /a.js:9:null'];

test('idle samples that have a count and no time do not shorten the others', () => {
  expect(seen(imported(shop))).toMatchObject({
    clock: 'wall',
    rate: 100,
    samples: 100,
    idleFraction: 0.8,
    kinds: { gc: 2 },
    hits: { [COMPUTE]: 50, [BLOCK]: 48 },
    threads: [{ durationMs: 5000 }],
  });
});

test('idle time is unknown where the file names it but has no sample of it', () => {
  expect(seen(imported(pprof(DATADOG, { ...ROWS, '(idle)': [0, 0, 0] }))).idleFraction).toBeNull();
});

test('times decide the shares where samples are of different lengths', () => {
  const merged = pprof(DATADOG.slice(0, 2), {
    'compute /a.js 3': [50, 1500 * MS],
    'block /a.js 9': [50, 500 * MS],
  });
  expect(seen(imported(merged))).toMatchObject({ rate: 50, hits: { [COMPUTE]: 75, [BLOCK]: 25 } });
});

test("Pyroscope's names read as Datadog's do", () => {
  const renamed = pprof(DATADOG, ROWS, (name) => (/^[cb]/.test(name) ? `./a.js:${name}:3` : `:${name}:0`));
  const { hits, kinds, idleFraction } = seen(imported(shop));
  expect(seen(imported(renamed))).toMatchObject({ hits, kinds, idleFraction });
});

test("Datadog's anonymous functions stay apart, and a packed line is a line and a column", () => {
  const rows = [
    '(anonymous:L#3:C#7) /a.js 3',
    '(anonymous:L#8:C#2) /a.js 8',
    `run /a.js ${40 * 2 ** 32 + 9}`,
  ];
  const data = imported(pprof(DATADOG, Object.fromEntries(rows.map((row) => [row, [1, 10 * MS, 0]]))));
  expect(Object.keys(seen(data).hits)).toEqual([' /a.js:3:7', ' /a.js:8:2', 'run /a.js:9:40']);
  expect(data.functions).toHaveLength(3);
});

describe('the CPU clock', () => {
  const onCpu = {
    clock: 'cpu',
    rate: 100,
    samples: 60,
    hits: { [COMPUTE]: 49.5, [BLOCK]: expect.closeTo(0.2, 5) },
  };

  test("takes the file's cpu column, also after an export", () => {
    expect(seen(imported(shop), { clock: 'cpu' })).toMatchObject({ ...onCpu, idleFraction: null });
    expect(seen(imported(exported(imported(shop), 'pprof', 'cpu')))).toMatchObject(onCpu);
  });

  test('is kept by a saved copy, which counts once beside its original', () => {
    const folder = tempFolder({ 'shop.pb': shop });
    const [original, copy] = [join(folder, 'shop.pb'), join(folder, 'shop.prof')];
    const files: ChunkedFile[] = [];
    loadProfileData([original], { onFile: (file) => files.push(file) });
    saveFiles(files, copy);
    for (const data of [loadProfileData([copy]), loadProfileData([copy, original])]) {
      expect(seen(data).samples).toBe(100);
      expect(seen(data, { clock: 'cpu' })).toMatchObject(onCpu);
    }
  });

  test.each([
    ['wall', 1000, 1500],
    ['cpu', 600, 1095],
  ] as const)("a diff on the %s clock gives the files' own times", (clock, before, after) => {
    const slower = { ...ROWS, 'compute /a.js 3': [100, 1000 * MS, 990 * MS], '(idle)': [0, 0, 3 * MS] };
    // A row of no time makes the two files of a side differ, so that both count.
    const twoRuns = (rows: typeof ROWS) =>
      tempFolder({ one: pprof(DATADOG, rows), two: pprof(DATADOG, { ...rows, unused: [0, 0, 0] }) });
    const { total } = diffProfiles(twoRuns(ROWS), twoRuns(slower), { clock });
    expect(total).toMatchObject({ beforeMs: expect.closeTo(before, 2), afterMs: expect.closeTo(after, 2) });
  });

  test.each(['pprof', 'cpuprofile', 'speedscope', 'folded'] as const)(
    'is refused for wall time in %s',
    (format) => {
      const data = imported(exported(draw(SHOP), format));
      expect(() => seen(data, { clock: 'cpu' })).toThrow('does not tell CPU time');
      expect(() => exported(data, 'folded', 'cpu')).toThrow('does not tell CPU time');
      expect(seen(data, { clock: 'wall' }).samples).toBe(1000);
    },
  );

  test.each([
    [
      ['samples/count', 'cpu/nanoseconds'],
      [6, 60 * MS],
    ],
    [['samples/count'], [6]],
    [
      ['cpu-samples/count', 'cpu-time/nanoseconds', 'alloc-samples/count'],
      [6, 60 * MS, 900],
    ],
  ])('is the only clock of %s', (types, values) => {
    const data = imported(pprof(types, { 'run /a.js 1': values }));
    expect(seen(data)).toMatchObject({ clock: 'cpu', samples: 6, rate: 100 });
    expect(() => seen(data, { clock: 'wall' })).toThrow('holds only CPU time');
  });
});

test.each([
  ['pprof heap profile', ['alloc_samples/count', 'alloc_size/bytes']],
  ['pprof heap profile', ['samples/count', 'size/bytes']],
  ['timeline events', ['timeline/nanoseconds']],
])('names a %s, and reads no time from %s', (kind, types) => {
  expect(refusal(pprof(types, { run: types.map(() => 10 * MS) }))).toMatch(
    new RegExp(`^NOT_A_PROFILE: .*${kind}`),
  );
});

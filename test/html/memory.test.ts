// What a page holds of allocations, with no browser.
import { expect, test } from 'vitest';
import { contentsInRange } from '../../src/api/html';
import { type FlatContents, flatten, restore } from '../../src/html/contents';
import { pack, unpack } from '../../src/html/packing';
import { withText } from '../../src/html/page-text';
import type { ProfileData } from '../../src/profile/model';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { forever, simulate } from '../analysis/memory/simulated-heap';
import { fileOf, read } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';

const START = 1_700_000_000_000;

const packed = (data: ProfileData) =>
  Buffer.concat(pack(flatten(withText(contentsInRange({ data }), 'sampled lines'), undefined)));
const inPage = (data: ProfileData) => restore(unpack(packed(data)) as FlatContents).data;
const inRange = (data: ProfileData, from: number, to: number) => ({
  ...data,
  range: { from: START + 1000 * from, to: START + 1000 * to },
});

function figuresOf(data: ProfileData) {
  const reader = new Reader(data);
  const { leaks, allocatedBytes, resident, live } = ask(reader, 'memory', {});
  const sites = (['allocated', 'retained'] as const).map((metric) =>
    ask(reader, 'callSites', { metric }).map(({ file, line, bytes, bytesInterval }) => [
      file,
      line,
      bytes,
      bytesInterval,
    ]),
  );
  return { leaks, allocatedBytes, resident, sites, liveAtEnd: live.bytes.at(-1) };
}

/** Gives every living object a holder that is named after its type. */
function withHolders(data: ProfileData): ProfileData {
  const [stream] = data.streams;
  const { rows, types } = stream.allocations!;
  const step = { before: undefined, kind: 'variable', file: '', type: '', run: 0, times: 0 } as const;
  const living = [...rows.type.keys()].filter((row) => rows.diedMicros[row] === Infinity);
  const holders = new Map(living.map((row) => [row, { ...step, name: `all${types[rows.type[row]] ?? ''}` }]));
  return { ...data, streams: [{ ...stream, allocations: { ...stream.allocations!, holders } }] };
}

const killed = simulate({
  seconds: 100,
  sources: [
    { stack: 'main:1 > keep:2', bytesPerSecond: 1e6, life: forever, type: 'Kept' },
    { stack: 'main:1 > cache:2', bytesPerSecond: 2e6, life: () => 15, size: 4000 },
    { stack: 'main:1 > churn:2', bytesPerSecond: 20e6 },
  ],
  fullCollections: [10, 30, 50, 70, 90],
  isKilled: true,
});

test('a page holds every allocation exactly, in a few bytes each', () => {
  const [{ allocations, collections }] = killed.streams;
  expect(inPage(killed).streams).toMatchObject([{ allocations, collections }]);
  expect(packed(killed).length / allocations!.rows.bytes.length).toBeLessThan(16);
});

test.each([
  [20, 80.3],
  [55, 65],
  [40, Infinity],
])('a page of the seconds from %d to %d gives the figures of that range', (from, to) => {
  const data = inRange(withHolders(killed), from, to);
  expect(figuresOf(inPage(data))).toEqual(figuresOf(data));
});

test('in a series, a page keeps the lines of what was alive in its range, and no others', () => {
  const sources = Object.fromEntries(
    ['SECRET_dead', 'SHOWN_carried', 'SHOWN_born', 'SECRET_later'].map((word, at) => [
      `/srv/f${at}.js`,
      `make('${word}');`,
    ]),
  );
  const part = (number: number) => ({
    series: 'a',
    part: number,
    rotate: 1000,
    startedAt: START + 1000 * number,
  });
  const parts = [
    drawMemory({
      description: part(0),
      sources,
      allocations: [
        { stack: 'f0:1', diedMicros: 100_000 },
        { stack: 'f1:1', bornMicros: 200_000 },
      ],
    }),
    drawMemory({
      description: part(1),
      sources,
      allocations: [
        { stack: 'f1:1', number: 2, bornMicros: -800_000, carried: true },
        { stack: 'f2:1', bornMicros: 100_000 },
        { stack: 'f3:1', bornMicros: 900_000 },
      ],
      collections: [{ endedMicros: 400_000 }],
    }),
  ];
  const data = inRange(read(fileOf(...parts)), 0.5, 1.5);
  expect(
    new Set(
      packed(data)
        .toString()
        .match(/(?:SECRET|SHOWN)_\w+/g),
    ),
  ).toEqual(new Set(['SHOWN_born', 'SHOWN_carried']));
  expect(figuresOf(inPage(data))).toEqual(figuresOf(data));
});

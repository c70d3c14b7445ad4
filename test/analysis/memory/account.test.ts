import { describe, expect, test } from 'vitest';
import { fullCollectionsOf } from '../../../src/analysis/memory/collections';
import { memoryAccountOf } from '../../../src/analysis/memory/memory-account';
import { ALL_TIME } from '../../../src/profile/stretch';
import { ask } from '../../../src/query/questions';
import { Reader } from '../../../src/query/reader';
import { draw, drawSamples, fileOf, read } from '../../support/drawn';
import { drawMemory, type MemoryDrawing } from '../../support/drawn-memory';
import { MemoryWriter } from '../../../src/wire/memory-writer';

const MB = 1e6;
const SECOND = 1e6;
const dataOf = (...drawings: MemoryDrawing[]) => read(fileOf(...drawings.map(drawMemory)));
const accountOf = (...drawings: MemoryDrawing[]) => memoryAccountOf(dataOf(...drawings), {})!;
const megabytes = (bytes: number) => Math.round(bytes / MB);

describe('one run', () => {
  const account = accountOf({
    allocations: [
      { stack: 'kept:2', times: 40, bornMicros: 1000 },
      { stack: 'buffers:3', size: 20 * MB, offHeap: true, bornMicros: 1000, diedMicros: 520_000 },
      { stack: 'garbage:4', times: 200, bornMicros: 2000, diedMicros: 5000 },
      { stack: 'garbage:4', times: 200, bornMicros: 6000, diedMicros: 9000 },
    ],
    collections: [
      { endedMicros: 500_000, heapBytes: 20 * MB },
      { endedMicros: SECOND, heapBytes: 20 * MB, residentBytes: 50 * MB },
    ],
    samples: 'garbage:4 > gc/scavenge x105 gc\ngarbage:4 > gc/mark-compact x40 gc',
  });

  test('collections are charged to what survives, and not to the site that sets them off', () => {
    const rows = account.allocators.map(({ site, bytes, survivingFraction, collectionMs }) => [
      site.function,
      megabytes(bytes),
      survivingFraction,
      Math.round(collectionMs!),
    ]);
    // Scavenges copy only `kept`, and four that copy nothing cost 1%. Full collections follow the 30 MB that got old.
    expect(rows).toEqual([
      ['garbage', 100, 0, 1],
      ['buffers', 20, 1, 27],
      ['kept', 10, 1, 104 + 14],
    ]);
    expect(account.collectionMs).toBe(145);
  });

  test('live bytes leave out young garbage, and a buffer dies at the collection before it is freed', () => {
    const { sites, bytes } = account.live;
    expect(sites.map(({ site }) => site.function)).toEqual(['buffers', 'kept']);
    expect([bytes[0], bytes[28], bytes[30], bytes[59]].map(megabytes)).toEqual([30, 30, 10, 10]);
  });

  test('the resident memory is set beside what the samples stand for', () => {
    expect(account.resident).toMatchObject({
      residentBytes: 50 * MB,
      heapBytes: 20 * MB,
      sampledOffHeapBytes: 0,
    });
    expect(megabytes(account.resident!.sampledBytes)).toBe(10);
  });
});

test('a scavenge in which nothing died is known by its samples of time', () => {
  const { allocators, live } = accountOf({
    allocations: [
      { stack: 'kept:2', times: 40, diedMicros: SECOND },
      { stack: 'late:3', times: 20, bornMicros: SECOND / 2, diedMicros: SECOND },
    ],
    collections: [{ endedMicros: SECOND }],
    samples: 'kept:2 x100\nkept:2 > gc/scavenge x5 gc',
  });
  expect(allocators.map(({ survivingFraction }) => survivingFraction)).toEqual([1, 0]);
  expect(megabytes(live.bytes[30])).toBe(10);
});

test('resident memory is explained as of when the largest thread ended', () => {
  const { resident } = accountOf(
    { allocations: [], collections: [{ endedMicros: SECOND, heapBytes: 4 * MB, residentBytes: 90 * MB }] },
    {
      allocations: [{ stack: 'kept:2', size: 40 * MB }],
      collections: [{ endedMicros: SECOND / 2, heapBytes: 44 * MB, residentBytes: 100 * MB }],
      description: { threadId: 1 },
      endMicros: SECOND / 2,
    },
  );
  expect(resident).toMatchObject({ residentBytes: 100 * MB, sampledBytes: 40 * MB });
});

test('in a run of a compiler, the largest allocator is in its package, as the first finding is', () => {
  const allocations = Array.from({ length: 100 }, (_, step) => ({
    stack: `main:1 > step${step}:${step + 1}@/srv/node_modules/compiler/index.js`,
    times: step === 7 ? 50 : 5,
  }));
  const { findings } = ask(new Reader(dataOf({ allocations })), 'report', { metric: 'allocated' });
  const { allocators } = accountOf({ allocations });
  expect([findings[0].site.function, allocators[0].site.function]).toEqual(['step7', 'step7']);
});

describe('in a series', () => {
  const part = (number: number, allocations: MemoryDrawing['allocations']): MemoryDrawing => ({
    allocations,
    description: { series: 'a', part: number, startedAt: 1_700_000_000_000 + 1000 * number },
    collections: [{ endedMicros: SECOND / 2 }],
  });
  const big = (stack: string, number: number, more: object = {}) => ({
    stack,
    number,
    size: 10 * MB,
    ...more,
  });
  const carried = (parts: number) => ({ carried: true, bornMicros: -parts * SECOND });
  const parts = [
    part(0, [big('stays:1', 1), big('goes:1', 2)]),
    part(1, [big('stays:1', 1, carried(1)), big('goes:1', 2, { ...carried(1), diedMicros: SECOND / 2 })]),
    part(2, [big('stays:1', 1, carried(2)), big('late:1', 3)]),
  ];
  const summaryOf = (...some: MemoryDrawing[]) => {
    const { allocatedBytes, live } = accountOf(...some);
    return [allocatedBytes, Math.max(...live.bytes), live.bytes[59]].map(megabytes);
  };

  test('an object that is carried counts once', () => {
    expect(summaryOf(...parts)).toEqual([30, 20, 20]);
  });

  test('the last file alone tells what is alive', () => {
    expect(summaryOf(parts[2])).toEqual([10, 20, 20]);
  });

  describe('the last collection, which the next part repeats,', () => {
    const next: MemoryDrawing = {
      ...part(1, [big('stays:1', 1, carried(1)), big('unchecked:1', 2, carried(0.25)), big('young:1', 3)]),
      collections: [{ endedMicros: -SECOND / 2 }],
    };

    test('counts once', () => {
      expect(fullCollectionsOf(dataOf(parts[0], next).streams, ALL_TIME)).toHaveLength(1);
    });

    test('lets that part alone leave out what may be garbage', () => {
      const { findings } = ask(new Reader(dataOf(next)), 'report', { metric: 'retained' });
      expect(findings.map(({ site }) => site.function)).toEqual(['stays']);
    });
  });

  test('an object that died in a missing file is not alive after it', () => {
    expect(summaryOf(parts[0], parts[2])).toEqual([30, 20, 20]);
  });
});

test('the question on memory says which filters it cannot apply, and refuses a profile with no allocations', () => {
  const reader = new Reader(dataOf({ allocations: [{ stack: 'a:1' }] }));
  expect(ask(reader, 'memory', { kind: ['gc'] }).notices[0].code).toBe('unapplied-filter');
  expect(() => ask(new Reader(draw('a:1 x5')), 'memory', {})).toThrow(/Record with --memory/);
});

test.for<[string, number[], boolean]>([
  ['keeps growing', [10, 20, 30, 40, 50, 60], true],
  ['grows under peaks of load', [10, 90, 30, 95, 50, 99], true],
  ['levels off', [10, 50, 80, 84, 85, 85], false],
  ['only varies', [40, 90, 42, 95, 41, 99], false],
  ['has had too few collections', [10, 60], false],
])('without allocations, a heap that %s', ([, sizes, isRemarked]) => {
  const { writer, endMicros } = drawSamples('a:1 x1000', {});
  const memory = new MemoryWriter(writer);
  sizes.forEach((size, index) => {
    const time = (endMicros * (index + 1)) / (sizes.length + 1);
    memory.collection({
      beganMicros: time,
      endedMicros: time,
      heapBytes: size * MB,
      externalBytes: 0,
      residentBytes: null,
    });
  });
  writer.end(endMicros);
  const { remarks } = ask(new Reader(read(fileOf(writer))), 'report', {});
  const messages = remarks.filter(({ code }) => code === 'heap-growth').map(({ message }) => message);
  expect(messages).toEqual(isRemarked ? [expect.stringContaining('--memory')] : []);
});

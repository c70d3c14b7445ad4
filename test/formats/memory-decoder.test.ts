import { describe, expect, test } from 'vitest';
import { NONE, type ProfileData, type Stream } from '../../src/profile/model';
import { AllocationFlag, RecordType } from '../../src/profile/records';
import { drawSamples, fileOf, read } from '../support/drawn';
import { DRAWN_GAP, drawMemory } from '../support/drawn-memory';
import { recordsFrom } from './tracked-records';

type RawRecord = Parameters<typeof recordsFrom>[number];

/** Steps are signed, and a signed number is written doubled. */
const birth = (step: number, flags = 0, size = 100, stack = 0, ...more: number[]): RawRecord => [
  RecordType.allocations,
  ...[2 * step, 0, flags, size, stack, ...more],
];

function readRecords(records: RawRecord[], description: object = { memoryGap: DRAWN_GAP }): ProfileData {
  const { writer } = drawSamples('', description);
  writer.append(recordsFrom(...records));
  return read(fileOf(writer));
}

function stackNames({ stacks, frames, functions }: ProfileData, { allocations }: Stream): string[] {
  const nameOf = (stack: number): string[] =>
    stack === NONE
      ? []
      : [...nameOf(stacks.parent[stack]), functions[frames.function[stacks.frame[stack]]].name];
  return Array.from(allocations!.rows.stack, (stack) => nameOf(stack).join(' > '));
}

describe('damage', () => {
  test.for<[string, RawRecord[], RegExp]>([
    ['a number given twice', [birth(1), birth(1)], /out of order/],
    ['no size', [birth(1, 0, 0)], /is empty/],
    ['an unknown stack', [birth(1, 0, 100, 5)], /stack/],
    ['an unknown label set', [birth(1, AllocationFlag.hasLabels, 100, 0, 1)], /label set/],
    ['an unknown type', [birth(1), [RecordType.types, 2, 1]], /type/],
    ['a death with no birth', [birth(1), birth(3), [RecordType.deaths, 4, 0]], /allocation 2/],
    ['a death before any birth', [[RecordType.deaths, 2, 0]], /allocation 1/],
    ['a birth that is cut short', [[RecordType.allocations, 2, 0, 0]], /damaged/],
  ])('%s is refused', ([, records, message]) => {
    expect(() => readRecords(records)).toThrow(
      expect.objectContaining({ code: 'ERR_PROFILER_FILE_DAMAGED', message: expect.stringMatching(message) }),
    );
  });

  test('allocations need a gap', () => {
    expect(() => readRecords([birth(1)], {})).toThrow('no "memoryGap"');
  });

  test('an unknown flag is from a newer release', () => {
    expect(() => readRecords([birth(1, 2 * AllocationFlag.isSum)])).toThrow(
      expect.objectContaining({ code: 'ERR_PROFILER_FORMAT_TOO_NEW' }),
    );
  });
});

test('a death finds its allocation where numbers skip', () => {
  const { streams } = readRecords([birth(1), birth(50), birth(900), [RecordType.deaths, 100, 14]]);
  expect([...streams[0].allocations!.rows.diedMicros]).toEqual([Infinity, 7, Infinity]);
});

test("what the profiler's own code allocates counts for nothing, and its wrappers vanish", () => {
  const wrapper = 'trackedCall:1@/own/tracking/pass-through.js';
  const stacks = [
    `main:1 > ${wrapper} > work:2`,
    `main:1 > ${wrapper}`,
    'main:1 > begin:1@/own/tracking/session.js',
  ];
  const allocations = stacks.map((stack) => ({ stack }));
  const data = read(fileOf(drawMemory({ allocations, description: { home: '/own' } })));
  expect(stackNames(data, data.streams[0])).toEqual(['main > work', '', '']);
  expect(Array.from(data.streams[0].allocations!.rows.bytes, Math.sign)).toEqual([1, 0, 0]);
});

test('merged streams keep their own stacks, labels and types', () => {
  const first = { stack: 'main:1 > a:2', labels: 'route=/a', type: 'A' };
  const second = { stack: 'other:1 > b:2', labels: 'route=/b', type: 'B' };
  const data = read(
    fileOf(
      drawMemory({ allocations: [first, second] }),
      drawMemory({ allocations: [second, first], description: { pid: 11 } }),
    ),
  );
  const told = data.streams.map((stream) => {
    const { rows, types } = stream.allocations!;
    return stackNames(data, stream).map(
      (stack, row) => `${stack} ${data.labelSets![rows.labelSet[row]].get('route')} ${types[rows.type[row]]}`,
    );
  });
  const [a, b] = ['main > a /a A', 'other > b /b B'];
  expect(told).toEqual([
    [a, b],
    [b, a],
  ]);
});

import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { stacksOfWaits } from '../../src/formats/read/wait-sites';
import { withoutSources } from '../../src/formats/without-sources';
import { Kept } from '../../src/profile/calls';
import { NONE } from '../../src/profile/model';
import { RecordType } from '../../src/profile/records';
import { CallRecords } from '../../src/tracking/call-records';
import { NameTally } from '../../src/tracking/name-tally';
import { CHUNK_HEADER_BYTES, encodeChunk } from '../../src/wire/chunk';
import { binKey, widthOfBin } from '../../src/wire/duration-bins';
import { StreamWriter } from '../../src/wire/stream-writer';
import { describeStream, drawStream, fileOf, read } from '../support/drawn';
import { countsIn, durationsOf, functionsOf, ownersOf, waitsOf } from '../tracking/support';
import { expectSoundCalls, recordsFrom, trackedRecords } from './tracked-records';

function withRecords(records: Uint8Array, drawing = 'f:1 x1'): StreamWriter {
  const writer = drawStream(drawing);
  writer.append(records);
  return writer;
}

describe('the records of tracked calls', () => {
  test('give the model, with and without sources, and after another stream', () => {
    const payload = Buffer.from(withRecords(trackedRecords(1)).flush().subarray(CHUNK_HEADER_BYTES));
    const [stripped] = withoutSources({ id: '', payloads: [payload] }, 'input').payloads;
    for (const bytes of [payload, stripped]) {
      const data = read(fileOf(drawStream('g:1 > h:1 x1'), encodeChunk(new Uint8Array(8), 0, bytes)));
      const { durations, calls, waits } = data.streams[1].tracked!;
      expect(durations).toMatchObject([
        { name: 'a', count: 2, totalMicros: 90.04, open: 0, bins: { low: Float64Array.of(0.04, 90) } },
        { name: 'b', count: 0, open: 1 },
      ]);
      expect(calls).toEqual({
        name: Int32Array.of(0, 1),
        startMicros: Float64Array.of(10, 12),
        endMicros: Float64Array.of(110, NaN),
        durationMicros: Float64Array.of(90, NaN),
        parent: Int32Array.of(NONE, 0),
        kept: Uint8Array.of(Kept.clocked | Kept.slowest, 0),
        weight: Float64Array.of(2, 0),
      });
      expect([[...waits.startMicros], [...waits.durationMicros]]).toEqual([
        [15, 40],
        [20, 30],
      ]);
      expect([...waits.stack].map((stack) => functionsOf(data, stack))).toEqual([[], ['f']]);
    }
  });

  const { callName, durations, calls, awaits } = RecordType;
  const clocked = [calls, 3, 1, 1, 0, 0, 0, 100, 1000] as const;
  test.each<[string, readonly [number, ...number[]]]>([
    ['damaged: .* name 2,', [durations, 2, 1, 1, 1, 3, 1]],
    ['damaged: .* holds none', [durations, 1, 0, 0, 0]],
    ['damaged: .* out of order', [durations, 1, 2, 1, 1, 3, 1, 0, 1]],
    ['damaged: .* outside their range', [durations, 1, 1, 1, 1, 9, 1]],
    ['damaged: .* too wide', [durations, 1, 1, 1, 1, 4, 1]],
    ['damaged: .* no context id', [calls, 0, 0, 1, 0, 0, 0]],
    ['damaged: .* still open has an outcome', [calls, 4, 1, 1, 0, 0, 0]],
    ['damaged: .* longer than from its start', [calls, 1, 1, 1, 0, 0, 0, 1, 9000]],
    ['damaged: .* less than itself', [...clocked, 255, 0, 0]],
    ['damaged: .* run past the end', [...clocked, 256, 2 ** 40]],
    ['damaged: .* ends after its call', [...clocked, 256, 1, 50, 51, 0]],
    ['damaged: .* waits that its call does not have', [...clocked, 256, 1, 1, 1, 1, 7, 0, 2]],
    ['damaged: .* stack 2,', [awaits, 1, 2]],
    ['newer release .* call of an unknown sort', [calls, 8]],
    ['too large: .* over 20,000 waits', [...clocked, 256, 20_001, ...Array<number>(40_003).fill(0)]],
    ['too large: .* timed calls', [durations, 1, 1, 1, 1, 3, 2 ** 52]],
  ])('are refused as %s', (message, record) => {
    expect(() => read(fileOf(withRecords(recordsFrom([callName, 'a'], record))))).toThrow(
      new RegExp(message),
    );
  });

  test('that name each other as parents make no circle', () => {
    const records = recordsFrom([callName, 'a'], [calls, 0, 1, 1, 2, 0, 0, 0, 2, 1, 1, 0, 0]);
    expect([...read(fileOf(withRecords(records))).streams[0].tracked!.calls.parent]).toEqual([NONE, 0]);
  });

  test("take the profiler's frames out of stacks", () => {
    const wrapper = 'trackedCall:1@/p/pass-through.js';
    const drawing = `a:1 > ${wrapper} > b:1 x1\na:1 > b:1 x1\na:1 > ${wrapper} x1\na:1 > ${wrapper} > end:1@/p/session.js > c:1 x1`;
    const data = read(fileOf(withRecords(recordsFrom([RecordType.ownFolder, '/p']), drawing)));
    const { stack, kind } = data.streams[0].samples;
    expect([[...stack], [...kind], functionsOf(data, 1)]).toEqual([
      [1, 1, NONE, NONE],
      [0, 0, 8, 8],
      ['a', 'b'],
    ]);
    expect(data.trackedFunctions?.map((row) => data.functions[row].name)).toEqual(['b']);
  });
});

describe('durations', () => {
  function readBack(nanos: readonly number[], flushEvery: number) {
    const writer = new StreamWriter(describeStream());
    const records = new CallRecords({
      part: () => 0,
      elapsedMillis: () => 0,
      append: (bytes: Uint8Array) => (writer.append(bytes), true),
    } as never);
    const name = new NameTally('a', 1, 0);
    nanos.forEach((one, index) => {
      name.add(one / 1e6);
      if ((index + 1) % flushEvery !== 0 && index < nanos.length - 1) return;
      records.send(
        () => (records.names([name]), name.takeBatches().forEach((batch) => records.durations(name, batch))),
      );
    });
    return durationsOf(read(fileOf(writer)).streams[0], 'a');
  }

  test("a bin's key tells its start and width", () => {
    const property = fc.property(fc.integer({ min: 0, max: 2 ** 51 }), fc.nat(43), (nanos, power) => {
      const key = binKey(nanos, 2 ** power);
      return widthOfBin(key) === 2 ** power && (key - 2 ** power) / 2 === nanos - (nanos % 2 ** power);
    });
    fc.assert(property, { seed: 1 });
  });

  test('each lies in a bin that is exact while they are few, and then under 0.4% of the range', () => {
    const shape = fc.record({
      count: fc.constantFrom(1, 300, 10_000, 10_001, 25_000),
      base: fc.constantFrom(0, 50, 1e8, 1e12),
      spread: fc.constantFrom(0, 100, 1e5, 1e11),
      skew: fc.constantFrom(1, 30),
      flushEvery: fc.constantFrom(7, 5000),
    });
    const property = fc.property(shape, ({ count, base, spread, skew, flushEvery }) => {
      const nanos = Array.from({ length: count }, (_, i) =>
        Math.round(base + spread * ((i * 0.618034) % 1) ** skew),
      );
      const { bins, shortestMicros, longestMicros } = readBack(nanos, flushEvery);
      const sorted = Float64Array.from(nanos, (one) => one / 1000).sort();
      expect([shortestMicros, longestMicros]).toEqual([sorted[0], sorted.at(-1)]);
      let rank = 0;
      const holds = bins.count.every((calls, bin) => {
        const [low, high] = [bins.low[bin], bins.high[bin]];
        const widest = count <= 10_000 ? 0 : Math.min((longestMicros - shortestMicros) / 256, low / 128);
        return sorted[rank] >= low && sorted[(rank += calls) - 1] <= high && high - low <= widest;
      });
      expect([holds, rank]).toEqual([true, count]);
    });
    fc.assert(property, { seed: 2, numRuns: 40 });
  });

  test('block medians follow a drift', () => {
    const { blockMediansMicros } = readBack(
      Array.from({ length: 20_000 }, (_, i) => 50 * i),
      20_000,
    );
    expect(blockMediansMicros.map((median) => Math.floor(median / 100))).toEqual([
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
    ]);
  });
});

test('any resumptions give each wait a stack that covered it, or none', () => {
  const resumption = fc.record({
    stack: fc.integer({ min: 1, max: 7 }),
    first: fc.nat(7),
    length: fc.integer({ min: 1, max: 4 }),
  });
  const parentOf = (stack: number) => stack >> 1;
  const property = fc.property(fc.array(resumption), (drawn) => {
    const all = drawn.map((one) => ({ ...one, end: one.first + one.length }));
    return stacksOfWaits(12, all, parentOf).every(
      (stack, wait) =>
        stack === 0 || all.some((one) => one.stack === stack && one.first <= wait && wait < one.end),
    );
  });
  fc.assert(property, { seed: 3 });
});

// The native engine wrote this file on Node 20. Every later release must read it the same, so never replace it.
test('a format 1 file with tracked calls and a conditional capture', () => {
  const data = loadProfileData([join(__dirname, 'fixtures', 'format-1-calls.prof')]);
  const [whole, conditional] = data.streams;
  expectSoundCalls(data);
  expect([countsIn(whole), countsIn(conditional)]).toEqual([
    { checkout: 20, price: 20, add: 30_000, listen: 0 },
    { checkout: 12, price: 13, listen: 0 },
  ]);
  expect(durationsOf(whole, 'listen').open).toBe(1);
  expect(durationsOf(whole, 'checkout').longestMicros).toBe(160466.329);
  expect(durationsOf(whole, 'add').blockMediansMicros).toHaveLength(10);
  expect(waitsOf(data, 'checkout').get('await checkout(id) > await loadCart() > await sleep(5)')).toBeCloseTo(
    134.312,
    3,
  );
  expect(conditional.until).toBe('price>50ms');
  expect(ownersOf(data, 'reprice', conditional)).toEqual(['price']);
});

import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ProfilerError } from '../../../src/base/errors';
import { draw } from '../../support/drawn';
import { exported, imported, seen, TIME_FORMATS } from '../exchange';
import { exportedBytes, store } from '../heap-exchange';

const RUNS = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 400) };
const small = draw('main:3:5 > load:8:3 x3\n- x2 idle\nmain:4:1 > gc/scavenge x1 gc');

/** Either a sound report that exports again, or a ProfilerError. Returns whether it was read. */
function survives(content: Uint8Array | object): boolean {
  try {
    const data = imported(content);
    const { sites, samples } = seen(data);
    expect(samples).toBeGreaterThanOrEqual(0);
    for (const { fraction, interval } of sites) {
      expect(0 <= interval[0] && interval[0] <= fraction && fraction <= interval[1] && interval[1] <= 1).toBe(
        true,
      );
    }
    const instants = data.streams.flatMap((stream) => [...stream.samples.weight]).reduce((a, b) => a + b, 0);
    if (data.streams.some((stream) => stream.allocations)) exportedBytes(data, 'pprof');
    else if (instants < 1e4) for (const format of TIME_FORMATS) exported(data, format);
    return true;
  } catch (error) {
    if (error instanceof ProfilerError) return false;
    throw error;
  }
}

function fuzz<Change>(change: fc.Arbitrary<Change>, apply: (changes: Change[]) => Uint8Array | object): void {
  const outcomes = new Set<boolean>();
  fc.assert(
    fc.property(
      fc.array(change, { minLength: 1, maxLength: 3 }),
      (changes) => void outcomes.add(survives(apply(changes))),
    ),
    RUNS,
  );
  expect(outcomes.size).toBe(2);
}

const position = fc.noBias(fc.nat(1e6));

test.each([
  ...TIME_FORMATS.map((format) => [format, exported(small, format)] as const),
  ['pprof of memory', exportedBytes(store, 'pprof', 'allocated')] as const,
])('%s with bytes changed', (name, file) => {
  const original = name.startsWith('pprof') ? gunzipSync(file) : file;
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 2 }),
    fc
      .constantFrom('-', '9e99', '.5', ';', '\n', '%', '\xff'.repeat(9))
      .map((text) => Buffer.from(text, 'latin1')),
  );
  fuzz(fc.tuple(position, fc.nat(2), bytes), (changes) =>
    changes.reduce<Buffer>((file, [where, removed, added]) => {
      const at = where % file.length;
      return Buffer.concat([file.subarray(0, at), added, file.subarray(at + removed)]);
    }, original),
  );
});

function slotsOf(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== 'object' || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key) => [
    [holder, key] as [typeof holder, string],
    ...slotsOf(holder[key]),
  ]);
}

const leaf = { id: 2, functionName: 'f', url: 'a.js', lineNumber: 2, hitCount: 2, children: [] };
const chunk = {
  cpuProfile: {
    nodes: ['(root)', '(program)', 'f'].map((functionName, id) => ({
      id,
      ...(id > 0 && { parent: 0 }),
      callFrame: { functionName, ...(id > 1 && { url: 'a.js', lineNumber: 1 }) },
    })),
    samples: [2, 1, 2],
  },
  timeDeltas: [4, 4, 4],
  lines: [3, 0, 3],
};
const events = [
  { type: 'O', frame: 0, at: 0 },
  { type: 'C', frame: 0, at: 2 },
];

test.each([
  ['cpuprofile', exported(small, 'cpuprofile').toString()],
  ['speedscope', exported(small, 'speedscope').toString()],
  ['heapprofile', exportedBytes(store, 'heapprofile').toString()],
  ['speedscope of memory', exportedBytes(store, 'speedscope', 'retained').toString()],
  [
    "a heapprofile of V8's",
    JSON.stringify({
      head: { id: 1, selfSize: 0, children: [{ ...leaf, selfSize: 900, selfCount: 3 }] },
      samples: [true, false].map((isLive) => ({ nodeId: 2, size: 450, isLive })),
    }),
  ],
  [
    'the nested layout',
    JSON.stringify({
      head: { id: 1, children: [leaf] },
      startTime: 1,
      endTime: 2,
      samples: [2, 2],
      timestamps: [1e6, 2e6],
    }),
  ],
  [
    'a trace',
    JSON.stringify([
      { name: 'RunTask', ph: 'X', pid: 1, tid: 2, ts: 1, dur: 5 },
      { name: 'Profile', ph: 'P', id: 1, pid: 1, tid: 2, ts: 1, args: { data: {} } },
      { name: 'ProfileChunk', ph: 'P', id: 1, pid: 1, ts: 2, args: { data: chunk } },
    ]),
  ],
  [
    'events',
    JSON.stringify({
      shared: { frames: [{ name: 'f a.js:1' }] },
      profiles: [{ type: 'evented', unit: 'seconds', events }],
    }),
  ],
])('%s with values changed', (_, json) => {
  const value = fc.oneof(
    fc.constantFrom<unknown>(
      undefined,
      null,
      -1,
      0,
      0.5,
      1e-300,
      2 ** 31,
      -(2 ** 53) + 1,
      2 ** 53 - 1,
      1e300,
      -1e300,
      '',
      '__proto__',
    ),
    fc.nat(6),
    fc.jsonValue({ maxDepth: 1 }),
  );
  fuzz(fc.tuple(position, value), (changes) => {
    const file = JSON.parse(json) as object;
    const slots = slotsOf(file);
    for (const [where, replacement] of changes) {
      const [holder, key] = slots[where % slots.length];
      holder[key] = replacement;
    }
    return file;
  });
});

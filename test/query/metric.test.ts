// Reports, views and samples under --metric, on drawn allocations.
import { describe, expect, test } from 'vitest';
import type { ProfileData } from '../../src/profile/model';
import { RecordType } from '../../src/profile/records';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import type { ReportOptions } from '../../src/query/report';
import { printed } from '../../src/report/printers';
import { Terminal } from '../../src/report/terminal';
import { recordsFrom } from '../formats/tracked-records';
import { drawStream, fileOf, read } from '../support/drawn';
import { drawMemory, type MemoryDrawing } from '../support/drawn-memory';
import { jsonReport, markdownReport, textReport } from '../support/printed';

const LIBRARY = 'encode:7@/srv/node_modules/codec/index.js';
const ALLOCATED = { metric: 'allocated' } as const;
const RETAINED = { metric: 'retained' } as const;

/** 400 MB: half in small objects, a quarter through a library, and a quarter in two objects that are always sampled. */
const SHOP: MemoryDrawing = {
  allocations: [
    { stack: 'main:1 > order:2 > line:3', times: 800, type: 'Line', labels: 'route=/a', diedMicros: 10 },
    { stack: `main:1 > order:4 > ${LIBRARY} > builtin/StringAdd`, times: 400, type: '(string)' },
    { stack: 'main:5 > upload:6', times: 2, size: 50e6, offHeap: true, labels: 'route=/b' },
  ],
  collections: [{ endedMicros: 1e6 }],
  samples: 'main:1 > spin:9 x500\n- x500 idle',
  description: { node: '24.1.0', clock: 'cpu' },
};

const drawn = (drawing: MemoryDrawing) => read(fileOf(drawMemory(drawing)));
const shop = drawn(SHOP);
const reader = new Reader(shop);
const terminal = new Terminal({ columns: 200 });
const textOf = (data: ProfileData, options: ReportOptions) => textReport(data, options, terminal);
const statusOf = (data: ProfileData, options: ReportOptions) => ask(new Reader(data), 'status', options);
const codesOf = (data: ProfileData, options: ReportOptions) =>
  statusOf(data, options).notices.map(({ code }) => code);
const megabytes = ({ bytes }: { bytes?: number }) => Math.round(bytes! / 1e6);
const relativeWidth = ({ bytes, bytesInterval }: { bytes?: number; bytesInterval?: number[] }) =>
  (bytesInterval![1] - bytesInterval![0]) / bytes!;

describe('a report of bytes', () => {
  const VIEWS: ReportOptions[] = [
    {},
    { by: 'site' },
    { by: 'function', parents: 1 },
    { tree: 'top-down' },
    { tree: 'bottom-up' },
    { callers: 'line' },
    { callees: 'order' },
    { byLabel: {} },
    { byType: true },
    { split: 'thread' },
  ];

  test.for(VIEWS)('gives bytes, and speaks of no time, with %j', (view) => {
    for (const metric of [ALLOCATED, RETAINED]) {
      for (const print of [textReport, markdownReport]) {
        const text = print(shop, { ...metric, ...view }, terminal);
        expect(text).toMatch(/\d MB \(\d/);
        expect(text.replace(/^.*leak.*$/gim, '')).not.toMatch(/\btime|faster|busy|idle|CPU|Instants|×/i);
      }
    }
  });

  test('has the total in its JSON, and claims no speed-up', () => {
    const report = JSON.parse(jsonReport(shop, ALLOCATED)) as Record<string, unknown>;
    const none = { speedup: null, speedupInterval: [1, null] };
    expect(report).toMatchObject({
      ...{ metric: 'allocated', sampledAllocations: 1202, bytesPerHit: 250_000 },
      ...{ clock: null, rate: null, idleFraction: null, speedupOf: null, stalls: null },
      findings: [{ site: none, joint: { ...none, bytes: expect.any(Number) } }, {}, {}],
    });
    expect(megabytes(report)).toBe(400);
    expect(JSON.parse(jsonReport(shop, {}))).not.toHaveProperty('bytes');
  });

  test('reads sensibly with no sample', () => {
    const empty = drawn({ allocations: [] });
    expect(textOf(empty, ALLOCATED)).toMatch(
      /^Under 92\d KB allocated, from 0 samples\n! No allocation was sampled/,
    );
    for (const view of VIEWS)
      expect(textOf(empty, { ...RETAINED, ...view })).not.toMatch(/NaN|Infinity|busy/);
    expect(textOf(shop, { ...ALLOCATED, thread: [7] })).toMatch(/^No bytes allocated/);
  });
});

test('every view knows that large objects are sampled surely, and small ones are not', () => {
  const named = <Row extends { function: string | null }>(rows: Row[], name: string) =>
    rows.find((row) => row.function === name)!;
  const sharesOf = (name: string, type: string, route: string) => [
    named(ask(reader, 'callSites', ALLOCATED), name),
    named(ask(reader, 'view', ALLOCATED), name).self,
    named(ask(reader, 'tree', ALLOCATED), name).total,
    named(ask(reader, 'tree', { ...ALLOCATED, direction: 'bottom-up' }), name).total,
    ask(reader, 'callers', { ...ALLOCATED, pattern: name }).rows[0].total,
    ask(reader, 'types', ALLOCATED).find((row) => row.type === type)!.total,
    ask(reader, 'labels', ALLOCATED).find(({ value }) => value === route)!.total,
    ask(reader, 'status', { ...ALLOCATED, focus: [name] }).overview,
  ];
  for (const share of sharesOf('upload', '(buffer)', '/b'))
    expect([megabytes(share), relativeWidth(share) < 0.02]).toEqual([100, true]);
  for (const share of sharesOf('line', 'Line', '/a')) {
    expect(megabytes(share)).toBe(200);
    expect(relativeWidth(share)).toBeCloseTo((2 * 1.96) / Math.sqrt(800), 2);
  }
});

describe('findings', () => {
  const placesOf = (data: ProfileData) =>
    ask(new Reader(data), 'findings', ALLOCATED).findings.map(({ site }) => `${site.function}:${site.line}`);

  test("name the line that allocates, or the program's call into a library", () => {
    expect(placesOf(shop)).toEqual(['line:3', 'order:4', 'upload:6']);
    expect(textOf(shop, ALLOCATED)).toContain('type: Line 50%');
  });

  test('name both a call that allocates and its callback, each by its own bytes', () => {
    const allocations = [
      { stack: 'main:1 > builtin/ArrayMap', times: 100 },
      { stack: 'main:1 > builtin/ArrayMap > each:2', times: 300 },
    ];
    expect(placesOf(drawn({ allocations }))).toEqual(['each:2', 'main:1']);
    expect(textOf(drawn({ allocations }), ALLOCATED)).toContain('self: 25%');
  });

  test("do not blame a library for unplaced bytes of the program's callback", () => {
    expect(placesOf(drawn({ allocations: [{ stack: `${LIBRARY} > handler`, times: 500 }] }))).toEqual([]);
  });
});

describe('unplaced bytes', () => {
  const on = (node: string) =>
    drawn({
      allocations: [
        { stack: 'main:1 > loop', times: 450 },
        { stack: 'main:1 > loop:2 > helper:3', times: 50 },
      ],
      description: { node },
    });

  test('are shown as such, and go to no line of their function', () => {
    const text = textOf(on('24.1.0'), ALLOCATED);
    expect(text).toMatch(/90% of the bytes are unplaced[^]*unplaced: in loop 90%[^]*Unplaced bytes/);
    expect(text).not.toContain('Node 22');
    expect(textOf(on('24.1.0'), { ...ALLOCATED, by: 'site' })).toContain('loop (unplaced)');
  });

  test('may be those of an inlined function on Node 20', () => {
    const highsOfHelper = (node: string) => {
      const asked = new Reader(on(node));
      const isHelper = (row: { function: string | null }) => row.function === 'helper';
      const shares = [
        ask(asked, 'callSites', ALLOCATED).find(isHelper)!,
        ask(asked, 'view', ALLOCATED).find(isHelper)!.total,
      ];
      return shares.map(({ interval }) => interval[1].toFixed(1));
    };
    expect([highsOfHelper('24.1.0'), highsOfHelper('20.19.0')]).toEqual([
      ['0.1', '0.1'],
      ['1.0', '1.0'],
    ]);
    expect(textOf(on('20.19.0'), ALLOCATED)).toContain('Node 22 and later');
  });
});

describe('retained bytes', () => {
  const allocations = [
    { stack: 'old:1', times: 500 },
    { stack: 'young:1', times: 500, bornMicros: 9e5 },
  ];
  const outcome = (changes: Partial<MemoryDrawing>) => {
    const data = drawn({ allocations, ...changes });
    return [megabytes(statusOf(data, RETAINED).overview), ...codesOf(data, RETAINED)];
  };

  test('need no notice after a collection at the end', () => {
    expect(outcome({ collections: [{ endedMicros: 1e6 }] })).toEqual([250]);
  });

  test('say that young objects are left out after an early collection', () => {
    expect(outcome({ collections: [{ endedMicros: 5e5 }] })).toEqual([125, 'old-collection']);
  });

  test('say that they may hold garbage without a collection, or after a kill', () => {
    expect(outcome({})).toEqual([250, 'unchecked-objects']);
    const killed = { collections: [{ endedMicros: 5e5 }], endMicros: null };
    expect(outcome(killed)).toEqual([250, 'cut-off', 'unchecked-objects']);
  });
});

describe('filters', () => {
  test('that mean nothing for bytes are refused', () => {
    expect(() => ask(reader, 'callSites', { ...ALLOCATED, clock: 'cpu' })).toThrow('no clock applies');
    expect(() => ask(reader, 'view', { ...RETAINED, kind: ['builtin', 'gc'] })).toThrow('the kind "gc"');
    expect(() => ask(reader, 'report', { byType: true })).toThrow('Only bytes have a type');
    expect(megabytes(statusOf(shop, { ...ALLOCATED, kind: ['builtin'] }).overview)).toBe(100);
  });

  test('by call and duration choose the bytes of tracked calls', () => {
    const allocations = [1, 2, 0].map((context) => ({
      stack: `work:${context + 1}`,
      times: 40 * (context + 1),
      context,
    }));
    const writer = drawMemory({ allocations, endMicros: null });
    const ended = (context: number, micros: number) => [1, context, context, 0, 0, 0, micros, 1000 * micros];
    writer.append(
      recordsFrom(
        [RecordType.callName, 'quick'],
        [RecordType.callName, 'slow'],
        [RecordType.calls, ...ended(1, 1000), ...ended(2, 90_000)],
      ),
    );
    const data = read(fileOf(writer));
    const chosen = [{ call: ['quick'] }, { duration: '50ms..' }].map((filter) => ({
      ...ALLOCATED,
      ...filter,
    }));
    expect(chosen.map((options) => megabytes(statusOf(data, options).overview))).toEqual([20, 30]);
    expect(textOf(data, chosen[0])).toMatch(/^20.0 MB .* filtered to 33% of 60.0 MB/);
  });

  test('say that recordings without allocations are left out', () => {
    const mixed = read(fileOf(drawMemory(SHOP), drawStream('main:1 x10', { pid: 11 })));
    expect(codesOf(mixed, ALLOCATED)).toEqual(['no-allocations']);
    expect(textOf(mixed, { ...ALLOCATED, pid: [11] })).toContain('was recorded without --memory');
  });
});

test('a raw sample tells what was allocated', () => {
  const options = { ...ALLOCATED, focus: ['upload'], count: 1 };
  expect(ask(reader, 'randomSamples', options).samples).toMatchObject([{ type: '(buffer)', size: 50e6 }]);
  expect([...printed(shop, 'randomSamples', options, { terminal, files: [] })].join('')).toContain(
    '(buffer) of 50.0 MB',
  );
});

test('the name of a type stays text', () => {
  const data = drawn({ allocations: [{ stack: 'main:1', times: 9, type: '\x1b[2J<b>`|' }] });
  for (const view of [{}, { byType: true }])
    expect(textOf(data, { ...ALLOCATED, ...view })).not.toContain('\x1b');
  expect(markdownReport(data, { ...ALLOCATED, byType: true }, terminal)).toMatch(/`` .*<b>`\\\| ``/);
});

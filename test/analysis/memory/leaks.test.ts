// The heaps are drawn from fixed seeds, so these tests give no false alarm.
import { describe, expect, test } from 'vitest';
import { memoryAccountOf } from '../../../src/analysis/memory/memory-account';
import { noLeakSentences } from '../../../src/phrases/memory';
import { fileOf, read } from '../../support/drawn';
import { drawMemory } from '../../support/drawn-memory';
import { between, forever, type Heap, simulate, simulateStream, type Source } from './simulated-heap';

/** Set LEAK_SEEDS to measure the rates of errors more closely. */
const SEEDS = Number(process.env.LEAK_SEEDS ?? 10);
const MB = 1e6;
const A_MINUTE = MB / 60;
const SITE = 'serve:3 > keep:7';
const GARBAGE: Source = { stack: 'serve:2', bytesPerSecond: MB / 2 };

/** Ten minutes of a service that makes garbage, and has this source too. */
const service = (source: Omit<Source, 'stack'>, more: Partial<Heap> = {}): Heap => ({
  seconds: 600,
  sources: [GARBAGE, { stack: SITE, ...source }],
  ...more,
});

const accountOf = (heap: Heap, seed?: number) => memoryAccountOf(simulate(heap, seed), {})!;
const overSeeds = (heap: Heap) => Array.from({ length: SEEDS }, (_, seed) => accountOf(heap, seed).leaks);

/** An array that grows by half whenever it is full, with 50 KB of entries a second until `stop`. */
function regrownArray(stop: number): Heap['objects'] {
  const sizes = Array.from({ length: 12 }, (_, step) => Math.round(MB * 1.5 ** (step - 1)));
  const births = sizes.map((size) => size / 1.5 / 50e3).filter((born) => born < stop);
  return births.map((born, step) => ({
    stack: SITE,
    size: sizes[step],
    born,
    until: births.at(step + 1) ?? Infinity,
  }));
}

/** A full cache, whose entries have another stack once their code has been optimized. */
const renamedCache = (before: string, after: string): Heap => ({
  seconds: 600,
  sources: [
    { stack: before, bytesPerSecond: between(0, 350, MB / 4), life: () => 200 },
    { stack: after, bytesPerSecond: between(350, 600, MB / 4), life: () => 200 },
  ],
});

describe('no leak is named for', () => {
  test.for<[string, Heap]>([
    ['a warm-up', service({ bytesPerSecond: (time) => MB * Math.exp(-time / 30), life: forever })],
    ['a table loaded at the start', service({ bytesPerSecond: between(0, 5, 20 * MB), life: forever })],
    ['a table loaded late', service({ bytesPerSecond: between(500, 505, 20 * MB), life: forever })],
    ['a cache that is full after 60%', service({ bytesPerSecond: between(0, 360, MB / 4), life: forever })],
    ['a cache that is full after 85%', service({ bytesPerSecond: between(0, 510, MB / 4), life: forever })],
    ['a cache that turns over quickly', service({ bytesPerSecond: MB / 2, life: () => 30 })],
    ['a cache that turns over from 33% on', service({ bytesPerSecond: MB / 4, life: () => 200 })],
    ['a cache that turns over from 60% on', service({ bytesPerSecond: MB / 4, life: () => 360 })],
    [
      'a small cache with random eviction',
      service({ bytesPerSecond: 5 * A_MINUTE, life: (_, random) => -60 * Math.log(random()) }),
    ],
    [
      'a cache of large buffers',
      service({ bytesPerSecond: MB, size: 2 * MB, offHeap: true, life: () => 100 }),
    ],
    [
      'garbage that only the last collection finds',
      service({ bytesPerSecond: MB / 2, life: () => 20 }, { fullCollections: [600] }),
    ],
    [
      'garbage that nothing has collected',
      service({ bytesPerSecond: MB / 2, life: () => 20 }, { fullCollections: [400], isKilled: true }),
    ],
    ['data that is dropped before the end', service({ bytesPerSecond: MB / 4, life: (born) => 590 - born })],
    ['an array that stopped growing', service({ bytesPerSecond: 0 }, { objects: regrownArray(300) })],
    [
      'a cache that replaces entries from before the recording',
      service(
        { bytesPerSecond: MB / 10, life: () => 1000 },
        { unseenBytes: (time) => 104 * MB - (time * MB) / 10 },
      ),
    ],
    ['a cache whose entries gain their position', renamedCache('serve:3 > keep', SITE)],
    ['a cache whose entries lose their position', renamedCache(SITE, 'serve:3 > keep')],
    ['a cache whose code is inlined into its caller', renamedCache(SITE, 'serve')],
    [
      'the code that V8 compiles for a large package',
      {
        seconds: 600,
        sources: Array.from({ length: 30 }, (_, step) => ({
          stack: `main:1 > step${step}:${step + 1}@/srv/node_modules/big/index.js`,
          type: '(V8 internal)',
          bytesPerSecond: between(20 * step, 20 * step + 20, MB / 20),
          life: forever,
        })),
      },
    ],
    [
      'a table whose loading is all the work there is',
      { seconds: 4, sources: [{ stack: SITE, bytesPerSecond: between(0, 1, 100 * MB), life: forever }] },
    ],
    [
      'a package that takes the whole run to load',
      service(
        { bytesPerSecond: 0 },
        {
          sources: [
            {
              stack:
                'main:1 > load:5@node:internal/modules/cjs/loader > top:9@/srv/node_modules/big/index.js',
              bytesPerSecond: MB / 4,
              life: forever,
            },
          ],
        },
      ),
    ],
  ])('%s', ([, heap]) => {
    expect(overSeeds(heap).filter((leaks) => leaks.length > 0).length).toBeLessThanOrEqual(SEEDS / 100);
  });
});

describe('a leak is found, at its site and with its rate,', () => {
  test.for<[string, Heap, number]>([
    ['of 1 MB a minute', service({ bytesPerSecond: A_MINUTE, life: forever }), A_MINUTE],
    ['of buffers', service({ bytesPerSecond: MB / 4, size: MB, offHeap: true, life: forever }), MB / 4],
    [
      'with one full collection',
      service({ bytesPerSecond: MB / 10, life: forever }, { fullCollections: [600] }),
      MB / 10,
    ],
    [
      'in a killed process',
      service({ bytesPerSecond: MB / 10, life: forever }, { fullCollections: [100, 400], isKilled: true }),
      MB / 10,
    ],
    [
      'of 1 object in 10 from a site',
      service({ bytesPerSecond: MB, life: (_, random) => (random() < 0.1 ? Infinity : 5) }),
      MB / 10,
    ],
    ['that begins halfway', service({ bytesPerSecond: between(300, 600, MB / 4), life: forever }), NaN],
    [
      'that comes in bursts',
      service({ bytesPerSecond: (time) => (time % 30 < 1.2 ? 5 * MB : 0), life: forever }),
      NaN,
    ],
    [
      'of objects and the array that holds them',
      service({ bytesPerSecond: 50e3, life: forever }, { objects: regrownArray(600) }),
      100e3,
    ],
    ['of numbers in one array', service({ bytesPerSecond: 0 }, { objects: regrownArray(600) }), 50e3],
    [
      'when the process idles before and after its load',
      {
        seconds: 120,
        sources: [
          { ...GARBAGE, bytesPerSecond: between(30, 80, 5 * MB) },
          { stack: SITE, bytesPerSecond: between(30, 80, MB), life: forever },
        ],
      },
      MB,
    ],
  ])('%s', ([, heap, truth]) => {
    const found = overSeeds(heap).flatMap((leaks) =>
      leaks.length === 1 && leaks[0].site.line === 7 ? leaks : [],
    );
    expect(found.length).toBeGreaterThanOrEqual(0.95 * SEEDS);
    const misses = found.filter(({ interval: [low, high] }) => truth < low || truth > high);
    expect(misses.length).toBeLessThanOrEqual(0.1 * SEEDS + 1);
  });
});

describe('a leak', () => {
  const leaking = (stack: string, more: Partial<Source> = {}): Source => ({
    stack,
    bytesPerSecond: MB / 10,
    life: forever,
    ...more,
  });
  const leaksOf = (...sources: Source[]) => accountOf({ seconds: 600, sources: [GARBAGE, ...sources] }).leaks;

  test('is listed worst first, with its types', () => {
    const leaks = leaksOf(
      leaking('small:4', { type: 'Session' }),
      leaking('large:5', { type: 'Row', bytesPerSecond: MB / 2 }),
      leaking('large:5', { type: '(string)' }),
    );
    expect(leaks.map(({ site, types }) => [site.function, types.map(({ name }) => name)])).toEqual([
      ['large', ['Row', '(string)']],
      ['small', ['Session']],
    ]);
  });

  test("in a package is put on the program's call, and names the package's site too", () => {
    expect(
      leaksOf(leaking('serve:3 > set:40@/srv/node_modules/lru/index.js > alloc:9@node:buffer')),
    ).toMatchObject([{ site: { file: '/srv/serve.js', line: 3 }, mostlyAt: { function: 'set', line: 40 } }]);
  });

  test('with no position names its function, and no line', () => {
    expect(leaksOf(leaking('serve:3 > keep'))).toMatchObject([
      { site: { function: 'keep', line: null, column: null, functionLine: 1 } },
    ]);
  });

  test('is still found when its function is optimized late, and its bytes become unplaced', () => {
    const leaks = leaksOf(
      leaking('serve:3 > keep:7', { type: 'Row', bytesPerSecond: between(0, 450, MB / 10) }),
      leaking('serve', { type: 'Row', bytesPerSecond: between(450, 600, MB / 10) }),
    );
    expect(leaks).toMatchObject([
      { site: { function: 'serve', line: null }, mostlyAt: { function: 'keep', line: 7 } },
    ]);
  });

  test('that is too slow at each site shows in the sum of their function', () => {
    const sites = Array.from({ length: 20 }, (_, line) =>
      leaking(`keep:${line + 2}`, { bytesPerSecond: A_MINUTE / 15 }),
    );
    expect(leaksOf(...sites)).toMatchObject([
      { site: { function: 'keep', line: null }, mostlyAt: { function: 'keep' } },
    ]);
  });

  test('is not excused by other code that shrinks, or by objects of another type', () => {
    const shrinking = { bytesPerSecond: between(0, 300, MB), life: () => 250 };
    expect(
      leaksOf(
        leaking('serve:3 > keep', { type: 'Row' }),
        leaking('serve:4 > other:2', { ...shrinking, type: 'Row' }),
        leaking('serve:3 > keep:9', { ...shrinking, type: 'Page' }),
      ),
    ).toMatchObject([{ site: { function: 'keep', line: null } }]);
  });

  test("of V8's own objects is named if one site makes them", () => {
    expect(leaksOf(leaking(SITE, { type: '(V8 internal)' }))).toHaveLength(1);
  });

  test('follows the filters', () => {
    const sources = [
      leaking('a:2', { labels: 'route=/a' }),
      leaking('b:3 > inner:4', { labels: 'route=/b' }),
    ];
    const data = simulate({ seconds: 600, sources });
    const named = (filter: object) =>
      memoryAccountOf(data, filter)!
        .leaks.map(({ site }) => site.function)
        .sort();
    expect([{ label: ['route=/a'] }, { focus: ['b'] }, { hide: ['inner'] }, { to: 0.1 }].map(named)).toEqual([
      ['a'],
      ['inner'],
      ['a', 'b'],
      [],
    ]);
  });

  test('adds up over threads that run at once, and not over runs that follow each other', () => {
    const rateWith = (description: object) => {
      const heap = { seconds: 600, sources: [leaking(SITE, { bytesPerSecond: MB })] };
      const data = read(fileOf(simulateStream(heap, 1), simulateStream({ ...heap, description }, 2)));
      return Math.round(memoryAccountOf(data, {})!.leaks[0].bytesPerSecond / MB);
    };
    expect([rateWith({ threadId: 1 }), rateWith({ pid: 11, startedAt: 1_800_000_000_000 })]).toEqual([2, 1]);
  });
});

test('with no late full collection, there is no verdict and a notice says why', () => {
  const heap = service({ bytesPerSecond: MB, life: forever }, { fullCollections: [100], isKilled: true });
  expect(accountOf(heap)).toMatchObject({ leaks: [], judgedMs: 0, notices: [{ code: 'leaks-unjudged' }] });
});

test.for<[string, Source['life'], boolean]>([
  ['what piled up until the program ended', (born) => 599.9 - born, true],
  ['a cache that turned over until the program ended', (born) => Math.min(30, 599.9 - born), false],
  ['young garbage', () => 0, false],
])('when the last collection frees %s', ([, life, isDoubted]) => {
  const account = accountOf(service({ bytesPerSecond: between(0, 599, MB / 4), life }));
  expect(account.leaks).toEqual([]);
  expect(account.notices.map(({ message }) => message)).toEqual(
    isDoubted ? [expect.stringMatching(/MB from .srv.keep.js:7 piled up .* --for/)] : [],
  );
  expect(noLeakSentences(account)).toHaveLength(isDoubted ? 0 : 1);
});

test.for([
  ['own', 1],
  ['idle', 0],
] as const)('with holders, %s time after the last collection gives %i leaks', ([kind, count]) => {
  const kept = Array.from({ length: 200 }, (_, index) => ({ stack: SITE, bornMicros: 10_000 * index }));
  // Stopping allocates a little too.
  const allocations = [...kept, { stack: 'stop:1', bornMicros: 2_999_000 }];
  const samples = `- x2001 idle\n- x999 ${kind}`;
  const data = read(
    fileOf(drawMemory({ allocations, samples, collections: [{ endedMicros: 2e6 }], endMicros: 3e6 })),
  );
  const streams = data.streams.map((one) => ({
    ...one,
    allocations: { ...one.allocations!, holders: new Map() },
  }));
  expect(memoryAccountOf({ ...data, streams }, {})!.leaks).toHaveLength(count);
});

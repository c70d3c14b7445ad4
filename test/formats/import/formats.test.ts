import { gzipSync } from 'node:zlib';
import { Profile, type ProfileInput, StringTable } from 'pprof-format';
import { describe, expect, test } from 'vitest';
import { inWindow } from '../../../src/analysis/select/filter';
import { imported, refusal, seen } from '../exchange';

const frame = (functionName: string, lineNumber = -1) => ({
  functionName,
  scriptId: lineNumber < 0 ? '0' : '7',
  url: lineNumber < 0 ? '' : 'file:///my%20app/a.js',
  lineNumber,
  columnNumber: lineNumber < 0 ? -1 : 4,
});
const nodes = [
  { id: 1, callFrame: frame('(root)'), hitCount: 0, children: [2, 4] },
  { id: 2, callFrame: frame('main', 0), hitCount: 9, children: [3] },
  { id: 3, callFrame: frame('café', 9), hitCount: 5 },
  { id: 4, callFrame: frame('(idle)'), hitCount: 1 },
];
const timed = (samples: number[]) => ({
  nodes,
  startTime: 5e6,
  endTime: 5e6 + 1000 * samples.length,
  samples,
  timeDeltas: samples.map(() => 1000),
});
const cpuprofile = timed([2, 3, 3, 4, 3]);
const [MAIN, CAFE] = ['main /my app/a.js:1:5', 'café /my app/a.js:10:5'];

const speedscope = (...profiles: object[]) => ({
  shared: { frames: ['main', 'café'].map((name, index) => ({ name, file: '/a.js', line: index + 1 })) },
  profiles,
});
const sampled = (unit: string, weights: number[], samples = [[0], [0, 1], [0, 1]]) =>
  speedscope({ type: 'sampled', name: 'one', unit, samples, weights });
const evented = (...events: [string, number, number][]) =>
  speedscope({
    type: 'evented',
    unit: 'milliseconds',
    events: events.map(([type, frame, at]) => ({ type, frame, at })),
  });

/** Types are `name/unit`. The one location is `inner`, inlined into `outer`. */
function pprof(types: string[], values: (number | bigint)[], changes: ProfileInput = {}): Uint8Array {
  const stringTable = new StringTable();
  const text = (value: string) => stringTable.dedup(value);
  const typeOf = (name: string) => ({ type: text(name.split('/')[0]), unit: text(name.split('/')[1]) });
  return new Profile({
    sampleType: types.map(typeOf),
    sample: [{ locationId: [2n ** 60n], value: values }],
    location: [
      {
        id: 2n ** 60n,
        line: [
          { functionId: 2, line: 9 },
          { functionId: 1, line: 3, column: 7 },
        ],
      },
    ],
    function: ['outer', 'inner'].map((name, index) => ({
      id: index + 1,
      name: text(name),
      filename: text('/a.js'),
    })),
    periodType: typeOf('cpu/nanoseconds'),
    period: 1e7,
    stringTable,
    ...changes,
  }).encode();
}

describe('.cpuprofile', () => {
  test('samples win over hit counts, and idle time is not busy', () => {
    expect(seen(imported(cpuprofile))).toMatchObject({
      engine: 'cpuprofile',
      approximate: true,
      rate: 1000,
      samples: 4,
      idleFraction: 0.2,
      hits: { [MAIN]: 4, [CAFE]: 3 },
    });
  });

  test('a negative delta reorders samples and loses none', () => {
    const { samples } = imported({ ...cpuprofile, timeDeltas: [1000, 2000, -1000, 2000, 1000] }).streams[0];
    expect([...samples.timeMicros]).toEqual([1000, 2000, 3000, 4000, 5000]);
  });

  test('a long gap is unobserved, and not given to the sample beside it', () => {
    const report = seen(imported({ ...cpuprofile, timeDeltas: [1000, 1000, 40_000, 1000, 1000] }));
    expect(report).toMatchObject({ samples: 4, instants: { missed: 39 } });
    expect(report.notices).toContain('40.0 ms went unobserved');
  });

  test('busy and idle time are what the timestamps say, though each has its own pace', () => {
    const file = { ...timed([2, 3, 3, 4, 4, 3]), timeDeltas: [0, 400, 400, 700, 1500, 1500] };
    expect(seen(imported(file))).toMatchObject({ samples: 4, rate: 2000, idleFraction: 0.6 });
  });

  test.each([
    ['under a root', (main: object) => ({ functionName: '(root)', children: [main] })],
    ['with no root', (main: object) => main],
  ])('a nested file that names no scripts still has its functions, %s', (_, headOf) => {
    const children = ['parse', '(garbage collector)'].map((functionName) => ({ functionName, hitCount: 2 }));
    const report = seen(imported({ head: headOf({ functionName: 'main', hitCount: 1, children }) }));
    expect(report.kinds).toMatchObject({ javascript: 3, gc: 2, native: 0 });
    expect(report.unplacedFunctions.map((fn) => `${fn.function}=${fn.hits}`)).toEqual(['main=5', 'parse=2']);
  });

  test('without samples, hit counts are used and the order is unknown', () => {
    const report = seen(imported({ nodes, startTime: 0, endTime: 30_000 }));
    expect(report).toMatchObject({ rate: 500, hits: { [MAIN]: 14, [CAFE]: 5 } });
    expect(report.notices).toContain('does not keep the order');
  });

  test('the nested layout, parent links and a wrapped answer read alike', () => {
    const nest = (id: number): object => {
      const { callFrame, children = [] } = nodes[id - 1];
      const position = { lineNumber: callFrame.lineNumber + 1, columnNumber: callFrame.columnNumber + 1 };
      return { id, ...callFrame, ...position, children: children.map(nest) };
    };
    const { samples } = cpuprofile;
    const timestamps = samples.map((_, index) => 5e6 + 1000 * (index + 1));
    const linked = nodes.map(({ id, callFrame }) => ({
      id,
      callFrame,
      parent: [undefined, 1, 2, 1][id - 1],
    }));
    for (const file of [
      { head: nest(1), startTime: 5, endTime: 5.005, samples, timestamps },
      { ...cpuprofile, nodes: linked.toReversed() },
      { profile: cpuprofile },
    ]) {
      expect(seen(imported(file))).toEqual(seen(imported(cpuprofile)));
    }
  });
});

test('times are used only where the file has them', () => {
  const [withTimes, without] = [imported(cpuprofile), imported('main;parse 10')];
  expect(seen(inWindow(withTimes, { to: 0.0025 })).samples).toBe(2);
  expect(() => inWindow(without, { to: 0.0025 })).toThrow('does not say when');
});

describe('intervals', () => {
  const block = (hits: number) => Array.from({ length: 250 }, (_, index) => (index < hits ? 3 : 2));
  const intervalOf = (file: string | object) =>
    seen(imported(file)).sites.find((site) => site.function === 'café')!.interval;
  const inBlocks = (hits: (index: number) => number) =>
    timed(Array.from({ length: 20 }, (_, index) => block(hits(index))).flat());

  test('are widened by the variation between blocks', () => {
    const [low, high] = intervalOf(inBlocks((index) => (index % 2 ? 100 : 50)));
    expect(low).toBeCloseTo(0.252426, 6);
    expect(high).toBeCloseTo(0.350997, 6);
  });

  test('are plain for steady blocks', () => {
    const [low, high] = intervalOf(inBlocks(() => 75));
    expect([low.toFixed(3), high.toFixed(3)]).toEqual(['0.287', '0.313']);
  });

  test('without an order, are those of the worst one', () => {
    const [low, high] = intervalOf(inBlocks((index) => (index < 6 ? 250 : 0)));
    expect(intervalOf('main;café (a.js:1) 1500\nmain 3500')).toEqual([
      expect.closeTo(low, 9),
      expect.closeTo(high, 9),
    ]);
  });

  test('without counts, claim nothing', () => {
    expect(intervalOf('main;café (a.js:1) 0.25\nmain 0.5')).toEqual([0, 1]);
    expect(intervalOf(sampled('milliseconds', [1.07, 0.98, 1.2]))).toEqual([0, 1]);
  });
});

describe('folded stacks', () => {
  test.each([
    ['parse 2 (/my app (x86)/a.js:10:5)', 'parse 2 /my app (x86)/a.js:10:5'],
    ['#secret (a.js:3)', '#secret a.js:3:null'],
    ['JS:*get size /my app/a.js:4:2_[j]', 'get size /my app/a.js:4:2'],
    ['LazyCompile:~ node:fs:9', ' node:fs:9:null'],
    ['~run lib/a.js:4:2', 'run lib/a.js:4:2'],
  ])('finds the site in %s', (label, site) => {
    expect(seen(imported(`# by hand 1\n${label} 3\n\n${label};Map<K, V>::at(int) 4\n`)).hits).toEqual({
      [site]: 7,
    });
  });

  test('names alone give functions, and no time or idle share is made up', () => {
    const report = seen(imported('main;step 1 10\nmain;step 2\t5'));
    expect(report).toMatchObject({
      samples: 15,
      rate: null,
      idleFraction: null,
      speedupOf: 'busy time',
      sites: [],
    });
    expect(report.unplacedFunctions.map((fn) => `${fn.function}=${fn.hits}`)).toEqual([
      'main=15',
      'step 1=10',
      'step 2=5',
    ]);
    expect(report.notices).toContain('no call sites');
  });
});

describe('speedscope', () => {
  test.each([
    ['none', [2, 3, 4], 9, null],
    ['seconds', [0.01, 0.01, 0.03], 5, 100],
  ])('weights in %s that are counts', (unit, weights, samples, rate) => {
    expect(seen(imported(sampled(unit, weights)))).toMatchObject({ samples, rate });
  });

  test('events give shares of time', () => {
    const report = seen(imported(evented(['O', 0, 0], ['O', 1, 1], ['C', 1, 4], ['C', 0, 4])));
    expect(report.sites.map((site) => site.fraction)).toEqual([1, 0.75]);
    expect(report.notices).toContain('no sample counts');
  });
});

describe('pprof', () => {
  test('inlined calls are frames, innermost first', () => {
    const report = seen(imported(pprof(['samples/count', 'cpu/nanoseconds'], [6, 6e7])));
    expect(report).toMatchObject({
      rate: 100,
      clock: 'cpu',
      hits: { 'outer /a.js:3:7': 6, 'inner /a.js:9:null': 6 },
    });
    expect(report.sites.find((site) => site.selfHits > 0)?.function).toBe('inner');
  });

  test('times are counts only if they are whole periods', () => {
    expect(seen(imported(pprof(['wall/nanoseconds'], [6e7]))).samples).toBe(6);
    expect(
      seen(imported(pprof(['contentions/count', 'delay/nanoseconds'], [2, 61e6]))).sites[0].interval,
    ).toEqual([0, 1]);
  });
});

describe.each([
  ['.cpuprofile', JSON.stringify(cpuprofile, null, 2)],
  ['speedscope', JSON.stringify(sampled('none', [1, 2, 3]), null, 2)],
  ['folded', 'main (a.js:1);café (a.js:2) 3\nmain (a.js:1) 4\n'],
])('%s as people save it', (_, text) => {
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  test.each([
    ['a byte order mark', `\ufeff${text}`],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['CR', text.replaceAll('\n', '\r')],
    ['blank lines', `\n \n${text}\n\n`],
    ['comments above', `# run 2\n// on a laptop\n${text}`],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['Latin-1', Buffer.from(text, 'latin1')],
    ['gzip', gzipSync(utf16)],
  ])('%s', (_, content) => expect(seen(imported(content))).toEqual(seen(imported(text))));
});

const cycle = [nodes[3], { ...nodes[1], children: [3] }, { ...nodes[2], children: [2] }];
const manyLines = Array.from({ length: 3000 }, (_, index) => `a;f${index} 1\n`).join('');

test.each<[string, Parameters<typeof refusal>[0]]>([
  ['NOT_A_PROFILE: .* not pprof', { name: 'app', nodes: [1] }],
  ['NOT_A_PROFILE: .* not pprof', 'Released in 2020\nby a team\n'],
  ['NOT_A_PROFILE: .* only blank lines and comments', '# nothing\n'],
  ['NOT_A_PROFILE: .* speedscope heap profile', sampled('bytes', [1, 2, 3])],
  ['NOT_A_PROFILE: .* goroutine, not of time', pprof(['goroutine/count'], [1])],
  ['NOT_A_PROFILE: .* negative values', pprof(['samples/count'], [2n ** 64n - 3n])],
  ['FILE_DAMAGED: .* line 2 does not end in', 'a;b 1\na;c\n'],
  ['FILE_DAMAGED: .* line 2 does not end in', 'a;b 1\na;c -4\n'],
  ['FILE_DAMAGED: .* gzip data is cut off', gzipSync(manyLines).subarray(0, -8)],
  ['FILE_DAMAGED: .* not valid JSON', JSON.stringify(cpuprofile).slice(0, -9)],
  ['FILE_DAMAGED: .* node 8, which is not', timed([2, 8])],
  ['FILE_DAMAGED: .* one tree', { nodes: cycle }],
  ['FILE_DAMAGED: .* same id', { nodes: [...nodes, nodes[3]] }],
  ['FILE_DAMAGED: .* times for only 1', { ...cpuprofile, timeDeltas: [1] }],
  ['FILE_DAMAGED: .* "nodes.0.id" cannot be "x"', { nodes: [{ ...nodes[0], id: 'x' }] }],
  ['FILE_DAMAGED: .* frame 5, which is not', sampled('none', [1], [[5]])],
  ['FILE_DAMAGED: .* never closed', evented(['O', 0, 0])],
  ['FILE_DAMAGED: .* not the innermost', evented(['O', 0, 0], ['C', 1, 1])],
  [
    'FILE_DAMAGED: .* location 4, which',
    pprof(['samples/count'], [], { sample: [{ locationId: [4], value: [1] }] }),
  ],
  ['FILE_DAMAGED: .* cut off', pprof(['samples/count'], [1]).subarray(0, 30)],
  ['TOO_LARGE: .* levels of JSON nesting', `{"head":${'['.repeat(30_000)}`],
  ['TOO_LARGE: .* frames in a stack', `${'f;'.repeat(100_001)}f 1`],
  [
    'TOO_LARGE: .* characters in the names',
    {
      shared: { frames: [{ name: 'f'.repeat(1e7) }] },
      profiles: Array(21).fill(sampled('none', [1], [[0]]).profiles[0]),
    },
  ],
  ['TOO_LARGE: .* instants', 'a;b 1e13'],
  ['TOO_LARGE: .* samples', { nodes: [{ ...nodes[3], hitCount: 1e9 }] }],
  ['TOO_LARGE: .* pprof messages', Buffer.alloc(10_000_002, '\n\0')],
  [
    'TOO_LARGE: .* unpacks to over 64 MiB',
    Buffer.concat(Array<Buffer>(70).fill(gzipSync(Buffer.alloc(2 ** 20, 'a;b 1\n\n\n')))),
  ],
])('refuses with %s', (expected, content) => expect(refusal(content)).toMatch(new RegExp(`^${expected}`)));

import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { inWindow } from '../../../src/analysis/select/filter';
import { imported, refusal, seen } from '../exchange';

const cat = 'disabled-by-default-v8.cpu_profiler';
const script = { scriptId: 7, url: 'https://shop.test/a.js', columnNumber: 4 };
const nodes = [
  { id: 1, callFrame: { functionName: '(root)', scriptId: 0 } },
  { id: 2, parent: 1, callFrame: { functionName: '(program)', scriptId: 0 } },
  { id: 3, parent: 1, callFrame: { functionName: 'main', lineNumber: 0, ...script } },
  { id: 4, parent: 3, callFrame: { functionName: 'parse', lineNumber: 9, ...script } },
];
const [PROGRAM, MAIN, PARSE] = [2, 3, 4];
const at = (name: string, position: string) => `${name} ${script.url}:${position}`;

/** A head and two chunks, with a sample every millisecond. The chunks come from another thread, as V8's do. */
function profile(
  samples: number[],
  { pid = 10, tid = 11, id = '0x1', ts = 5e6, source = '', lines = [0] } = {},
) {
  const chunk = (part: number, cpuProfile: { samples: number[]; nodes: object[] }, more = {}) => ({
    ...{ name: 'ProfileChunk', ph: 'P', cat, pid, tid: 99, id, ts: ts + part },
    args: { data: { cpuProfile, timeDeltas: cpuProfile.samples.map(() => 1000), ...more } },
  });
  return [
    { name: 'Profile', ph: 'P', cat, pid, tid, id, ts, args: { data: { startTime: 1, source } } },
    chunk(1, { nodes: nodes.slice(0, 3), samples: [MAIN] }),
    chunk(2, { nodes: nodes.slice(3), samples }, { lines }),
  ];
}
const named = (name: string, tid: number, pid = 10) => ({
  name: 'thread_name',
  ph: 'M',
  pid,
  tid,
  args: { name },
});
const events = profile([PARSE, PARSE, MAIN]);
const list = JSON.stringify(events);

test('chunks join into one profile', () => {
  expect(seen(imported({ traceEvents: events }))).toMatchObject({
    engine: 'trace',
    rate: 1000,
    samples: 4,
    hits: { [at('main', '1:5')]: 4, [at('parse', '10:5')]: 2 },
  });
});

test.each<[string, Parameters<typeof imported>[0]]>([
  ['a list', list],
  ['a list with no end', list.slice(0, -1)],
  ['a list that ends in a comma', `${list.slice(0, -1)},\n`],
  ['gzip', gzipSync(list)],
  ['a list in a Markdown block', `\`\`\`json\n${list}\n\`\`\`\n`],
  ['events out of order', events.toReversed()],
  ['metadata first', { metadata: { notes: 'x'.repeat(9000) }, traceEvents: events }],
  ['a payload', { meta: {}, payload: { traceEvents: events } }],
  ['a mark of the same name', [{ ...events[0], cat: 'blink.user_timing', ts: 5e6 + 1 }, ...events]],
])('reads alike as %s', (_, content) => {
  expect(seen(imported(content))).toEqual(seen(imported({ traceEvents: events })));
});

test('a whole profile in one event reads as its .cpuprofile does', () => {
  const cpuProfile = {
    nodes,
    startTime: 1e6,
    endTime: 1.003e6,
    samples: [3, 4, 4],
    timeDeltas: [1e3, 1e3, 1e3],
  };
  const trace = [{ name: 'CpuProfile', ph: 'I', pid: 1, tid: 1, ts: 2e6, args: { data: { cpuProfile } } }];
  expect(seen(imported(trace)).sites).toEqual(seen(imported(cpuProfile)).sites);
  expect(seen(imported(trace)).samples).toBe(3);
});

test('extra samples in a burst count only for the time that they cover', () => {
  const burst = JSON.stringify(profile([MAIN, PARSE, PARSE, PARSE, PARSE, MAIN, MAIN, MAIN, MAIN, MAIN]));
  const uneven = burst.replace(/(\[1000,1000,)(?:1000,){4}/, '$1500,250,125,125,');
  const { sites, samples, rate } = seen(imported(uneven));
  // The four samples of `parse` cover 1 ms of 7, and the last sample stands for the mean gap.
  expect([samples, 1000 / rate!, sites[1].hits]).toEqual([11, expect.closeTo(0.7, 9), 1]);
});

test("V8's own runtime is native code, though it has a URL", () => {
  const inRuntime = list.replace(/"parse",[^}]*/, '"CompileFunction","scriptId":0,"url":"native V8Runtime"');
  expect(seen(imported(inRuntime)).kinds).toMatchObject({ javascript: 2, native: 2 });
});

test('each sample keeps its own line', () => {
  const data = imported(profile([PARSE, PARSE, PARSE], { lines: [12, 14, 14] }));
  expect(seen(data).hits).toMatchObject({ [at('parse', '12:null')]: 1, [at('parse', '14:null')]: 2 });
  expect(seen(inWindow(data, { to: 0.0025 })).hits).toEqual({
    [at('main', '1:5')]: 2,
    [at('parse', '12:null')]: 1,
  });
});

test('processes and threads stay apart, though their profiles have the same ids', () => {
  const { threads, samples } = seen(
    imported([
      ...[named('DedicatedWorker thread', 12), named('CrRendererMain', 11)],
      ...profile([PARSE], { tid: 12, id: '0x2' }),
      ...profile([PARSE, PARSE], { ts: 5.1e6 }),
      ...profile([PARSE, PARSE, PARSE], { pid: 20, tid: 21, ts: 5.2e6 }),
    ]),
  );
  expect(samples).toBe(9);
  expect(
    threads.map(({ pid, threadId, startedAt, durationMs }) => [pid, threadId, startedAt, durationMs]),
  ).toEqual([
    [10, 12, 0, 3],
    [10, 0, 100, 4],
    [20, 0, 200, 5],
  ]);
});

test('profiles of one thread count if they follow each other, and once if they overlap', () => {
  expect(seen(imported([...events, ...profile([PARSE], { ts: 6e6 })])).samples).toBe(6);
  const twice = seen(
    imported([
      ...profile([PARSE, PARSE, PARSE], { source: 'Inspector' }),
      ...profile([PARSE], { id: '0x2', source: 'Internal' }),
    ]),
  );
  expect(twice.samples).toBe(2);
  expect(twice.notices).toContain('profiled twice');
});

test('time outside JavaScript is idle between tasks, and is of unknown kind without them', () => {
  const waiting = profile([PROGRAM, PROGRAM, PROGRAM, PROGRAM]);
  const task = { name: 'RunTask', ph: 'X', pid: 10, tid: 11, ts: 5e6, dur: 2500 };
  expect(seen(imported([task, ...waiting]))).toMatchObject({ samples: 2, idleFraction: 0.6 });
  const untold = seen(imported(waiting));
  expect(untold).toMatchObject({ samples: 5, idleFraction: null, speedupOf: 'busy time' });
  expect(untold.notices).toContain('may be mostly waiting');
});

test('chunks that lost their head are left out with a notice', () => {
  const report = seen(imported([...events, ...profile([PARSE], { id: '0x2' }).slice(1)]));
  expect([report.samples, report.notices]).toEqual([4, expect.stringContaining('lacks the start')]);
});

test.each<[string, Parameters<typeof refusal>[0]]>([
  ["NOT_A_PROFILE: .* a trace without V8's CPU samples", [named('CrRendererMain', 11)]],
  ["NOT_A_PROFILE: .* a trace without V8's CPU samples", { traceEvents: events.slice(0, 1) }],
  ['NOT_A_PROFILE: .* not pprof', [{ name: 'app' }]],
  ['FILE_DAMAGED: .* not the "Profile" event', events.slice(1)],
  [
    'FILE_DAMAGED: .* one tree',
    [events[0], events[2], { ...events[2], args: { data: { cpuProfile: { nodes: nodes.slice(0, 1) } } } }],
  ],
  ['FILE_DAMAGED: .* one time for each', list.replace('[1000,1000,1000]', '[1000]')],
  ['FILE_DAMAGED: .* cut off', list.slice(0, -20)],
  ['FILE_DAMAGED: .* not valid JSON', `{"traceEvents":${list.slice(0, -1)}`],
])('refuses with %s', (expected, content) => expect(refusal(content)).toMatch(new RegExp(`^${expected}`)));

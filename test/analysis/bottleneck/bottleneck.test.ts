import { describe, expect, test } from 'vitest';
import { exportPieces } from '../../../src/api/export';
import { topFrame } from '../../../src/attach/top-frame';
import { seededRandom } from '../../../src/base/seeded-random';
import { bottleneckIn } from '../../../src/phrases/bottleneck';
import { ask, type OptionsOf } from '../../../src/query/questions';
import { Reader } from '../../../src/query/reader';
import { MarkdownLayout } from '../../../src/report/markdown-layout';
import { Terminal } from '../../../src/report/terminal';
import { TerminalLayout } from '../../../src/report/terminal-layout';
import { reportText } from '../../../src/report/text';
import type { StreamWriter } from '../../../src/wire/stream-writer';
import { drawStream, fileOf, read } from '../../support/drawn';
import { type DrawnJobs, drawPool } from '../../support/drawn-pool';

const readerOf = (...streams: StreamWriter[]) => new Reader(read(fileOf(...streams)));
const reportOn = (reader: Reader, options: OptionsOf<'report'> = {}) => ask(reader, 'report', options);
const textOf = (reader: Reader) => reportText(reader, {}, new MarkdownLayout({ path: (file) => file }));
/** Ten turns of the same 100 ms. */
const steady = (...lines: string[]) => `${lines.join('\n')}\n`.repeat(10);

const HASHING: DrawnJobs = {
  stack: 'login:5 > scrypt:9@node:crypto',
  jobs: 40,
  runningMs: 3900,
  cpuMs: 1800,
  aheadMs: 3600,
  queuedMs: 9000,
};
const STUCK_STAT: DrawnJobs = {
  stack: 'health:7',
  labels: 'route=/health',
  jobs: 10,
  runningMs: 1,
  cpuMs: 0,
  queuedMs: 3000,
};
const saturated = () => readerOf(drawPool(steady('respond:3 x5', '- x95 idle'), [HASHING, STUCK_STAT]));

describe('a load test', () => {
  const REQUEST = 'parserOnIncoming:9@node:_http_server > handle:2';
  const load = `${REQUEST} x10\n`.repeat(200);
  const idle = (ms: number) => '- x10 idle\n'.repeat(ms / 10);
  const reportFor = (drawing: string, options?: OptionsOf<'report'>) =>
    reportOn(readerOf(drawStream(drawing)), options);

  test('is judged without the idle time around it, or a health check before it', () => {
    const report = reportFor(`${REQUEST} x1\n${idle(4000)}${load}${idle(3000)}`);
    expect(bottleneckIn(report)?.message).toMatch(
      /^In its 2\.0 s under load, .* its own code, which runs for 100%/,
    );
    expect(report.remarks.map(({ code }) => code)).not.toContain('mostly-idle');
  });

  test.each([
    ['a script that waits and then works', `${idle(4000)}${'main:1 x10\n'.repeat(200)}`, {}],
    ['a server with much other work', `timer:1 x1000\n${idle(6000)}${load}`, {}],
    ['a server with steady light traffic', `${REQUEST} x1\n- x99 idle\n`.repeat(50), {}],
    ['a range that was asked for', `${idle(4000)}${load}`, { from: 0.5 }],
  ])('is not seen in %s', (_, drawing, options) => {
    expect(bottleneckIn(reportFor(drawing, options))?.message).toMatch(/^The run is limited by waiting/);
  });
});

describe('what limits a run', () => {
  const LOADER = 'load:1@node:internal/modules/cjs/loader';
  test.each([
    [
      'code',
      steady('main:1 x70', 'main:1 > gc/minor x30 gc'),
      /own code, which runs for 70% .*; 30% goes on collecting/,
    ],
    ['collections', steady('main:1 x40', 'main:1 > gc/minor x60 gc'), /garbage collection, which takes 60%/],
    [
      'loading',
      steady('main:1 x10', `main:2 > ${LOADER} x90`),
      /loading modules, which takes 90% .*main\.js:2:1/,
    ],
    ['outside', steady('main:1 x10', '- x90 idle'), /outside, .* idle for 90% of the time\.$/],
    ['outside', steady('main:1 x10', 'main:2 x90 native blocked'), /blocked in calls for 90%/],
    ['machine', steady('main:1 x30', 'main:1 x70 javascript waitingForCpu'), /no CPU for 70%/],
  ])('case %# is limited by %s', (kind, drawing, message) => {
    expect(bottleneckIn(reportOn(readerOf(drawStream(drawing))))).toMatchObject({
      kind,
      message: expect.stringMatching(message) as string,
    });
  });

  test.each([
    ['main:2 x100 native blocked', '--kind blocked'],
    [`main:2 > ${LOADER} x100`, 'To load less'],
    ['main:1 x100 javascript waitingForCpu', '--clock cpu'],
  ])('no remark or notice repeats it, but its advice stays: %s', (line, advice) => {
    const text = textOf(readerOf(drawStream(steady(line))));
    expect(text).toContain(advice);
    expect(text).not.toMatch(/thread is blocked for|Loading modules takes|went on waiting for a CPU/);
  });

  test("an idle thread's findings come with a remark that they are not the limit", () => {
    const found = ask(readerOf(drawStream(steady('main:1 x10', '- x90 idle'))), 'findings', {});
    expect(found).toMatchObject({ findings: [{}], remarks: [{ code: 'mostly-idle' }] });
    expect(found).not.toHaveProperty('worthShowing');
    expect(ask(readerOf(drawStream(steady('main:1 x60', '- x40 idle'))), 'findings', {}).remarks).toEqual([]);
  });

  test('the sentence says so when it is not about the filtered samples', () => {
    const reader = readerOf(drawStream(steady('hash:1 x10', 'other:1 x10', '- x80 idle')));
    expect(bottleneckIn(reportOn(reader, { focus: ['hash'] }))?.message).toMatch(
      /^The whole run, before filtering, is limited by waiting/,
    );
    expect(bottleneckIn(reportOn(reader, { thread: [0] }))?.message).toMatch(/^The run is limited/);
  });

  test('a thread that waits for a busy worker is not waiting on something outside', () => {
    const waiting = drawStream(steady('main:1 x100 native blocked'));
    const reader = readerOf(waiting, drawStream(steady('work:1 x100'), { threadId: 1 }));
    expect(reportOn(reader).bottleneck).toMatchObject({ kind: 'code', shares: { code: 1 } });
    expect(reportOn(reader, { thread: [0] }).bottleneck?.kind).toBe('outside');
  });

  test('a full pool is the limit beside a thread that is busy most of the time, but less of it', () => {
    const reader = readerOf(drawPool(steady('respond:3 x60', '- x40 idle'), [HASHING]));
    expect(bottleneckIn(reportOn(reader))?.message).toMatch(/thread pool, which is full for 90%/);
    const busier = readerOf(drawPool(steady('respond:3 x95', '- x5 idle'), [HASHING]));
    expect(reportOn(busier).bottleneck?.kind).toBe('code');
  });

  test('a job that only blocks, with threads to spare, is a wait on something outside', () => {
    const reading = { stack: 'readPipe:1', jobs: 0, runningMs: 1000, cpuMs: 0 };
    expect(reportOn(readerOf(drawPool(steady('- x100 idle'), [reading]))).bottleneck?.kind).toBe('outside');
  });

  test('only filters of time and thread change it, and too little gives none', () => {
    const reader = readerOf(drawStream(steady('main:1 x100') + steady('- x100 idle').repeat(2)));
    const { bottleneck } = reportOn(reader);
    for (const filter of [{ clock: 'cpu' }, { kind: ['gc'] }, { focus: ['main'] }] as const)
      expect(reportOn(reader, filter).bottleneck).toEqual(bottleneck);
    expect([bottleneck?.kind, reportOn(reader, { to: 1 }).bottleneck?.kind]).toEqual(['outside', 'code']);
    expect(reportOn(readerOf(drawStream('main:1 x10'))).bottleneck).toBeNull();
  });

  test('its shares lie between 0 and 1, and add up to 1, for any threads and jobs', () => {
    const random = seededRandom(7);
    const upTo = (most: number) => 1 + Math.floor(most * random());
    const doings = [
      'a:1 x#',
      'a:1 > gc/minor x# gc',
      '- x# idle',
      'a:2 x# native blocked',
      'a:1 x# javascript waitingForCpu',
      '- x# own',
    ];
    for (let round = 0; round < 50; round++) {
      const threads = Array.from({ length: upTo(3) }, (_, threadId) => {
        const lines = Array.from({ length: 20 }, () => doings[upTo(6) - 1].replace('#', String(upTo(200))));
        const description = { threadId, startedAt: 1.7e12 + upTo(3000) };
        return drawPool(lines.join('\n'), [{ ...HASHING, runningMs: upTo(5000) }], description);
      });
      const shares = Object.values(reportOn(readerOf(...threads)).bottleneck!.shares);
      expect(Math.min(...shares)).toBeGreaterThan(-1e-9);
      expect(shares.reduce((a, b) => a + b)).toBeCloseTo(1, 9);
    }
  });
});

describe('the thread pool', () => {
  test("takes the place of an idle thread's small costs, and tells who fills the queue from who waits in it", () => {
    const text = textOf(saturated());
    expect(text).toMatch(/limited by the thread pool.*login\.js:5:1/);
    expect(text).toMatch(/held by login .*\n+.*health only waits behind that work/);
    expect(text).not.toMatch(/respond\.js|Too few samples/);
    expect(ask(saturated(), 'findings', {}).worthShowing).toBe(0);
    expect(ask(saturated(), 'findings', { clock: 'cpu' })).not.toHaveProperty('worthShowing');
  });

  test('leads the frames of top', () => {
    const { data } = saturated();
    const from = data.streams[0].startedAt;
    const options = { title: '', from, to: from + 1000, notes: [], mostRows: 1, mostLines: 20 };
    expect(topFrame(data, options, new Terminal({ columns: 200 }, {})).join('\n')).toMatch(
      /CPU time.*\nThe run is limited by the thread pool.*\n.*\n\nshare.*\n.*login\.js:5:1/,
    );
  });

  test('counts for the package that asked Node for it', () => {
    const [first] = ask(saturated(), 'view', { clock: 'cpu', by: 'package' });
    expect(first).toMatchObject({ package: null, self: { hits: 1850 } });
  });

  test("is a finding even if only Node's code queued it, and is called the pool once", () => {
    const piped = { stack: 'processChunk:5@node:zlib', jobs: 900, runningMs: 900 };
    const reader = readerOf(drawPool(steady('main:1 x5', '- x95 idle'), [piped]));
    const text = reportText(reader, { clock: 'cpu' }, new TerminalLayout(new Terminal({ columns: 200 }, {})));
    expect(text).toMatch(/^1\. .*a zlib stream\n.*node:zlib:5:1.*\n +time: the thread pool 95%\n\n/m);
  });

  test('shows the load on a server whose requests are too short to be sampled', () => {
    const loading = 'load:1@node:internal/modules/cjs/loader > :2@/srv/app.js x1\n'.repeat(200);
    const drawing = `${loading}- x1000 idle\n^ respond:3 x5\n- x1000 idle`;
    const startUpWith = (stack: string) =>
      reportOn(readerOf(drawPool(drawing, [{ ...HASHING, stack }]))).startup?.hits;
    expect(startUpWith('parserOnIncoming:1@node:_http_server > login:5')).toBe(200);
    expect(startUpWith('login:5')).toBeUndefined();
  });

  test('is in the denominator only under the CPU clock, and is never idle time', () => {
    const [wall, cpu] = (['wall', 'cpu'] as const).map((clock) => reportOn(saturated(), { clock }));
    expect(wall.overview).toMatchObject({ samples: 50, kinds: { pool: 0 }, idleFraction: 0.95 });
    expect(cpu.overview).toMatchObject({ samples: 1850, kinds: { pool: 1800 }, idleFraction: 0.95 });
    expect(cpu.findings[0].site).toMatchObject({ function: 'login', hits: 1800 });
    const { overview } = reportOn(saturated(), { clock: 'cpu', kind: ['javascript'] });
    expect(overview).toMatchObject({ samples: 50, filteredOut: 1800, idleFraction: 0.95 });
  });

  test('follows the filters', () => {
    const jobsUnder = (filter: OptionsOf<'report'>) => reportOn(saturated(), filter).pool?.jobs ?? null;
    expect([{}, { to: 0.5 }, { label: ['route=/health'] }, { focus: ['login'] }].map(jobsUnder)).toEqual([
      50, 25, 10, 40,
    ]);
    expect(jobsUnder({ kind: ['gc'] })).toBeNull();
    expect(reportOn(saturated(), { clock: 'cpu', to: 0.5 }).overview.kinds.pool).toBe(900);
  });

  test('jobs with no stack are unplaced, and widen the intervals', () => {
    const reader = readerOf(drawPool('main:1 x500', [{ stack: '-', jobs: 1, runningMs: 500 }]));
    const { overview, findings, pool } = reportOn(reader, { clock: 'cpu' });
    expect([overview.instants.unplaced, findings[0].site.interval[1], pool!.sites[0].site]).toEqual([
      500,
      1,
      null,
    ]);
  });

  test('is exported under the CPU clock', () => {
    const folded = (clock: 'wall' | 'cpu') =>
      Buffer.concat([...exportPieces(saturated().data, 'folded', clock)]).toString();
    expect(folded('cpu')).toMatch(/^login.*scrypt.*\(thread pool\) 1800$/m);
    expect(folded('wall')).not.toContain('login');
  });
});

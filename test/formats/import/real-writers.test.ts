// Files from the real writers, with totals held against those of the tools that they are made for.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { build, type Plugin } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { findChromium, launchChromium } from '../../../scripts/lib/chromium.mjs';
import { Selection, select } from '../../../src/analysis/shares/selection';
import { viewOf } from '../../../src/analysis/views/views';
import { loadProfileData } from '../../../src/formats/load';
import { run, runCli, runNode, succeeded } from '../../support/children';
import { tempFolder } from '../../support/folders';
import { projectRoot } from '../../support/paths';
import { canRun, canUse } from '../../support/tools';
import { imported, refusal, seen } from '../exchange';

const fixture = (name: string) => join(projectRoot, 'test/formats/fixtures', name);
const devTools = join(projectRoot, '.cache/devtools/node_modules/chrome-devtools-frontend');
const SPIN = 'function spin() { for (const end = Date.now() + 150; Date.now() < end; ); } spin();';

// scripts/make-pprof-fixtures.mjs records these. The program computes for as long as it blocks.
describe.each(['datadog.pb.gz', 'pyroscope.pb.gz'])('%s', (name) => {
  const timesOn = (clock: 'wall' | 'cpu') => {
    const selection = select(loadProfileData([fixture(name)]), { clock });
    const rows = viewOf(selection, {});
    const msIn = (fn: string) =>
      selection.metric!.amountOf(rows.find((row) => row.function === fn)!.total.hits);
    return {
      total: selection.metric!.amountOf(selection.tally.samples),
      compute: msIn('compute'),
      block: msIn('block'),
    };
  };

  test.for(['wall', 'cpu'] as const)('agrees with go tool pprof on %s time', async (clock, { skip }) => {
    skip(!canRun('go', 'version'));
    const flags = ['-top', '-unit=us', '-nodefraction=0', `-sample_index=${clock}`];
    const { stdout } = await succeeded(run('go', ['tool', 'pprof', ...flags, fixture(name)]));
    const ms = (pattern: RegExp): unknown => expect.closeTo(Number(pattern.exec(stdout)![1]) / 1000, 1);
    expect(timesOn(clock)).toEqual({
      total: ms(/of ([\d.]+)us total/),
      compute: ms(/([\d.]+)us +[\d.]+% +\S*\bcompute\b/),
      block: ms(/([\d.]+)us +[\d.]+% +\S*\bblock\b/),
    });
  });

  test('has the blocked function only on the wall clock, and knows the idle time', () => {
    expect(timesOn('cpu').block).toBeLessThan(timesOn('wall').block / 5);
    expect(seen(loadProfileData([fixture(name)])).idleFraction).toBeGreaterThan(0.5);
  });
});

/** DevTools' own build generates this module, and the package lacks it. */
const withLocales: Plugin = {
  name: 'locales',
  setup(bundler) {
    const contents = `export const LOCALES = ['en-US'], BUNDLED_LOCALES = LOCALES, DEFAULT_LOCALE = 'en-US',
      LOCAL_FETCH_PATTERN = '', REMOTE_FETCH_PATTERN = '';`;
    bundler.onResolve({ filter: /\/locales\.js$/ }, ({ path }) => ({ path, namespace: 'generated' }));
    bundler.onLoad({ filter: /./, namespace: 'generated' }, () => ({ contents }));
  },
};

/**
 * Each thread's time in `spin`, by DevTools' own reader of traces, and the number of stretches that it is made of. The
 * two differences that docs/internals/reading.md names are taken out: long gaps, and moving `(program)` samples.
 */
async function timesByDevTools(cwd: string, trace: string): Promise<{ ms: number; stretches: number }[]> {
  const contents = `
    import { readFileSync } from 'node:fs';
    import { CPUProfileDataModel } from './front_end/models/cpu_profile/CPUProfileDataModel.ts';
    import * as Samples from './front_end/models/trace/handlers/SamplesHandler.ts';
    CPUProfileDataModel.prototype.fixMissingSamples = () => {};
    const { traceEvents } = JSON.parse(readFileSync(${JSON.stringify(trace)}, 'utf8'));
    traceEvents.sort((a, b) => a.ts - b.ts).forEach(Samples.handleEvent);
    await Samples.finalize();
    const threads = [...Samples.data().profilesInProcess.values()].flatMap((threads) => [...threads.values()]);
    const isInSpin = (node) => node && (node.functionName === 'spin' || isInSpin(node.parent));
    console.log(JSON.stringify(threads.map(({ parsedProfile: model }) => {
      const gaps = model.samples.slice(1).map((_, at) => model.timestamps[at + 1] - model.timestamps[at]);
      // A gap of exactly five usual ones is not long, whatever the rounding of milliseconds makes of it.
      const longest = 5 * gaps.toSorted((a, b) => a - b)[gaps.length >> 1] + 1e-4;
      const isIn = gaps.map((gap, at) => isInSpin(model.nodeByIndex(at)));
      const ms = gaps.reduce((sum, gap, at) => sum + (isIn[at] && gap <= longest ? gap : 0), 0);
      return { ms, stretches: isIn.filter((is, at) => is && (!isIn[at - 1] || gaps[at] > longest)).length };
    }).filter(({ ms }) => ms > 0)));`;
  const outfile = join(cwd, 'read.mjs');
  const target = { platform: 'node', format: 'esm', target: 'node20', logLevel: 'error' } as const;
  await build({
    stdin: { contents, resolveDir: devTools },
    outfile,
    bundle: true,
    plugins: [withLocales],
    ...target,
  });
  return JSON.parse((await succeeded(runNode([outfile], { cwd }))).stdout) as [];
}

async function expectAsDevTools(cwd: string, trace: string, threads: number): Promise<void> {
  const data = loadProfileData([join(cwd, trace)]);
  const ours = data.streams.flatMap((stream) => {
    const selection = new Selection(data, { streams: [stream] });
    const metric = selection.metric!;
    const rows = viewOf(selection, {}).filter((row) => row.function === 'spin');
    return rows.map(({ total }) => ({ ms: metric.amountOf(total.hits), period: metric.amountOf(1) }));
  });
  const theirs = await timesByDevTools(cwd, trace);
  expect([ours.length, theirs.length]).toEqual([threads, threads]);
  // Hits are whole numbers, so each stretch can be off by less than two samples.
  for (const { ms, stretches } of theirs)
    expect(ours.some((one) => Math.abs(one.ms - ms) < 2 * stretches * one.period)).toBe(true);
}

describe('a trace agrees with DevTools', () => {
  const hasDevTools = () => canUse('Chromium DevTools in .cache/devtools', existsSync(devTools));

  test('from Chromium, with a worker', async ({ skip }) => {
    skip(!hasDevTools() || !canUse('Chromium', findChromium() !== undefined));
    const cwd = tempFolder();
    const browser = await launchChromium();
    try {
      const page = await browser.newPage();
      const categories = ['disabled-by-default-v8.cpu_profiler', 'disabled-by-default-devtools.timeline'];
      await browser.startTracing(page, { categories });
      // V8 starts to sample a thread at its next interrupt, so each thread waits a little first.
      const inWorker = `setTimeout(() => { ${SPIN} postMessage(0); }, 100)`;
      await page.evaluate(`new Promise((done) => {
        new Worker(URL.createObjectURL(new Blob([${JSON.stringify(inWorker)}]))).onmessage = () => { ${SPIN} done(); };
      })`);
      writeFileSync(join(cwd, 'trace.json'), await browser.stopTracing());
    } finally {
      await browser.close();
    }
    await expectAsDevTools(cwd, 'trace.json', 2);
  });

  test("from Node's trace events", async ({ skip }) => {
    skip(!hasDevTools());
    // V8 writes samples to the trace a hundred at a time, so the work is long in CPU time, however busy the machine is.
    const cwd = tempFolder({
      'app.js': 'function spin() { while (process.cpuUsage().user < 4e5); } spin();',
    });
    const flags = ['--cpu-prof', '--trace-event-categories', 'disabled-by-default-v8.cpu_profiler'];
    await succeeded(runNode([...flags, 'app.js'], { cwd }));
    await expectAsDevTools(cwd, 'node_trace.1.log', 1);
  });
});

describe('zstd', () => {
  const hasZstd = canRun('zstd', '--version');
  const zstd = async (content: Uint8Array, ...flags: string[]) => {
    const cwd = tempFolder({ in: content });
    await succeeded(run('sh', ['-c', `zstd ${flags.join(' ')} > out`], { cwd }));
    return readFileSync(join(cwd, 'out'));
  };
  const pprof = () => gunzipSync(readFileSync(fixture('datadog.pb.gz')));
  const lines = Buffer.from(Array.from({ length: 30_000 }, (_, at) => `main;f${at % 700} ${at}\n`).join(''));

  test.for(['-c in', '-19 -c in', '--no-check < in'])(
    'reads what `zstd %s` writes',
    async (flags, { skip }) => {
      skip(!hasZstd);
      for (const content of [pprof(), lines, readFileSync(fixture('format-1.prof'))])
        expect(seen(imported(await zstd(content, flags))).sites).toEqual(seen(imported(content)).sites);
    },
  );

  test('reads joined files whole, and refuses cut ones', async ({ skip }) => {
    skip(!hasZstd);
    const packed = await zstd(lines, '-c in');
    expect(seen(imported(Buffer.concat([packed, packed]))).samples).toBe(2 * seen(imported(lines)).samples);
    for (const length of [5, 100, packed.length - 5])
      expect(refusal(packed.subarray(0, length))).toMatch(/^FILE_DAMAGED: .* zstd data is cut off/);
  });

  test('stops a bomb, and a window that would take hours', async ({ skip }) => {
    skip(!hasZstd);
    const bomb = await zstd(Buffer.alloc(65 << 20, 'a;b 1\n'), '-1 -c in');
    expect(refusal(bomb)).toMatch(/^TOO_LARGE: .* unpacks to over 64 MiB. .*`zstd -d`/);
    // A window of 1 GiB, then blocks of no bytes.
    const endless = Buffer.concat([Buffer.from('28b52ffd00a0', 'hex'), Buffer.alloc(3000)]);
    expect(refusal(endless)).toMatch(/^TOO_LARGE: .* window is too long/);
  });
});

test.each([
  ['a V8 log from `node --prof`', ['--prof', '--no-logfile-per-isolate', '--logfile=out', '-e', '1']],
  ['a V8 heap snapshot', ['-e', 'v8.writeHeapSnapshot("out")']],
  [
    "a trace without V8's CPU samples",
    ['--trace-events-enabled', '--trace-event-file-pattern=out', '-e', '1'],
  ],
])('%s is named and refused, also in a folder', async (kind, args) => {
  const cwd = tempFolder();
  await succeeded(runNode(args, { cwd }));
  expect(await runCli(['report', 'out'], { cwd })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`"out" is ${kind}, which profiler does not read.`),
  });
  expect(() => loadProfileData([cwd])).toThrow(kind);
});

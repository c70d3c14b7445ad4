// Exports of memory, read by our importer and by the tools that they are for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportPieces } from '../../../src/api/export';
import { loadProfileData } from '../../../src/formats/load';
import { openBytes } from '../../../src/formats/read/files';
import { saveFiles } from '../../../src/formats/save';
import { filesWithoutSources } from '../../../src/formats/without-sources';
import { MEMORY_METRICS } from '../../../src/profile/memory';
import { run, runCli, runNode, succeeded } from '../../support/children';
import { draw, fileOf, read } from '../../support/drawn';
import { drawMemory } from '../../support/drawn-memory';
import { tempFolder } from '../../support/folders';
import { indexPath } from '../../support/paths';
import { canRun } from '../../support/tools';
import { hasDevTools, readInDevTools } from '../devtools-heap';
import { imported, seen, SHOP } from '../exchange';
import { bytesBySite, exportedBytes, store, STORE_FILE, totalBytes } from '../heap-exchange';

const TOTALS = { allocated: 10e6, retained: 3e6 };

test.each(['pprof', 'speedscope', 'heapprofile'] as const)(
  '%s gives back the bytes of every site',
  (format) => {
    for (const metric of MEMORY_METRICS) {
      const again = imported(exportedBytes(store, format, metric));
      expect([totalBytes(again), bytesBySite(again)]).toEqual([TOTALS[metric], bytesBySite(store, metric)]);
      const other = metric === 'allocated' ? 'retained' : 'allocated';
      if (format === 'pprof') expect(totalBytes(again, other)).toBe(TOTALS[other]);
      else expect(() => totalBytes(again, other)).toThrow(`Use --metric ${metric}`);
    }
  },
);

test('folded stacks count bytes', () => {
  expect(exportedBytes(store, 'folded', 'retained').toString().split('\n')).toEqual([
    'main (/srv/main.js:3:5);load (/srv/load.js:8:3) 1000000',
    'main (/srv/main.js:3:20);keep (/srv/keep.js:2:9);[builtin] ArrayPush 2000000',
    '',
  ]);
});

test('totals survive threads with different gaps, rounding, and a very deep stack', () => {
  const deep = Array.from({ length: 5000 }, (_, line) => `f:${line + 1}`).join(' > ');
  const allocations = [deep, '-', ...Array.from({ length: 50 }, (_, line) => `g:${line + 1}`)].map(
    (stack) => ({
      stack,
      size: 1234,
    }),
  );
  const threads = [4000, 70_000].map((memoryGap, threadId) =>
    drawMemory({ allocations, description: { memoryGap, threadId } }),
  );
  const data = read(fileOf(...threads));
  for (const format of ['pprof', 'heapprofile'] as const)
    expect(totalBytes(imported(exportedBytes(data, format, 'allocated')))).toBe(
      totalBytes(data, 'allocated'),
    );
});

test('the parts of a series count what is carried once', () => {
  const parts = [0, 1].map((part) =>
    drawMemory({
      allocations: [
        { stack: 'old:1', size: 5000, objects: 1, carried: part > 0, bornMicros: -part * 1e6 },
        ...(part > 0 ? [{ stack: 'young:1', size: 300, objects: 1 }] : []),
      ],
      description: { series: 'abcdef01', part, startedAt: 1_700_000_000_000 + 1000 * part },
    }),
  );
  const again = imported(exportedBytes(read(fileOf(...parts)), 'pprof', 'allocated'));
  expect(MEMORY_METRICS.map((metric) => totalBytes(again, metric))).toEqual([5300, 5300]);
});

test('a format is refused for a metric that it cannot hold', () => {
  expect(() => exportedBytes(store, 'cpuprofile', 'allocated')).toThrow('choose the format heapprofile');
  expect(() => exportPieces(store, 'heapprofile', undefined, { metric: 'time' })).toThrow('no time');
  expect(() => exportedBytes(draw(SHOP), 'heapprofile')).toThrow('Record with --memory');
  expect(seen(imported(exportedBytes(store, 'pprof'))).samples).toBe(40);
});

test('saving without sources keeps the allocations', () => {
  const path = join(tempFolder(), 'bare.prof');
  saveFiles(filesWithoutSources([openBytes(STORE_FILE, 'store')]), path);
  const [{ allocations, collections }] = loadProfileData([path]).streams;
  expect([allocations, collections]).toEqual([store.streams[0].allocations, store.streams[0].collections]);
  expect(readFileSync(path).includes('a secret')).toBe(false);
});

test("the command takes a metric and a label, and DevTools shows the API's export", async ({ skip }) => {
  const cwd = tempFolder({ 'a.prof': STORE_FILE });
  const flags = ['--metric', 'allocated', '--label', 'route=', '-o', 'a.heapprofile'];
  await succeeded(runCli(['export', 'a.prof', ...flags], { cwd }));
  expect(totalBytes(loadProfileData([join(cwd, 'a.heapprofile')]))).toBe(9e6);
  const script = `require(${JSON.stringify(indexPath)}).loadProfile('a.prof').export('b', { format: 'heapprofile', metric: 'retained' })`;
  await succeeded(runNode(['-e', script], { cwd }));
  skip(!hasDevTools());
  const { total, children } = await readInDevTools(readFileSync(join(cwd, 'b'), 'utf8'));
  expect([
    total,
    ...children.map((node) => `${node.functionName} ${node.columnNumber} ${node.total}`),
  ]).toEqual([3e6, 'main 4 1000000', 'main 19 2000000']);
});

test.runIf(canRun('go', 'version'))(
  "go tool pprof shows Go's four columns, with types and labels as tags",
  async () => {
    const cwd = tempFolder({ 'a.pb.gz': exportedBytes(store, 'pprof', 'allocated') });
    const pprof = async (...flags: string[]) =>
      (await succeeded(run('go', ['tool', 'pprof', ...flags, 'a.pb.gz'], { cwd }))).stdout;
    const raw = await pprof('-raw');
    expect(raw).toContain('PeriodType: space bytes\nPeriod: 250000\n');
    expect(raw).toContain(
      'alloc_objects/count alloc_space/bytes[dflt] inuse_objects/count inuse_space/bytes',
    );
    expect(raw).toMatch(/ 100 +1000000 +100 +1000000: .*\n +object_type:\[Row] route:\[\/a]/);
    expect(await pprof('-top', '-unit=B', '-tagfocus=object_type=Row')).toContain(
      '8000000B, 80.00% of 10000000B',
    );
  },
  600_000,
);

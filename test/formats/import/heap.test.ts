// Other tools' heap profiles, as those tools write them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diffProfiles } from '../../../src/api/diff';
import { loadProfileData } from '../../../src/formats/load';
import type { ChunkedFile } from '../../../src/formats/read/chunks';
import { saveFiles } from '../../../src/formats/save';
import { filesWithoutSources } from '../../../src/formats/without-sources';
import { run, runCli, runNode, succeeded } from '../../support/children';
import { draw } from '../../support/drawn';
import { tempFolder } from '../../support/folders';
import { projectRoot } from '../../support/paths';
import { canRun } from '../../support/tools';
import { hasDevTools, readInDevTools } from '../devtools-heap';
import { exported, imported, refusal, seen, SHOP } from '../exchange';
import { bytesBySite, exportedBytes, store, totalBytes } from '../heap-exchange';

const formats = join(projectRoot, 'test/formats');
const KEEPER = `globalThis.kept = [];
globalThis.keep = function keep() { for (let i = 0; i < 500; i++) kept.push(new Array(5000).fill(i)); };
keep();`;

function node(id: number, functionName: string, selfSize: unknown, children: object[] = []) {
  const at = functionName === '(root)' ? { url: '', scriptId: '0' } : { url: '/a.js', scriptId: '1' };
  return { id, selfSize, children, callFrame: { functionName, ...at, lineNumber: id, columnNumber: 0 } };
}
const head = node(1, '(root)', 0, [node(2, 'keep', 3000), node(3, 'churn', 1000)]);
const samples = [2, 2, 2, 3].map((nodeId, ordinal) => ({ nodeId, ordinal, size: 1000 }));

describe('a .heapprofile', () => {
  test("from --heap-prof is reported by its bytes, with DevTools' total", async ({ skip }) => {
    const cwd = tempFolder({ 'app.js': KEEPER });
    await succeeded(runNode(['--heap-prof', '--heap-prof-name=out', 'app.js'], { cwd }));
    const { stdout } = await succeeded(runCli(['report', 'out', '--json'], { cwd }));
    const report = JSON.parse(stdout) as { leaks?: unknown; sites: { function: string; bytes: number }[] };
    expect(report).toMatchObject({ engine: 'heapprofile', approximate: true });
    expect(report.leaks ?? null).toBe(null);
    // 38 samples are expected of its 20 MB. Fewer than 8 come less than once in a billion runs.
    expect(report.sites.find((site) => site.function === 'keep')?.bytes).toBeGreaterThan(4e6);
    skip(!hasDevTools());
    const text = readFileSync(join(cwd, 'out'), 'utf8');
    expect(totalBytes(imported(text))).toBe((await readInDevTools(text)).total);
  });

  test('refuses what it did not measure, also once it is saved', () => {
    const folder = tempFolder({ 'a.heapprofile': JSON.stringify({ profile: { head, samples } }) });
    const files: ChunkedFile[] = [];
    loadProfileData([folder], { onFile: (file) => files.push(file) });
    saveFiles(filesWithoutSources(files), join(folder, 'a.prof'));
    const data = loadProfileData([join(folder, 'a.prof')]);
    expect(bytesBySite(data)).toEqual({ 'keep:3:1': 3000, 'churn:4:1': 1000 });
    expect(() => seen(data, { metric: 'allocated' })).toThrow(/only the bytes that are still in use/);
    expect(() => seen(data, { metric: 'time' })).toThrow(/not time\. Use --metric retained/);
    expect(() => diffProfiles(folder, folder)).toThrow('Use --metric retained');
    expect(() => seen(data, { from: 0, to: 1000 })).toThrow('does not say when');
  });

  test('has intervals only if its samples tell the gap', () => {
    const [known, unknown] = [samples, []].map((samples) => seen(imported({ head, samples })).sites[0]);
    // The exact interval of a Poisson count of 3 is 0.62 to 8.77.
    expect(known.bytesInterval!.map((bytes) => Math.round(bytes / 10))).toEqual([62, 877]);
    expect([unknown.bytes, unknown.interval, unknown.bytesInterval]).toEqual([3000, [0, 1], [0, 4000]]);
  });

  test('that marks dead samples has both metrics', () => {
    const marked = samples.map((sample) => ({ ...sample, isLive: sample.ordinal < 2 }));
    const data = imported({ head, samples: marked });
    expect([totalBytes(data), totalBytes(data, 'retained')]).toEqual([4000, 2000]);
  });

  test('is left out of the time of another file, and is not summed with bytes that it lacks', () => {
    const folder = tempFolder({
      a: JSON.stringify({ head, samples }),
      b: exported(draw(SHOP), 'cpuprofile'),
      c: exportedBytes(store, 'pprof', 'allocated'),
    });
    const data = loadProfileData(['a', 'b', 'c'].map((name) => join(folder, name)));
    expect(seen(data)).toMatchObject({ samples: 1000, rate: 1000 });
    expect(totalBytes(data, 'retained')).toBe(3_004_000);
    expect(() => totalBytes(data, 'allocated')).toThrow('imported heapprofile file');
  });

  test.each([
    [-1, 'FILE_DAMAGED: .*"selfSize" cannot be -1'],
    ['12', 'FILE_DAMAGED: .*"selfSize" cannot be "12"'],
    [undefined, 'FILE_DAMAGED: .*no "selfSize"'],
    [1e300, 'TOO_LARGE: .* bytes'],
  ])('with a size of %s is refused', (size, message) => {
    expect(refusal({ head: node(1, '(root)', 0, [node(2, 'f', size)]) })).toMatch(new RegExp(message));
  });
});

describe('a pprof heap profile', () => {
  test("of Datadog's has the bytes in use, and no others", () => {
    const data = imported(readFileSync(join(formats, 'fixtures/heap.pb.gz')));
    expect([totalBytes(data), bytesBySite(data)['compute:5:null']]).toEqual([3_552_698, 1_953_680]);
    expect(seen(data).notices).toContain('a site is a whole function');
    expect(() => seen(data, { metric: 'allocated' })).toThrow('Use --metric retained');
  });

  test.runIf(canRun('go', 'version'))(
    "of Go's has the totals and lines of go tool pprof",
    async () => {
      const cwd = tempFolder();
      await succeeded(run('go', ['run', join(formats, 'import/programs/heap-writer.go')], { cwd }));
      const data = loadProfileData([join(cwd, 'go.pb.gz')]);
      for (const [metric, column, line] of [
        [undefined, 'inuse_space', 15],
        ['allocated', 'alloc_space', 16],
      ] as const) {
        const flags = ['-top', '-lines', '-unit=B', `-sample_index=${column}`, 'go.pb.gz'];
        const { stdout } = await succeeded(run('go', ['tool', 'pprof', ...flags], { cwd }));
        expect(stdout).toContain(`of ${totalBytes(data, metric)}B total`);
        const bytes = bytesBySite(data, metric)[`main.main:${line}:null`];
        expect(stdout).toMatch(new RegExp(` ${bytes}B +\\S+ +main.main \\S+:${line}\\n`));
      }
    },
    600_000,
  );
});

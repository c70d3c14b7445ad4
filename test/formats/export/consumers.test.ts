// Each export, read by the tool that it is for.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { run, runNode, succeeded } from '../../support/children';
import { draw } from '../../support/drawn';
import { tempFolder } from '../../support/folders';
import { projectRoot } from '../../support/paths';
import { canRun, canUse } from '../../support/tools';
import { exported, imported, seen, SHOP } from '../exchange';
import { exportedBytes, store } from '../heap-exchange';

const shop = draw(SHOP);
const hasGo = canRun('go', 'version');
const devTools = join(projectRoot, '.cache/devtools/node_modules/chrome-devtools-frontend');

test('go tool pprof shows our totals, and we read what it writes', async ({ skip }) => {
  skip(!hasGo);
  const cwd = tempFolder({ 'shop.pb.gz': exported(shop, 'pprof') });
  const pprof = (...flags: string[]) =>
    succeeded(run('go', ['tool', 'pprof', ...flags, 'shop.pb.gz'], { cwd }));
  const { stdout } = await pprof('-top', '-lines', '-sample_index=samples');
  expect(stdout).toContain('of 1000 total');
  expect(stdout).toMatch(/ 600 +60\.00% +load \/srv\/load\.js:8\b/);
  expect(stdout).toMatch(/ 150 +15\.00% +walk \/srv\/walk\.js:5\b/);
  expect((await pprof('-top', '-unit=ms')).stdout).toMatch(/Type: wall.* 800ms +80\.00% +load\n/s);
  await pprof('-proto', '-output=again.pb.gz');
  const again = seen(imported(readFileSync(join(cwd, 'again.pb.gz'))));
  expect([again.samples, again.rate, again.kinds]).toEqual([1000, 1000, seen(shop).kinds]);
}, 600_000);

interface SpeedscopeProfile {
  getTotalNonIdleWeight(): number;
  forEachFrame(
    visit: (frame: { name: string; line?: number; col?: number; getTotalWeight(): number }) => void,
  ): void;
}
interface SpeedscopeImporter {
  importProfileGroupFromText(name: string, text: string): Promise<{ profiles: SpeedscopeProfile[] }>;
}

/** The package holds only the whole app, as one script. It is cut off where it has asked for its importer. */
function speedscopeImporter(): Promise<SpeedscopeImporter> {
  const folder = join(projectRoot, 'node_modules/speedscope/dist/release');
  const app = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => /^speedscope-.*\.js$/.test(name))!,
    ),
    'utf8',
  );
  const exports = /\((\w+),\{importFromFileSystemDirectoryEntry:/.exec(app)![1];
  const load = new RegExp(String.raw`Promise\.resolve\(\)\.then\(\(\)=>\(\w+\(\),${exports}\)\)`).exec(
    app,
  )![0];
  // A stand-in for all of the browser, which the app's views touch as they load.
  const anything: unknown = new Proxy(function () {}, {
    get: (_, key) => (key === Symbol.toPrimitive ? () => '' : anything),
    apply: () => anything,
    construct: () => anything as object,
  });
  const browser = Object.fromEntries(
    ['window', 'self', 'document', 'navigator', 'matchMedia', 'console'].map((name) => [name, anything]),
  );
  const script = `${app.slice(0, app.indexOf(load))}0;return ${load}})()`;
  return runInNewContext(script, {
    ...browser,
    TextDecoder,
    TextEncoder,
    URL,
  }) as Promise<SpeedscopeImporter>;
}

test.each([
  ['speedscope', 1, ['main main.js:3:5', 'main main.js:3:20']],
  ['folded', 1, ['main (/srv/main.js:3:5)', 'main (/srv/main.js:3:20)']],
  ['cpuprofile', 1000, ['main', 'main']],
] as const)('speedscope keeps two calls on one line apart in %s', async (format, perSample, names) => {
  const importer = await speedscopeImporter();
  const { profiles } = await importer.importProfileGroupFromText('shop', exported(shop, format).toString());
  const totals: [string, number][] = [];
  profiles[0].forEachFrame((frame) => totals.push([frame.name, frame.getTotalWeight() / perSample]));
  // In a .cpuprofile, speedscope gives the last sample no time and counts the profiler's own 10.
  const isV8 = format === 'cpuprofile';
  expect(totals).toEqual(
    expect.arrayContaining([
      [names[0], isV8 ? 599 : 600],
      [names[1], 200],
    ]),
  );
  expect(profiles[0].getTotalNonIdleWeight() / perSample).toBe(isV8 ? 1009 : 1000);
});

test.each(['speedscope', 'folded', 'heapprofile'] as const)(
  'speedscope shows our bytes in %s',
  async (format) => {
    const importer = await speedscopeImporter();
    const text = exportedBytes(store, format, 'allocated').toString();
    const { profiles } = await importer.importProfileGroupFromText('store', text);
    expect(profiles[0].getTotalNonIdleWeight()).toBe(10e6);
  },
);

test('Chromium DevTools shows our totals', async ({ skip }) => {
  skip(!canUse('Chromium DevTools in .cache/devtools', existsSync(devTools)));
  const cwd = tempFolder({ 'shop.cpuprofile': exported(shop, 'cpuprofile') });
  const contents = `
    import { readFileSync } from 'node:fs';
    import { CPUProfileDataModel } from './front_end/models/cpu_profile/CPUProfileDataModel.ts';
    const model = new CPUProfileDataModel(JSON.parse(readFileSync('shop.cpuprofile', 'utf8')));
    const rows = model.profileHead.children.map((node) => [node.functionName, node.lineNumber, node.columnNumber, Math.round(node.total)]);
    console.log(JSON.stringify(rows.sort((a, b) => b[3] - a[3] || a[1] - b[1])));`;
  const outfile = join(cwd, 'read.mjs');
  await build({
    stdin: { contents, resolveDir: devTools },
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'error',
  });
  expect(JSON.parse((await succeeded(runNode([outfile], { cwd }))).stdout)).toEqual([
    ['main', 2, 4, 600],
    ['(idle)', -1, -1, 250],
    ['main', 2, 19, 200],
    ['main', 3, 0, 200],
    ['[own]', -1, -1, 10],
  ]);
});

test('go tool pprof sums by our labels', async ({ skip }) => {
  skip(!hasGo);
  const labelled = draw('main:3 x30 {http.route=/a,tenant=b}\n main:3 x10 {http.route=/c}\n main:3 x60');
  const cwd = tempFolder({ 'labels.pb.gz': exported(labelled, 'pprof') });
  const flags = ['-top', '-sample_index=samples', '-tagfocus=http.route=/a', 'labels.pb.gz'];
  const { stdout } = await succeeded(run('go', ['tool', 'pprof', ...flags], { cwd }));
  expect(stdout).toContain('accounting for 30, 30.00% of 100 total');
}, 600_000);

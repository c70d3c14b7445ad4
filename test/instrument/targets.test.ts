import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import type { CallSite } from '../../src/index';
import { runCli, runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { isEarlyRelease, nodeMajor, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { reportOf } from '../support/reports';
import { callsIn, runTracked, runTrackedAndReport } from './tracking';

const TSX = ['--import', join(projectRoot, 'node_modules/tsx/dist/loader.mjs')];

/** Insertions land before the calls on each of its lines. 100 ms go unsampled less than once in 10^40 runs. */
const library = (
  type: string,
) => `const burn = () => { for (const end = Date.now() + 100; Date.now() < end; ); }; const early = hoisted(1);
function hoisted(depth${type}) { return depth === 0 ? 0 : hoisted(depth - 1); }
const arrow = async (value${type}) => { await value; burn(); return new Error().stack; };
class Cart { total(tax${type}) { burn(); return arrow(tax); } }
const main = async () => console.log(early, hoisted.name, hoisted.length, arrow.name, /lib\\.\\w+:(\\d+)/.exec(await new Cart().total(1))[1]);
`;
const SITES = [
  { line: 3, column: 'const arrow = async (value) => { await value; '.length + 1, function: 'arrow' },
  { line: 4, column: 'class Cart { total(tax) { '.length + 1, function: 'total' },
];

interface Setup {
  readonly file: string;
  readonly files: Record<string, string>;
  readonly args: readonly string[];
  readonly type?: string;
}

const asModule = (file: string, type = ''): Setup => ({
  ...{ file, type, args: ['app.mjs'] },
  files: {
    [file]: `${library(type)}export { main };`,
    'app.mjs': `import { main } from './${file}'; main();`,
  },
});
const asCommonJs = (file: string, type = ''): Setup => ({
  ...{ file, type, args: ['app.cjs'] },
  files: { [file]: `${library(type)}exports.main = main;`, 'app.cjs': `require('./${file}').main();` },
});
const withFiles = (setup: Setup, files: Setup['files']) => ({
  ...setup,
  files: { ...setup.files, ...files },
});
const importing = (setup: Setup) => ({
  ...withFiles(setup, { 'app.mjs': asModule(setup.file).files['app.mjs'] }),
  args: ['app.mjs'],
});
const requiring = (setup: Setup) => ({
  ...withFiles(setup, { 'app.cjs': asCommonJs(setup.file).files['app.cjs'] }),
  args: ['app.cjs'],
});
const withTsx = (setup: Setup) => ({ ...setup, args: [...TSX, ...setup.args] });
const saved = (setup: Setup) =>
  withFiles(setup, { [setup.file]: `\ufeff${setup.files[setup.file].replaceAll('\n', '\r\n')}` });

const SETUPS: Record<string, Setup> = {
  CommonJS: asCommonJs('lib.js'),
  'an ES module': asModule('lib.mjs'),
  'imported CommonJS with a BOM and CRLF': saved(importing(asCommonJs('lib.js'))),
  ...(!isEarlyRelease(22, 12) && {
    'a required ES module with a BOM and CRLF': saved(requiring(asModule('lib.mjs'))),
  }),
  'an ES module under tsx': withTsx(asModule('lib.mts', ': number')),
  'the main file under tsx': {
    file: 'lib.ts',
    type: ': number',
    args: [...TSX, 'lib.ts'],
    files: { 'lib.ts': `${library(': number')}main(); export {};` },
  },
  'imported CommonJS under tsx': withTsx(importing(asCommonJs('lib.cts', ': number'))),
  'CommonJS under tsx': withTsx(requiring(asModule('lib.ts', ': number'))),
  ...(nodeMajor >= 22 &&
    !isEarlyRelease(22, 18) && {
      'an ES module with its types stripped': asModule('lib.mts', ': number'),
      'imported CommonJS with its types stripped': importing(asCommonJs('lib.cts', ': number')),
      'required CommonJS with its types stripped': asCommonJs('lib.ts', ': number'),
    }),
};

function burnSitesIn(cwd: string) {
  const sites = reportOf(join(cwd, 'out.prof')).sites as unknown as CallSite[];
  expect(sites.filter(({ file, text }) => /lib\.\w+$/.test(file) && text?.includes('__profiler'))).toEqual(
    [],
  );
  return sites.filter(({ text }) => text === 'burn()').sort((a, b) => a.line - b.line);
}

describe('--track file:function', () => {
  test.each(Object.keys(SETUPS))('tracks functions in %s, and keeps their positions', async (name) => {
    const { file, files, args, type = '' } = SETUPS[name];
    const cwd = tempFolder(files);
    const targets = ['hoisted', 'arrow', 'Cart.total'].map((fn) => `${file}:${fn}`);
    const { stdout } = await runTracked(cwd, targets, args);
    expect(stdout).toBe('0 hoisted 1 arrow 3\n');
    expect(callsIn(cwd)).toMatchObject({
      counts: { [targets[0]]: 2, [targets[1]]: 1, [targets[2]]: 1 },
      untracked: [],
    });
    if (!platformHasAddon) return;
    expect(burnSitesIn(cwd)).toMatchObject(
      SITES.map((site) => ({ ...site, file: join(cwd, file), column: site.column + type.length })),
    );
  });

  test('keeps the source map of a one-line bundle working, also in Error.stack', async () => {
    const cwd = tempFolder({ 'src/lib.js': `${library('')}main();` });
    const build = { bundle: true, minifyWhitespace: true, sourcemap: true };
    buildSync({ ...build, entryPoints: [join(cwd, 'src/lib.js')], outfile: join(cwd, 'dist/out.js') });
    const { stdout } = await runTracked(
      cwd,
      ['out.js:arrow', 'out.js:total'],
      ['--enable-source-maps', 'dist/out.js'],
    );
    expect(stdout).toBe('0 hoisted 1 arrow 3\n');
    expect(callsIn(cwd).counts).toEqual({ 'out.js:arrow': 1, 'out.js:total': 1 });
    if (platformHasAddon)
      expect(burnSitesIn(cwd)).toMatchObject(
        SITES.map((site) => ({ ...site, file: join(cwd, 'src/lib.js') })),
      );
  });

  test('tracks exports, which stay hoisted through a cycle of imports', async () => {
    const cwd = tempFolder({
      'a.mjs': `#!/usr/bin/env node
        import self, { renamed } from './a.mjs';
        import './b.mjs';
        const local = () => 1
        console.log(self(), self.name, named(), renamed());
        export default async function () {}
        export function named() { return typeof this; }
        export { local as renamed };`,
      'b.mjs': "import first, { named } from './a.mjs'; console.log(typeof first, named());",
    });
    const { stdout } = await runTracked(cwd, ['a.mjs:default', 'a.mjs:named', 'a.mjs:renamed'], ['a.mjs']);
    expect(stdout.replace(/\{[^]*\}/, '')).toBe('function undefined\nPromise  default undefined 1\n');
    expect(callsIn(cwd).counts).toEqual({ 'a.mjs:default': 1, 'a.mjs:named': 2, 'a.mjs:renamed': 1 });
  });

  test('reports each failed target once for the run, and none that some thread tracked', async () => {
    const cwd = tempFolder({
      'lib.js': 'exports.parse = function () {}; function* walk() {} exports.parse();',
      'idle.js': '',
      'app.js': `for (const file of ['./lib.js', './lib.js', './idle.js']) {
          new (require('worker_threads').Worker)(file);
          require('child_process').fork(file);
        }`,
    });
    const targets = ['lib.js:parse', 'lib.js:prase', 'lib.js:walk', 'gone.js:f', 'http'];
    const { stderr } = await runTrackedAndReport(cwd, targets, ['app.js']);
    const { counts, untracked } = callsIn(cwd);
    expect(counts).toEqual({ 'lib.js:parse': 4 });
    expect(untracked).toEqual([
      expect.stringMatching(/^lib.js:prase was not tracked: .*parse/),
      expect.stringMatching(/^lib.js:walk was not tracked: it is a generator/),
      expect.stringMatching(/^gone.js:f was not tracked: Node loaded no such file/),
      expect.stringMatching(/^http was not tracked: no Node HTTP server/),
    ]);
    expect(stderr.match(/lib.js:prase was not tracked/g)).toHaveLength(1);
  });

  test('leaves a module that it cannot parse running as it was', async () => {
    const cwd = tempFolder({ 'app.js': 'function f() { return %IsSmi(1); } console.log(f());' });
    const { stdout, stderr } = await runTrackedAndReport(
      cwd,
      ['app.js:f'],
      ['--allow-natives-syntax', 'app.js'],
    );
    expect(stdout).toBe('true\n');
    expect(stderr).toContain('app.js:f was not tracked: its file could not be parsed');
  });

  test('refuses a malformed target before the program runs', async () => {
    const cwd = tempFolder({ 'app.js': "console.log('ran')" });
    const { code, stdout, stderr } = await runCli(['run', '--track', 'checkout', 'app.js'], { cwd });
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toContain('file:function');
  });

  test.each([
    [undefined, /instrument|counting|babel/],
    ['http', /counting|babel|rewrite/],
    ['other.js:f', /counting|babel|http/],
  ])('with PROFILER_TRACK=%s, loads nothing like %s', async (targets, unwanted) => {
    const cwd = tempFolder({
      'app.js': "require('fs').writeFileSync('loaded', Object.keys(require.cache).join('\\n'))",
    });
    await succeeded(runNode(['-r', registerPath, 'app.js'], { cwd, env: { PROFILER_TRACK: targets } }));
    const loaded = readFileSync(join(cwd, 'loaded'), 'utf8').replaceAll(projectRoot, '').replaceAll(cwd, '');
    expect(loaded).toContain('preload.js');
    expect(loaded).not.toMatch(unwanted);
  });
});

import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { runCli, runNode, start, succeeded } from '../support/children';
import { type Files, tempFolder, writeFiles } from '../support/folders';
import { indexPath, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { type JsonReport, NO_EXIT_REPORT, readReport, runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';

const fixture = (name: string) => readFileSync(join(__dirname, '../sources/fixtures/shop', name), 'utf8');
// Each expected site is on the stack for 100 ms of CPU time at 1,000 samples a second, so the chance that one
// gets no sample is about e^-100.
const SHOP_SITES = JSON.parse(fixture('sites.json')) as string[];
const tool = (path: string) => join(projectRoot, 'node_modules', path);

function shopProject(files: Files = {}): string {
  const compilerOptions = {
    target: 'es2022',
    module: 'node16',
    rootDir: 'src',
    outDir: 'dist',
    sourceMap: true,
    rewriteRelativeImportExtensions: true,
    noCheck: true,
    types: [],
    lib: ['es5'],
  };
  const folder = tempFolder({
    'package.json': '{ "name": "shop" }',
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['src'] }),
    'src/burn.ts': fixture('burn.ts'),
    'src/shop.ts': fixture('shop.ts'),
    'src/main.ts': "import { checkout } from './shop.ts';\nvoid checkout();\n",
    ...files,
  });
  symlinkSync(tool(''), join(folder, 'node_modules'), 'junction');
  return folder;
}

async function compile(folder: string, ...flags: string[]): Promise<void> {
  await succeeded(runNode([tool('typescript/bin/tsc'), ...flags], { cwd: folder }));
}

function bundle(folder: string, sourcemap: 'linked' | 'inline' = 'linked'): void {
  const options = { bundle: true, minify: true, platform: 'node', sourcemap } as const;
  buildSync({ ...options, absWorkingDir: folder, entryPoints: ['src/main.ts'], outfile: 'dist/main.js' });
}

async function profile(folder: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<JsonReport> {
  const running = runRegistered(folder, [...NO_EXIT_REPORT, ...args], { env });
  await succeeded(running);
  return readReport((await running).output);
}

function sitesIn(report: JsonReport, file: string): string[] {
  return report.sites
    .filter((site) => site.file === file)
    .map((site) => `${site.line}:${site.column} ${site.function}: ${String(site.text)}`);
}

function expectShopSites(report: JsonReport, folder: string): void {
  const found = sitesIn(report, join(folder, 'src', 'shop.ts'));
  expect(
    SHOP_SITES.filter((site) => !found.includes(site)),
    found.join('\n'),
  ).toEqual([]);
}

describe.runIf(platformHasAddon)('one TypeScript file has the same sites', () => {
  test('through tsc, whose maps lack the sources', async () => {
    const folder = shopProject();
    await compile(folder);
    expectShopSites(await profile(folder, ['dist/main.js']), folder);
  });

  test.each(['commonjs', 'module'])('through tsx, as %s', async (type) => {
    const folder = shopProject({ 'package.json': JSON.stringify({ type }) });
    const env = { TSX_DISABLE_CACHE: '1' };
    expectShopSites(await profile(folder, ['--import', 'tsx', 'src/main.ts'], env), folder);
  });

  test('through ts-node', async () => {
    const folder = shopProject({
      'src/shop.ts': fixture('shop.ts').replace('./burn.ts', './burn'),
      'src/main.ts': "import { checkout } from './shop';\nvoid checkout();\n",
    });
    expectShopSites(await profile(folder, ['-r', 'ts-node/register/transpile-only', 'src/main.ts']), folder);
  });

  test.runIf('typescript' in process.features)("through Node's type stripping", async () => {
    const folder = shopProject({ 'package.json': '{ "type": "module" }' });
    expectShopSites(await profile(folder, ['--experimental-strip-types', 'src/main.ts']), folder);
  });

  test.each(['linked', 'inline'] as const)('through minified esbuild, with the map %s', async (sourcemap) => {
    const folder = shopProject();
    bundle(folder, sourcemap);
    expectShopSites(await profile(folder, ['dist/main.js']), folder);
  });

  test.each([
    ['production', 'source-map'],
    ['development', 'nosources-source-map'],
    ['development', 'eval-source-map'],
  ])('through webpack, in %s with %s', PORTABLE, async (mode, devtool) => {
    const folder = shopProject({
      'build.js': `require('webpack')({
        mode: '${mode}', devtool: '${devtool}', target: 'node', entry: './src/main.ts',
        output: { path: __dirname + '/bundles/server' },
        module: { rules: [{ test: /\\.ts$/, loader: 'ts-loader', options: { transpileOnly: true,
          compilerOptions: { module: 'esnext', rewriteRelativeImportExtensions: false } } }] },
      }, (error, stats) => { if (error || stats.hasErrors()) throw error ?? new Error(stats.toString()); });`,
    });
    await succeeded(runNode(['build.js'], { cwd: folder }));
    expectShopSites(await profile(folder, ['bundles/server/main.js']), folder);
  });

  const sampledTest = `test('checkout', async () => {
    const sampler = load(${JSON.stringify(indexPath)}).startSampling();
    await checkout();
    sampler.stop().save('out.prof');
  }, 100000);`;

  test('in Vitest', async () => {
    const folder = shopProject({
      'shop.test.mjs': `import { createRequire } from 'node:module'; import { test } from 'vitest';
        import { checkout } from './src/shop.ts'; const load = createRequire(import.meta.url); ${sampledTest}`,
    });
    await succeeded(runNode([tool('vitest/vitest.mjs'), 'run', '--no-cache'], { cwd: folder }));
    expectShopSites(await readReport(join(folder, 'out.prof')), folder);
  });

  test("in Vite's module runner, also with no map, as Vitest 5 runs it", PORTABLE, async () => {
    const folder = shopProject({
      'run.mjs': `import { runInThisContext } from 'node:vm';
        import { createServer, createServerModuleRunner } from 'vite';
        const server = await createServer({ cacheDir: 'cache', server: { middlewareMode: true, ws: false, watch: null } });
        const withoutMap = {
          runInlinedModule(context, code, { id }) {
            const head = \`'use strict';async (\${Object.keys(context)})=>{{\`;
            const wrapped = head + code.replace(/^\\/\\/# source.*/gm, '') + '\\n}}';
            return runInThisContext(wrapped, { filename: id, columnOffset: -head.length })(...Object.values(context));
          },
        };
        const options = { hmr: false, evaluator: process.argv[2] ? withoutMap : undefined };
        await (await createServerModuleRunner(server.environments.ssr, options).import('/src/shop.ts')).checkout();
        await server.close();`,
    });
    const [mapped, matched] = [
      await profile(folder, ['run.mjs']),
      await profile(folder, ['run.mjs', 'no map']),
    ];
    for (const report of [mapped, matched]) expectShopSites(report, folder);
    const isToldOf = ({ notices }: JsonReport) => JSON.stringify(notices).includes('changed-code');
    expect([mapped, matched].map(isToldOf)).toEqual([false, true]);
    const ownSites = matched.sites.filter(({ file }) => file?.startsWith(join(folder, 'src')));
    expect(new Set(ownSites.map(({ precision }) => precision))).toEqual(new Set(['approximate']));
  });

  test("in Jest, also when all of a module is on its wrapper's line", async () => {
    const folder = shopProject({
      'jest.config.json': JSON.stringify({
        transform: { '\\.ts$': './transform.js' },
        cacheDirectory: '<rootDir>/cache',
      }),
      'transform.js': `exports.process = (text, sourcefile) => require('esbuild').transformSync(text,
        { loader: 'ts', format: 'cjs', minify: true, sourcemap: 'both', sourcefile });`,
      'shop.test.js': "test('checkout', () => require('./src/shop.ts').checkout(), 100000);",
    });
    expectShopSites(
      await profile(folder, [tool('jest/bin/jest.js'), '--runInBand', '--no-watchman']),
      folder,
    );
  });

  test('after SIGKILL, with the sources and maps deleted', async () => {
    const folder = shopProject({
      'src/main.ts': `import { checkout } from './shop.ts';
        void checkout().then(() => { console.log('done'); setInterval(() => {}, 1000); });`,
    });
    await compile(folder);
    const output = join(tempFolder(), 'killed.prof');
    const child = start(process.execPath, ['-r', registerPath, 'dist/main.js'], {
      cwd: folder,
      env: { PROFILER_OUTPUT: output },
    });
    try {
      await child.printed('done');
      const hasLastSite = async () =>
        (await runCli(['report', output, '--json'])).stdout.includes('burn(cost)');
      await expect.poll(hasLastSite, { timeout: 60_000, interval: 500 }).toBe(true);
    } finally {
      child.process.kill('SIGKILL');
    }
    expect((await child.ended).signal).toBe('SIGKILL');
    for (const part of ['src', 'dist']) rmSync(join(folder, part), { recursive: true });
    expectShopSites(await readReport(output), folder);
  });
});

describe.runIf(platformHasAddon)('a profile', () => {
  test.each(['linked', 'inline'] as const)(
    'without sources has original lines and no text (map %s)',
    async (sourcemap) => {
      const folder = shopProject();
      bundle(folder, sourcemap);
      const report = await profile(folder, ['dist/main.js'], { PROFILER_SOURCES: '0' });
      const sites = report.sites.filter((site) => site.file === join(folder, 'src', 'shop.ts'));
      expect(sites.map((site) => `${site.line} ${site.function}`)).toEqual(
        expect.arrayContaining(['13 get total', '20 priceAll', '23 label', '27 loadOrders', '32 checkout']),
      );
      const saved = readFileSync(join(folder, 'out.prof'), 'latin1');
      expect(saved).toContain('"mappings"');
      expect(saved).not.toMatch(/sourcesContent|interface Order|Math\.sqrt|base64/);
    },
  );

  test.each([
    ['missing', undefined, 'it does not exist'],
    ['broken', '{"version":3,"sources":["secret', 'it is not valid JSON'],
  ])('reports a %s map, and uses generated positions', PORTABLE, async (_, content, reason) => {
    const folder = shopProject();
    bundle(folder);
    rmSync(join(folder, 'dist/main.js.map'));
    if (content) writeFiles(folder, { 'dist/main.js.map': content });
    const report = await profile(folder, ['dist/main.js']);
    expect(sitesIn(report, join(folder, 'dist', 'main.js'))).toContainEqual(
      expect.stringMatching(/^1:\d+ get total: \w+\(100\)$/),
    );
    expect(JSON.stringify(report)).toContain(`main.js.map) was not used, as ${reason}.`);
    expect((await runCli(['report', join(folder, 'out.prof')])).stdout.replace(/\s+/g, ' ')).toContain(
      reason,
    );
  });

  test('names the scripts of vm, eval and new Function', async () => {
    const folder = shopProject({
      'main.js': `const vm = require('node:vm');
        globalThis.burn = require('./dist/burn.js').burn;
        vm.runInThisContext('burn(101)');
        vm.runInThisContext('burn(102)');
        vm.runInThisContext(' burn(103)', { filename: 'page.html', lineOffset: 10, columnOffset: 4 });
        vm.runInThisContext('burn(104)\\n//# sourceURL=rules.js', { lineOffset: 10 });
        function applyRule() { eval('burn(105)'); }
        applyRule();
        function compileRule() { return new Function('cost', 'burn(cost)'); }
        compileRule()(106);`,
    });
    buildSync({ absWorkingDir: folder, entryPoints: ['src/burn.ts'], format: 'cjs', outdir: 'dist' });
    const { sites } = await profile(folder, ['main.js']);
    const calls = sites.filter((site) => /^burn\((10\d|cost)\)$/.test(String(site.text)));
    expect(new Set(calls.map((site) => site.file)).size).toBe(6);
    const named = calls.map((site) => `${String(site.text)} ${site.file}:${site.line}:${site.column}`);
    expect(named.map((site) => site.replace(/#[\da-f]{8}/, '#')).sort()).toEqual([
      'burn(101) evalmachine.<anonymous>#:1:1',
      'burn(102) evalmachine.<anonymous>#:1:1',
      'burn(103) page.html:11:6',
      'burn(104) rules.js:1:1',
      'burn(105) [eval in applyRule]#:1:1',
      'burn(cost) [new Function in compileRule]#:3:1',
    ]);
  });
});

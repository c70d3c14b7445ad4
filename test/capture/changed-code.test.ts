// Real loaders that change a file's text, under each engine.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { succeeded } from '../support/children';
import { type Files, tempFolder, writeFiles } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { type JsonReport, NO_EXIT_REPORT, readReport, runRegistered } from '../support/reports';

// Each caller of `burn` is on the stack for 40 ms of CPU time at 1,000 samples a second, so the chance that one gets
// under 5 samples is below 1e-12.
const BURN = `globalThis.burn = () => {
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < 40000; ) Math.sqrt(Math.random());
};`;
const WORK = '// é😀\nfunction work() {\n  burn();\n}\nwork();\n';
const ENGINES = [...(platformHasAddon ? ['native'] : []), 'inspector'];

async function profile(folder: string, engine: string, env: NodeJS.ProcessEnv = {}): Promise<JsonReport> {
  const PROFILER_ENGINE = engine === 'native' ? undefined : engine;
  const running = runRegistered(folder, [...NO_EXIT_REPORT, 'main.js'], { env: { PROFILER_ENGINE, ...env } });
  await succeeded(running);
  return readReport((await running).output);
}

/** The files and lines of the function `work`. Without sources, a fallback engine places it a line before its call. */
function placesOfWork({ sites, engine }: JsonReport, folder: string): string[] {
  const places = sites
    .filter((site) => site.function === 'work' && site.hits > site.selfHits && site.hits >= 5)
    .map(
      ({ file, line, inferred }) =>
        `${file?.slice(folder.length + 1)}:${line! + (engine === 'native' || inferred ? 0 : 1)}`,
    );
  return [...new Set(places)].sort();
}

const noticesOf = (report: JsonReport) =>
  (report.notices as { code: string; message: string; minor?: true }[]).filter(({ code }) =>
    ['changed-code', 'source-map'].includes(code),
  );

const hooked = (more: Files = {}) =>
  tempFolder({
    'main.js': `${BURN}
      const fs = require('node:fs');
      require.extensions['.js'] = (module, path) =>
        module._compile('"use strict";\\nconst added = 1;\\n' + fs.readFileSync(path, 'utf8'), path);
      require('./work.js');`,
    'work.js': WORK,
    ...more,
  });

describe.each(ENGINES)('with the %s engine', (engine) => {
  test('a require hook that adds lines is told of, and its sites are matched to the file', async () => {
    const folder = hooked();
    const report = await profile(folder, engine);
    expect(placesOfWork(report, folder)).toEqual(['work.js:3']);
    const precisions = report.sites
      .filter(({ file }) => file?.includes('work.js'))
      .map((site) => site.precision);
    expect(new Set(precisions)).toEqual(new Set(['approximate']));
    expect(noticesOf(report)).toEqual([
      {
        code: 'changed-code',
        message: expect.stringContaining(`differs from ${join(folder, 'work.js')} on disk`),
      },
    ]);
  });

  test('without sources, its sites are marked as generated', async () => {
    const folder = hooked();
    const report = await profile(folder, engine, { PROFILER_SOURCES: '0' });
    expect(placesOfWork(report, folder)).toEqual(['work.js (generated):5']);
    expect(noticesOf(report)).toMatchObject([{ code: 'changed-code' }]);
    expect(readFileSync(join(folder, 'out.prof'), 'latin1')).not.toContain('burn()');
  });

  test("a file's own map is not applied to text that a hook has moved", async () => {
    const folder = hooked({ 'src.js': WORK });
    buildSync({ absWorkingDir: folder, entryPoints: ['src.js'], outfile: 'work.js', sourcemap: true });
    expect(placesOfWork(await profile(folder, engine), folder)).toEqual(['work.js:2']);
  });

  test.each(['1', '0'])(
    'differences that move nothing get no notice (sources: %s)',
    async (PROFILER_SOURCES) => {
      // The event loop must not turn between two calls of `burn`, so the import comes first. The inspector engine may
      // save then, by restarting V8's profiler, which no longer knows the code that a running loop was optimized into.
      // `burn` would vanish from the stacks, and `work` would not be seen as a caller.
      const folder = tempFolder({
        'main.js': `${BURN}
        const path = __dirname + '/wrapped.js';
        const wrapped = '(function () {\\n' + require('node:fs').readFileSync(path, 'utf8') + '\\n})()';
        import('./marked.mjs').then(() => {
          require('node:vm').runInThisContext(wrapped, { filename: path, lineOffset: -1 });
          for (const name of ['marked', 'latin1', 'shebang']) require('./' + name);
        });`,
        'wrapped.js': WORK,
        'marked.js': `\ufeff${WORK.replaceAll('\n', '\r\n')}`,
        'marked.mjs': `\ufeff${WORK}`,
        'latin1.js': Buffer.from(WORK.replace('😀', '©'), 'latin1'),
        'shebang.js': WORK.replace(/.*/, '#!/usr/bin/env node'),
      });
      const report = await profile(folder, engine, { PROFILER_SOURCES });
      const files = ['latin1.js', 'marked.js', 'marked.mjs', 'shebang.js', 'wrapped.js'];
      expect(placesOfWork(report, folder)).toEqual(files.map((file) => `${file}:3`));
      expect(noticesOf(report).filter(({ minor }) => !minor)).toEqual([]);
    },
  );

  test('a file that is replaced after it was loaded keeps the lines that ran', async () => {
    const folder = tempFolder({
      'main.js': `${BURN}
        const path = __dirname + '/work.js';
        const fs = require('node:fs');
        const text = fs.readFileSync(path, 'utf8');
        burn();
        fs.writeFileSync(path, '// A newer release.\\n\\n' + text);
        require('node:vm').runInThisContext(text, path);`,
      'work.js': WORK,
    });
    const report = await profile(folder, engine);
    expect(placesOfWork(report, folder)).toEqual(['work.js:3']);
    expect(noticesOf(report)).toEqual([
      { code: 'changed-code', message: expect.stringContaining('changed on disk during the recording') },
    ]);
  });

  test('maps are followed through a space, a block comment, backslashes and a root', async () => {
    const folder = tempFolder({ 'main.js': `${BURN} for (const n of [1, 2, 3]) require('./dist/' + n);` });
    const variants = [
      ['//# sourceMappingURL=my 1.map', 'my 1.map', { sources: ['../src/1.js'] }],
      ['/*# sourceMappingURL=2.map */', '2.map', { sources: ['..\\src\\2.js'] }],
      ['//# sourceMappingURL=3.map', '3.map', { sources: ['/3.js'], sourceRoot: '../src' }],
    ] as const;
    variants.forEach(([comment, mapName, names], index) =>
      writeFiles(folder, {
        [`src/${index + 1}.js`]: WORK,
        [`dist/${index + 1}.js`]: `function work() {\n  burn();\n}\nwork();\n${comment}\n`,
        [`dist/${mapName}`]: JSON.stringify({
          version: 3,
          names: [],
          mappings: 'AACA;AACA;AACA;AACA',
          ...names,
        }),
      }),
    );
    const report = await profile(folder, engine);
    expect(placesOfWork(report, folder)).toEqual(['src/1.js:3', 'src/2.js:3', 'src/3.js:3']);
    expect(report.sites.filter(({ file, text }) => file?.includes('/src/') && text === null)).toEqual([]);
    expect(noticesOf(report)).toEqual([]);
  });
});

test.runIf(platformHasAddon).each(['1', '0'])(
  'field initializers and static blocks are told from the constructor (sources: %s)',
  async (PROFILER_SOURCES) => {
    const classes = `class Cart {
        items = burn();
        static tax = burn();
        constructor() { burn(); }
        static { burn(); }
        total = burn();
        static sum() { burn(); }
      }
      new Cart(); Cart.sum();
      new (class { static first = burn();
        second = burn(); })();`;
    const folder = tempFolder({ 'main.js': `${BURN} require('./cart');`, 'cart.js': classes });
    const { sites } = await profile(folder, 'native', { PROFILER_SOURCES });
    const named = sites.filter(({ file }) => file?.endsWith('cart.js'));
    expect(named.map((site) => `${site.line} ${site.function} ${String(site.text)}`)).toEqual(
      expect.arrayContaining(
        [
          '2 <instance_members_initializer>',
          '3 <static_initializer>',
          '4 Cart',
          '5 <static_initializer>',
          '6 <instance_members_initializer>',
          '7 sum',
          '10 <static_initializer>',
          '11 <instance_members_initializer>',
        ].map((site) => `${site} ${PROFILER_SOURCES === '1' ? 'burn()' : 'null'}`),
      ),
    );
  },
);

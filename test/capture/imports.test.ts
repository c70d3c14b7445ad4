import { join, relative } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ownerOf } from '../../src/analysis/select/code-owner';
import { loadProfileData } from '../../src/formats/load';
import { NONE, type ProfileData } from '../../src/profile/model';
import { isModuleFrame } from '../../src/profile/module-frames';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { runCli, succeeded } from '../support/children';
import { makeFolder, removeFolder } from '../support/folders';
import { isEarlyRelease, platformHasAddon } from '../support/paths';

// A module that spins for 25 ms of CPU has no sample with a chance of e^-25, and `wide` and `long.mjs` take longer than
// that to load. All else that is asserted holds for every sample.
const SPIN = `for (const end = process.cpuUsage().user + 25000; process.cpuUsage().user < end; ) for (let i = 0; i < 1e4; i++);`;
const PARTS = Array.from({ length: 400 }, (_, part) => `part${part}`);

const canRequireModules = !isEarlyRelease(22, 12);

const FILES = {
  'main.mjs': [
    `import './barrel.mjs';`,
    `import './shared.mjs';`,
    `import './common.cjs';`,
    `import { part1 } from 'wide';`,
    `await import('./lazy.mjs?token=hunter2');`,
  ].join('\n'),
  'barrel.mjs': `\nexport * from './shared.mjs';\nexport * from './waits.mjs';`,
  'shared.mjs': `import './barrel.mjs';\n${SPIN}`,
  'waits.mjs': `await new Promise((resolve) => setTimeout(resolve));\n${SPIN}`,
  'common.cjs': `require('./required.cjs');\n${canRequireModules ? "require('./required.mjs');" : ''}`,
  'required.cjs': SPIN,
  'required.mjs': `import './under-required.mjs';`,
  'under-required.mjs': SPIN,
  // On Node 26, only a sample taken while loading shows who called `import()`.
  'lazy.mjs': `import './built.mjs';\nimport './long.mjs';`,
  'long.mjs': `export function unused(n) { ${'n += 1; '.repeat(1e6)} }`,
  // The map sends line 1 to line 3 of the original.
  'built.mjs': `import './under-lazy.mjs';\n//# sourceMappingURL=built.mjs.map`,
  'built.mjs.map': JSON.stringify({
    version: 3,
    sources: ['built.ts'],
    sourcesContent: [`type A = 1;\n\nimport './under-lazy.ts';`],
    mappings: 'AAEA,OAAO',
  }),
  'under-lazy.mjs': SPIN,
  'node_modules/wide/package.json': JSON.stringify({ type: 'module', exports: './index.js' }),
  'node_modules/wide/index.js': PARTS.map((part) => `export * from './${part}.js';`).join('\n'),
  ...Object.fromEntries(PARTS.map((part) => [`node_modules/wide/${part}.js`, `export const ${part} = 1;`])),
};

let folder: string;
let data: ProfileData;
/** For each file that a sample was loading or running, the lines that were seen to lead there. */
const chains = new Map<string, Set<string>>();

function noteChains(stack: number): void {
  const { stacks, frames, functions, sites } = data;
  const outermostFirst: number[] = [];
  for (let row = stack; row !== NONE; row = stacks.parent[row]) outermostFirst.unshift(stacks.frame[row]);
  const lines: string[] = [];
  let lastFile = '';
  for (const frame of outermostFirst) {
    const fn = functions[frames.function[frame]];
    if (fn.file === null || ownerOf(fn.file) === 'node') continue;
    const file = relative(folder, fn.file);
    if (file !== lastFile) chains.set(file, (chains.get(file) ?? new Set<string>()).add(lines.join(' ')));
    lastFile = file;
    if (!isModuleFrame(fn)) lines.push(`${file}:${sites[frames.site[frame]]?.line}`);
  }
}

describe.runIf(platformHasAddon)('in a real run', () => {
  beforeAll(async () => {
    folder = makeFolder(FILES);
    await succeeded(runCli(['run', '-o', 'run.prof', 'main.mjs'], { cwd: folder }));
    data = loadProfileData([join(folder, 'run.prof')]);
    for (const { samples } of data.streams) new Set(samples.stack).forEach(noteChains);
  });
  afterAll(() => removeFolder(folder));

  test.each([
    ['the first of two importers, in a cycle', 'shared.mjs', 'main.mjs:1 barrel.mjs:2'],
    ['an importer of a module that awaits', 'waits.mjs', 'main.mjs:1 barrel.mjs:3'],
    ['an import of CommonJS', 'required.cjs', 'main.mjs:3 common.cjs:1'],
    ...(canRequireModules
      ? [['a require of an ES module', 'under-required.mjs', 'main.mjs:3 common.cjs:2 required.mjs:1']]
      : []),
    ['a dynamic import, through a source map', 'under-lazy.mjs', 'main.mjs:5 lazy.mjs:1 built.ts:3'],
  ])('a module belongs to %s', (_, file, chain) => {
    const seen = [...(chains.get(file) ?? [])];
    // Resolving a second import of a module belongs to that import.
    expect(seen.filter((one) => file !== 'shared.mjs' || one !== 'main.mjs:2')).toEqual([chain]);
  });

  test('each part of a package belongs to the line that exports it', () => {
    const sampled = PARTS.flatMap((part, index) => {
      const seen = chains.get(`node_modules/wide/${part}.js`);
      return seen ? [[[...seen], [`main.mjs:4 node_modules/wide/index.js:${index + 1}`]]] : [];
    });
    expect(sampled.length).toBeGreaterThan(0);
    for (const [seen, expected] of sampled) expect(seen).toEqual(expected);
  });

  test('an import is a site with its text, and its package has the time', () => {
    const reader = new Reader(data);
    const site = ask(reader, 'callSites', {}).find(
      ({ file, line }) => file.endsWith('main.mjs') && line === 4,
    );
    expect(site).toMatchObject({ column: 23, text: `import { part1 } from 'wide'`, precision: 'exact' });
    const row = ask(reader, 'view', { by: 'package' }).find((one) => one.package === 'wide');
    expect([row?.self.hits, row?.total.hits]).toEqual([site?.hits, site?.hits]);
  });

  test('the query of a URL is in no name', () => {
    expect(JSON.stringify(data.functions)).not.toContain('hunter2');
  });
});

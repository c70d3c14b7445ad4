// Compares the benchmarks of the guide to tinybench and Vitest, with the real packages.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Diff } from '../../src/analysis/diff/result';
import { runCli } from '../support/children';
import { tempFolder } from '../support/folders';
import { install } from '../support/packing';
import { filesOf, inFolder, readGuide } from '../support/pages';
import { nodeMajor, platformHasAddon, projectRoot } from '../support/paths';
import { PORTABLE } from '../support/tags';

const guide = readGuide('benchmarks.md');
const { written, changed } = filesOf(guide);
const RECIPE = ['--focus', 'bench', '--units', '1'];

/** A runner that we start must not take itself for a part of the one that runs this file. */
const env = { VITEST: undefined, VITEST_POOL_ID: undefined, VITEST_WORKER_ID: undefined, TEST: undefined };

const tinybench = (tree: string) => `${tree}/bench/run.mjs`;
const vitest = (tree: string) => `cd ${tree} && node ../node_modules/vitest/vitest.mjs bench --run`;

/** `copy` equals `base`, and `head` has the regression. */
function trees(overrides: Record<string, string> = {}): string {
  return tempFolder({
    'package.json': '{}',
    ...inFolder('base/', { ...written, ...overrides }),
    ...inFolder('copy/', { ...written, ...overrides }),
    ...inFolder('head/', { ...changed, ...overrides }),
  });
}

function withOurPackages(folder: string): string {
  symlinkSync(join(projectRoot, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

async function compare(cwd: string, ...args: string[]): Promise<Diff> {
  const { stdout, stderr } = await runCli(['compare', '--json', '--runs', '4', ...args], { cwd, env });
  expect(stderr).toBe('');
  return JSON.parse(stdout) as Diff;
}

const codesOf = ({ notices }: Diff) => notices.map(({ code }) => code);

// The call takes over five times as long, with hundreds of samples. Chance hides that in far under 1e-6.
function expectRegression(diff: Diff): void {
  expect(diff.gate?.regressions[0]).toMatchObject({
    text: 'structuredClone(found)',
    before: { file: expect.stringMatching(/base.search\.mjs$/), line: 3 },
    after: { file: expect.stringMatching(/head.search\.mjs$/), line: 3 },
  });
  // Vitest kills its worker, which must have written all its samples by then.
  expect(codesOf(diff)).not.toContain('cut-off');
  expect(codesOf(diff)).not.toContain('fixed-time');
}

describe.runIf(platformHasAddon)('with a fixed amount of work', () => {
  describe.each([
    ['tinybench', tinybench],
    ['Vitest', vitest],
  ])('%s', (_, command) => {
    test('shows a regression at its line', PORTABLE, async () => {
      expectRegression(await compare(withOurPackages(trees()), ...RECIPE, command('base'), command('head')));
    });

    // A gate may err in 1 of 20, so the p-values are held to a stricter level than its own.
    test('shows none between equal trees', PORTABLE, async () => {
      const diff = await compare(withOurPackages(trees()), ...RECIPE, command('base'), command('copy'));
      expect(diff.sites).toContainEqual(
        expect.objectContaining({ text: 'structuredClone(found.slice(0, 10))' }),
      );
      expect([diff.total, ...diff.sites].filter(({ pValue }) => pValue < 1e-6)).toEqual([]);
    });
  });

  // It needs Node 22, and so cannot be our own Vitest.
  test.runIf(nodeMajor === 24)('Vitest 5 shows a regression at its line', { timeout: 600_000 }, async () => {
    const [, inTest] = /In Vitest 5.*?`(.*)`/.exec(guide)!;
    const file = 'head/bench/search.bench.mjs';
    const cwd = trees({
      [file]: written[file].replace('{ bench }', '{ test }').replace(/^bench\(.*/m, inTest),
    });
    // Vite's own compiler is among the optional packages.
    await install(cwd, ['--include=optional', '--ignore-scripts', 'vitest@5.1.2']);
    expectRegression(await compare(cwd, ...RECIPE, vitest('base'), vitest('head')));
  });
});

test.runIf(platformHasAddon)('a comparison of a fixed time says that it can be wrong', PORTABLE, async () => {
  const file = 'head/bench/run.mjs';
  const fixedTime = written[file].replace('Bench(fixedWork)', 'Bench({ time: 300, warmup: false })');
  const cwd = withOurPackages(trees({ [file]: fixedTime }));
  expect(codesOf(await compare(cwd, tinybench('base'), tinybench('head')))).toContain('fixed-time');
});

// Each scene takes about 250 samples or more. Its cause has over two thirds of them, so finding it in under a fifth has
// a chance far below one in a million. A control has none, but for stray samples in V8's and Node's own code.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { HitsByTier } from '../../src/analysis/shares/cause-hits';
import { loadProfileData } from '../../src/formats/load';
import type { CauseName } from '../../src/profile/causes';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { runCli, runNode, succeeded } from '../support/children';
import { makeFolder, removeFolder } from '../support/folders';
import { indexPath, platformHasAddon } from '../support/paths';

const MATCHES_ARE_READ = process.arch === 'x64';

/** The only large cause of each function of programs/causes.cjs. Those with none are the controls. */
const SCENES: Record<string, CauseName | null> = {
  manyShapes: 'many-shapes',
  oneShape: null,
  manyKeys: 'many-keys',
  dictionary: 'dictionary-mode',
  deleting: 'dictionary-mode',
  unoptimizedLookups: 'never-optimized',
  sparseArray: 'sparse-array',
  mapOfNumbers: null,
  newErrors: 'stack-traces',
  readStacks: 'stack-traces',
  throwValues: 'throwing',
  dateWithOptions: 'formatter-per-call',
  newNumberFormat: 'formatter-per-call',
  reusedFormatters: null,
  dateWithoutOptions: null,
  newRegExps: 'regexp-per-call',
  newFunctions: 'code-from-strings',
  exponentialMatch: MATCHES_ARE_READ ? 'backtracking' : null,
  quadraticMatch: MATCHES_ARE_READ ? 'backtracking' : null,
  slowFirstMatch: 'backtracking',
  linearMatch: null,
  linearMatchWithGroups: null,
  linearSearch: null,
  lookaheads: null,
  tooLarge: 'never-optimized',
  warmingUp: null,
  deoptimizedTwice: null,
};

const folder = makeFolder();
afterAll(() => removeFolder(folder));

async function record(scenes: string[], flags: string[] = []) {
  // With the optimizer on the main thread, a crowded machine does not delay it.
  const all = ['--allow-natives-syntax', '--no-concurrent-recompilation', ...flags];
  const path = join(folder, `${scenes.length}.prof`);
  const env = { PROFILER_ENGINE: 'native', PACKAGE_UNDER_TEST: indexPath };
  await succeeded(
    runNode([...all, join(__dirname, 'programs/causes.cjs'), path, ...scenes], { cwd: folder, env }),
  );
  return { path, reader: new Reader(loadProfileData([path])) };
}

function causesIn(reader: Reader, scene: string, leastShare: number): CauseName[] {
  const rows = ask(reader, 'causes', { focus: [scene], clock: 'cpu' });
  return rows.filter(({ total }) => total.fraction >= leastShare).map(({ cause }) => cause);
}

describe.runIf(platformHasAddon)('why V8 is slow', () => {
  let reader: Reader;
  let printed: { text: string; byCause: string };
  beforeAll(async () => {
    const recorded = await record([]);
    reader = recorded.reader;
    const print = async (...flags: string[]) =>
      (await succeeded(runCli(['report', recorded.path, '--clock', 'cpu', ...flags]))).stdout.replace(
        /\s+/g,
        ' ',
      );
    printed = { text: await print('--focus', 'sparseArray'), byCause: await print('--by', 'cause') };
  }, 120_000);

  test.each(Object.entries(SCENES))('%s has the cause %s', (scene, cause) => {
    expect(ask(reader, 'status', { focus: [scene] }).overview.samples).toBeGreaterThan(30);
    expect(causesIn(reader, scene, 0.2)).toEqual(cause ? [cause] : []);
    expect(causesIn(reader, scene, 0.05)).toEqual(cause ? [cause] : []);
  });

  test('a function that keeps losing its optimized code is named', () => {
    const rows = ask(reader, 'causes', {});
    const { sites } = rows.find(({ cause }) => cause === 'deoptimized-often')!;
    expect(sites.map((site) => site.function)).toContain('unsteady');
    expect(sites.map((site) => site.function)).not.toContain('steady');
  });

  test('a finding has its causes and its tiers', () => {
    const { findings } = ask(reader, 'findings', { focus: ['unoptimizedLookups'], clock: 'cpu' });
    expect(findings[0].why).toMatchObject([
      { cause: 'never-optimized', sites: [{ function: 'unoptimizedLookups' }] },
    ]);
    const sumOf = (...names: (keyof HitsByTier)[]) =>
      findings.flatMap(({ tiers }) => names.map((name) => tiers![name])).reduce((sum, hits) => sum + hits);
    expect(sumOf('interpreter', 'baseline')).toBeGreaterThan(10 * sumOf('maglev', 'turbofan'));
    expect(printed.text).toContain('why: a sparse array');
    expect(printed.byCause).toMatch(/\): a backtracking regular expression, at \d sites? It matches/);
  });

  test('each sample has its tier, and that splits no site', () => {
    const tiersIn = (scene: string) =>
      new Set(ask(reader, 'randomSamples', { focus: [scene], count: 1000 }).samples.map(({ tier }) => tier));
    expect(tiersIn('unsteady')).toContain('turbofan');
    expect(tiersIn('unoptimizedLookups')).not.toContain('turbofan');
    const sites = ask(reader, 'callSites', {}).map(({ file, line, column }) => `${file}:${line}:${column}`);
    expect(new Set(sites).size).toBe(sites.length);
  });

  test('a function is not blamed for a flag that turns the optimizer off', async () => {
    const { reader: unoptimized } = await record(['tooLarge'], ['--max-lazy', '--no-opt']);
    expect(ask(unoptimized, 'status', { focus: ['tooLarge'] }).overview.samples).toBeGreaterThan(30);
    expect(causesIn(unoptimized, 'tooLarge', 0.05)).toEqual([]);
  });
});

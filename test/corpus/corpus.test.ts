// A few programs of the corpus, whose first finding depends on V8's inlining unless the rule sees through it.
// `npm run check:corpus` runs them all.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../src/index';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { readReport } from '../support/reports';

// Each mistake is over 80% of its program's CPU time. The chance that it gets under a third of 50 samples is below one
// in a billion.
test
  .runIf(platformHasAddon)
  .each([
    'join-by-find.mjs',
    'own-where-helper.cjs',
    'some-inside-every.cjs',
    'overlaps-by-small-methods.cjs',
  ])('the first finding of %s is its mistake', async (name) => {
  const program = join(__dirname, 'programs', 'everyday', name);
  const file = join(tempFolder({}), 'run.prof');
  await succeeded(runCli(['run', '-o', file, program]));
  const [{ site }] = (await readReport(file, '--clock', 'cpu')).findings as Finding[];
  expect(site.file).toBe(program);
  expect(readFileSync(program, 'utf8').split('\n')[site.line - 1]).toMatch(/\/\/ FIX$/);
  expect(site.fraction).toBeGreaterThan(1 / 3);
});

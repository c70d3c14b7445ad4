import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { hitsIn, NO_EXIT_REPORT, readReport, runRegistered } from '../support/reports';

test.runIf(platformHasAddon)('each await in a Fastify route carries the cost three layers down', async () => {
  const program = join(__dirname, 'programs/service.cjs');
  const report = await readReport((await runRegistered(tempFolder(), [...NO_EXIT_REPORT, program])).output);
  const sites = report.sites.filter((site) => site.file === program);
  // Over 200 samples are expected, so 50 or fewer has a chance below 10^-30.
  const cost = hitsIn({ sites }, 'repository');
  expect(cost).toBeGreaterThan(50);
  for (const name of ['route', 'controller', 'service']) {
    const site = sites.find((candidate) => candidate.function === name);
    expect(site, name).toMatchObject({ awaiting: true, text: expect.stringContaining('await ') });
    expect(site?.hits, name).toBeGreaterThanOrEqual(0.98 * cost);
  }
});

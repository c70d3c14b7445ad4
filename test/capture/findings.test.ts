import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../src/index';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { readReport } from '../support/reports';

// By CPU time, which a loaded machine does not distort. The closest pair is 12% against 5%, so from 1,000
// samples up the order is wrong less than once in ten million runs. A starved run is added to until it has those.
test.runIf(platformHasAddon)(
  'three problems behind shared helpers are the first three findings',
  { timeout: 240_000 },
  async () => {
    const folder = tempFolder({});
    let report;
    for (let run = 0; !report || report.samples < 1000; run++) {
      const program = join(__dirname, 'fixtures', 'planted.js');
      const { stderr } = await succeeded(runCli(['run', '-o', join(folder, `${run}.prof`), program, '3']));
      expect(stderr).toMatch(/1[.=] .*checksum\(/);
      report = await readReport(folder, '--clock', 'cpu');
    }
    expect(
      (report.findings as Finding[]).slice(0, 3).map(({ site }) => `${site.function}: ${site.text}`),
    ).toEqual(['authorize: checksum(50)', 'render: checksum(25)', 'audit: digest(12)']);
  },
);

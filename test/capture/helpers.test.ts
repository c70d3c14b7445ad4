import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { CollectionSummary } from '../../src/analysis/memory/collection-summary';
import type { CpuUse } from '../../src/analysis/select/usage';
import { platformHasAddon } from '../support/paths';
import { reportOf } from '../support/reports';
import { runProgram } from './stacks';

test.runIf(platformHasAddon)(
  "V8's helper threads are told from the pool, and collecting from compiling",
  async () => {
    const { folder } = await runProgram('helpers.cjs', [], ['--expose-gc']);
    const [compile, pool, collect] = ['compile', 'pool', 'collect'].map((name) => {
      const report = reportOf(join(folder, `${name}.prof`));
      const { helpers, otherThreadsMs } = report.cpu as CpuUse;
      return { ...helpers!, otherThreadsMs, collections: report.collections as CollectionSummary | null };
    });
    expect(compile.compilingMs).toBeGreaterThan(compile.ms / 2);
    expect(collect.collectingMs).toBeGreaterThan(collect.ms / 2);
    for (const { ms, collectingMs, compilingMs, otherThreadsMs } of [compile, collect]) {
      expect(collectingMs! + compilingMs!).toBeGreaterThan(0.9 * ms);
      expect(otherThreadsMs).toBeGreaterThan(ms / 2);
    }
    expect(pool.ms).toBeLessThan(pool.otherThreadsMs! / 2);
    // Half a million objects and arrays take over 40 MB, and the young generation may still hold half of them.
    expect(collect.collections!.promotedBytes).toBeGreaterThan(10e6);
  },
);

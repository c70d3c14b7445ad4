import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../src/analysis/findings/findings';
import type { CollectionSummary } from '../../src/analysis/memory/collection-summary';
import type { CpuUse } from '../../src/analysis/select/usage';
import { platformHasAddon } from '../support/paths';
import { reportOf } from '../support/reports';
import { runProgram } from './stacks';

test.runIf(platformHasAddon)(
  "V8's helper threads are told from the pool, and collecting from compiling",
  async () => {
    const { folder } = await runProgram('helpers.cjs', [], ['--expose-gc', '--max-semi-space-size=4']);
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
    // Half a million objects and arrays take over 40 MB, and the young generation can hold few of them.
    expect(collect.collections!.promotedBytes).toBeGreaterThan(10e6);
  },
);

// Node 20 does not place what optimized code allocates.
test.runIf(platformHasAddon && parseInt(process.versions.node) >= 22)(
  'collections are charged to the call whose objects survive',
  async () => {
    const { folder } = await runProgram('survivors.cjs');
    const { collections, findings, sites } = reportOf(join(folder, 'out.prof'), { clock: 'cpu' });
    const { costliest, fraction } = collections as CollectionSummary;
    expect(costliest!.site.function).toBe('leak');
    const isLeak = ({ text }: { readonly text?: unknown }) => /^leak\(|^kept\.push/.test(String(text));
    expect((findings as Finding[]).some(({ site }) => isLeak(site))).toBe(true);
    // Over 250 samples survive, against a handful of `churn`'s. So no luck of sampling takes half of the cost away.
    const call = sites.find(({ text }) => text === 'leak(i)')!;
    expect(call.speedup).toBeGreaterThan(1 / (1 - fraction / 2));
  },
);

// The verdict on real processes. test/analysis/memory/ has its rates of errors, on simulated heaps.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Leak } from '../../src/index';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, projectRoot } from '../support/paths';
import { NO_EXIT_REPORT, reportOf, runRegistered } from '../support/reports';

/** Calls `step` 150 times, and makes a full collection after every 25th. */
const stepping = (source: string) => `${source}
  let steps = 0;
  setInterval(() => {
    step(steps++);
    if (steps % 25 === 0) gc();
    if (steps === 150) process.exit();
  }, 8);`;

async function reportOn(source: string, env: NodeJS.ProcessEnv) {
  const folder = tempFolder({ 'app.js': stepping(source) });
  const running = runRegistered(folder, [...NO_EXIT_REPORT, '--expose-gc', 'app.js'], { env });
  await succeeded(running);
  return reportOf((await running).output);
}

describe.runIf(platformHasAddon)('in a real process', () => {
  test("the README's example is told its leak, first of all", async () => {
    const [cwd, example] = [tempFolder(), join(projectRoot, 'examples/sessions.js')];
    const { stderr } = await succeeded(
      runCli(['run', '--memory', '-o', 'out.prof', example], { cwd, env: { PROFILER_MEMORY_EVERY: '25KB' } }),
    );
    // Node 20 may put a warning first, that the leak has no line.
    expect(stderr).toMatch(/Leaks:\n(?:[! ] .*\n)*1\. .*\n.*examples\/sessions\.js/);
    const { stdout } = await succeeded(runCli(['report', 'out.prof'], { cwd }));
    expect(stdout).toMatch(
      /\nLeaks\n[^]*\nLargest allocators\n[^]*\nLive bytes\n[^]*resident[^]*\nFindings\n/,
    );
  });

  test('a program that runs out of heap is told what filled it', async () => {
    const cwd = tempFolder({
      'app.js': `const kept = [];
        setInterval(() => kept.push(JSON.parse(\`[\${'1,'.repeat(50_000)}1]\`)), 10);`,
    });
    const node = [process.execPath, '--max-old-space-size=32', '--max-semi-space-size=2', 'app.js'];
    const { signal, stderr } = await runCli(['run', '--memory', '--', ...node], { cwd });
    expect(signal).toBe('SIGABRT');
    expect(stderr).toMatch(/Alive when it died.*\n.*\n.* JSON\.parse.*\s+app\.js:2:/);
  });

  test('buffers that pile up are a leak, and a cache and a table beside them are not', async () => {
    const { leaks } = await reportOn(
      `const [kept, cache, table] = [[], [], Buffer.alloc(3e7)];
      function leak() { kept.push(Buffer.alloc(1e6)); }
      function step(count) { leak(); cache[count % 10] = Buffer.alloc(1e6); table[0]++; }`,
      { PROFILER_MEMORY: '1' },
    );
    expect(leaks as Leak[]).toMatchObject([
      { site: { function: 'leak', text: 'Buffer.alloc(1e6)' }, types: [{ name: '(buffer)' }] },
    ]);
  });

  test('plain sampling remarks on a growing heap, and has no verdict', async () => {
    const report = await reportOn(
      'const kept = []; function step() { kept.push(new Array(50_000).fill(0)); }',
      {},
    );
    expect(report.remarks).toContainEqual(expect.objectContaining({ code: 'heap-growth' }));
    expect(report).not.toHaveProperty('leaks');
  });
});

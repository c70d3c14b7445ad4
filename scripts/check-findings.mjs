// Profiles a program with three planted problems, and holds the findings against the program's own clocks.
// Usage: node scripts/check-findings.mjs [SECONDS]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const TOLERANCE = 0.1;
const root = join(import.meta.dirname, '..');
const seconds = process.argv[2] ?? '20';
const folder = mkdtempSync(join(tmpdir(), 'check-findings-'));
const profiler = (...args) =>
  JSON.parse(
    execFileSync(process.execPath, [join(root, 'dist/cli/main.js'), ...args], {
      stdio: ['ignore', 'pipe', 'inherit'],
      maxBuffer: 2 ** 28,
    }),
  );

try {
  const file = join(folder, 'planted.prof');
  const { totalMs, problemMs } = profiler(
    'run',
    '-o',
    file,
    join(root, 'test/capture/fixtures/planted.js'),
    seconds,
  );
  const findings = profiler('report', file, '--json').findings.slice(0, 3);
  const named = findings.map(({ site }) => site.function);
  const clocked = totalMs / (totalMs - Object.values(problemMs).reduce((a, b) => a + b));
  const predicted = findings.at(-1).joint.speedup;
  const error = predicted / clocked - 1;
  const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
  for (const { site } of findings)
    console.log(
      `${site.function}: found ${percent(site.fraction)}, clocked ${percent(problemMs[site.function] / totalMs)}`,
    );
  console.log(
    `joint speedup: predicted ${predicted.toFixed(2)}, clocked ${clocked.toFixed(2)}, off by ${percent(error)}`,
  );
  const passes = named.join() === Object.keys(problemMs).join() && Math.abs(error) <= TOLERANCE;
  console.log(passes ? 'passed' : 'FAILED');
  process.exitCode = passes ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}

// Measures what sampling costs, beside other profilers. docs/benchmarks.md gives the method.
// Usage: npm run bench -- [--rounds N] [--seconds N] [--together N] [--parts a,b] [--baseline FOLDER] [MAJOR...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ALL_COLUMNS, PARTS } from './bench/measure.mjs';
import { table } from './bench/numbers.mjs';
import { setUp } from './bench/setup.mjs';
import { chosenMajors } from './lib/nodes.mjs';
import { main } from './lib/project.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '20' },
    seconds: { type: 'string', default: '60' },
    together: { type: 'string', default: '1' },
    baseline: { type: 'string' },
    parts: { type: 'string', default: Object.keys(PARTS).join() },
  },
});

const verdict = (holds) => (holds === undefined ? 'within noise' : holds ? 'holds' : 'misses');

await main(async () => {
  const parts = values.parts.split(',');
  const unknown = parts.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown) throw new Error(`${unknown} is not a part: choose from ${Object.keys(PARTS).join(', ')}`);
  const [rounds, seconds, together] = [values.rounds, values.seconds, values.together].map(Number);
  const baseline = values.baseline && resolve(values.baseline);

  for (const major of chosenMajors(positionals.length > 0 ? positionals : ['20', '24'])) {
    const node = setUp(major);
    const results = [];
    for (const part of parts) {
      console.error(`Node ${major}: ${part}`);
      const folder = mkdtempSync(join(tmpdir(), 'profiler-bench-'));
      results.push(
        await PARTS[part]({ node, folder, rounds, seconds, together, baseline }).finally(() =>
          rmSync(folder, { recursive: true }),
        ),
      );
    }
    const rows = results.flatMap((result) => result.rows);
    const targets = results.flatMap((result) => result.targets);
    const columns = ALL_COLUMNS.filter((name) => rows.some(({ cells }) => name in cells));
    console.log(`\n## Node ${major}\n`);
    console.log(
      table(
        ['', ...columns],
        rows.map(({ title, cells }) => [title, ...columns.map((name) => cells[name] ?? '')]),
      ),
    );
    console.log();
    console.log(
      table(
        ['Target', 'Measured', 'At most', ''],
        targets.map((one) => [one.title, one.figure, one.limit, verdict(one.holds)]),
      ),
    );
  }
});

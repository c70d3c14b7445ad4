// Measures what the profiler costs, beside other profilers. docs/internals/benchmarks.md gives the method.
// Usage: npm run bench -- [--parts a,b] [--baseline FOLDER] [--quick] [--print] [--write]
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { removeInputs } from './bench/inputs/inputs.mjs';
import { PLAN } from './bench/plan.mjs';
import { resultsFolder, setAsideResults } from './bench/results.mjs';
import { runParts } from './bench/schedule.mjs';
import { setUp } from './bench/setup.mjs';
import { summarize, writeIntoDocs } from './bench/summary.mjs';
import { main } from './lib/project.mjs';

const options = {
  parts: { type: 'string' },
  baseline: { type: 'string' },
  quick: { type: 'boolean', default: false },
  print: { type: 'boolean' },
  write: { type: 'boolean' },
};

async function measure({ parts, baseline, quick: isQuick }) {
  const known = Object.keys(PLAN);
  const named = parts?.split(',') ?? known;
  const unknown = named.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not a part: choose from ${known.join(', ')}`);
  if (baseline !== undefined && !existsSync(join(baseline, 'dist/register.js')))
    throw new Error(`--baseline needs a checkout that is built, and ${baseline} has no dist/register.js`);

  const nodes = setUp();
  if (parts === undefined) {
    setAsideResults(resultsFolder(isQuick));
    removeInputs({ isQuick });
  }
  const chosen = known.filter((name) => named.includes(name));
  return runParts(chosen, { nodes, isQuick, baseline: baseline && resolve(baseline) });
}

await main(async () => {
  const { values } = parseArgs({ options });
  if (values.write && values.quick) throw new Error('the figures of a --quick run are not for the docs');
  const isOnlyShown = (values.print || values.write) && values.parts === undefined;
  const failed = isOnlyShown ? [] : await measure(values);

  const { tables, targets, missing } = await summarize(resultsFolder(values.quick));
  console.log(`## Results\n\n${tables}\n\n## Targets\n\n${targets}`);
  if (missing.length > 0) console.error(`\nThere are no results of: ${missing.join(', ')}`);
  if (values.write) await writeIntoDocs(tables);
  if (failed.length > 0) throw new Error(`some parts failed. To redo them, add --parts ${failed.join()}`);
});

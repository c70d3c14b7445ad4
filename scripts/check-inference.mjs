// Are inferred call sites right? Scores them against the exact sites in recordings by the native engine.
// Usage: node scripts/check-inference.mjs [--json] NATIVE.prof...      takes out their calls, and infers them again
//        node scripts/check-inference.mjs NATIVE.prof --other FILE     scores a run of the same program by V8's profiler
import { parseArgs } from 'node:util';
import { scoreOnOtherRun, scoreOnSameSamples } from './corpus/inference.mjs';
import { main } from './lib/project.mjs';

const OPTIONS = { other: { type: 'string' }, json: { type: 'boolean' } };

function print({ file, calls, inferred, listed, wrong, sites, faults }) {
  const share = (part) => `${((100 * part) / calls).toFixed(1)}%`;
  console.log(
    `${file}: of ${calls} frames, ${share(inferred)} inferred at ${sites} sites, ${wrong} of them wrongly, and ${share(listed)} among the candidates`,
  );
  for (const fault of faults) console.log(`  ${fault}`);
}

await main(() => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: OPTIONS });
  if (positionals.length === 0) throw new Error('name a recording by the native engine');
  const scores = positionals.map((file) => {
    const score = values.other ? scoreOnOtherRun(file, values.other) : scoreOnSameSamples(file);
    return { file, ...score, faults: [...score.faults.keys()] };
  });
  if (values.json) console.log(JSON.stringify(scores));
  else scores.forEach(print);
});

// Does the first finding name the line to change? Profiles the programs of test/corpus/, whose acceptable lines end in
// "// FIX". A run is right if its first finding is on such a line, and has a third of the samples on a CPU.
// Usage: npm run check:corpus -- [--node MAJOR|PATH]... [--runs N] [--keep FOLDER] [SET|PART_OF_A_NAME...]
//        npm run check:corpus -- --rescore FOLDER      scores what --keep saved, and runs nothing
//        npm run check:corpus -- --gains [--clock cpu|wall]      clocks the cured versions against the predictions
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { checkGains } from './corpus/gains.mjs';
import { programsMatching, record } from './corpus/programs.mjs';
import { score } from './corpus/score.mjs';
import { chosenMajors, officialNode } from './lib/nodes.mjs';
import { main } from './lib/project.mjs';

const OPTIONS = {
  node: { type: 'string', multiple: true, default: [process.execPath] },
  runs: { type: 'string' },
  keep: { type: 'string' },
  rescore: { type: 'string' },
  gains: { type: 'boolean' },
  clock: { type: 'string', default: 'cpu' },
};

const pathOfNode = (given) => (/^\d+$/.test(given) ? officialNode(chosenMajors([given])[0]).path : given);
const majorOf = (node) => /\d+/.exec(execFileSync(node, ['--version'], { encoding: 'utf8' }))[0];

function folderForRecordings(kept) {
  if (kept) {
    fs.mkdirSync(kept, { recursive: true });
    return resolve(kept);
  }
  const folder = fs.mkdtempSync(join(tmpdir(), 'corpus-recordings-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  return folder;
}

function passes({ values, positionals }) {
  const programs = programsMatching(positionals);
  if (values.rescore) return score(programs, values.rescore);
  const { gains, clock } = values;
  const runs = Number(values.runs ?? (gains ? 5 : 1));
  if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs takes a whole number from 1');
  if (!['cpu', 'wall'].includes(clock)) throw new Error('--clock takes cpu or wall');
  const nodes = values.node.map(pathOfNode);
  const folder = folderForRecordings(values.keep);
  if (gains) return nodes.map((node) => checkGains(programs, { node, runs, clock, folder })).every(Boolean);
  for (const node of nodes) {
    const major = majorOf(node);
    for (const { name, path } of programs) {
      for (let run = 1; run <= runs; run++) record(node, path, join(folder, `${name}@${major}@${run}.prof`));
    }
  }
  return score(programs, folder);
}

await main(() => {
  if (!passes(parseArgs({ allowPositionals: true, options: OPTIONS }))) process.exitCode = 1;
});

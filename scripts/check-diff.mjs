// Measures how often a diff names a change in unchanged code, and how large a planted change must be to be found.
// docs/internals/comparing.md has the method and the figures. Runs that are already in the folder are not recorded again.
import { existsSync, readdirSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { BATCH_RUNS, calibratedEntries, isPlanted, recordBatch } from './diff/record.mjs';
import { main, require, root } from './lib/project.mjs';

/** The allowances for noise were chosen on the first four. */
const WORKLOADS = ['compiler', 'json', 'service', 'benchmark', 'markdown', 'linter', 'queue'];
/** Batches in the order that they are recorded, each with the factor on the work of the planted step. */
const BATCHES = { a: 1, x2: 2, b: 1, x3: 3, c: 1, 'x1.5': 1.5, d: 1, x5: 5, e: 1 };
const MOST_FALSE_ALARMS = 1 / 20;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: 'string', default: join(root, '.cache/diff') },
    'record-only': { type: 'boolean' },
  },
});
const workloads = positionals.length > 0 ? positionals : WORKLOADS;
const folderOf = (workload) => resolve(values.folder, workload);

async function record() {
  const missing = workloads.filter((workload) => !existsSync(folderOf(workload)));
  const entries = new Map();
  for (const workload of missing)
    entries.set(workload, await calibratedEntries(workload, folderOf(workload)));
  // The workloads take turns, so minutes pass between the batches of each, as they do while someone edits code.
  for (const [batch, factor] of missing.length > 0 ? Object.entries(BATCHES) : []) {
    for (const workload of missing)
      await recordBatch(workload, factor * entries.get(workload), folderOf(workload), batch);
    console.log(`Recorded batch ${batch}, at a load average of ${loadavg()[0].toFixed(1)}.`);
  }
}

/** Ways to take two sides from two batches. Each gives a list of [before, after]. */
const DESIGNS = {
  '1 run': (first, second) =>
    first.flatMap((run, at) => [0, 1].map((step) => [[run], [second[(at + step) % BATCH_RUNS]]])),
  '3 runs': (first, second) =>
    [0, 2].map((from) => [first, second].map((runs) => runs.slice(from, from + 3))),
  '5 runs': (first, second) => [[first, second]],
};

/** Splits each two runs in a row between the sides, in several ways, as `compare` does at random. */
function interleavings(first, second) {
  const runs = [...first, ...second];
  return [0b01010, 0b00111, 0b01101, 0b10000].map((swaps) =>
    [0, 1].map((side) => first.map((_, pair) => runs[2 * pair + (side ^ ((swaps >> pair) & 1))])),
  );
}

function measure(workload) {
  const { loadRuns } = require(join(root, 'dist/api/diff.js'));
  const { askDiff } = require(join(root, 'dist/query/diff.js'));
  const files = readdirSync(folderOf(workload)).sort();
  const runsOf = (batch) =>
    loadRuns(
      files.filter((name) => name.startsWith(`${batch}-`)).map((name) => join(folderOf(workload), name)),
    );
  const batches = Object.entries(BATCHES).map(([batch, factor]) => ({ factor, runs: runsOf(batch) }));
  const unchanged = batches.filter(({ factor }) => factor === 1).map(({ runs }) => runs);
  const pairs = unchanged.flatMap((first, at) => unchanged.slice(at + 1).map((second) => [first, second]));
  const diffsOf = (design, pairs) =>
    pairs.flatMap((pair) => design(...pair)).map(([before, after]) => askDiff({ before, after }, {}));

  const alarms = Object.entries({ ...DESIGNS, '5 by turns': interleavings }).map(([name, design]) => {
    const diffs = diffsOf(design, pairs);
    const isAlarm = ({ total, collections, sites }) =>
      [total, collections, ...sites].some(({ change }) => change);
    return { name, count: diffs.filter(isAlarm).length, of: diffs.length };
  });
  console.log(`\n${workload}\n  unchanged, names a change: ${alarms.map(tally).join(', ')}`);

  for (const { factor, runs } of batches
    .filter(({ factor }) => factor > 1)
    .sort((a, b) => a.factor - b.factor)) {
    const againstUnchanged = unchanged.slice(1, 4).map((before) => [before, runs]);
    const results = ['1 run', '5 runs'].map((name) => {
      const diffs = diffsOf(DESIGNS[name], againstUnchanged);
      const isRight = (cause) =>
        cause.change === 'slower' && (isPlanted(cause) || cause.after?.file.endsWith('audit.cjs'));
      const countOf = (holds) => diffs.filter(holds).length;
      const found = tally({ name, count: countOf(({ causes }) => causes.some(isRight)), of: diffs.length });
      const slower = countOf(({ verdict }) => verdict === 'slower');
      return `${found} (total slower ${slower}, other sites ${countOf(({ causes }) => !causes.every(isRight))})`;
    });
    console.log(`  step ×${factor}, names it: ${results.join(', ')}`);
  }
  return alarms;
}

const tally = ({ name, count, of }) => `${name} ${count}/${of}`;

await main(async () => {
  const unknown = workloads.find((workload) => !WORKLOADS.includes(workload));
  if (unknown) throw new Error(`"${unknown}" is not one of ${WORKLOADS.join(', ')}`);
  await record();
  if (values['record-only']) return;
  const totals = workloads
    .map(measure)
    .reduce((all, more) =>
      all.map((one, at) => ({ ...one, count: one.count + more[at].count, of: one.of + more[at].of })),
    );
  console.log(`\nFalse alarms in all: ${totals.map(tally).join(', ')}`);
  if (totals.some(({ count, of }) => count > MOST_FALSE_ALARMS * of)) throw new Error('over 1 in 20');
});

// `profiler report` on a large file and on a folder of many, and how its cost grows with their size.
import { root } from '../../lib/project.mjs';
import { row, show, TABLES, target } from '../figures.mjs';
import { ensureReadingInput, KINDS, LARGER } from '../inputs/inputs.mjs';
import { runCommand } from '../launch.mjs';
import { medianOf } from '../numbers.mjs';
import { inRandomOrder } from '../rounds.mjs';

const ROUNDS = 2;
/** Sorting, and tables that outgrow the caches, make even a linear reader a little slower for each sample. */
const LINEAR = 1.25 * LARGER;
const TITLES = {
  file: (size) => `${10 * size} million samples in one file`,
  folder: (size) => `${show(1000 * size)} rotated files`,
};
const RUNS = {
  usual: { size: 1, writer: 'ours' },
  larger: { size: LARGER, writer: 'ours' },
  // These two read the very same input.
  oursOnOld: { size: 1, writer: 'baseline' },
  baselineOnOld: { size: 1, writer: 'baseline', isReadByBaseline: true },
};

async function timeReport(context, kind, { size, writer, isReadByBaseline }) {
  const path = await ensureReadingInput(context, kind, size, writer);
  const run = await runCommand(context, ['report', path], isReadByBaseline ? context.baseline : root);
  if (!/^1[.=] /m.test(run.stdout)) throw new Error(`the report has no finding:\n${run.stdout}`);
  return { seconds: run.wallMs / 1000, cpuSeconds: run.cpuMs / 1000, peakMb: run.peakMb };
}

export async function* measure(context) {
  const repeated = context.baseline ? ['usual', 'oursOnOld', 'baselineOnOld'] : ['usual'];
  for (const names of [...Array(context.isQuick ? 1 : ROUNDS).fill(repeated), ['larger']]) {
    for (const kind of KINDS)
      yield { kind, ...(await inRandomOrder(names, (name) => timeReport(context, kind, RUNS[name]))) };
  }
}

export function report(records) {
  const [rows, targets, details] = [[], [], []];
  for (const kind of KINDS) {
    const own = records.filter((record) => record.kind === kind);
    const of = (name, key) => medianOf(own, (record) => record[name]?.[key]);
    for (const name of ['usual', 'larger']) {
      const cells = {
        Time: show(of(name, 'seconds'), ' s'),
        CPU: show(of(name, 'cpuSeconds'), ' s'),
        'Peak memory': show(of(name, 'peakMb'), ' MB'),
      };
      rows.push(row(TABLES.reading, `\`report\` on ${TITLES[kind](RUNS[name].size)}`, cells));
    }
    const title = `\`report\` on ${TITLES[kind](1)}`;
    const [now, before] = [of('oursOnOld', 'seconds'), of('baselineOnOld', 'seconds')];
    const growth = (key) => of('larger', key) / of('usual', key);
    targets.push(
      target(`${title}, time, over the baseline`, now / before, 0.5),
      target(`${title}, time at ${LARGER} times the size`, growth('seconds'), LINEAR),
      target(`${title}, memory at ${LARGER} times the size`, growth('peakMb'), LINEAR),
    );
    if (before) details.push(`reading, ${kind}: ${show(now, ' s')}, and the baseline ${show(before, ' s')}`);
  }
  return { rows, targets, details };
}

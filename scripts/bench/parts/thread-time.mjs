// How long each sample keeps the program's thread from its own work, beside the least that any signal takes.
import { row, show, TABLES, target } from '../figures.mjs';
import { loadProfileData, profileWorkload } from '../launch.mjs';
import { estimateOf, medianOf } from '../numbers.mjs';
import { inRandomOrder, roundTimer } from '../rounds.mjs';

const MAJORS = [24, 26];
const LIMITS = { compiler: 1.5, fastify: 1.5, recursion: 2.5 };
const WORKLOADS = Object.keys(LIMITS);

async function microsASignal(context, workload, major) {
  // The floor drifts with the machine, so each run has its own.
  const { signalMicros: floor } = await profileWorkload(context, 'floor', 'signalCost', { major });
  const { output } = await profileWorkload(context, 'ours', workload, { major });
  const [{ usage }] = loadProfileData(output).streams;
  const taken = floor + (usage.handlerMicros + usage.otherOwnMicros) / usage.signals;
  return { floor, taken, collector: usage.collectorCpuMicros / usage.signals };
}

export async function* measure(context) {
  const hasTime = roundTimer(context);
  while (hasTime()) {
    for (const major of MAJORS)
      yield {
        major,
        ...(await inRandomOrder(WORKLOADS, (workload) => microsASignal(context, workload, major))),
      };
  }
}

export function report(records) {
  const [rows, targets] = [[], []];
  for (const workload of WORKLOADS) {
    for (const major of MAJORS) {
      const runs = records.filter((record) => record.major === major).map((record) => record[workload]);
      const micros = (key) =>
        show(
          medianOf(runs, (run) => run?.[key]),
          ' µs',
        );
      const title = `${workload}, Node ${major}`;
      const cells = {
        floor: micros('floor'),
        ours: micros('taken'),
        "our collector's thread": micros('collector'),
      };
      const ratio = estimateOf(runs, (run) => run?.taken / run?.floor);
      rows.push(row(TABLES.threadTime, title, cells));
      targets.push(target(`Time taken from the thread, ${title}, over the floor`, ratio, LIMITS[workload]));
    }
  }
  return { rows, targets };
}

// The costs that can be clocked one by one, as a share of the rest of the same run, so that the machine's speed cancels.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';
import { each, row, show, TABLES, target } from '../figures.mjs';
import { loadProfileData, profileWorkload, TIME_PROFILERS } from '../launch.mjs';
import { estimateOf, medianOf, sum } from '../numbers.mjs';
import { inRandomOrder, roundTimer } from '../rounds.mjs';

const LIMITS = { compiler: 0.3, fastify: 0.5 };
const WORKLOADS = Object.keys(LIMITS);

/** By the peer's own count. Our reader weighs a late sample more, which would charge for signals that never came. */
function samplesOfPeer(peer, output) {
  const bytes = readFileSync(output);
  if (!peer.startsWith('datadog')) return JSON.parse(bytes).samples.length;
  return sum(Profile.decode(gunzipSync(bytes)).sample.map(({ value }) => Number(value[0])));
}

/** A peer's signal handler and code events cannot be clocked, so its costs are a lower bound. */
async function costsOf(context, profiler, workload, signalMicros) {
  const run = await profileWorkload(context, profiler, workload);
  const isOurs = profiler === 'ours';
  const usage = isOurs && loadProfileData(run.output).streams[0].usage;
  const signals = isOurs ? usage.signals : samplesOfPeer(profiler, run.output);
  const costsMs = {
    start: run.startCpuMs,
    threads: run.threadsCpuMs,
    signals: (signals * signalMicros) / 1000,
    handler: isOurs ? usage.handlerMicros / 1000 : 0,
    callbacks: isOurs ? (usage.otherOwnMicros + (usage.helperOwnMicros ?? 0)) / 1000 : 0,
    'stop and save': run.endCpuMs,
  };
  return { costsMs, signals, cpuMs: run.startCpuMs + run.runningCpuMs + run.endCpuMs };
}

export async function* measure(context) {
  const hasTime = roundTimer(context);
  for (let round = 0; hasTime(); round++) {
    // After three rounds of every peer, the time that is left goes to the main comparison.
    const profilers = round < 3 ? TIME_PROFILERS : ['ours', 'cpu-prof'];
    const { signalMicros } = await profileWorkload(context, 'floor', 'signalCost');
    const record = {};
    for (const workload of WORKLOADS)
      record[workload] = await inRandomOrder(profilers, (name) =>
        costsOf(context, name, workload, signalMicros),
      );
    yield record;
  }
}

function percentOf(run) {
  const ownMs = sum(Object.values(run?.costsMs ?? [NaN]));
  return (100 * ownMs) / (run?.cpuMs - ownMs);
}

function breakdown(runs) {
  const partOf = (cost) => `${cost} ${show(medianOf(runs, (run) => run.costsMs[cost]))}`;
  const parts = Object.keys(runs[0]?.costsMs ?? {}).map(partOf);
  return `${parts.join(', ')}, of ${show(medianOf(runs, (run) => run.cpuMs))} ms`;
}

export function report(records) {
  const over = (workload, figureOf) => estimateOf(records, (record) => figureOf(record[workload]));
  const runsOf = (workload, name) => records.map((record) => record[workload][name]).filter(Boolean);
  return {
    rows: WORKLOADS.map((workload) => {
      const cellOf = (name) =>
        show(
          over(workload, (round) => percentOf(round[name])),
          '%',
        );
      return row(TABLES.peers, `CPU counted, ${workload}`, each(TIME_PROFILERS, cellOf));
    }),
    targets: WORKLOADS.map((workload) => {
      const ratio = over(workload, (round) => percentOf(round.ours) / percentOf(round['cpu-prof']));
      return target(`CPU counted, ${workload}, over \`--cpu-prof\``, ratio, LIMITS[workload]);
    }),
    details: WORKLOADS.flatMap((workload) =>
      ['ours', 'cpu-prof'].map(
        (name) => `cpu-counted, ${workload}, ${name}: ${breakdown(runsOf(workload, name))}`,
      ),
    ),
  };
}

// The benchmark's parts. Each gives rows of figures, one column a profiler, and verdicts on its targets.
import { execFile, spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { require, root } from '../lib/project.mjs';
import knownAnswers from './known-answers.cjs';
import { estimate, mean, median, short, showEstimate, shuffled } from './numbers.mjs';
import { benchFolder } from './setup.mjs';

const { loadProfileData } = require('../../dist/formats/load.js');
const { clopperPearson } = require('../../dist/stats/share.js');

const PEERS = ['cpu-prof', 'datadog', 'datadog-lines', 'v8-profiler-next'];
const COLUMNS = ['floor', 'ours', ...PEERS];
const MEMORY_PROFILERS = ['ours-memory', 'heap-prof', 'datadog-heap'];
export const ALL_COLUMNS = [...COLUMNS, ...MEMORY_PROFILERS, 'baseline'];
const PROFILERS = ['ours', ...PEERS];

let outputs = 0;

async function child({ node, folder }, profiler, workload, argument = '', env = {}) {
  const output = join(folder, `${outputs++}.out`);
  const args = ['--expose-gc', join(root, 'scripts/bench/child.cjs'), profiler, output, workload, argument];
  const { stdout } = await promisify(execFile)(node, args, {
    env: { PATH: process.env.PATH, BENCH_FOLDER: benchFolder, PROFILER_ENGINE: 'native', ...env },
  });
  return { ...JSON.parse(stdout), output };
}

/** By profiler, one result a round. Each round runs them all in a new order, `together` at a time. */
async function interleave(profilers, rounds, run, together = 1) {
  const results = Object.fromEntries(profilers.map((profiler) => [profiler, []]));
  const queue = Array.from({ length: rounds }, () => shuffled(profilers))
    .flat()
    .values();
  const lane = async () => {
    for (const profiler of queue) results[profiler].push(await run(profiler));
  };
  await Promise.all(Array.from({ length: together }, lane));
  return results;
}

const each = (profilers, value) =>
  Object.fromEntries(profilers.map((profiler) => [profiler, value(profiler)]));
const row = (title, values, show) => ({
  title,
  cells: each(Object.keys(values), (name) => show(values[name])),
});
const bestPeer = (values) => Math.min(...PEERS.map((peer) => values[peer]));
const target = (title, ratio, limit) => ({
  title,
  figure: `${short(ratio)}×`,
  limit: `${short(limit)}×`,
  holds: ratio <= limit,
});
const reportOf = ({ output }) =>
  JSON.parse(
    spawnSync(process.execPath, [join(root, 'dist/cli/main.js'), 'report', output, '--json', '--top', '1'], {
      maxBuffer: Infinity,
    }).stdout,
  );
const usageOf = ({ output }) => loadProfileData([output]).streams[0].usage;

/** For two noisy figures: it holds or misses only if their difference, round by round, says so. */
function pairedTarget(title, ours, theirs, limit) {
  const excess = estimate(ours.map((value, round) => value - limit * theirs[round]));
  const isClear = Math.abs(excess.mean) > excess.margin;
  return { ...target(title, mean(ours) / mean(theirs), limit), holds: isClear ? excess.mean < 0 : undefined };
}

/**
 * The costs that can be clocked one by one, as a percentage of the rest of the same run, so that the machine's
 * speed cancels. A peer's signal handler and code events cannot be, so its figure is a lower bound.
 */
function countedShare(run, isOurs, signalMicros) {
  const [{ samples, usage }] = loadProfileData([run.output]).streams;
  const signals = isOurs ? usage.signals : samples.weight.reduce((sum, weight) => sum + weight, 0);
  const inHandler = isOurs ? usage.handlerMicros + usage.otherOwnMicros : 0;
  const ownMs = run.ownCpuMs + (signals * signalMicros + inHandler) / 1000;
  return (100 * ownMs) / (run.cpuMs - ownMs);
}

async function cpu(context, workload, rounds) {
  const results = await interleave(['none', ...COLUMNS], rounds, (profiler) =>
    child(context, profiler, workload),
  );
  const added = each(COLUMNS, (name) =>
    results[name].map((run, i) => 100 * (run.cpuMs / results.none[i].cpuMs - 1)),
  );
  const rows = [row(`CPU added, ${workload}`, added, (values) => showEstimate(estimate(values), '%'))];
  const targets = [];

  const usages = results.ours.map(usageOf);
  const perSignal = (micros) => median(usages.map((usage) => micros(usage) / usage.signals));
  const { signalMicros } = await child(context, 'floor', 'signalCost');
  const taken = {
    floor: signalMicros,
    ours: signalMicros + perSignal((use) => use.handlerMicros + use.otherOwnMicros),
  };
  rows.push(row(`Taken from the thread a sample, ${workload}`, taken, (micros) => `${short(micros)} µs`));
  rows.push(
    row(
      `Collector CPU a sample, ${workload}`,
      { ours: perSignal((use) => use.collectorCpuMicros) },
      (micros) => `${short(micros)} µs`,
    ),
  );
  const counted = each(PROFILERS, (name) =>
    results[name].map((run) => countedShare(run, name === 'ours', signalMicros)),
  );
  rows.push(row(`CPU counted, ${workload}`, counted, (values) => showEstimate(estimate(values), '%')));
  if (workload === 'compiler' || workload === 'fastify') {
    targets.push(
      target(`Time taken from the thread, ${workload}, over the floor`, taken.ours / taken.floor, 1.5),
    );
  }
  for (const [word, shares] of workload === 'compiler' ? Object.entries({ added, counted }) : []) {
    const cheapest = PEERS.toSorted((a, b) => mean(shares[a]) - mean(shares[b]))[0];
    const over = (whom) => `CPU ${word}, compiler, over ${whom}`;
    targets.push(
      pairedTarget(over("Datadog's line mode"), shares.ours, shares['datadog-lines'], 0.5),
      pairedTarget(over(`the cheapest peer (${cheapest})`), shares.ours, shares[cheapest], 1),
    );
  }
  return { rows, targets };
}

/** Holds or misses only if the limit lies outside the estimate's interval. */
const percentTarget = (title, percent, limitPercent) => ({
  title,
  figure: showEstimate(percent, '%'),
  limit: `${limitPercent}%`,
  holds: Math.abs(percent.mean - limitPercent) > percent.margin ? percent.mean < limitPercent : undefined,
});

/** What this checkout costs beyond another, which is built. Without one, there is nothing to measure. */
async function overBaseline(context, workload, limitPercent) {
  if (!context.baseline) return { rows: [], targets: [] };
  const names = ['ours', 'baseline'];
  const results = await interleave(names, context.rounds, (profiler) =>
    child(context, profiler, workload, '', { BENCH_BASELINE: context.baseline }),
  );
  const { signalMicros } = await child(context, 'floor', 'signalCost');
  const counted = each(names, (name) => results[name].map((run) => countedShare(run, true, signalMicros)));
  const added = estimate(results.ours.map((run, i) => 100 * (run.cpuMs / results.baseline[i].cpuMs - 1)));
  return {
    rows: [row(`CPU counted, ${workload}`, counted, (values) => showEstimate(estimate(values), '%'))],
    targets: [percentTarget(`CPU added over the baseline, ${workload}`, added, limitPercent)],
  };
}

/** What sampling allocations costs. `ours-memory` samples time as well, and the two peers do not. */
async function memory(context, workload, limitPercent) {
  const results = await interleave(['none', 'ours', ...MEMORY_PROFILERS], context.rounds, (profiler) =>
    child(context, profiler, workload),
  );
  const added = (name, baseline) =>
    estimate(results[name].map((run, i) => 100 * (run.cpuMs / results[baseline][i].cpuMs - 1)));
  const show = (percent) => showEstimate(percent, '%');
  const overTime = added('ours-memory', 'ours');
  const title = `CPU added by memory sampling over time sampling, ${workload}`;
  const pauses = each(['ours', ...MEMORY_PROFILERS], (name) =>
    median(results[name].map((run) => run.stopMs)),
  );
  return {
    rows: [
      row(
        `CPU added, memory, ${workload}`,
        each(['ours', ...MEMORY_PROFILERS], (name) => added(name, 'none')),
        show,
      ),
      row(title, { 'ours-memory': overTime }, show),
      row(`Pause at stop, memory, ${workload}`, pauses, (milliseconds) => `${short(milliseconds)} ms`),
    ],
    targets: [percentTarget(title, overTime, limitPercent)],
  };
}

async function idle(context) {
  const results = await interleave(
    ['none', ...COLUMNS],
    3,
    (profiler) => child(context, profiler, 'idle'),
    7,
  );
  const spent = (name) => median(results[name].map((run) => run.runningCpuMs));
  const added = each(COLUMNS, (name) => (spent(name) - spent('none')) / 30);
  return {
    rows: [row('CPU added to an idle process, of a core', added, (percent) => `${short(percent)}%`)],
    targets: [target('Idle process, over --cpu-prof', added.ours / added['cpu-prof'], 0.1)],
  };
}

async function start(context) {
  const pauses = async (profilers, megabytes) => {
    const results = await interleave(profilers, 3, (profiler) =>
      child(context, profiler, 'heapOf', megabytes),
    );
    return each(profilers, (name) => median(results[name].map((run) => run.startMs)));
  };
  const [large, small] = [await pauses(PROFILERS, 500), await pauses(['ours'], 1)];
  const show = (milliseconds) => `${short(milliseconds)} ms`;
  return {
    rows: [row('Pause at start, 500 MB heap', large, show), row('Pause at start, empty heap', small, show)],
    targets: [target('Pause at start, over the best peer', large.ours / bestPeer(large), 1 / 50)],
  };
}

async function long(context) {
  const run = (profiler) => child(context, profiler, 'compilerFor', context.seconds, { BENCH_SOURCES: '0' });
  const results = await interleave(['none', ...PROFILERS], 1, run, context.together);
  const pause = each(PROFILERS, (name) => results[name][0].stopMs);
  const memory = each(PROFILERS, (name) => results[name][0].mallocMb - results.none[0].mallocMb);
  const size = each(PROFILERS, (name) => statSync(results[name][0].output).size / 2 ** 20);
  const after = `${context.seconds} s of the compiler`;
  return {
    rows: [
      row(`Pause at stop, ${after}`, pause, (milliseconds) => `${short(milliseconds)} ms`),
      row(`Memory added, ${after}`, memory, (megabytes) => `${short(megabytes)} MB`),
      row(`Dropped, ${after}`, { ours: reportOf(results.ours[0]).instants.dropped }, String),
      row(`File without sources, ${after}`, size, (megabytes) => `${short(megabytes)} MB`),
    ],
    targets: [
      target('Pause at stop, over the best peer', pause.ours / bestPeer(pause), 1 / 20),
      target('Memory added, over the best peer', memory.ours / bestPeer(memory), 1 / 4),
      target('File, over the .cpuprofile', size.ours / size['cpu-prof'], 1 / 20),
    ],
  };
}

async function growth(context) {
  // Unprofiled, the compiler frees all that it takes, so a short run is as good a baseline as a long one.
  const seconds = { none: context.seconds / 2, ours: 10 * context.seconds };
  const run = (profiler) =>
    child(context, profiler, 'compilerFor', seconds[profiler], { BENCH_SOURCES: '0' });
  const results = await interleave(['none', 'ours'], 1, run, context.together);
  const { stacks, streams } = loadProfileData([results.ours[0].output]);
  const [stackCount, sampleCount] = [stacks.frame.length, streams[0].samples.stack.length];
  const megabytes = results.ours[0].mallocMb - results.none[0].mallocMb;
  // A row, its share of the index and its bytes in the stream; then what does not grow.
  const explained = (24 * stackCount + 8 * sampleCount) / 2 ** 20 + 12;
  const cell = `${short(megabytes)} MB for ${stackCount} stacks and ${sampleCount} samples`;
  return {
    rows: [row(`Memory added, ${10 * context.seconds} s of the compiler`, { ours: cell }, String)],
    targets: [target('Memory added, over 24 bytes a stack, 8 a sample and 12 MB', megabytes / explained, 1)],
  };
}

async function startUp({ node, folder }) {
  const write = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const printCpu = 'const { user, system } = process.cpuUsage(); console.log((user + system) / 1000);';
  // Most programs load Node's streams, which are also the larger part of node:worker_threads.
  const apps = { 'first line': printCpu, 'first output': `console.log(); ${printCpu}` };
  const addon = JSON.stringify(join(root, 'dist/sampling/addon.js'));
  const flags = {
    none: [],
    floor: ['--require', write('least.js', `require('node:worker_threads'); require(${addon}).loadAddon();`)],
    ours: ['--require', join(root, 'dist/register.js')],
    'cpu-prof': ['--cpu-prof'],
  };
  const env = { PROFILER_OUTPUT: join(folder, 'empty.prof') };
  const [rows, targets] = [[], []];
  for (const [moment, source] of Object.entries(apps)) {
    const app = write('app.js', source);
    const run = (name) => Number(spawnSync(node, [...flags[name], app], { cwd: folder, env }).stdout);
    const results = await interleave(Object.keys(flags), 31, run);
    const added = each(['floor', 'ours', 'cpu-prof'], (name) => median(results[name]) - median(results.none));
    rows.push(
      row(`CPU added by the program's ${moment}`, added, (milliseconds) => `${short(milliseconds)} ms`),
    );
    targets.push(target(`Start-up to the ${moment}, over --cpu-prof`, added.ours / added['cpu-prof'], 1));
  }
  return { rows, targets };
}

/** Right if the two calls drew three quarters of their due, and the first one's share is within noise. */
function isRight({ output, result }) {
  const { streams, stacks, frames, functions } = loadProfileData([output]);
  const hits = { first: 0, second: 0 };
  for (const { samples } of streams) {
    samples.stack.forEach((stack, index) => {
      const nameAt = (at) => functions[frames.function[stacks.frame[at]]].name;
      let at = stack;
      while (at >= 0 && !Object.hasOwn(hits, nameAt(at))) at = stacks.parent[at];
      if (at >= 0) hits[nameAt(at)] += samples.weight[index];
    });
  }
  const found = hits.first + hits.second;
  if (found < 0.75 * result.milliseconds) return false;
  const [low, high] = clopperPearson(hits.first, found, 1e-4);
  return result.share > low - 0.01 && result.share < high + 0.01;
}

async function answers(context) {
  const wrong = each(PROFILERS, () => []);
  for (const name of knownAnswers.NAMES) {
    const results = await interleave(PROFILERS, 1, (profiler) =>
      child(context, profiler, 'knownAnswer', name),
    );
    for (const profiler of PROFILERS) if (!isRight(results[profiler][0])) wrong[profiler].push(name);
  }
  const total = knownAnswers.NAMES.length;
  const show = (names) =>
    `${total - names.length} of ${total}${names.length > 0 ? `; not ${names.join(', ')}` : ''}`;
  return { rows: [row('Known answers right', wrong, show)], targets: [] };
}

async function beside(context) {
  const rows = [];
  for (const order of [
    ['ours', 'datadog'],
    ['datadog', 'ours'],
  ]) {
    const { output } = await child(context, order.join('+'), 'recursion');
    const samples = each(order, (name) => reportOf({ output: `${output}.${name}` }).samples);
    rows.push(row(`Samples of one run, ${order.join(' started before ')}`, samples, short));
  }
  return { rows, targets: [] };
}

async function completeness(context) {
  const rows = [];
  for (const workload of ['compiler', 'fastify']) {
    const { callerColumnFraction, instants } = reportOf(await child(context, 'ours', workload));
    const cell = `${(100 * callerColumnFraction).toFixed(2)}%, ${instants.dropped} dropped`;
    rows.push(row(`Samples with a column for every caller, ${workload}`, { ours: cell }, String));
  }
  return { rows, targets: [] };
}

export const PARTS = {
  compiler: (context) => cpu(context, 'compiler', context.rounds),
  fastify: (context) => cpu(context, 'fastify', Math.ceil(context.rounds / 2)),
  allocation: (context) => cpu(context, 'allocation', Math.ceil(context.rounds / 2)),
  recursion: (context) => cpu(context, 'recursion', Math.ceil(context.rounds / 2)),
  memoryCompiler: (context) => memory(context, 'compiler', 5),
  memoryFastify: (context) => memory(context, 'fastify', 3),
  baselineFastify: (context) => overBaseline(context, 'fastify', 0.5),
  baselineFiles: (context) => overBaseline(context, 'files', 2),
  idle,
  start,
  startUp,
  answers,
  beside,
  completeness,
  long,
  growth,
};

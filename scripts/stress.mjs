// Samples hostile programs at 10,000 Hz on each Node major, and fails on any crash, hang or changed result.
// Usage: npm run stress -- [--processes N] [--scale 0..1] [--long N] [--seed N] [--jobs N] [--only NAME]
//                           [--memory | --no-memory] [--node PATH | MAJOR...]
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { FLAGS_CHANGE } from './hosts/own-text.mjs';
import { chosenMajors, installedNode } from './lib/nodes.mjs';
import { main, require, root } from './lib/project.mjs';
import scenarios from './stress/scenarios.cjs';

const { LONG, SHORT } = scenarios;
const { loadProfileData } = require('../../dist/formats/load.js');
const { BUSY_KINDS, SampleKind, ThreadState } = require('../../dist/profile/records.js');

/** Results are compared with an unsampled run, which is made once for each of this many seeds. */
const SEEDS_PER_SCENARIO = 3;
const HANG_MS = 600_000;

const number = (value) => ({ type: 'string', default: String(value) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    processes: number(5200),
    long: number(24),
    scale: number(1),
    seed: number(1),
    jobs: number(availableParallelism()),
    memory: { type: 'boolean' },
    only: { type: 'string' },
    node: { type: 'string' },
  },
});

function* plan(nodes) {
  let state = Number(values.seed);
  const draw = (below) => (state = (state * 48271) % 2147483647) % below;
  const isChosen = (name) => !values.only || name === values.only;
  const lots = Object.entries(SHORT).flatMap(([name, { weight }]) =>
    Array(isChosen(name) ? weight : 0).fill(name),
  );
  const names = [...new Set(lots)];
  const short = Array.from({ length: lots.length > 0 ? values.processes : 0 }, (_, i) => ({
    node: nodes[i % nodes.length],
    // Every scenario runs on every Node before any is picked at random.
    name: names[Math.floor(i / nodes.length)] ?? lots[draw(lots.length)],
    seed: Number(values.seed) + draw(SEEDS_PER_SCENARIO),
  }));
  for (let round = 0; round < Math.max(1, values.long); round++) {
    yield* short.splice(0, Math.ceil(short.length / Math.max(1, values.long - round)));
    for (const name of round < values.long ? Object.keys(LONG).filter(isChosen) : []) {
      if (round > 0 && !LONG[name].repeats) continue;
      for (const node of nodes) yield { node, name, seed: Number(values.seed) };
    }
  }
}

/** Says of each job whether it samples allocations too. Unless a flag decides, a random half do. */
function* withMemory(jobs) {
  let state = Number(values.seed);
  for (const job of jobs) {
    state = (state * 69621) % 2147483647;
    yield { ...job, memory: values.memory ?? state % 2 === 0 };
  }
}

function runChild({ node, name, seed, memory }, output) {
  const { flags = [], startsItself, traces } = SHORT[name] ?? LONG[name];
  const preload = output && !startsItself ? ['--require', join(root, 'scripts/stress/preload.cjs')] : [];
  const child = [
    join(root, 'scripts/stress/child.cjs'),
    name,
    seed,
    values.scale,
    output ? 'sampled' : 'plain',
  ];
  const env = {
    PATH: process.env.PATH,
    PROFILER_ENGINE: 'native',
    PROFILER_RATE: '10000',
    PROFILER_OUTPUT: output,
    PROFILER_TRACES: traces && '1',
    PROFILER_MEMORY_EVERY: output && memory ? '4KB' : undefined,
  };
  return new Promise((resolve) => {
    execFile(
      node,
      [...flags, ...preload, ...child],
      { env, timeout: HANG_MS, killSignal: 'SIGKILL' },
      (error, stdout, stderr) => resolve({ ending: error?.signal ?? error?.code ?? 0, stdout, stderr }),
    );
  });
}

const totals = { processes: 0, samples: 0, signals: 0, running: 0, dropped: 0, allocations: 0, failures: 0 };
const references = new Map();

function count(output) {
  const { streams } = loadProfileData([output]);
  if (streams.length === 0) throw new Error('the profile is empty');
  for (const { samples, usage, allocations } of streams) {
    totals.allocations += allocations?.rows.bytes.length ?? 0;
    totals.signals += usage?.signals ?? 0;
    samples.kind.forEach((kind, row) => {
      if (kind < BUSY_KINDS) totals.samples += samples.weight[row];
      if (kind < BUSY_KINDS && samples.state[row] <= ThreadState.kernel)
        totals.running += samples.weight[row];
      if (kind === SampleKind.dropped) totals.dropped += samples.weight[row];
    });
  }
}

async function check(job, output) {
  const key = JSON.stringify([job.node, job.name, job.seed]);
  // The workers' result is their number, so a run without sampling would only take time.
  if (job.name === 'fiftyWorkers') references.set(key, { ending: 0 });
  if (!references.has(key)) references.set(key, runChild(job));
  const [expected, actual] = [await references.get(key), await runChild(job, output)];
  if (expected.ending !== 0 && expected.ending !== 7)
    throw new Error(`it fails unsampled:\n${expected.stderr}`);
  if (actual.ending !== expected.ending) throw new Error(`it ended with ${actual.ending}:\n${actual.stderr}`);
  if (actual.stdout !== (expected.stdout ?? actual.stdout)) throw new Error(`it printed ${actual.stdout}`);
  const stderr = job.memory ? actual.stderr.replace(FLAGS_CHANGE, '') : actual.stderr;
  if (stderr.includes('profiler: ')) throw new Error(stderr);
  if (LONG[job.name]?.startsItself) console.log(`${job.node}: ${stderr.trim()}`);
  else count(output);
}

function nodeOfMajor(major) {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const prefix = installedNode(major)?.prefix;
  if (!prefix) throw new Error(`Node ${major} is not at hand: install micromamba, or name the majors to run`);
  return join(prefix, 'bin/node');
}

await main(async () => {
  const nodes = values.node ? [values.node] : chosenMajors(positionals).map(nodeOfMajor);
  const folder = mkdtempSync(join(tmpdir(), 'profiler-stress-'));
  const jobs = withMemory(plan(nodes));
  const report = () =>
    console.log(
      Object.entries(totals)
        .map(([name, value]) => `${value} ${name}`)
        .join(', '),
    );
  const work = async () => {
    for (const job of jobs) {
      // A folder for each, since a run that finds the profile of one that failed says so.
      const own = mkdtempSync(join(folder, 'job-'));
      await check(job, join(own, 'out.prof')).catch((error) => {
        totals.failures++;
        console.log(
          `FAILED ${job.name}, seed ${job.seed}${job.memory ? ', with memory' : ''}, ${job.node}: ${error.message}`,
        );
      });
      rmSync(own, { recursive: true });
      if (++totals.processes % 250 === 0 || job.name in LONG) report();
    }
  };
  await Promise.all(Array.from({ length: values.jobs }, work));
  rmSync(folder, { recursive: true });
  report();
  if (totals.failures > 0) process.exitCode = 1;
});

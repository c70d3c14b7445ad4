// Profiles one workload and prints what that took. Arguments: profiler, output file, workload, its argument.
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { loadFloor, PROFILERS } = require('./profilers.cjs');
const WORKLOADS = require('./workloads.cjs');

const [profiler, output, workload, argument] = process.argv.slice(2);

// While a flag differs from its default, V8 refuses every code cache, and modules load more slowly than for users.
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
setFlagsFromString('--no-expose-gc');

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const cpuMsOf = (thread) => parseInt(fs.readFileSync(`/proc/self/task/${thread}/schedstat`, 'utf8')) / 1e6;

/** The CPU time of all other threads than these, also of those that have ended. */
const cpuMsBeyond = (threads) => threads.reduce((rest, thread) => rest - cpuMsOf(thread), cpuMs());

/** The result, the wall time and the process's CPU time. */
function timed(action) {
  const [start, cpuAtStart] = [performance.now(), cpuMs()];
  return [action(), performance.now() - start, cpuMs() - cpuAtStart];
}

/** Not from a microtask, where a program's long synchronous work seldom runs. */
const asTask = (work) => new Promise((resolve) => setImmediate(() => resolve(work())));

async function main() {
  if (workload === 'signalCost') {
    loadFloor().start();
    return { signalMicros: loadFloor().signalCost() };
  }
  const start = PROFILERS[profiler]();
  const work = await WORKLOADS[workload](argument);
  collectGarbage();
  // V8 sweeps a large heap on several threads afterwards, and they would take the CPU from any profiler's start.
  if (workload === 'heapOf') await sleep(1500);

  const hostThreads = fs.readdirSync('/proc/self/task');
  const [stop, startMs, startCpuMs] = timed(start);
  if (workload === 'heapOf') return { startMs };
  const [threadsBefore, cpuBefore] = [cpuMsBeyond(hostThreads), cpuMs()];
  const result = await asTask(work);
  const [runningCpuMs, threadsCpuMs] = [cpuMs() - cpuBefore, cpuMsBeyond(hostThreads) - threadsBefore];

  // Not where CPU is measured, since a collection changes what stopping costs.
  const mallocMb =
    workload === 'compilerFor' ? (collectGarbage(), loadFloor().mallocInUse() / 1e6) : undefined;
  const [save, stopMs, stopCpuMs] = timed(stop);
  const [, , saveCpuMs] = timed(() => save(output));
  const endCpuMs = stopCpuMs + saveCpuMs;
  return { startMs, stopMs, startCpuMs, runningCpuMs, threadsCpuMs, endCpuMs, mallocMb, result };
}

main().then((measured) => {
  fs.writeSync(1, JSON.stringify(measured));
  process.exit();
});

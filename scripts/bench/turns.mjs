// Compares saturated services on a machine whose speed drifts. They are all started and warmed up, and then take short
// turns on one core while the load comes from another. Those that wait are stopped, so that their timers use no CPU.
//
// V8 compiles the same code a little differently in each process. More turns cannot average that out, so a round
// gives one figure for each process, and intervals come from many rounds of new processes.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from './numbers.mjs';
import { outerCores, threadsCpuMs } from './processes.mjs';
import { attempt, shuffled } from './rounds.mjs';
import { startService } from './service.mjs';

const WARM_UP_REQUESTS = 24_000;
const TURN_MS = 100;
const STOPPING_MS = 2;
/** V8 would take a service that waits for its turn for an idle one, and shrink its heap. */
const NEVER_IDLE = '--no-memory-reducer';
const [LOAD_CORE, SERVICE_CORE] = outerCores();

const pin = (pid, cores) =>
  execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', cores, String(pid)], { stdio: 'ignore' });

async function warmedUp(context, switches, works) {
  const service = await startService(context, { ...switches, flags: [NEVER_IDLE, ...switches.flags] });
  try {
    // One step runs the same code as many.
    const work = Math.min(1, Math.max(...works));
    await service.load.run({ most: context.isQuick ? 1000 : WARM_UP_REQUESTS, work });
    service.assertSampled();
    service.child.kill('SIGSTOP');
    return service;
  } catch (error) {
    await service.end();
    throw error;
  }
}

async function takeTurn({ child, load }, work) {
  const cpuBefore = threadsCpuMs(child.pid);
  child.kill('SIGCONT');
  const turn = await load.run({ ms: TURN_MS, work });
  child.kill('SIGSTOP');
  // The kernel brings a thread's CPU time up to date only as it stops.
  await sleep(STOPPING_MS);
  return { ...turn, work, cpuMs: threadsCpuMs(child.pid) - cpuBefore };
}

/** Keeps this process awake. Otherwise the service would pay for waking it, by an amount that varies. */
function spin() {
  let next = setImmediate(function again() {
    next = setImmediate(again);
  });
  return () => clearImmediate(next);
}

function figuresOf(turns) {
  const total = (name) => sum(turns.map((turn) => turn[name]));
  const latencies = Float64Array.from(turns.flatMap((turn) => turn.latencies)).sort();
  return {
    perSecond: (1000 * total('requests')) / total('ms'),
    cpuMicros: (1000 * total('cpuMs')) / total('requests'),
    p99Ms: latencies[Math.floor(0.99 * latencies.length)],
    perSecondByTurn: turns.map(({ requests, ms }) => Math.round((1000 * requests) / ms)),
  };
}

/**
 * One round. `switchesByName` has the services to start, and `works` the steps of computing that a request asks for,
 * one number for each load. Gives, for each load, the figures of each service by name.
 */
export async function compareServices(context, switchesByName, { works = [0], turns }) {
  pin(process.pid, `${LOAD_CORE},${SERVICE_CORE}`);
  const started = await Promise.all(
    shuffled(Object.entries(switchesByName)).map(async ([name, switches]) => ({
      name,
      service: await attempt(name, () => warmedUp(context, switches, works)),
      taken: [],
    })),
  );
  const players = started.filter(({ service }) => service);
  const stopSpinning = spin();
  try {
    pin(process.pid, LOAD_CORE);
    for (const { service } of players) pin(service.child.pid, SERVICE_CORE);
    // The first turn on the new core does not count.
    for (const { service } of players) await takeTurn(service, works.at(-1));
    for (let turn = 0; turn < (context.isQuick ? 1 : turns); turn++) {
      for (const work of works)
        for (const { service, taken } of shuffled(players)) taken.push(await takeTurn(service, work));
    }
  } finally {
    stopSpinning();
    await Promise.all(players.map(({ service }) => service.end()));
  }
  return works.map((work) =>
    Object.fromEntries(
      players.map(({ name, taken }) => [name, figuresOf(taken.filter((turn) => turn.work === work))]),
    ),
  );
}

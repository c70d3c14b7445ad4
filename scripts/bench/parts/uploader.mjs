// The memory and CPU of the uploader, while the soak's service pushes to a stand-in for Pyroscope on this machine.
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../../lib/project.mjs';
import { StandIn } from '../../lib/pyroscope-stand-in.mjs';
import { startLoad } from '../../soak/load.mjs';
import { row, show, TABLES, target } from '../figures.mjs';
import { CLEAN_ENV, programPath, switchesFor } from '../launch.mjs';
import { median, sum } from '../numbers.mjs';
import { childrenOf, cpuMsOf, peakResidentMb, residentMb } from '../processes.mjs';
import { attempt } from '../rounds.mjs';

const REQUESTS_A_SECOND = 400;
/** The first files hold the service's start-up. The rest is a whole number of rotations, which last 10 s. */
const FULL = { warmUpSeconds: 15, seconds: 60, settings: {} };
const QUICK = { warmUpSeconds: 1, seconds: 3, settings: { PROFILER_ROTATE: '1s' } };

const withDescendants = (pid) => [pid, ...childrenOf(pid).flatMap(withDescendants)];
const totalOf = (pid, figureOf) => sum(withDescendants(pid).map(figureOf));
const totalCpuMs = (pid) => totalOf(pid, (one) => sum(Object.values(cpuMsOf(one))));

async function watch(uploader, seconds) {
  const [cpuBefore, began, readings] = [totalCpuMs(uploader), performance.now(), []];
  for (let second = 1; second <= seconds; second++) {
    await sleep(Math.max(0, began + 1000 * second - performance.now()));
    readings.push(totalOf(uploader, residentMb));
  }
  return {
    cpuPercent: (100 * (totalCpuMs(uploader) - cpuBefore)) / (performance.now() - began),
    residentMb: median(readings),
    peakMb: totalOf(uploader, peakResidentMb),
  };
}

async function uploaderOf(context, profiler, checkout) {
  const { warmUpSeconds, seconds, settings } = context.isQuick ? QUICK : FULL;
  let profiles = 0;
  const server = await new StandIn({ onProfile: () => profiles++ }).start();
  const { flags, env } = switchesFor(context, profiler, { ...settings, PROFILER_PUSH_URL: server.url });
  const service = fork(join(checkout, 'scripts/soak/service.cjs'), {
    execArgv: flags,
    env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const ended = once(service, 'exit');
  let stopLoad;
  try {
    const { port, workers } = await new Promise((resolve, reject) => {
      service.on('message', (message) => message.port && resolve(message));
      service.on('exit', () => reject(new Error('the service did not start')));
    });
    stopLoad = startLoad(port, REQUESTS_A_SECOND);
    await sleep(1000 * warmUpSeconds);
    const uploader = childrenOf(service.pid).find((pid) => !workers.includes(pid));
    if (!uploader) throw new Error('no uploader was started');
    const profilesBefore = profiles;
    const figures = await watch(uploader, seconds);
    if (profiles === profilesBefore) throw new Error('the uploader sent nothing');
    return { ...figures, profiles: profiles - profilesBefore };
  } finally {
    await stopLoad?.();
    if (service.connected) service.disconnect();
    await ended;
    await server.stop();
  }
}

export async function* measure(context) {
  const empty = spawn(context.nodes[24], [programPath('wait.cjs')], { env: CLEAN_ENV, stdio: 'ignore' });
  // Neither service needs a whole core, so they run at the same time.
  const [ours, baseline] = await Promise.all([
    attempt('ours', () => uploaderOf(context, 'ours', root)),
    context.baseline && attempt('baseline', () => uploaderOf(context, 'baseline', context.baseline)),
  ]);
  const emptyMb = residentMb(empty.pid);
  empty.kill();
  yield { ours, baseline, emptyMb };
}

export function report([{ ours, baseline, emptyMb }]) {
  const cellsOf = (figures) => ({
    'Resident memory': show(figures?.residentMb, ' MB'),
    'At its peak': show(figures?.peakMb, ' MB'),
    'CPU, of a core': show(figures?.cpuPercent, '%'),
  });
  return {
    rows: [
      row(TABLES.uploader, `At ${REQUESTS_A_SECOND} requests a second`, cellsOf(ours)),
      row(TABLES.uploader, 'An empty Node process', cellsOf({ residentMb: emptyMb })),
    ],
    targets: [
      target("The uploader's memory, beyond an empty Node process", ours?.residentMb - emptyMb, 15, ' MB'),
      target("The uploader's CPU, over the baseline", ours?.cpuPercent / baseline?.cpuPercent, 1 / 3),
    ],
    details: baseline && [
      `uploader: the baseline's has ${Object.values(cellsOf(baseline)).join(', ')}; it sent ${baseline.profiles} profiles, and ours ${ours?.profiles}`,
    ],
  };
}

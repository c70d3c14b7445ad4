// Starts the programs of programs/ in new processes, under a profiler.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { require, root } from '../lib/project.mjs';
import { cpuMsOf } from './processes.mjs';
import { benchFolder } from './setup.mjs';

export const TIME_PROFILERS = ['ours', 'cpu-prof', 'datadog', 'datadog-lines', 'v8-profiler-next'];
export const MEMORY_PROFILERS = ['ours-memory', 'heap-prof', 'datadog-heap'];

/** None of the caller's settings gets through, and no fallback engine can stand in for the native one. */
export const CLEAN_ENV = { PATH: process.env.PATH, BENCH_FOLDER: benchFolder, PROFILER_ENGINE: 'native' };

export const programPath = (name) => join(import.meta.dirname, 'programs', name);

export const loadProfileData = (path) => require('../../dist/formats/load.js').loadProfileData([path]);

let outputs = 0;

/** The `flags` and `env` with which a user runs a whole program under this profiler, and the `output` that it saves. */
export function switchesFor({ folder, baseline }, profiler, settings = {}) {
  const name = `${outputs++}.prof`;
  const output = join(folder, name);
  const switches = (flags, env) => ({ flags, env: { ...CLEAN_ENV, ...env, ...settings }, output });
  const register = (checkout, env) =>
    switches(['--require', join(checkout, 'dist/register.js')], { PROFILER_OUTPUT: output, ...env });
  switch (profiler) {
    case 'plain':
      return switches([]);
    case 'ours':
      return register(root);
    case 'ours-memory':
      return register(root, { PROFILER_MEMORY: '1' });
    case 'baseline':
      return register(baseline);
    case 'cpu-prof':
    case 'heap-prof':
      return switches([`--${profiler}`, `--${profiler}-dir=${folder}`, `--${profiler}-name=${name}`]);
    default:
      return switches(['--require', programPath('preload.cjs')], {
        BENCH_PROFILER: profiler,
        BENCH_OUTPUT: output,
      });
  }
}

/** Milliseconds on a clock that all processes share. */
const sharedClockMs = () => Number(process.hrtime.bigint()) / 1e6;

/** Runs a command to its end, and throws if it fails. Its `cpuMs` is right only if no other ends meanwhile. */
export async function runToEnd(command, args, env = CLEAN_ENV) {
  const [cpuBefore, beganAt] = [cpuMsOf('self').children, sharedClockMs()];
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const endedAt = sharedClockMs();
  if (status !== 0) throw new Error(`it ended with ${status ?? signal}: ${stderr.trim().slice(-1000)}`);
  const cpuMs = cpuMsOf('self').children - cpuBefore;
  return { stdout, stderr, beganAt, endedAt, wallMs: endedAt - beganAt, cpuMs };
}

/** Runs a workload between a profiler's own calls to start and stop. See programs/child.cjs for the result. */
export async function profileWorkload(
  { nodes, folder },
  profiler,
  workload,
  { argument = '', major = 24 } = {},
) {
  const output = join(folder, `${outputs++}.out`);
  const args = [programPath('child.cjs'), profiler, output, workload, argument];
  return { ...JSON.parse((await runToEnd(nodes[major], args)).stdout), output };
}

/** Runs one of a checkout's commands, such as `report`. */
export async function runCommand({ nodes }, args, checkout = root) {
  const probe = ['--require', programPath('print-peak-memory.cjs')];
  const run = await runToEnd(nodes[24], [...probe, join(checkout, 'dist/cli/main.js'), ...args]);
  return { ...run, peakMb: Math.max(...run.stderr.match(/(?<=^peak bytes: )\d+/gm).map(Number)) / 1e6 };
}

// From the start of a process to its program's first line, under each profiler's real switch.
import { each, row, show, TABLES, target } from '../figures.mjs';
import { programPath, runToEnd, switchesFor } from '../launch.mjs';
import { medianOf } from '../numbers.mjs';
import { inRandomOrder, roundTimer } from '../rounds.mjs';

const PROFILERS = ['ours', 'cpu-prof', 'datadog'];

async function startUnder(context, profiler) {
  const { flags, env } = switchesFor(context, profiler);
  const { stdout, beganAt } = await runToEnd(
    context.nodes[24],
    [...flags, programPath('first-line.cjs')],
    env,
  );
  const { at, cpuMs } = JSON.parse(stdout);
  return { wallMs: at - beganAt, cpuMs };
}

export async function* measure(context) {
  const hasTime = roundTimer(context);
  while (hasTime()) yield inRandomOrder(['plain', ...PROFILERS], (name) => startUnder(context, name));
}

export function report(records) {
  const added = (name, key) => medianOf(records, (round) => round[name]?.[key] - round.plain?.[key]);
  const ratio = (key) => medianOf(records, (round) => round.ours?.[key] / round['cpu-prof']?.[key]);
  const line = (title, key) =>
    row(
      TABLES.peers,
      title,
      each(PROFILERS, (name) => show(added(name, key), ' ms')),
    );
  const plainMs = medianOf(records, (round) => round.plain?.wallMs);
  return {
    rows: [
      line('Time added before the first line', 'wallMs'),
      line('CPU added before the first line', 'cpuMs'),
    ],
    targets: [
      target('Start-up to the first line, time, over `--cpu-prof`', ratio('wallMs'), 1.1),
      target('Start-up to the first line, CPU, over `--cpu-prof`', ratio('cpuMs'), 1.1),
    ],
    details: [
      `start-up: ${records.length} rounds; plain Node takes ${show(plainMs, ' ms')}, which the ratios include`,
    ],
  };
}

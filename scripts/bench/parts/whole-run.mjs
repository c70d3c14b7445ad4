// The compiler from start to exit, under each profiler's real switch.
import { statSync } from 'node:fs';
import { each, row, show, TABLES, target } from '../figures.mjs';
import { MEMORY_PROFILERS, programPath, runToEnd, switchesFor } from '../launch.mjs';
import { estimateOf, medianOf, percentOver } from '../numbers.mjs';
import { inRandomOrder, roundTimer } from '../rounds.mjs';

const PROFILERS = ['plain', 'ours', 'cpu-prof', 'datadog', ...MEMORY_PROFILERS];

async function compileUnder(context, profiler) {
  const { flags, env, output } = switchesFor(context, profiler);
  const run = await runToEnd(context.nodes[24], [...flags, programPath('compile-once.cjs')], env);
  // An exit that gave up on its report would look fast.
  if (profiler.startsWith('ours') && !run.stderr.includes('Full report:'))
    throw new Error(`it printed no report: ${run.stderr}`);
  return {
    wallMs: run.wallMs,
    cpuMs: run.cpuMs,
    afterLastLineMs: run.endedAt - Number(run.stdout),
    fileKb: profiler === 'plain' ? undefined : statSync(output).size / 1000,
  };
}

export async function* measure(context) {
  const hasTime = roundTimer(context);
  for (let round = 0; hasTime(); round++) {
    // Only its file is compared, and that hardly varies.
    const baseline = context.baseline && round === 0 ? ['baseline'] : [];
    yield inRandomOrder([...PROFILERS, ...baseline], (profiler) => compileUnder(context, profiler));
  }
}

export function report(records) {
  const typical = (name, key) => medianOf(records, (round) => round[name]?.[key]);
  const added = (name, key) =>
    estimateOf(records, (round) => percentOver(round[name]?.[key], round.plain?.[key]));
  const overPlain = (key, name) =>
    name === 'plain' ? show(typical(name, key) / 1000, ' s') : show(added(name, key), '%');
  const line = (title, cellOf) => row(TABLES.wholeRun, title, each(PROFILERS, cellOf));
  const exitRatio = (round) => round.ours?.afterLastLineMs / round['cpu-prof']?.afterLastLineMs;
  return {
    rows: [
      line('Time, and what is added to it', (name) => overPlain('wallMs', name)),
      line('CPU, and what is added to it', (name) => overPlain('cpuMs', name)),
      line('Time after the last line', (name) => show(typical(name, 'afterLastLineMs'), ' ms')),
      line('File, ours with sources', (name) => show(typical(name, 'fileKb'), ' KB')),
    ],
    targets: [
      target("Time after the compiler's last line, over `--cpu-prof`", estimateOf(records, exitRatio), 1),
      target(
        "The compiler's profile with sources, over the baseline",
        typical('ours', 'fileKb') / typical('baseline', 'fileKb'),
        0.25,
      ),
    ],
    details: [`whole-run: ${records.length} rounds`],
  };
}

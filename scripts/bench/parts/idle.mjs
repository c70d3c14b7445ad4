// What each profiler costs a process that only waits.
import { each, row, show, TABLES } from '../figures.mjs';
import { profileWorkload, TIME_PROFILERS } from '../launch.mjs';
import { medianOf } from '../numbers.mjs';
import { attempt, roundTimer } from '../rounds.mjs';

const IDLE_MS = 3000;

export async function* measure(context) {
  const cpuMsOf = async (name) =>
    (await profileWorkload(context, name, 'idle', { argument: IDLE_MS })).runningCpuMs;
  const hasTime = roundTimer(context);
  while (hasTime()) {
    // They hardly use a core, so they can all run at once.
    const runs = ['plain', ...TIME_PROFILERS].map(async (name) => [
      name,
      await attempt(name, () => cpuMsOf(name)),
    ]);
    yield Object.fromEntries(await Promise.all(runs));
  }
}

export function report(records) {
  const cellOf = (name) =>
    show(
      medianOf(records, (round) => (100 * (round[name] - round.plain)) / IDLE_MS),
      '%',
    );
  return {
    rows: [row(TABLES.peers, 'CPU added to an idle process, of a core', each(TIME_PROFILERS, cellOf))],
  };
}

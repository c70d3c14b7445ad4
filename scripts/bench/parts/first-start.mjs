// The pause when a profiler starts in a process that already has a large heap.
import { each, row, show, TABLES, target } from '../figures.mjs';
import { profileWorkload, TIME_PROFILERS } from '../launch.mjs';
import { medianOf } from '../numbers.mjs';
import { inRandomOrder, roundTimer } from '../rounds.mjs';

const HEAP_MB = 500;

export async function* measure(context) {
  const argument = context.isQuick ? 20 : HEAP_MB;
  const pauseOf = async (name) => (await profileWorkload(context, name, 'heapOf', { argument })).startMs;
  const hasTime = roundTimer(context);
  // The other peers start V8's profiler just as the inspector does, so one round of them is enough.
  for (let round = 0; hasTime(); round++)
    yield inRandomOrder(round === 0 ? TIME_PROFILERS : ['ours', 'cpu-prof'], pauseOf);
}

export function report(records) {
  const pauses = each(TIME_PROFILERS, (name) => medianOf(records, (round) => round[name]));
  const title = "The first `startSampling`, loading included, as a share of the inspector's start";
  return {
    rows: [
      row(
        TABLES.peers,
        `Pause at start, ${HEAP_MB} MB heap`,
        each(TIME_PROFILERS, (name) => show(pauses[name], ' ms')),
      ),
    ],
    targets: [target(title, (100 * pauses.ours) / pauses['cpu-prof'], 2, '%')],
  };
}

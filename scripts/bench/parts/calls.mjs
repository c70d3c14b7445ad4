// What `track` and `withLabels` add to one call.
import { row, show, TABLES } from '../figures.mjs';
import { programPath, runToEnd } from '../launch.mjs';
import { estimateOf } from '../numbers.mjs';
import { inRandomOrder, roundTimer } from '../rounds.mjs';

/** Each is a program of programs/, and its arguments. */
const RUNS = {
  trackIdle: ['calls-wrapper.cjs', 'idle'],
  trackSync: ['calls-wrapper.cjs', 'sync'],
  trackAsync: ['calls-wrapper.cjs', 'async'],
};
for (const shape of ['sync', 'async']) {
  for (const wrapper of ['bare', 'storage', 'labels'])
    RUNS[`${wrapper} ${shape}`] = ['calls-labels.cjs', wrapper, shape, 'sampled'];
  RUNS[`idleLabels ${shape}`] = ['calls-labels.cjs', 'labels', shape];
}

export async function* measure(context) {
  const run = async (name) => {
    const [program, ...args] = RUNS[name];
    return JSON.parse((await runToEnd(context.nodes[24], [programPath(program), ...args])).stdout);
  };
  const hasTime = roundTimer(context);
  while (hasTime()) yield inRandomOrder(Object.keys(RUNS), run);
}

export function report(records) {
  const nanos = (figureOf) => show(estimateOf(records, figureOf), ' ns');
  const line = (title, sync, async) =>
    row(TABLES.calls, title, { Sync: sync, 'Async, with one `await`': async });
  const tracked = (name, base) => nanos((round) => round[name]?.tracked - round[name]?.[base]);
  const wrapped = (wrapper) =>
    ['sync', 'async'].map((shape) => nanos((round) => round[`${wrapper} ${shape}`] - round[`bare ${shape}`]));
  return {
    rows: [
      line('`track`', tracked('trackSync', 'bare'), tracked('trackAsync', 'bare')),
      line('`track`, beyond two reads of the clock', tracked('trackSync', 'clocked')),
      line('`track`, with nothing sampling', tracked('trackIdle', 'bare')),
      line('`withLabels`', ...wrapped('labels')),
      line('`withLabels`, with nothing sampling', ...wrapped('idleLabels')),
      line('`AsyncLocalStorage.run`, to compare', ...wrapped('storage')),
    ],
  };
}

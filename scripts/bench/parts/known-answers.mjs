// Whether each profiler splits time rightly between two calls that clock themselves.
import { require } from '../../lib/project.mjs';
import { each, row, TABLES } from '../figures.mjs';
import { loadProfileData, profileWorkload, TIME_PROFILERS } from '../launch.mjs';
import knownAnswers from '../programs/known-answers.cjs';
import { inRandomOrder } from '../rounds.mjs';

const { clopperPearson } = require('../../dist/stats/share.js');

/** Right if the two calls drew three quarters of their due, and the first one's share is within noise. */
function isRight({ output, result }) {
  const { streams, stacks, frames, functions } = loadProfileData(output);
  const hits = { first: 0, second: 0 };
  for (const { samples } of streams) {
    samples.stack.forEach((stack, index) => {
      const nameAt = (at) => functions[frames.function[stacks.frame[at]]].name;
      let at = stack;
      while (at >= 0 && !Object.hasOwn(hits, nameAt(at))) at = stacks.parent[at];
      if (at >= 0) hits[nameAt(at)] += samples.weight[index];
    });
  }
  const found = hits.first + hits.second;
  if (found < 0.75 * result.milliseconds) return false;
  const [low, high] = clopperPearson(hits.first, found, 1e-4);
  return result.share > low - 0.01 && result.share < high + 0.01;
}

export async function* measure(context) {
  for (const argument of knownAnswers.NAMES.slice(0, context.isQuick ? 1 : undefined)) {
    const check = async (name) => isRight(await profileWorkload(context, name, 'knownAnswer', { argument }));
    yield { program: argument, ...(await inRandomOrder(TIME_PROFILERS, check)) };
  }
}

export function report(records) {
  const programsWhere = (name, answer) =>
    records.filter((one) => one[name] === answer).map((one) => one.program);
  const score = (name) => {
    const [right, wrong] = [true, false].map((answer) => programsWhere(name, answer).length);
    return `${right} of ${right + wrong}`;
  };
  const misses = (name) => programsWhere(name, false).join(', ') || undefined;
  return {
    rows: [
      row(TABLES.peers, 'Known answers right', each(TIME_PROFILERS, score)),
      row(TABLES.peers, 'Programs that it gets wrong', each(TIME_PROFILERS, misses)),
    ],
  };
}

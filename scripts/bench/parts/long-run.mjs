// What builds up in a longer recording: memory, the pause at its end, and the file.
import { statSync } from 'node:fs';
import { each, row, show, TABLES } from '../figures.mjs';
import { profileWorkload, TIME_PROFILERS } from '../launch.mjs';
import { attempt } from '../rounds.mjs';

const SECONDS = 10;

export async function* measure(context) {
  for (const name of ['plain', ...TIME_PROFILERS]) {
    // Unprofiled, the compiler frees all that it takes, so a shorter run ends with as much.
    const argument = context.isQuick ? 0.1 : name === 'plain' ? SECONDS / 2 : SECONDS;
    const figures = await attempt(name, async () => {
      const { stopMs, mallocMb, output } = await profileWorkload(context, name, 'compilerFor', { argument });
      return { stopMs, mallocMb, fileKb: name === 'plain' ? 0 : statSync(output).size / 1000 };
    });
    yield { [name]: figures };
  }
}

export function report(records) {
  const runs = Object.assign({}, ...records);
  const line = (title, unit, figureOf) => {
    const cells = each(TIME_PROFILERS, (name) => runs[name] && show(figureOf(runs[name]), unit));
    return row(TABLES.peers, `${title}, ${SECONDS} s of the compiler`, cells);
  };
  return {
    rows: [
      line('Pause at stop', ' ms', (run) => run.stopMs),
      line('Memory added', ' MB', (run) => run.mallocMb - runs.plain?.mallocMb),
      line('File, ours with sources', ' KB', (run) => run.fileKb),
    ],
  };
}

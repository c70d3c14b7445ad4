// Scores the first finding of saved recordings, which are named PROGRAM@NODE@RUN.prof.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { require, root } from '../lib/project.mjs';
import { isMarked } from './programs.mjs';

const LEAST_SHARE = 1 / 3;
const TARGET = 0.95;

function verdictOn(program, file) {
  const { loadProfile } = require(join(root, 'dist/index.js'));
  const site = loadProfile(file).findings({ clock: 'cpu' }).findings[0]?.site;
  if (!site) return { isRight: false, place: 'no finding', share: 0 };
  const isRight = isMarked(program, site) && site.fraction >= LEAST_SHARE;
  return { isRight, place: `${basename(site.file)}:${site.line}`, share: site.fraction };
}

/** The verdicts by the line that they name, the commonest first. */
function byPlace(verdicts) {
  return [...new Set(verdicts.map(({ place }) => place))]
    .map((place) => verdicts.filter((verdict) => verdict.place === place))
    .sort((a, b) => b.length - a.length);
}

function describe({ name }, same) {
  const place = same[0].place.replace(`${name}:`, 'line ');
  const share = Math.round(100 * Math.min(...same.map((verdict) => verdict.share)));
  return `${place} from ${share}% (${same.map(({ node }) => node).join(' ')})`;
}

const ratio = (part, all) => `${part} of ${all} (${((100 * part) / all).toFixed(1)}%)`;

/** Prints a line for each program and for each set, and returns whether enough runs were right. */
export function score(programs, folder) {
  const files = fs.readdirSync(folder).sort();
  const results = programs.flatMap((program) => {
    const verdicts = files
      .filter((file) => file.startsWith(`${program.name}@`))
      .map((file) => ({ ...verdictOn(program, join(folder, file)), node: file.split('@')[1] }));
    if (verdicts.length === 0) return [];
    const places = byPlace(verdicts);
    const word = verdicts.some(({ isRight }) => !isRight) ? 'WRONG' : places.length > 1 ? 'moves' : 'right';
    console.log(
      `${word}  ${program.name.padEnd(40)} ${places.map((same) => describe(program, same)).join(', ')}`,
    );
    return { set: program.set, verdicts, isSteady: places.length === 1 };
  });
  if (results.length === 0) throw new Error(`${folder} holds no recording of these programs`);

  const summarize = (title, some) => {
    const runs = some.flatMap(({ verdicts }) => verdicts);
    const right = runs.filter(({ isRight }) => isRight).length;
    const steady = some.filter(({ isSteady }) => isSteady).length;
    console.log(
      `${title}: right in ${ratio(right, runs.length)} runs, one line always for ${ratio(steady, some.length)} programs`,
    );
    return right / runs.length;
  };
  for (const name of new Set(results.map(({ set }) => set))) {
    summarize(
      name,
      results.filter(({ set }) => set === name),
    );
  }
  return summarize('all', results) >= TARGET;
}

// Clocks programs against their cured versions, and holds the first finding's predicted gain against the real one.
//
// A prediction is of the site's time vanishing, but a cure costs a little too. Where the mistake is 99% of a program,
// that little decides the ratio. So both versions also do the same other work, as a real program would. The clocks
// start after Node has, as sampling does, and the clocked runs are not profiled.
import { join } from 'node:path';
import { require, root } from '../lib/project.mjs';
import { isMarked, record, runProgram } from './programs.mjs';

const TOLERANCE = 0.15;
const OTHER_WORK = join(import.meta.dirname, 'other-work.cjs');

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function clockedGain(program, node, runs, clock) {
  const time = (path) => JSON.parse(runProgram(node, path, [OTHER_WORK]))[clock];
  // In pairs, so that a slow spell of the machine slows both.
  return median(Array.from({ length: runs }, () => time(program.path) / time(program.fixed)));
}

/** The site of the run with the median gain. Undefined if a run's first finding is wrong. */
function predictingSite(program, node, runs, clock, folder) {
  const { loadProfile } = require(join(root, 'dist/index.js'));
  const file = join(folder, 'gain.prof');
  const sites = Array.from({ length: runs }, () => {
    record(node, program.path, file, [OTHER_WORK]);
    return loadProfile(file)
      .findings({ clock })
      .findings.find(({ site }) => site.file !== OTHER_WORK)?.site;
  });
  if (!sites.every((site) => site && isMarked(program, site))) return undefined;
  return sites.sort((a, b) => a.speedup - b.speedup)[runs >> 1];
}

/** Prints a line for each program that has a cured version, and returns whether every prediction held. */
export function checkGains(programs, { node, runs, clock, folder }) {
  const cured = programs.filter(({ fixed }) => fixed);
  if (cured.length === 0) throw new Error('none of these programs has a cured version');
  const held = cured.filter((program) => {
    const say = (word, text) => console.log(`${word}  ${program.name.padEnd(40)} ${text}`);
    const site = predictingSite(program, node, runs, clock, folder);
    if (!site) {
      say('WRONG', 'the first finding is not the mistake');
      return false;
    }
    const clocked = clockedGain(program, node, runs, clock);
    const [low, high] = site.speedupInterval.map((bound) => bound ?? Infinity);
    const error = site.speedup / clocked - 1;
    const holds = (low <= clocked && clocked <= high) || Math.abs(error) <= TOLERANCE;
    say(
      holds ? 'holds' : 'WRONG',
      `predicted ${site.speedup.toFixed(2)} (${low.toFixed(2)}–${high.toFixed(2)}), ` +
        `clocked ${clocked.toFixed(2)}, off by ${(100 * error).toFixed(0)}%`,
    );
    return holds;
  });
  console.log(`${held.length} of ${cured.length} gains hold`);
  return held.length === cured.length;
}

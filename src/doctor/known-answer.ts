// Samples the known-answer program, and says whether the profile agrees with the program's own clock.
import { readFileSync, writeFileSync } from 'node:fs';
import { causeOf } from '../base/messages';
import { count } from '../base/numbers';
import { loadProfileData } from '../formats/load';
import { type AnswerTo, ask } from '../query/questions';
import { Reader } from '../query/reader';
import type { Check } from './check';
import type { Laps } from './known-answer-program';
import { distPath, type Trials } from './trials';
import { judgeApproximate, judgeExact, type SiteName } from './verdict';

/** Twice the default, so that a short run is enough. */
const RATE = 2000;
const PROGRAM = 'known-answer.cjs';

export interface KnownAnswerRun extends AnswerTo<'status'> {
  readonly laps: Laps;
  readonly sites: AnswerTo<'callSites'>;
}

/** If there is no profile, returns why. */
export async function runKnownAnswer(trials: Trials): Promise<KnownAnswerRun | string> {
  const [program, output] = [trials.pathOf(PROGRAM), trials.pathOf('known-answer.prof')];
  // A copy, since reports set the profiler's own files apart.
  writeFileSync(program, readFileSync(distPath('doctor', 'known-answer-program.js')));
  const variables = { PROFILER_OUTPUT: output, PROFILER_RATE: String(RATE) };
  const { failure, stdout, messages } = await trials.startSampled([program], variables).ended;
  if (failure) return `A sampled program ${failure}.`;
  const refusal = messages.find((message) => message.endsWith(' runs unsampled.'));
  if (refusal) return refusal.replace(/ [^.]* runs unsampled\.$/, '');
  try {
    const reader = new Reader(loadProfileData([output]));
    // A preload of the user's may print too.
    const laps = JSON.parse(/^\{"often".*/m.exec(stdout)?.[0] ?? '') as Laps;
    return { ...ask(reader, 'status', {}), sites: ask(reader, 'callSites', {}), laps };
  } catch (error) {
    return `The profile of a sampled program could not be read: ${causeOf(error)}.`;
  }
}

export function checkKnownAnswer({ overview, sites, laps }: KnownAnswerRun): Check {
  const { engine, approximate, samples, instants } = overview;
  const hitsOf = (name: SiteName) =>
    sites.find(({ file, text }) => file.endsWith(PROGRAM) && text === `${name}()`)?.hits ?? 0;
  const hits = { often: hitsOf('often'), seldom: hitsOf('seldom'), rest: hitsOf('rest') };
  const judge = approximate ? judgeApproximate : judgeExact;
  const { verdict, sites: judged } = judge(laps, { rate: RATE, samples, own: instants.own, hits });
  const counts = judged.map((site) => `${site.name}() ${count(site.hits)} (${count(site.expectedHits)})`);
  const figures = `Samples at each call, with what the program's own log predicts: ${counts.join(', ')}.`;
  const check = { name: 'known-answer', sites: judged } as const;
  if (verdict === 'right') return { ...check, status: 'ok', message: `Right. ${figures}` };
  if (verdict === 'unsure') {
    const message = `The machine was too busy to tell. ${figures}`;
    return { ...check, status: 'limited', code: verdict, message, fix: 'Run this again when it is quieter.' };
  }
  const other =
    engine === 'inspector' ? 'Try another release of Node' : 'Use PROFILER_ENGINE=inspector for now';
  const fix = `Do not trust this engine here. ${other}, and report this with the output of \`profiler doctor --json\`.`;
  return { ...check, status: 'failed', code: verdict, message: `Wrong. ${figures}`, fix };
}

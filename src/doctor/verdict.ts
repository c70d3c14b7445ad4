// Holds a profile of the known-answer program against that program's own clock.
//
// Chance alone gives a verdict of 'wrong' less than once in a million runs, however loaded the machine is. Load only
// widens the limits.
import { timeAt } from '../profile/metric';
import type { Laps } from './known-answer-program';

export type SiteName = keyof Laps;

export interface Sampled {
  readonly rate: number;
  /** All busy samples. */
  readonly samples: number;
  /** The instants that fell in the profiler's own code. */
  readonly own: number;
  readonly hits: Readonly<Record<SiteName, number>>;
}

export interface JudgedSite {
  readonly name: SiteName;
  readonly hits: number;
  /** What its clocked time should have drawn. */
  readonly expectedHits: number;
  readonly allowedHits: [least: number, most: number];
}

export interface Judgement {
  /** `unsure` if the limits are so wide that they would pass an engine that had mixed the sites up. */
  readonly verdict: 'right' | 'wrong' | 'unsure';
  readonly sites: JudgedSite[];
}

/** The logarithm of one over the chance that a single limit is passed. There are at most six limits. */
const SURPRISE = Math.log(1e7);
/** Reading the clock, and the delay of a signal, move a little time between a site and its neighbours. */
const ALLOWANCE = 0.05;
/** A lap that took more than this many times a quick one may have been interrupted. */
const CALM_FACTOR = 1.5;
const FEWEST_WORKING_SAMPLES = 100;
/** The two working sites take nearly all the time that is not rest. Starting and ending take the remainder. */
const LEAST_FOUND_SHARE = 0.25;

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/** The time that the laps would have taken undisturbed. A pause may be left out of a profile, but never this. */
function calmMillis(laps: readonly number[]): number {
  const quick = [...laps].sort((a, b) => a - b)[Math.floor(laps.length / 10)];
  return sum(laps.map((millis) => Math.min(millis, CALM_FACTOR * quick)));
}

/** How far above its mean a count gets by chance, by Bernstein's inequality. It gets less far below. */
function chanceSpread(mean: number): number {
  return SURPRISE / 3 + Math.sqrt((SURPRISE / 3) ** 2 + 2 * SURPRISE * mean);
}

function judge(sites: JudgedSite[]): Judgement {
  const allows = ({ allowedHits: [least, most] }: JudgedSite, hits: number) => hits >= least && hits <= most;
  if (!sites.every((site) => allows(site, site.hits))) return { verdict: 'wrong', sites };
  const [often, seldom] = sites;
  return { verdict: allows(often, seldom.hits) && allows(seldom, often.hits) ? 'unsure' : 'right', sites };
}

function judgedSite(name: SiteName, hits: number, expected: number, least: number, most: number): JudgedSite {
  const allowedHits: JudgedSite['allowedHits'] = [Math.max(0, Math.floor(least)), Math.ceil(most)];
  return { name, hits, expectedHits: Math.round(expected), allowedHits };
}

/** An exact profile promises that each site draws samples at the rate, whether it runs or waits. */
export function judgeExact(laps: Laps, { rate, samples, own, hits }: Sampled): Judgement {
  const millisPerHit = timeAt(rate, 'ms').amountOf(1);
  const hostShare = samples / Math.max(1, samples + own);
  return judge(
    (['often', 'seldom', 'rest'] as const).map((name) => {
      const expected = sum(laps[name]) / millisPerHit;
      const least = ((1 - ALLOWANCE) * hostShare * calmMillis(laps[name])) / millisPerHit;
      const most = (1 + ALLOWANCE) * expected;
      return judgedSite(name, hits[name], expected, least - chanceSpread(least), most + chanceSpread(most));
    }),
  );
}

/** The greatest sum of squares that these hits can have, if a lap holds no more than its length allows. */
function worstClumping(laps: readonly number[], hits: number, millisPerHit: number): number {
  let [left, squares] = [hits, 0];
  for (const millis of [...laps].sort((a, b) => b - a)) {
    const inLap = Math.min(left, Math.floor(millis / millisPerHit) + 1);
    squares += inLap ** 2;
    left -= inLap;
  }
  return squares + left;
}

/**
 * An approximate profile promises no rate, and no fair share between running and waiting. It does promise to tell the
 * two calls apart. Chance picked the call of each lap, so Hoeffding's inequality bounds how their hits are split.
 */
export function judgeApproximate(laps: Laps, { rate, samples, hits }: Sampled): Judgement {
  const [found, working] = [hits.often + hits.seldom, samples - hits.rest];
  const allLaps = [...laps.often, ...laps.seldom];
  const clumping = worstClumping(allLaps, found, timeAt(rate, 'ms').amountOf(1));
  const spread = Math.sqrt((SURPRISE * clumping) / 2) + ALLOWANCE * found;
  const isLost = working >= FEWEST_WORKING_SAMPLES && found < LEAST_FOUND_SHARE * working;
  const total = isLost ? working : found;
  const judgement = judge(
    (['often', 'seldom'] as const).map((name) => {
      const expected = (total * laps[name].length) / Math.max(1, allLaps.length);
      return judgedSite(name, hits[name], expected, expected - spread, expected + spread);
    }),
  );
  return isLost ? { ...judgement, verdict: 'wrong' } : judgement;
}

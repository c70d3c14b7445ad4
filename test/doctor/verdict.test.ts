import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../src/base/seeded-random';
import type { Laps } from '../../src/doctor/known-answer-program';
import { judgeApproximate, judgeExact, type Sampled } from '../../src/doctor/verdict';
import { PORTABLE } from '../support/tags';

const RATE = 2000;
const QUIET = { pauseChance: 0, pauseMillis: 0, seesPauses: true };
const MACHINES = {
  quiet: QUIET,
  crowded: { pauseChance: 0.1, pauseMillis: 20, seesPauses: true },
  'suspended for long': { pauseChance: 0.001, pauseMillis: 1000, seesPauses: false },
};

/** A run of the known-answer program under a sampler that is right. */
function simulate(seed: number, { pauseChance, pauseMillis, seesPauses }: typeof QUIET): [Laps, Sampled] {
  const random = seededRandom(seed);
  const laps: Laps = { often: [], seldom: [], rest: [] };
  const hits = { often: 0, seldom: 0, rest: 0 };
  const gap = () => (-Math.log(1 - random()) * 1000) / RATE;
  for (let elapsed = 0; elapsed < 1500;) {
    const name = random() < 0.03 ? 'rest' : random() < 0.75 ? 'often' : 'seldom';
    const calm = name === 'rest' ? 2 : 0.25;
    const millis = calm + (random() < pauseChance ? 2 * pauseMillis * random() : 0);
    for (let at = gap(); at < (seesPauses ? millis : calm); at += gap()) hits[name]++;
    laps[name].push(millis);
    elapsed += millis;
  }
  return [laps, { rate: RATE, samples: hits.often + hits.seldom + hits.rest, own: 0, hits }];
}

describe.for(Object.entries({ judgeExact, judgeApproximate }))('%s', PORTABLE, ([, judge]) => {
  test.each(Object.entries(MACHINES))('raises no false alarm on a machine that is %s', (_, machine) => {
    const verdicts = Array.from({ length: 200 }, (_, seed) => judge(...simulate(seed, machine)).verdict);
    expect(verdicts).not.toContain('wrong');
    if (machine === QUIET) expect(new Set(verdicts)).toEqual(new Set(['right']));
  });

  const [laps, sampled] = simulate(1, QUIET);
  const { often, seldom, rest } = sampled.hits;
  test.each([
    ['swaps the two calls', { often: seldom, seldom: often, rest }],
    ['merges them', { often: often + seldom, seldom: 0, rest }],
    ['misplaces a quarter of one', { often: 0.75 * often, seldom: seldom + often / 4, rest }],
    ['places neither', { often: 0, seldom: 0, rest }],
  ])('finds an engine that %s', (_, hits) => {
    expect(judge(laps, { ...sampled, hits }).verdict).toBe('wrong');
  });
});

test.each([
  ['misses waits', 1, 0],
  ['samples at half the rate', 0.5, 0.5],
])('only an exact engine is wrong if it %s', PORTABLE, (_, ofWork, ofRest) => {
  const [laps, sampled] = simulate(1, QUIET);
  const { often, seldom, rest } = sampled.hits;
  const hits = { often: ofWork * often, seldom: ofWork * seldom, rest: ofRest * rest };
  const faulty = { ...sampled, hits, samples: hits.often + hits.seldom + hits.rest };
  expect([judgeExact(laps, faulty).verdict, judgeApproximate(laps, faulty).verdict]).toEqual([
    'wrong',
    'right',
  ]);
});

test('too few samples prove nothing', PORTABLE, () => {
  const [laps] = simulate(1, QUIET);
  const few = { rate: RATE, samples: 8, own: 0, hits: { often: 6, seldom: 2, rest: 0 } };
  expect(judgeApproximate(laps, few).verdict).toBe('unsure');
});

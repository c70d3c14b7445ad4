// Simulated runs in which one site truly holds 30% of the time. An estimator that covers 95% of the time falls
// short of 167 in 200 runs with probability under 1e-9, whatever the seed. Each control covers under half the time.
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../src/base/seeded-random';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { Selection } from '../../../src/analysis/shares/selection';
import { drawStream, fileOf, read } from '../../support/drawn';

const TRUE_SHARE = 0.3;
const RUNS = 200;
const LEAST_COVERED = 167;
const RUN_MS = 1000;

const random = seededRandom(1);

function instants(gapMs: () => number): number[] {
  const times: number[] = [];
  for (let time = gapMs(); time < RUN_MS; time += gapMs()) times.push(time);
  return times;
}

const poisson = (meanMs = 1) => instants(() => -meanMs * Math.log(1 - random()));
/** The instants in the first `share` of each period. */
const within = (times: number[], periodMs: number, share = TRUE_SHARE) =>
  times.filter((time) => time % periodMs < share * periodMs).length;
const stream = (hits: number, rest: number, more = '', rate = 1000) =>
  drawStream(`site:1 x${hits}\nrest:1 x${rest}\n${more}`, { rate });

function covered(run: () => ReturnType<typeof stream>[]): number {
  return Array.from({ length: RUNS }, () => {
    const [low, high] = new SiteTable(new Selection(read(fileOf(...run())))).describe(0).interval;
    return low <= TRUE_SHARE && TRUE_SHARE <= high;
  }).filter(Boolean).length;
}

const runs: Record<string, (isSound: boolean) => ReturnType<typeof stream>[]> = {
  'a load locked to the mean gap; the control samples at a fixed period': (isSound) => {
    const phase = random();
    const times = isSound ? poisson() : instants(() => 1).map((time) => time + phase);
    return [stream(within(times, 1), times.length - within(times, 1))];
  },
  'a site that stalls the thread; the control counts each stall once': (isSound) => {
    const times = poisson();
    const stalled = within(times, 100);
    return [stream(isSound ? stalled : RUN_MS / 100, times.length - stalled)];
  },
  'a site that loses half its samples; the control does not count drops': (isSound) => {
    const times = poisson();
    const [inSite, lost] = [within(times, 100), within(times, 100, TRUE_SHARE / 2)];
    return [stream(inSite - lost, times.length - inSite, isSound ? `- x${lost} dropped` : '')];
  },
  'two threads at different rates; the control pools their counts': (isSound) => {
    const [fast, slow] = [poisson(), poisson(4)];
    const [inFast, inSlow] = [within(fast, 10, 0.5), within(slow, 10, 0.1)];
    return [
      stream(inFast, fast.length - inFast),
      stream(inSlow, slow.length - inSlow, '', isSound ? 250 : 1000),
    ];
  },
};

describe.each(Object.entries(runs))('%s', (_, run) => {
  test('covers', () => expect(covered(() => run(true))).toBeGreaterThanOrEqual(LEAST_COVERED));
  test('the control fails', () => expect(covered(() => run(false))).toBeLessThan(LEAST_COVERED));
});

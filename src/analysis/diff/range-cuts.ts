import { duration } from '../../base/numbers';
import type { Notice } from '../../profile/model';
import type { TimeRange } from '../../profile/stretch';
import { sum } from '../../stats/ratio';
import { mapSides, type RunInput, secondsOf, type Sides } from './runs';

/** Cuts count as equal if they differ by less than this share of the time that the range keeps. */
const NEGLIGIBLE_SHARE = 0.01;

/** Warns if a range of time takes more from one side's runs than from the other's, which biases time per run. */
export function rangeCutNotices(inputs: Sides<readonly RunInput[]>, range: TimeRange): Notice[] {
  const { before, after } = mapSides(inputs, (runs) => {
    const meanMs = (within: TimeRange) =>
      (1000 * sum(runs.map((run) => secondsOf(run, within)))) / runs.length;
    const keptMs = meanMs(range);
    return { keptMs, cutMs: meanMs({}) - keptMs };
  });
  if (Math.abs(before.cutMs - after.cutMs) <= NEGLIGIBLE_SHARE * Math.max(before.keptMs, after.keptMs))
    return [];
  const amount = ({ cutMs }: typeof before) => (cutMs > 0 ? duration(cutMs) : 'nothing');
  const message =
    `The range of time leaves out ${amount(before)} of a run before and ${amount(after)} of a run after, ` +
    'so the two sides may no longer hold the same work.';
  return [{ code: 'uneven-range', message }];
}

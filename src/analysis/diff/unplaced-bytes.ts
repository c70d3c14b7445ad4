// Whether an allocation has a position depends on the tier that ran it. So bytes can move between a site and the
// unplaced part of its function when only the JIT's timing changed.
import { addTo } from '../../base/sums';
import { type Counts, type RatioTest, sum } from '../../stats/ratio';
import { hidesInlinedBytes } from '../shares/bytes';
import { unpositionedFrames } from '../shares/call-sites';
import { amountPerUnit, functionKey, functionOf, type MatchedSite } from './matched-sites';
import type { Run } from './run';
import { mapSides, type Sides } from './runs';

/** By `functionKey`: how many more bytes per unit of work are unplaced in it after the change than before. */
function growthByFunction(runs: Sides<readonly Run[]>): Map<string, number> {
  const growth = new Map<string, number>();
  mapSides(runs, (side, name) => {
    const bytesPerHit = (name === 'after' ? 1 : -1) / sum(side.map((run) => run.exposure));
    for (const { selection, totals } of side) {
      unpositionedFrames(selection)
        .hits(totals)
        .forEach((hits, fn) => {
          const { file, name } = selection.data.functions[fn];
          if (hits > 0) addTo(growth, functionKey(file ?? '', name), hits * bytesPerHit);
        });
    }
  });
  return growth;
}

/** Returns a function that gives the growth of the unplaced bytes which may be a site's. */
export function unplacedGrowth(runs: Sides<readonly Run[]>): (matched: MatchedSite) => number {
  const growth = growthByFunction(runs);
  const mayBeAnywhere = [...runs.before, ...runs.after].some((run) =>
    hidesInlinedBytes(run.selection.streams),
  );
  const inAll = sum([...growth.values()]);
  return (matched) => (mayBeAnywhere ? inAll : (growth.get(functionOf(matched)) ?? 0));
}

/** Tests a site so that bytes which may only have gained or lost their position count as no change. */
export function allowingForUnplaced(
  counts: Sides<Counts>,
  unplaced: number,
  test: (counts: Sides<Counts>) => RatioTest,
): RatioTest {
  const seen = test(counts);
  const growth = amountPerUnit(counts.after) - amountPerUnit(counts.before);
  if (growth * unplaced >= 0) return seen;
  // The side with fewer bytes at the site is given those that it may have had there unplaced.
  const moved = Math.min(Math.abs(growth), Math.abs(unplaced));
  const side = growth > 0 ? 'before' : 'after';
  const { hits, exposures } = counts[side];
  const least = test({
    ...counts,
    [side]: { hits: hits.map((own, run) => own + moved * exposures[run]), exposures },
  });
  return {
    ratio: seen.ratio,
    interval: [Math.min(seen.interval[0], least.interval[0]), Math.max(seen.interval[1], least.interval[1])],
    pValue: Math.max(seen.pValue, least.pValue),
    pValueAbove: (limit) => Math.max(seen.pValueAbove(limit), least.pValueAbove(limit)),
  };
}

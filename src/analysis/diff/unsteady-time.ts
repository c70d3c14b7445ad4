// Each compilation of a function shares its time out anew among its sites. So a change in the time of a site's own
// machine code is weak evidence, and a diff relies on the call to the function instead. That call holds all its sites.
import { addTo } from '../../base/sums';
import { amountPerUnit, countsOf, functionOf, hitsIn, type MatchedSite } from './matched-sites';
import type { Run } from './run';
import type { Sides } from './runs';

/** For each site, the share of its samples that another compilation could have put at another site. */
export function unsteadyShares(
  sites: readonly MatchedSite[],
  runs: Sides<readonly Run[]>,
): Map<MatchedSite, number> {
  const selfOf = (matched: MatchedSite) => countsOf(matched, runs, (run) => run.selfHits);
  const growthOf = (matched: MatchedSite) => {
    const { before, after } = selfOf(matched);
    return amountPerUnit(after) - amountPerUnit(before);
  };
  const growthByFunction = new Map<string, number>();
  for (const matched of sites) addTo(growthByFunction, functionOf(matched), growthOf(matched));
  const shareOf = (matched: MatchedSite) => {
    // A function that Node calls has no such call in the program. Its sites are steady if it changed as a whole.
    const outermost = hitsIn(countsOf(matched, runs, (run) => run.outermostSelfHits));
    const confirmed = Math.max(
      0,
      Math.min(1, growthByFunction.get(functionOf(matched))! / growthOf(matched) || 0),
    );
    return (hitsIn(selfOf(matched)) - confirmed * outermost) / hitsIn(countsOf(matched, runs));
  };
  return new Map(sites.map((matched) => [matched, shareOf(matched)]));
}

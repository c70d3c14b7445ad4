import type { SiteTable } from '../shares/call-sites';
import { SampleSet } from '../shares/sample-set';
import { type Gain, gainOf } from './findings';

/** The gain from removing several sites at once. As in the findings, a sample counts once however many it holds. */
export function jointGain({ selection, possibleHits }: SiteTable, sites: readonly number[]): Gain {
  const { tally, intervals } = selection;
  const covered = new SampleSet(selection);
  let possible = 0;
  for (const site of sites) {
    covered.add(site);
    possible = Math.min(possible + possibleHits[site], tally.samples - covered.hits);
  }
  return gainOf(
    covered.hits,
    tally.samples,
    intervals.of(covered.hits, possible, () => covered.tops),
  );
}

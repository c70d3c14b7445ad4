import type { SiteTable } from '../shares/call-sites';
import { type Gain, gainIn } from '../shares/gain';
import { SampleSet } from '../shares/sample-set';

/** The gain from removing several sites at once. A sample counts once however many it holds. */
export function jointGain(table: SiteTable, sites: readonly number[]): Gain {
  const { selection, possibleHits } = table;
  const { tally } = selection;
  const covered = new SampleSet(selection);
  let possible = 0;
  for (const site of sites) {
    covered.add(site);
    possible = Math.min(possible + possibleHits[site], tally.samples - covered.hits);
  }
  return {
    ...gainIn(selection, covered.hits, possible, () => covered.tops),
    ...table.chargedSpeedup(sites, possible),
  };
}

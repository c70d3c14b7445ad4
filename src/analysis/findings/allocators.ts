// Chooses the findings for bytes. Unlike time, an allocation has one line to blame: the one that made the object, or
// else the user's call into the library that made it.
import { NONE } from '../../profile/model';
import { blamedRows, ranksOfFrames } from '../select/blamed-frames';
import type { SiteTable } from '../shares/call-sites';
import type { Selection } from '../shares/selection';
import { Reach, type SiteRoles } from './site-roles';

/** A site whose bytes mostly belong to other sites below it is a finding only if its own have this share of all. */
const LEAST_SHARE_BESIDE_CALLEES = 0.05;

/** For each node of the call tree, the site that is to blame for what was allocated there, or NONE. */
function blamedSites({ data, tree }: Selection, { reach, mainPackage }: SiteRoles): Int32Array {
  const ranks = ranksOfFrames(data, mainPackage?.name);
  const blamed = blamedRows(data, tree, ranks);
  const sites = new Int32Array(blamed.length);
  blamed.forEach((row, node) => {
    if (row !== node) return void (sites[node] = row === NONE ? NONE : sites[row]);
    const [frame, parent] = [tree.frame[node], tree.parent[node]];
    const site = data.frames.site[frame];
    if (site !== NONE) return void (sites[node] = reach[site] === Reach.none ? NONE : site);
    // Unplaced bytes go to the call of their function. But a library is not to blame for the code that it calls back.
    const caller = parent === NONE ? NONE : blamed[parent];
    sites[node] = caller !== NONE && ranks[tree.frame[caller]] === ranks[frame] ? sites[caller] : NONE;
  });
  return sites;
}

/** For each site, the hits that it is to blame for. No sample is in two. */
export function ownHitsOfSites(selection: Selection, roles: SiteRoles): Float64Array {
  const { data, totals } = selection;
  const ownHits = new Float64Array(data.sites.length);
  blamedSites(selection, roles).forEach((site, node) => {
    if (site !== NONE) ownHits[site] += totals[node + 1] - totals[node];
  });
  return ownHits;
}

/** The sites with at least `least` hits of their own, most first. */
export function largestAllocators(
  { hits, ranking, selection }: SiteTable,
  ownHits: Float64Array,
  least: number,
): number[] {
  const large = LEAST_SHARE_BESIDE_CALLEES * selection.tally.samples;
  return ranking
    .filter((site) => ownHits[site] >= Math.max(least, Math.min(hits[site] / 2, large)))
    .sort((a, b) => ownHits[b] - ownHits[a]);
}

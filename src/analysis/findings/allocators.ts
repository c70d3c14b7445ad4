// Chooses the findings for bytes. Unlike time, an allocation has one line to blame: the one that made the object, or
// else the user's call into the library that made it.
import { NONE } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { ownerOf } from '../select/code-owner';
import type { SiteTable } from '../shares/call-sites';
import type { Selection } from '../shares/selection';
import { Reach, type SiteRoles } from './site-roles';

/** A site whose bytes mostly belong to other sites below it is a finding only if its own have this share of all. */
const LEAST_SHARE_BESIDE_CALLEES = 0.05;

/**
 * For each node of the call tree, the site that is to blame for what was allocated there, or NONE. That is the
 * innermost of the sites that the user can change most readily. Unplaced bytes go to the call of their function.
 */
function blamedSites({ data, tree }: Selection, { reach }: SiteRoles): Int32Array {
  const blamed = new Int32Array(tree.frame.length);
  tree.frame.forEach((frame, node) => {
    const { kind, file } = data.functions[data.frames.function[frame]];
    const above =
      kind >= FunctionKind.omitted || tree.parent[node] === NONE ? NONE : blamed[tree.parent[node]];
    const site = data.frames.site[frame];
    const least = above === NONE ? Reach.library : reach[above];
    const isUnplacedInProgram = site === NONE && file !== null && ownerOf(file) === 'program';
    // A library is not to blame for the user's code that it calls back.
    if (isUnplacedInProgram && least !== Reach.own) blamed[node] = NONE;
    else blamed[node] = site !== NONE && reach[site] >= least ? site : above;
  });
  return blamed;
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

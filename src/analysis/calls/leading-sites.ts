// Chooses the few sites that account for the time of some calls. A finding is the deepest site that holds a cost. But a
// slow call is best explained by the site at which it left the usual path, which is further out.
import { NONE } from '../../profile/model';
import { findingsOf } from '../findings/findings';
import { Reach, SiteRoles } from '../findings/site-roles';
import { isConditional } from '../select/call-filter';
import type { SiteTable } from '../shares/call-sites';
import { SampleSet } from '../shares/sample-set';
import { isSamePosition } from '../shares/source-site';
import { trackedFunctionsOf } from './tracked-functions';

export interface LeadingSite {
  readonly site: number;
  /** Its samples that no site chosen before it has. */
  readonly addedHits: number;
}

const SMALLEST_SHARE = 0.05;
const FEWEST_HITS = 2;
/** A site is off the usual path if its share is at least this many times its usual one. */
const UNUSUAL_RATIO = 4;
/** With fewer samples of the usual calls, even a site that every call passes may have no hits in them. */
const FEWEST_USUAL_SAMPLES = 20;
/** An inner site is named in place of an outer one if it has at least this share of the outer one's hits. */
const INNER_LEAST_SHARE = 2 / 3;
/** In the usual calls, that inner site must also have at most this share of the outer one's hits. */
const INNER_MOST_USUAL_SHARE = 1 / 2;

/**
 * Tests whether a site only leads into the calls, and so explains nothing. Wherever such a site occurs, either it is an
 * awaiting caller, or it is outside the tracked function and all its samples go on into that function.
 */
function onlyLeadsIn({ selection }: SiteTable): (site: number) => boolean {
  const { data, tree, totals, sites } = selection;
  const trackedFunctions = trackedFunctionsOf(data);
  const isTracked = Uint8Array.from(data.frames.function, (fn) => Number(trackedFunctions[fn]));
  const isInside = new Uint8Array(tree.frame.length);
  /** Running totals of the samples that are inside a tracked function. */
  const insideTotals = new Float64Array(tree.frame.length + 1);
  for (let node = 0; node < isInside.length; node++) {
    const parent = tree.parent[node];
    isInside[node] = isTracked[tree.frame[node]] | (parent === NONE ? 0 : isInside[parent]);
    insideTotals[node + 1] = insideTotals[node] + (isInside[node] ? totals[node + 1] - totals[node] : 0);
  }
  return (site) =>
    sites.nodesOf(site).every((node) => {
      const end = tree.end[node];
      const isOutside =
        !isInside[node] && insideTotals[end] - insideTotals[node] === totals[end] - totals[node];
      return isOutside || data.frames.awaiting[tree.frame[node]] === 1;
    });
}

/**
 * The user's sites that are heavy in `table` and rare in `usual`. Most hits first, and the outermost first in a tie.
 */
function unusualSites(table: SiteTable, usual: SiteTable | undefined, least: number): number[] {
  const { hits, selection } = table;
  const roles = SiteRoles.of(table, false);
  const leadsIn = onlyLeadsIn(table);
  const usualSamples = usual?.selection.tally.samples ?? 0;
  // The other work that a conditional capture kept may include no call of this name, and so no usual path.
  const knowsUsualPath = usualSamples >= FEWEST_USUAL_SAMPLES && !selection.streams.some(isConditional);
  const isUnusual = (site: number) =>
    hits[site] * usualSamples >= UNUSUAL_RATIO * (usual?.hits[site] ?? 0) * selection.tally.samples &&
    (knowsUsualPath || !leadsIn(site));
  const firstNode = (site: number) => selection.sites.nodesOf(site)[0];
  return table.ranking
    .filter((site) => hits[site] >= least && roles.reach[site] === Reach.own)
    .filter((site) => isUnusual(site) && !table.isRelay(site))
    .sort((a, b) => hits[b] - hits[a] || firstNode(a) - firstNode(b));
}

/** `usual` has the samples to compare `table` with. Without it, each cost is named by the outermost call to it. */
export function leadingSites(table: SiteTable, usual?: SiteTable): LeadingSite[] {
  const { hits, selection } = table;
  const { sites, totals, tally, data } = selection;
  const least = Math.max(FEWEST_HITS, SMALLEST_SHARE * tally.samples);
  const covered = new SampleSet(selection);
  const chosen: LeadingSite[] = [];
  const isNew = (site: number) => covered.gainFrom(site) >= Math.max(least, hits[site] / 2);
  const choose = (site: number) => {
    chosen.push({ site, addedHits: covered.gainFrom(site) });
    covered.add(site);
  };

  const unusual = unusualSites(table, usual, least);
  const betterSiteUnder = (outer: number) =>
    unusual.find(
      (inner) =>
        usual &&
        usual.hits[outer] > 0 &&
        usual.hits[inner] <= INNER_MOST_USUAL_SHARE * usual.hits[outer] &&
        sites.sharedHits(outer, inner, totals) >= INNER_LEAST_SHARE * hits[outer],
    );
  for (let site of unusual) {
    if (!isNew(site)) continue;
    for (let inner = betterSiteUnder(site); inner !== undefined; inner = betterSiteUnder(site)) site = inner;
    if (isNew(site)) choose(site);
  }

  // The remaining time is in code that the usual calls run too, though for less long. Ordinary findings name it.
  for (const { site: found } of findingsOf(table).findings) {
    const site = table.ranking.find(
      (one) =>
        isSamePosition(data.sites[one], found) &&
        data.functions[data.sites[one].function].name === found.function,
    );
    if (site !== undefined && isNew(site)) choose(site);
  }
  return chosen;
}

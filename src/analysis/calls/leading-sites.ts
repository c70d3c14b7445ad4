// The few sites that account for the time of some calls. Findings go to the deepest site that holds a cost; what
// sets a slow call apart is where it left the usual path, which is further out.
import { NONE } from '../../profile/model';
import { findingsOf } from '../findings/findings';
import { Reach, SiteRoles } from '../findings/site-roles';
import { isConditional } from '../select/call-filter';
import type { SiteTable } from '../shares/call-sites';
import { SampleSet } from '../shares/sample-set';
import { trackedFunctionsOf } from './tracked-functions';

export interface LeadingSite {
  readonly site: number;
  /** Its samples that no site chosen before it has. */
  readonly addedHits: number;
}

const SMALLEST_SHARE = 0.05;
const FEWEST_HITS = 2;
/** A site is off the usual path if its share is at least this many times its usual one. */
const UNUSUAL = 4;
/** Fewer usual samples may well miss a site that every call passes. */
const FEWEST_USUAL = 20;
/** A site further in is the real turning if it keeps this much of the time... */
const MOST = 2 / 3;
/** ...and no more than this of the usual samples. */
const FAR_FEWER = 1 / 2;

/** The sites that stand, in every sample of theirs, outside the tracked function or suspended above the work. */
function onlyLeadsIn({ selection }: SiteTable): (site: number) => boolean {
  const { data, tree, totals, sites } = selection;
  const trackedFunctions = trackedFunctionsOf(data);
  const isTracked = Uint8Array.from(data.frames.function, (fn) => Number(trackedFunctions[fn]));
  const isInside = new Uint8Array(tree.frame.length);
  const wrapped = new Float64Array(tree.frame.length + 1);
  for (let node = 0; node < isInside.length; node++) {
    const parent = tree.parent[node];
    isInside[node] = isTracked[tree.frame[node]] | (parent === NONE ? 0 : isInside[parent]);
    wrapped[node + 1] = wrapped[node] + (isInside[node] ? totals[node + 1] - totals[node] : 0);
  }
  return (site) =>
    sites.nodesOf(site).every((node) => {
      const end = tree.end[node];
      const isOutside = !isInside[node] && wrapped[end] - wrapped[node] === totals[end] - totals[node];
      return isOutside || data.frames.awaiting[tree.frame[node]] === 1;
    });
}

/** The user's sites that are heavy here and rare in `usual`: most hits first, and of equals the outermost. */
function unusualSites(table: SiteTable, usual: SiteTable | undefined, least: number): number[] {
  const { hits, selection } = table;
  const roles = SiteRoles.of(table, false);
  const leadsIn = onlyLeadsIn(table);
  const usualSamples = usual?.selection.tally.samples ?? 0;
  // What a conditional capture has of other work may be of no such call.
  const knowsUsualPath = usualSamples >= FEWEST_USUAL && !selection.streams.some(isConditional);
  const isUnusual = (site: number) =>
    hits[site] * usualSamples >= UNUSUAL * (usual?.hits[site] ?? 0) * selection.tally.samples &&
    (knowsUsualPath || !leadsIn(site));
  const firstNode = (site: number) => selection.sites.nodesOf(site)[0];
  return table.ranking
    .filter((site) => hits[site] >= least && roles.reach[site] === Reach.own)
    .filter((site) => isUnusual(site) && !roles.isRelay(site))
    .sort((a, b) => hits[b] - hits[a] || firstNode(a) - firstNode(b));
}

/** `usual` holds the samples to set them against. Without any, each cost is told by the outermost call to it. */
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
  const turningUnder = (outer: number) =>
    unusual.find(
      (inner) =>
        usual &&
        usual.hits[outer] > 0 &&
        usual.hits[inner] <= FAR_FEWER * usual.hits[outer] &&
        sites.sharedHits(outer, inner, totals) >= MOST * hits[outer],
    );
  for (let site of unusual) {
    if (!isNew(site)) continue;
    for (let inner = turningUnder(site); inner !== undefined; inner = turningUnder(site)) site = inner;
    if (isNew(site)) choose(site);
  }

  // What is left runs in the usual calls too, if for less long.
  for (const { site: found } of findingsOf(table).findings) {
    const site = table.ranking.find((one) => {
      const { file, line, column, function: fn } = data.sites[one];
      const isThere = line === found.line && column === found.column && file === found.file;
      return isThere && data.functions[fn].name === found.function;
    });
    if (site !== undefined && isNew(site)) choose(site);
  }
  return chosen;
}

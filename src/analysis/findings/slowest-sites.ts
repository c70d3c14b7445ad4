// Ranks the sites that are worth changing to save time. docs/internals/findings.md states the rules.
import type { SiteTable } from '../shares/call-sites';
import { SampleSet } from '../shares/sample-set';
import { costlyImports } from '../views/loading';
import { CostFinder } from './costs';
import { Loops } from './loops';
import { Reach } from './site-roles';
import { type Suspect, Suspects } from './suspects';

/** From this share, a site or a body is a cost of its own. */
const HEAVY_SHARE = 0.01;
const SMALLEST_SHARE = 0.005;
const FEWEST_HITS = 2;

function hitsAtShare({ selection }: SiteTable, share: number): number {
  return Math.max(FEWEST_HITS, share * selection.tally.samples);
}

export const fewestHitsOfAFinding = (table: SiteTable) => hitsAtShare(table, SMALLEST_SHARE);

/** Takes the suspect that adds the most samples, again and again. One that mostly repeats the others is dropped. */
function* byGain(table: SiteTable, suspects: readonly Suspect[], least: number): Generator<number> {
  const covered = new SampleSet(table.selection);
  const queue = suspects.map((suspect) => ({
    ...suspect,
    gain: suspect.leftOver ?? table.hits[suspect.site],
  }));
  while (queue.length > 0) {
    const best = queue.reduce((a, b) => (b.gain > a.gain ? b : a));
    const gain = Math.min(best.gain, covered.gainFrom(best.site));
    const isWorthIt = gain >= least && gain >= (best.leftOver ?? table.hits[best.site]) / 2;
    // Gains only shrink, so one that is still as large as it was leads all the others.
    if (isWorthIt && gain < best.gain) {
      best.gain = gain;
      continue;
    }
    queue.splice(queue.indexOf(best), 1);
    if (!isWorthIt) continue;
    covered.add(best.site);
    yield best.site;
  }
}

/** Sites that lead in different ways are one suspect. Being a leftover wins, as its callers then go first. */
function distinct(suspects: readonly Suspect[]): Suspect[] {
  const bySite = new Map<number, Suspect>();
  for (const suspect of suspects) {
    const leftOver = bySite.get(suspect.site)?.leftOver ?? Infinity;
    if ((suspect.leftOver ?? Infinity) <= leftOver) bySite.set(suspect.site, suspect);
  }
  return [...bySite.values()];
}

/** Whether one of the `suspects` has most of the samples of another site. */
function mostlyRepeats({ hits, selection }: SiteTable, site: number, suspects: readonly Suspect[]): boolean {
  const half = hits[site] / 2;
  return suspects.some(
    ({ site: other, leftOver }) =>
      other !== site &&
      leftOver === undefined &&
      hits[other] > half &&
      selection.sites.sharedHits(site, other, selection.totals) > half,
  );
}

export interface SlowestSites {
  /** Best first. Each is worked out when it is asked for, and again in each pass. */
  readonly ranked: Iterable<number>;
  /** For each site that stands for a function's many steps, their sites. */
  readonly steps: ReadonlyMap<number, readonly number[] | undefined>;
}

/** `reach` says how readily each site can be changed. */
export function slowestSites(table: SiteTable, reach: Uint8Array): SlowestSites {
  const [heavy, least] = [hitsAtShare(table, HEAVY_SHARE), fewestHitsOfAFinding(table)];
  const loops = new Loops(table, reach, heavy);
  const finder = new CostFinder(table, reach, loops);
  const large = new Suspects(table, reach, finder.at(heavy, { toLoops: true }), loops);
  const small = new Suspects(table, reach, finder.at(least, { toLoops: false }), loops);
  const spread = large.ofSpreadFunctions();
  const imports = costlyImports(table, heavy).filter((site) => reach[site] !== Reach.none);
  const costly = [...large.ofSites(), ...large.ofBodies(), ...imports.map((site) => ({ site }))];
  // The small ones fill the list, and name a cheap function that no loop turned out to answer for.
  const others = [
    ...costly,
    ...[...small.ofSites(), ...small.ofBodies()].filter(({ site }) => !mostlyRepeats(table, site, costly)),
  ];
  const isOther = new Set(others.map(({ site }) => site));
  const suspects = distinct([...spread, ...others]);
  return {
    ranked: { [Symbol.iterator]: () => byGain(table, suspects, least) },
    steps: new Map(spread.filter(({ site }) => !isOther.has(site)).map(({ site, steps }) => [site, steps])),
  };
}

import type { ProfileData } from '../../profile/model';
import type { Interval } from '../../stats/share';
import { signTest, tiedRanks } from '../../stats/ties';
import { ownerOf } from '../select/code-owner';
import type { CallSite, SiteTable } from '../shares/call-sites';
import { type Gain, gainIn } from '../shares/gain';
import { type Leaf, leavesBelow } from '../shares/leaves';
import { SampleSet } from '../shares/sample-set';
import type { StartUp } from '../views/startup';
import { type TypeRow, typeRowsOf } from '../views/types';
import { type UnplacedFunction, unplacedFunctionsOf } from '../views/unplaced';
import { type Advice, Adviser } from './advice';
import { largestAllocators, ownHitsOfSites } from './allocators';
import { functionsBelow, pathTo, type Step } from './finding-context';
import type { Remark } from './remark';
import { remarksOn } from './remarks';
import { Reach, SiteRoles } from './site-roles';
import { type Suspect, Suspects } from './suspects';

export type { Gain } from '../shares/gain';

/** A call site that is worth changing. docs/reports.md describes each key. */
export interface Finding {
  /** From 1. Findings that the samples cannot tell apart share a rank. */
  rank: number;
  site: CallSite;
  /** An interval for its share that holds for all sites at once, and so allows for the luck of ranking high. */
  simultaneousInterval: Interval;
  /** Its samples that no earlier finding has. */
  addedHits: number;
  /** Of removing this finding and all before it. */
  joint: Gain;
  /** The heaviest way to the site, outermost first. */
  path: Step[];
  /** The functions in which its samples end. */
  below: Step[];
  /** What its samples end in that is not JavaScript. */
  leaves: Leaf[];
  /** What the counts suggest. Only in a profile that has them. */
  advice?: Advice[];
  /** This and the rest are only for bytes. Its samples that no other site of the user's below it allocated. */
  ownHits?: number;
  /** The largest types among its samples. */
  types?: TypeRow[];
  /** The functions below it that allocated at no known position. */
  unplaced?: UnplacedFunction[];
}

export interface Findings {
  findings: Finding[];
  remarks: Remark[];
  /**
   * Only for the samples of chosen calls: how many findings, from the first, can be blamed for how long those took.
   * It is fewer than all where the calls mostly waited, or some stood behind other work.
   */
  worthShowing?: number;
  /** Only for a server under load, whose findings are of the time after this. */
  startup?: StartUp;
}

export interface FindingOptions {
  readonly top?: number;
  readonly nodeFrames?: boolean;
}

const DEFAULT_COUNT = 5;
const SMALLEST_SHARE = 0.005;
const FEWEST_HITS = 2;
/** The shares from which a place counts as heavy, in turn. */
const HEAVY_SHARES = [0.01, SMALLEST_SHARE];
/** At this coarser share, parts are joined into one finding, but only if they come down to a few functions. */
const COARSE_SHARE = 0.02;
const MOST_LEAVES = 20;
const MOST_TYPES = 5;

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

function isInProgram({ sites }: ProfileData, site: number): boolean {
  return ownerOf(sites[site].file) === 'program';
}

function hitsAtShare({ selection }: SiteTable, share: number): number {
  return Math.max(FEWEST_HITS, share * selection.tally.samples);
}

function slowestSites(table: SiteTable, roles: SiteRoles): Iterable<number> {
  const finder = new Suspects(table, roles);
  const isNarrow = ({ site }: Suspect) =>
    functionsBelow(table.selection, site).reduce((sum, { hits }) => sum + hits, 0) >= table.hits[site] / 2;
  const suspects = distinct([
    ...finder.heavierThan(hitsAtShare(table, COARSE_SHARE)).filter(isNarrow),
    ...HEAVY_SHARES.flatMap((share) => finder.heavierThan(hitsAtShare(table, share))),
  ]);
  return byGain(table, suspects, hitsAtShare(table, SMALLEST_SHARE));
}

/** The first `count` sites. By default, the program's best follows if those are all in packages. */
function firstSites(data: ProfileData, ranked: Iterable<number>, count: number | undefined): number[] {
  const chosen: number[] = [];
  for (const site of ranked) {
    if (chosen.length < (count ?? DEFAULT_COUNT) || isInProgram(data, site)) chosen.push(site);
    const needsOwn = count === undefined && !chosen.some((one) => isInProgram(data, one));
    if (chosen.length >= (count ?? DEFAULT_COUNT) && !needsOwn) break;
  }
  return chosen;
}

/** The few independent sites most worth changing, and what to know about the run as a whole. */
export function findingsOf(
  table: SiteTable,
  { top, nodeFrames = false }: FindingOptions = {},
  findText?: Parameters<SiteTable['describe']>[1],
): Findings {
  const { selection, hits } = table;
  const { tally, totals, intervals } = selection;
  const roles = SiteRoles.of(table, nodeFrames);
  const ownHits = selection.memoryMetric && ownHitsOfSites(selection, roles);
  const ranked = ownHits
    ? largestAllocators(table, ownHits, hitsAtShare(table, SMALLEST_SHARE))
    : slowestSites(table, roles);
  const sites = firstSites(selection.data, ranked, top);
  const covered = new SampleSet(selection);
  const topsOf = (site: number) => () => selection.sites.nodesOf(site);
  const ranks = tiedRanks(sites, (leader, other) => {
    if (ownHits) return signTest(ownHits[leader], ownHits[other]);
    const shared = selection.sites.sharedHits(leader, other, totals);
    const inflation = Math.max(
      ...[leader, other].map((site) => intervals.inflationOf(hits[site], topsOf(site))),
    );
    return signTest((hits[leader] - shared) / inflation, (hits[other] - shared) / inflation);
  });
  const adviser = Adviser.of(selection);
  let possibleHits = 0;
  const findings = sites.map((site, index): Finding => {
    const addedHits = covered.gainFrom(site);
    covered.add(site);
    possibleHits = Math.min(possibleHits + table.possibleHits[site], tally.samples - covered.hits);
    return {
      rank: ranks[index],
      site: table.describe(site, findText),
      simultaneousInterval: intervals.amongMany(
        table.ranking.length,
        hits[site],
        table.possibleHits[site],
        topsOf(site),
      ),
      addedHits,
      joint: gainIn(selection, covered.hits, possibleHits, () => covered.tops),
      path: pathTo(selection, site, (one) => roles.reach[one] !== Reach.none),
      below: functionsBelow(selection, site),
      leaves: leavesBelow(selection, site).slice(0, MOST_LEAVES),
      ...(adviser && { advice: adviser.on(site) }),
      ...(ownHits && {
        ownHits: ownHits[site],
        types: typeRowsOf(selection, { top: MOST_TYPES }, site),
        unplaced: unplacedFunctionsOf(selection, site),
      }),
    };
  });
  const largest = sites.reduce((most, site) => Math.max(most, hits[site]), 0);
  return { findings, remarks: remarksOn(selection, roles.mainPackage, largest, sites) };
}

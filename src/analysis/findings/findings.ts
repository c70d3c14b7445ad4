import { markedAsCut } from '../../base/cut-lists';
import { NONE, type ProfileData } from '../../profile/model';
import type { Interval } from '../../stats/share';
import { signTest, tiedRanks } from '../../stats/ties';
import { ownerOf } from '../select/code-owner';
import type { CallSite, SiteTable } from '../shares/call-sites';
import type { Gain } from '../shares/gain';
import { type Leaf, leavesBelow } from '../shares/leaves';
import { SampleSet } from '../shares/sample-set';
import type { StartUp } from '../views/startup';
import { type TypeRow, typeRowsOf } from '../views/types';
import { type UnplacedFunction, unplacedFunctionsOf } from '../views/unplaced';
import { type Advice, Adviser } from './advice';
import { largestAllocators, ownHitsOfSites } from './allocators';
import { functionsBelow, pathTo, type Step } from './finding-context';
import { findingsUnder, type InnerSite, innerSites } from './inside';
import { jointGain } from './joint-gain';
import { type LoadedPackage, packagesLoadedBy } from './loaded-packages';
import type { Remark } from './remark';
import { remarksOn } from './remarks';
import { Reach, SiteRoles } from './site-roles';
import { fewestHitsOfAFinding, slowestSites } from './slowest-sites';
import { causeRemarks, type Why, whyAt, withFormatterBuilderFirst } from './why';

export type { Gain } from '../shares/gain';

/** A call site that is worth changing. */
export interface Finding extends Why {
  /** From 1. Findings that the samples cannot tell apart share a rank. */
  rank: number;
  site: CallSite;
  /** An interval for its share that holds for all sites at once, and so allows for the luck of ranking high. */
  simultaneousInterval: Interval;
  /** Its samples that no earlier finding has. */
  addedHits: number;
  /** Of removing this finding and all before it. */
  joint: Gain;
  /** The heaviest way to the site, outermost first, with no function twice. `hits` came all the way from that step. */
  path: Step[];
  /** Up to five functions in which its samples end, each at its hottest position. */
  below: Step[];
  /** Up to 20 things that its samples end in and that are not JavaScript. */
  leaves: Leaf[];
  /** The findings in a call into packages that holds most of the time, or the steps of a function that spreads it. */
  inside?: InnerSite[];
  /** Only for an `import` or `require` that loads packages: up to five. */
  loads?: LoadedPackage[];
  /** What the counts suggest. Only in a profile that has them. */
  advice?: Advice[];
  /** This and the rest are only for bytes. Its samples that no other site of the user's below it allocated. */
  ownHits?: number;
  /** The five largest types among its samples. */
  types?: TypeRow[];
  /** The functions below it that allocated at no known position. */
  unplaced?: UnplacedFunction[];
}

export interface Findings {
  findings: Finding[];
  remarks: Remark[];
  /**
   * How many findings, from the first, can be blamed for how long things took. For chosen calls, it is fewer than all
   * where they mostly waited, or some stood behind other work. Otherwise it is absent, or 0 for a thread that does
   * little but wait for the thread pool.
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
const MOST_LEAVES = 20;
const MOST_TYPES = 5;

function isInProgram({ sites }: ProfileData, site: number): boolean {
  return ownerOf(sites[site].file) === 'program';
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

/** Findings that the samples cannot tell apart get the same rank. */
function ranksOf({ selection, hits }: SiteTable, sites: readonly number[]): number[] {
  const { intervals, totals } = selection;
  return tiedRanks(sites, (leader, other) => {
    const shared = selection.sites.sharedHits(leader, other, totals);
    const inflation = Math.max(
      ...[leader, other].map((site) =>
        intervals.inflationOf(hits[site], () => selection.sites.nodesOf(site)),
      ),
    );
    return signTest((hits[leader] - shared) / inflation, (hits[other] - shared) / inflation);
  });
}

/**
 * The few independent sites most worth changing, and what to know about the run as a whole. They are chosen and put in
 * order by `costs`, which has each site's hits as they count for its gain.
 */
export function findingsOf(
  table: SiteTable,
  { top, nodeFrames = false }: FindingOptions = {},
  findText?: Parameters<SiteTable['describe']>[1],
  costs = table,
): Findings {
  const { selection, hits } = table;
  const { tally, totals, intervals } = selection;
  const roles = SiteRoles.of(table, nodeFrames);
  const ownHits = selection.memoryMetric && ownHitsOfSites(selection, roles);
  const { ranked, steps } = ownHits
    ? { ranked: largestAllocators(table, ownHits, fewestHitsOfAFinding(table)), steps: undefined }
    : slowestSites(costs, roles.reach);
  const sites = withFormatterBuilderFirst(table, firstSites(selection.data, ranked, top));
  const covered = new SampleSet(selection);
  const topsOf = (site: number) => () => selection.sites.nodesOf(site);
  const ranks = ownHits
    ? tiedRanks(sites, (leader, other) => signTest(ownHits[leader], ownHits[other]))
    : ranksOf(costs, sites);
  const adviser = Adviser.of(selection);
  const holdsMainCall = (site: number) =>
    roles.mainCall !== NONE && selection.sites.sharedHits(site, roles.mainCall, totals) > tally.samples / 2;
  const findings = sites.map((site, index): Finding => {
    const addedHits = covered.gainFrom(site);
    covered.add(site);
    const inner = holdsMainCall(site) ? findingsUnder(table, site) : steps?.get(site);
    const loads = packagesLoadedBy(selection, site);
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
      joint: jointGain(table, sites.slice(0, index + 1)),
      path: pathTo(selection, site, (one) => roles.reach[one] !== Reach.none),
      below: functionsBelow(selection, site),
      leaves: leavesBelow(selection, site).slice(0, MOST_LEAVES),
      ...(inner && { inside: innerSites(table, site, inner, top ?? DEFAULT_COUNT, findText) }),
      ...whyAt(selection, site, hits[site], nodeFrames),
      ...(loads.length > 0 && { loads }),
      ...(adviser && { advice: adviser.on(site) }),
      ...(ownHits && {
        ownHits: ownHits[site],
        types: typeRowsOf(selection, { top: MOST_TYPES }, site),
        unplaced: unplacedFunctionsOf(selection, site),
      }),
    };
  });
  const largest = sites.reduce((most, site) => Math.max(most, hits[site]), 0);
  return {
    findings: markedAsCut(findings, () => [...ranked].length),
    remarks: [
      ...remarksOn(selection, roles.mainPackage, largest, sites),
      ...causeRemarks(selection, findings),
    ],
  };
}

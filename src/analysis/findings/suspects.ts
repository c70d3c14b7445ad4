// Chooses the suspects: the sites that could become findings.
//
// A holder that keeps most of its samples is a cost. One that loses them to holders below is only a phase. Each cost is
// followed up the stack, in case a few callers are to blame for it.
import { addTo, groupBy } from '../../base/sums';
import { NONE } from '../../profile/model';
import type { SiteTable } from '../shares/call-sites';
import { type Caller, callersOf, type HitsByNode } from '../shares/callers';
import type { Costs } from './costs';
import type { Loops } from './loops';

export interface Suspect {
  readonly site: number;
  /** For a helper whose main callers are suspects too: the hits that are not theirs. */
  readonly leftOver?: number;
  /** For the call to a function whose time is spread over its steps: their sites, most hits first. */
  readonly steps?: readonly number[];
}

/** A caller with this share of a cost counts as its only caller, and the search goes on above it. */
const SOLE_CALLER_SHARE = 0.85;
/**
 * Callers are blamed for a cost if it is this share of each one's hits, and together they make this share of the cost.
 */
const BLAME_SHARE = 0.6;
/** Two callers are about equal if the smaller has this share of the larger's hits. */
const EQUAL_CALLERS = 2 / 3;
/** A site is a sum of small parts only if it loses under this many times the heavy threshold to holders below. */
const MOST_LOST_HOLDERS = 2;
const LONGEST_CLIMB = 16;

function sumOf(hitsByNode: HitsByNode): number {
  let sum = 0;
  for (const weight of hitsByNode.values()) sum += weight;
  return sum;
}

function joined(parts: readonly (HitsByNode | undefined)[]): HitsByNode {
  const all: HitsByNode = new Map();
  for (const part of parts) part?.forEach((weight, node) => addTo(all, node, weight));
  return all;
}

export class Suspects {
  constructor(
    private readonly table: SiteTable,
    private readonly reach: Uint8Array,
    private readonly costs: Costs,
    private readonly loops: Loops,
  ) {}

  /** The sites that keep most of their samples, or their callers. */
  ofSites(): Suspect[] {
    const { selection, hits } = this.table;
    const { bySite, byBody, direct, heavy } = this.costs;
    // A site whose time is in many light callees can be a suspect as their sum. But it must not have a real cost among
    // its parts, nor be most of the program.
    const isSumOfSmallParts = (all: number, kept: number) =>
      kept >= all / 2 && all - kept < MOST_LOST_HOLDERS * heavy && all <= selection.tally.samples / 2;
    return [...bySite]
      .filter(([site, kept]) => direct[site] >= hits[site] / 2 || isSumOfSmallParts(hits[site], sumOf(kept)))
      .flatMap(([site, kept]) =>
        this.#blame(joined([kept, byBody.get(this.#functionOf(site))]), site, 'site', new Set()),
      );
  }

  /** The calls to functions that are hot in their own statements. Where no call says more, those statements. */
  ofBodies(): Suspect[] {
    const { hits } = this.table;
    return [...this.costs.byBody].flatMap(([fn, hitsByNode]) => {
      const positions = this.#positionsIn(fn, hitsByNode);
      // A site that spends most of its hits in calls is left out, since naming it would blame more than the body.
      const own = this.#firstOnEachLine(
        positions.filter(([site, weight]) => weight >= hits[site] / 2).map(([site]) => site),
      );
      const [[hottest]] = positions;
      if (own.length > 0 && [...hitsByNode.keys()].every((node) => this.loops.isEntryPoint(node)))
        return own.map((site) => ({ site }));
      return this.#blame(hitsByNode, hottest, 'body', new Set()).flatMap((suspect) => {
        if (suspect.site !== hottest) return suspect;
        return suspect.leftOver === undefined
          ? own.map((site) => ({ site }))
          : own.slice(0, 1).map((site) => ({ ...suspect, site }));
      });
    });
  }

  /**
   * The calls, in a loop, to functions whose time is so spread over their steps that none stands out. What a
   * function's anonymous callbacks do counts as its steps too.
   */
  ofSpreadFunctions(): Suspect[] {
    const { loops } = this;
    const { selection, hits } = this.table;
    const { bySite, byBody, direct } = this.costs;
    const functions = new Map<number, { site: number; hitsByNode: HitsByNode; steps: Map<number, number> }>();
    for (const [step, hitsByNode] of bySite) {
      if (direct[step] < hits[step] / 2) continue;
      hitsByNode.forEach((weight, start) => {
        for (let node = start; node !== NONE; node = loops.ownerOfCallback(node)) {
          const site = selection.data.frames.site[selection.tree.frame[node]];
          const fn = this.#functionOf(site);
          let sums = functions.get(fn);
          if (!sums)
            functions.set(fn, (sums = { site, hitsByNode: joined([byBody.get(fn)]), steps: new Map() }));
          addTo(sums.hitsByNode, node, weight);
          addTo(sums.steps, step, weight);
        }
      });
    }
    return [...functions.values()].flatMap(({ site, hitsByNode, steps }) => {
      if (Math.max(...steps.values()) >= (1 - BLAME_SHARE) * sumOf(hitsByNode)) return [];
      const inLoops = new Map([...hitsByNode].filter(([node]) => loops.runs(node) === 'repeatedly'));
      return this.#blame(inLoops, site, 'body', new Set())
        .filter((suspect) => suspect.site !== site)
        .map((suspect) => ({ ...suspect, steps: [...steps.keys()].sort((a, b) => hits[b] - hits[a]) }));
    });
  }

  #functionOf(site: number): number {
    return this.table.selection.data.sites[site].function;
  }

  /** Several positions of one statement would read as the same finding again. */
  #firstOnEachLine(sites: readonly number[]): number[] {
    const byLine = groupBy(sites, (site) => this.table.selection.data.sites[site].line);
    return [...byLine.values()].map(([first]) => first);
  }

  /** The sites at which a body's samples stood, most weight first. */
  #positionsIn(fn: number, hitsByNode: HitsByNode): [site: number, weight: number][] {
    const bySite = new Map<number, number>();
    const { data, tree } = this.table.selection;
    hitsByNode.forEach((weight, node) => {
      const site = data.frames.site[tree.frame[node]];
      if (site !== NONE) addTo(bySite, site, weight);
      else addTo(bySite, this.costs.standIn[fn], 0);
    });
    return [...bySite].sort((a, b) => b[1] - a[1]);
  }

  /**
   * Whether the two largest callers of a cost are better left as one finding. Equal callers would trade places from
   * run to run. Changing a costly line cures them both, and so does changing the one line that they share.
   */
  #areAlike([first, second]: readonly Caller[], holder: 'site' | 'body'): boolean {
    const [a, b] = [first, second].map(({ site }) => this.table.selection.data.sites[site]);
    const areOnOneLine = a.function === b.function && a.line === b.line;
    return second.hits >= EQUAL_CALLERS * first.hits && (holder === 'site' || areOnOneLine);
  }

  /**
   * Follows a cost up the stack, and returns the sites to name for it. That is `named`, unless a few callers are to
   * blame or a caller is easier to change. For a body, the call to the function is preferred to a position inside it.
   * `passed` has the functions climbed through so far, so that a recursion is skipped.
   */
  #blame(hitsByNode: HitsByNode, named: number, holder: 'site' | 'body', passed: Set<number>): Suspect[] {
    const { table, reach } = this;
    const { heavy, direct } = this.costs;
    const canBeBlamed = (site: number) =>
      reach[site] >= reach[named] &&
      !passed.has(this.#functionOf(site)) &&
      !(table.hits[site] >= heavy && table.isRelay(site));
    const suspects: Suspect[] = [];
    let needsCall = holder === 'body' && passed.size === 0;
    for (passed.add(this.#functionOf(named)); passed.size < LONGEST_CLIMB;) {
      const total = sumOf(hitsByNode);
      const guilty = callersOf(table.selection, hitsByNode, canBeBlamed).filter(
        ({ site, hits }) => hits >= heavy && hits + direct[site] >= BLAME_SHARE * table.hits[site],
      );
      const blamed = guilty.reduce((sum, caller) => sum + caller.hits, 0);
      if (guilty.length === 0 || blamed < BLAME_SHARE * total) break;
      const [first] = guilty;
      const isFork = first.hits < SOLE_CALLER_SHARE * total;
      if (isFork && !needsCall && (guilty.length === 1 || this.#areAlike(guilty, holder))) break;
      // The smaller callers beside a sole caller are followed too. They matter if its samples split further up.
      for (const caller of guilty.slice(isFork ? 0 : 1))
        suspects.push(...this.#blame(caller.hitsByNode, caller.site, holder, new Set(passed)));
      if (isFork) return [...suspects, { site: named, leftOver: total - blamed }];
      if (needsCall || reach[first.site] > reach[named]) named = first.site;
      needsCall = false;
      hitsByNode = first.hitsByNode;
      passed.add(this.#functionOf(first.site));
    }
    return [...suspects, { site: named }];
  }
}

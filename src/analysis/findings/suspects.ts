// Chooses the suspects: the sites that could become findings.
//
// A "holder" is a site, or the body of a function. It is "heavy" if its hits reach a given threshold. Each sample goes
// to the deepest heavy holder on its stack. A holder that keeps most of its samples is a cost. One that loses them to
// holders below is only a phase. Each cost is then followed up the stack, in case a few callers are to blame for it.
import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import type { SiteTable } from '../shares/call-sites';
import { callersOf, type HitsByNode } from '../shares/callers';
import type { Selection } from '../shares/selection';
import { Reach, type SiteRoles } from './site-roles';

export interface Suspect {
  readonly site: number;
  /** For a helper whose main callers are suspects too: the hits that are not theirs. */
  readonly leftOver?: number;
}

/** A caller with this share of a cost counts as its only caller, and the search goes on above it. */
const SOLE_CALLER_SHARE = 0.85;
/**
 * Callers are blamed for a cost if it is this share of each one's hits, and together they make this share of the cost.
 */
const BLAME_SHARE = 0.6;
/** A site is a sum of small parts only if it loses under this many times the heavy threshold to holders below. */
const MOST_LOST_HOLDERS = 2;
const LONGEST_CLIMB = 16;
/** Builtins that stand for property access and comparison rather than for a call. */
const OPERATOR =
  /IC(?![a-z])|Equal|(?:Less|Greater)Than|Trampoline|Prologue|^CallFunction|^Call_|RecordWrite/;

function sumOf(hitsByNode: HitsByNode): number {
  let sum = 0;
  for (const weight of hitsByNode.values()) sum += weight;
  return sum;
}

/**
 * The samples in functions' bodies: those in which a function ran its own statements and had called nothing. Operators
 * and garbage collection do not count as calls.
 */
interface BodySamples {
  /** For each node at which such a sample ends, the node of the function. NONE for other nodes. */
  readonly functionNode: Int32Array;
  readonly byFunction: Float64Array;
  /** One site in each function, to use where the function is known but the position is not. */
  readonly standIn: Int32Array;
}

function bodySamples({ data, tree, facts, totals }: Selection): BodySamples {
  const isPartOfBody = data.functions.map(
    ({ kind, name }) => kind === FunctionKind.gc || (kind !== FunctionKind.regexp && OPERATOR.test(name)),
  );
  const functionNode = new Int32Array(tree.frame.length).fill(NONE);
  const byFunction = new Float64Array(data.functions.length);
  const standIn = new Int32Array(data.functions.length).fill(NONE);
  for (let node = 0; node < functionNode.length; node++) {
    const weight = totals[node + 1] - totals[node];
    const entry = facts.leafEntry[node];
    if (weight === 0 || (entry !== NONE && !isPartOfBody[entry])) continue;
    let top = node;
    while (top !== NONE && facts.leafEntry[top] !== NONE) top = tree.parent[top];
    if (top === NONE) continue;
    const fn = data.frames.function[tree.frame[top]];
    functionNode[node] = top;
    byFunction[fn] += weight;
    if (facts.selfSite[top] !== NONE) standIn[fn] = facts.selfSite[top];
  }
  return { functionNode, byFunction, standIn };
}

export class Suspects {
  readonly #bodies: BodySamples;
  readonly #siteOfNode: Int32Array;

  constructor(
    private readonly table: SiteTable,
    private readonly roles: SiteRoles,
  ) {
    const { data, tree } = table.selection;
    this.#bodies = bodySamples(table.selection);
    this.#siteOfNode = tree.frame.map((frame) => data.frames.site[frame]);
  }

  /** The suspects when a holder counts as heavy from this many hits. */
  heavierThan(heavy: number): Suspect[] {
    const { selection, hits } = this.table;
    const { bySite, byBody, direct } = this.#deepestHolders(heavy);
    // A site whose time is in many light callees can be a suspect as their sum. But it must not have a real cost among
    // its parts, nor be most of the program.
    const isSumOfSmallParts = (all: number, kept: number) =>
      kept >= all / 2 && all - kept < MOST_LOST_HOLDERS * heavy && all <= selection.tally.samples / 2;
    const ofSites = [...bySite]
      .filter(
        ([site, hitsByNode]) =>
          direct[site] >= hits[site] / 2 || isSumOfSmallParts(hits[site], sumOf(hitsByNode)),
      )
      .flatMap(([site, hitsByNode]) => {
        const both = new Map(hitsByNode);
        byBody.get(selection.data.sites[site].function)?.forEach((weight, node) => addTo(both, node, weight));
        return this.#blame(both, site, heavy, false, new Set());
      });
    const ofBodies = [...byBody.values()].flatMap((hitsByNode) => {
      const positions = this.#positionsIn(hitsByNode);
      // A site that spends most of its hits in calls is left out, since naming it would blame more than the body.
      const own = positions.filter(([site, weight]) => weight >= hits[site] / 2).map(([site]) => site);
      const [[hottest]] = positions;
      return this.#blame(hitsByNode, hottest, heavy, true, new Set()).flatMap((suspect) => {
        if (suspect.site !== hottest) return suspect;
        return suspect.leftOver === undefined
          ? own.map((site) => ({ site }))
          : own.slice(0, 1).map((site) => ({ ...suspect, site }));
      });
    });
    return [...ofSites, ...ofBodies];
  }

  /**
   * Gives each sample to the deepest heavy holder on its stack. A body is one holder because its samples are spread too
   * thinly over its statements for any of them to be heavy. `direct` has each site's hits at `isDirect` nodes.
   */
  #deepestHolders(heavy: number): {
    bySite: Map<number, HitsByNode>;
    byBody: Map<number, HitsByNode>;
    direct: Float64Array;
  } {
    const { selection, hits } = this.table;
    const { data, tree, totals } = selection;
    const { reach } = this.roles;
    const isHeavy = reach.map((level, site) =>
      Number(level !== Reach.none && hits[site] >= heavy && !this.roles.isRelay(site)),
    );
    const [bySite, byBody] = [new Map<number, HitsByNode>(), new Map<number, HitsByNode>()];
    const give = (holders: Map<number, HitsByNode>, key: number, node: number, weight: number) => {
      if (!holders.has(key)) holders.set(key, new Map());
      addTo(holders.get(key) as HitsByNode, node, weight);
    };
    const deepest = new Int32Array(tree.frame.length);
    /**
     * 1 for a node inside a library that a heavy site of the user's called. That site gets all of the library's time.
     */
    const isCovered = new Uint8Array(tree.frame.length);
    /** 1 for a node with no site between it and its deepest heavy site that the user could change as readily. */
    const isDirect = new Uint8Array(tree.frame.length);
    const direct = new Float64Array(hits.length);
    const siteAt = this.#siteOfNode;
    for (let node = 0; node < deepest.length; node++) {
      const parent = tree.parent[node];
      const site = siteAt[node];
      const isOwn = site !== NONE && reach[site] === Reach.own;
      isCovered[node] = isOwn ? isHeavy[site] : parent === NONE ? 0 : isCovered[parent];
      const above = parent === NONE ? NONE : deepest[parent];
      if (site !== NONE && isHeavy[site] && (isOwn || !isCovered[node])) deepest[node] = node;
      // A library's site does not get the time of the user's code that it calls back.
      else if (isOwn && above !== NONE && reach[siteAt[above]] !== Reach.own) deepest[node] = NONE;
      else deepest[node] = above;

      const weight = totals[node + 1] - totals[node];
      if (deepest[node] === node) isDirect[node] = 1;
      else if (deepest[node] !== NONE && isDirect[parent])
        isDirect[node] = Number(site === NONE || reach[site] < reach[siteAt[deepest[node]]]);
      if (weight === 0) continue;
      const top = this.#bodies.functionNode[node];
      if (top !== NONE) {
        const fn = data.frames.function[tree.frame[top]];
        const standIn = this.#bodies.standIn[fn];
        const level = standIn === NONE ? Reach.none : reach[standIn];
        if (
          this.#bodies.byFunction[fn] >= heavy &&
          (level === Reach.own || (level === Reach.library && !isCovered[top]))
        ) {
          give(byBody, fn, top, weight);
          continue;
        }
      }
      if (deepest[node] === NONE) continue;
      give(bySite, siteAt[deepest[node]], deepest[node], weight);
      if (isDirect[node]) direct[siteAt[deepest[node]]] += weight;
    }
    return { bySite, byBody, direct };
  }

  /** The sites at which a body's samples stood, most weight first. */
  #positionsIn(hitsByNode: HitsByNode): [site: number, weight: number][] {
    const bySite = new Map<number, number>();
    const { data, tree } = this.table.selection;
    hitsByNode.forEach((weight, node) => {
      const site = this.#siteOfNode[node];
      if (site !== NONE) addTo(bySite, site, weight);
      else addTo(bySite, this.#bodies.standIn[data.frames.function[tree.frame[node]]], 0);
    });
    return [...bySite].sort((a, b) => b[1] - a[1]);
  }

  /**
   * Follows a cost up the stack, and returns the sites to name for it. That is `named`, unless a few callers are to
   * blame or a caller is easier to change. For a body, the call to the function is preferred to a position inside it.
   * `passed` has the functions climbed through so far, so that a recursion is skipped.
   */
  #blame(
    hitsByNode: HitsByNode,
    named: number,
    heavy: number,
    isBody: boolean,
    passed: Set<number>,
  ): Suspect[] {
    const { selection, hits } = this.table;
    const { reach } = this.roles;
    const functionOf = (site: number) => selection.data.sites[site].function;
    const canBeBlamed = (site: number) =>
      reach[site] >= reach[named] &&
      !passed.has(functionOf(site)) &&
      !(hits[site] >= heavy && this.roles.isRelay(site));
    const suspects: Suspect[] = [];
    for (passed.add(functionOf(named)); passed.size < LONGEST_CLIMB;) {
      const total = sumOf(hitsByNode);
      const guilty = callersOf(selection, hitsByNode, canBeBlamed).filter(
        (caller) => caller.hits >= heavy && caller.hits >= BLAME_SHARE * hits[caller.site],
      );
      const blamed = guilty.reduce((sum, caller) => sum + caller.hits, 0);
      if (blamed < BLAME_SHARE * total) break;
      const [first] = guilty;
      const isFork = first.hits < SOLE_CALLER_SHARE * total;
      if (isFork && guilty.length === 1 && !isBody) break;
      // The smaller callers beside a sole caller are followed too. They matter if its samples split further up.
      for (const caller of guilty.slice(isFork ? 0 : 1))
        suspects.push(...this.#blame(caller.hitsByNode, caller.site, heavy, false, new Set(passed)));
      if (isFork) return [...suspects, { site: named, leftOver: total - blamed }];
      if (isBody || reach[first.site] > reach[named]) named = first.site;
      isBody = false;
      hitsByNode = first.hitsByNode;
      passed.add(functionOf(first.site));
    }
    return [...suspects, { site: named }];
  }
}

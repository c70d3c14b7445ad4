// Which sites could be findings. Each sample goes to the deepest heavy place on its stack. A place that keeps
// most of its samples is one cost; one that loses them to places below is only a phase. Each cost is then
// followed up the stack, in case a few callers are to blame for it.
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

/** One caller with this share of a cost is merely the way to it. */
const SOLE_CALLER = 0.85;
/** Callers answer for a cost if it is this much of each of them, and together they are this much of it. */
const MOSTLY = 0.6;
const FEW_PLACES = 2;
const LONGEST_CLIMB = 16;
/** Builtins that stand for property access and comparison rather than for a call. */
const OPERATOR =
  /IC(?![a-z])|Equal|(?:Less|Greater)Than|Trampoline|Prologue|^CallFunction|^Call_|RecordWrite/;

function sumOf(front: HitsByNode): number {
  let sum = 0;
  for (const weight of front.values()) sum += weight;
  return sum;
}

/** The samples in which a function ran its own statements, and had called nothing. */
interface PlainSamples {
  /** For the node at which such a sample ends, the function's node. */
  readonly from: Int32Array;
  readonly byFunction: Float64Array;
  /** One of each function's positions, which stands in where only the function is known. */
  readonly standIn: Int32Array;
}

function plainSamples({ data, tree, facts, totals }: Selection): PlainSamples {
  const isPlain = data.functions.map(
    ({ kind, name }) => kind === FunctionKind.gc || (kind !== FunctionKind.regexp && OPERATOR.test(name)),
  );
  const from = new Int32Array(tree.frame.length).fill(NONE);
  const byFunction = new Float64Array(data.functions.length);
  const standIn = new Int32Array(data.functions.length).fill(NONE);
  for (let node = 0; node < from.length; node++) {
    const weight = totals[node + 1] - totals[node];
    const entry = facts.leafEntry[node];
    if (weight === 0 || (entry !== NONE && !isPlain[entry])) continue;
    let top = node;
    while (top !== NONE && facts.leafEntry[top] !== NONE) top = tree.parent[top];
    if (top === NONE) continue;
    const fn = data.frames.function[tree.frame[top]];
    from[node] = top;
    byFunction[fn] += weight;
    if (facts.selfSite[top] !== NONE) standIn[fn] = facts.selfSite[top];
  }
  return { from, byFunction, standIn };
}

export class Suspects {
  readonly #plain: PlainSamples;
  readonly #siteOfNode: Int32Array;

  constructor(
    private readonly table: SiteTable,
    private readonly roles: SiteRoles,
  ) {
    const { data, tree } = table.selection;
    this.#plain = plainSamples(table.selection);
    this.#siteOfNode = tree.frame.map((frame) => data.frames.site[frame]);
  }

  /** The suspects when a place counts as heavy from this many hits. */
  heavierThan(heavy: number): Suspect[] {
    const { selection, hits } = this.table;
    const { bySite, byBody, direct } = this.#deepestPlaces(heavy);
    // Such a sum must not hide a real cost among its parts, nor be most of the program.
    const isSumOfSmallParts = (all: number, kept: number) =>
      kept >= all / 2 && all - kept < FEW_PLACES * heavy && all <= selection.tally.samples / 2;
    const ofSites = [...bySite]
      .filter(
        ([site, front]) => direct[site] >= hits[site] / 2 || isSumOfSmallParts(hits[site], sumOf(front)),
      )
      .flatMap(([site, front]) => {
        const both = new Map(front);
        byBody.get(selection.data.sites[site].function)?.forEach((weight, node) => addTo(both, node, weight));
        return this.#blame(both, site, heavy, false, new Set());
      });
    const ofBodies = [...byBody.values()].flatMap((front) => {
      const positions = this.#positionsIn(front);
      // A position that is also a call stands for all that it calls, which is no part of the body.
      const own = positions.filter(([site, weight]) => weight >= hits[site] / 2).map(([site]) => site);
      const [[hottest]] = positions;
      return this.#blame(front, hottest, heavy, true, new Set()).flatMap((suspect) => {
        if (suspect.site !== hottest) return suspect;
        return suspect.leftOver === undefined
          ? own.map((site) => ({ site }))
          : own.slice(0, 1).map((site) => ({ ...suspect, site }));
      });
    });
    return [...ofSites, ...ofBodies];
  }

  /** A place is a site, or the body of a function: its statements share their samples too finely to stand alone. */
  #deepestPlaces(heavy: number): {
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
    const give = (places: Map<number, HitsByNode>, key: number, node: number, weight: number) => {
      if (!places.has(key)) places.set(key, new Map());
      addTo(places.get(key) as HitsByNode, node, weight);
    };
    const deepest = new Int32Array(tree.frame.length);
    /** Inside a library that a heavy site of the user's has called. That site answers for all of it. */
    const isCovered = new Uint8Array(tree.frame.length);
    /** Under the deepest heavy site with nothing between that the user could as readily change. */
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
      // A library does not answer for the user's code that it calls.
      else if (isOwn && above !== NONE && reach[siteAt[above]] !== Reach.own) deepest[node] = NONE;
      else deepest[node] = above;

      const weight = totals[node + 1] - totals[node];
      if (deepest[node] === node) isDirect[node] = 1;
      else if (deepest[node] !== NONE && isDirect[parent])
        isDirect[node] = Number(site === NONE || reach[site] < reach[siteAt[deepest[node]]]);
      if (weight === 0) continue;
      const top = this.#plain.from[node];
      if (top !== NONE) {
        const fn = data.frames.function[tree.frame[top]];
        const standIn = this.#plain.standIn[fn];
        const level = standIn === NONE ? Reach.none : reach[standIn];
        if (
          this.#plain.byFunction[fn] >= heavy &&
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

  /** Most weight first. */
  #positionsIn(front: HitsByNode): [site: number, weight: number][] {
    const bySite = new Map<number, number>();
    const { data, tree } = this.table.selection;
    front.forEach((weight, node) => {
      const site = this.#siteOfNode[node];
      if (site !== NONE) addTo(bySite, site, weight);
      else addTo(bySite, this.#plain.standIn[data.frames.function[tree.frame[node]]], 0);
    });
    return [...bySite].sort((a, b) => b[1] - a[1]);
  }

  /** `answer` stands for the cost unless callers do better. A body would rather be told by the call to it. */
  #blame(front: HitsByNode, answer: number, heavy: number, isBody: boolean, passed: Set<number>): Suspect[] {
    const { selection, hits } = this.table;
    const { reach } = this.roles;
    const functionOf = (site: number) => selection.data.sites[site].function;
    const counts = (site: number) =>
      reach[site] >= reach[answer] &&
      !passed.has(functionOf(site)) &&
      !(hits[site] >= heavy && this.roles.isRelay(site));
    const suspects: Suspect[] = [];
    for (passed.add(functionOf(answer)); passed.size < LONGEST_CLIMB;) {
      const total = sumOf(front);
      const guilty = callersOf(selection, front, counts).filter(
        (caller) => caller.hits >= heavy && caller.hits >= MOSTLY * hits[caller.site],
      );
      const blamed = guilty.reduce((sum, caller) => sum + caller.hits, 0);
      if (blamed < MOSTLY * total) break;
      const [first] = guilty;
      const isFork = first.hits < SOLE_CALLER * total;
      if (isFork && guilty.length === 1 && !isBody) break;
      // Lesser callers beside a sole one matter if that one's samples are split further up.
      for (const caller of guilty.slice(isFork ? 0 : 1))
        suspects.push(...this.#blame(caller.front, caller.site, heavy, false, new Set(passed)));
      if (isFork) return [...suspects, { site: answer, leftOver: total - blamed }];
      if (isBody || reach[first.site] > reach[answer]) answer = first.site;
      isBody = false;
      front = first.front;
      passed.add(functionOf(first.site));
    }
    return [...suspects, { site: answer }];
  }
}

// Gives each sample to one holder: a site, or the body of a function.
//
// A holder is "heavy" if its hits reach a threshold, and a sample goes to the deepest heavy holder on its stack. A body
// is one holder because its samples are spread over its statements by chance.
import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import type { SiteTable } from '../shares/call-sites';
import type { HitsByNode } from '../shares/callers';
import type { Loops } from './loops';
import { Reach } from './site-roles';
import { Work, workOf } from './work-kinds';

export class Costs {
  readonly bySite = new Map<number, HitsByNode>();
  /** By function. */
  readonly byBody = new Map<number, HitsByNode>();
  /** Each site's samples with no site below it that the user could change as readily. */
  readonly direct: Float64Array;

  /** `standIn` has one site in each function, to use where the function is known but the position is not. */
  constructor(
    readonly heavy: number,
    readonly standIn: Int32Array,
    siteCount: number,
  ) {
    this.direct = new Float64Array(siteCount);
  }

  addToSite(site: number, node: number, weight: number, isDirect: boolean): void {
    add(this.bySite, site, node, weight);
    if (isDirect) this.direct[site] += weight;
  }

  addToBody(fn: number, node: number, weight: number): void {
    add(this.byBody, fn, node, weight);
  }
}

function add(holders: Map<number, HitsByNode>, key: number, node: number, weight: number): void {
  let hitsByNode = holders.get(key);
  if (!hitsByNode) holders.set(key, (hitsByNode = new Map<number, number>()));
  addTo(hitsByNode, node, weight);
}

export class CostFinder {
  readonly #standIn: Int32Array;
  /** For each of the selection's `ends` that does less than a `Work.call`, the node of their function. Otherwise NONE. */
  readonly #functionNode: Int32Array;
  readonly #work: Uint8Array;
  readonly #bodyHits: Float64Array;

  constructor(
    private readonly table: SiteTable,
    private readonly reach: Uint8Array,
    private readonly loops: Loops,
  ) {
    const { data, tree, facts, totals, ends } = table.selection;
    const workIn = Uint8Array.from(data.functions, workOf);
    this.#work = new Uint8Array(ends.length);
    this.#functionNode = new Int32Array(ends.length).fill(NONE);
    this.#bodyHits = new Float64Array(data.functions.length);
    this.#standIn = new Int32Array(data.functions.length).fill(NONE);
    for (let end = 0; end < ends.length; end++) {
      const node = ends[end];
      const weight = totals[node + 1] - totals[node];
      const work = (this.#work[end] =
        facts.leafEntry[node] === NONE ? Work.statement : workIn[facts.leafEntry[node]]);
      if (work === Work.call) continue;
      let top = node;
      while (top !== NONE && facts.leafEntry[top] !== NONE) top = tree.parent[top];
      // The time of an inlined `find`, or of a hidden frame, looks like a statement's but is a call's.
      if (top === NONE || loops.iterates(top) || data.callsHidden?.[tree.frame[top]]) continue;
      if (node === top && data.sites[facts.selfSite[top]]?.inference?.hidesCall) continue;
      const fn = data.frames.function[tree.frame[top]];
      this.#functionNode[end] = top;
      if (work !== Work.smallCall) this.#bodyHits[fn] += weight;
      if (facts.selfSite[top] !== NONE) this.#standIn[fn] = facts.selfSite[top];
    }
  }

  /** The costs when a holder is heavy from this many hits. With `toLoops`, a cheap function's go to its loop. */
  at(heavy: number, { toLoops }: { toLoops: boolean }): Costs {
    const { table, reach, loops } = this;
    const standIn = this.#standIn;
    const { data, tree, totals, ends } = table.selection;
    const costs = new Costs(heavy, standIn, reach.length);
    const siteAt = (node: number) => data.frames.site[tree.frame[node]];
    const functionAt = (node: number) => data.frames.function[tree.frame[node]];
    const { deepest, isCovered, isDirect } = this.#deepestSites(heavy);
    for (let end = 0; end < ends.length; end++) {
      const node = ends[end];
      const weight = totals[node + 1] - totals[node];
      const top = this.#functionNode[end];
      const fn = top === NONE ? NONE : functionAt(top);
      const level = fn === NONE || standIn[fn] === NONE ? Reach.none : reach[standIn[fn]];
      if (level === Reach.own || (level === Reach.library && !isCovered[top])) {
        const work = this.#work[end];
        const isHeavyBody = work !== Work.smallCall && this.#bodyHits[fn] >= heavy;
        // In a function with a name, a slow access or a call is more likely to be the cost itself.
        const isCheap = (isHeavyBody && work === Work.statement) || loops.isAnonymous(top);
        const loop = toLoops && isCheap ? loops.above(top, level) : undefined;
        if (loop?.isCall) costs.addToSite(siteAt(loop.node), loop.node, weight, true);
        else if (loop) costs.addToBody(functionAt(loop.node), loop.node, weight);
        else if (isHeavyBody) costs.addToBody(fn, top, weight);
        if (loop || isHeavyBody) continue;
      }
      if (deepest[node] !== NONE)
        costs.addToSite(siteAt(deepest[node]), deepest[node], weight, isDirect[node] === 1);
    }
    return costs;
  }

  /** For each node, the node of the deepest heavy site on its stack. */
  #deepestSites(heavy: number): { deepest: Int32Array; isCovered: Uint8Array; isDirect: Uint8Array } {
    const { table, reach } = this;
    const { data, tree } = table.selection;
    const siteAt = (node: number) => data.frames.site[tree.frame[node]];
    const isHeavy = reach.map((level, site) =>
      Number(level !== Reach.none && table.hits[site] >= heavy && !table.isRelay(site)),
    );
    const deepest = new Int32Array(tree.frame.length);
    /** 1 inside a library that a heavy site of the user's called. That site gets all of the library's time. */
    const isCovered = new Uint8Array(tree.frame.length);
    /** 1 for a node with no site between it and its deepest heavy site that the user could change as readily. */
    const isDirect = new Uint8Array(tree.frame.length);
    for (let node = 0; node < deepest.length; node++) {
      const parent = tree.parent[node];
      const site = siteAt(node);
      const isOwn = site !== NONE && reach[site] === Reach.own;
      isCovered[node] = isOwn ? isHeavy[site] : parent === NONE ? 0 : isCovered[parent];
      const above = parent === NONE ? NONE : deepest[parent];
      if (site !== NONE && isHeavy[site] && (isOwn || !isCovered[node])) deepest[node] = node;
      // A library's site does not get the time of the user's code that it calls back.
      else if (isOwn && above !== NONE && reach[siteAt(above)] !== Reach.own) deepest[node] = NONE;
      else deepest[node] = above;

      if (deepest[node] === node) isDirect[node] = 1;
      else if (deepest[node] !== NONE && isDirect[parent])
        isDirect[node] = Number(site === NONE || reach[site] < reach[siteAt(deepest[node])]);
    }
    return { deepest, isCovered, isDirect };
  }
}

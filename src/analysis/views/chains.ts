import { NONE } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { type CodeOwner, ownerOf } from '../select/code-owner';
import type { SiteTable } from '../shares/call-sites';
import { Occurrences } from '../shares/occurrences';

/** Sites that share their samples, told by one of them. */
export interface Chain {
  readonly site: number;
  /** Outermost first. */
  readonly callers: readonly number[];
  readonly callees: readonly number[];
  /** How many other sites of the same recursion this row stands for; null if it is not recursive. */
  readonly recursion: number | null;
}

/** A caller is only the way to a callee that has this much of its samples... */
const MOST = 0.9;
/** ...and hardly any from elsewhere. A helper with a second caller keeps a row apart from both. */
const NEARLY_ALL = 0.98;
/** A site is recursive if it is on the stack twice in this share of its samples. */
const OFTEN = 0.25;
const OWNER_RANK: Record<CodeOwner, number> = { program: 2, package: 1, node: 0 };

function largest(sums: ReadonlyMap<number, number>): number {
  return [...sums.values()].reduce((most, sum) => Math.max(most, sum), 0);
}

/** Picks the rows of a ranking that people can read: each says something that those above it do not. */
export class ChainFolder {
  readonly #hits: Float64Array;
  readonly #ranking: readonly number[];
  readonly #repeatedHits: Float64Array;
  readonly #depths: Int32Array;
  readonly #isFolded: Uint8Array;

  constructor(
    private readonly table: SiteTable,
    showsNode: boolean,
  ) {
    const { data, tree, totals } = table.selection;
    this.#hits = table.hits;
    this.#ranking = table.ranking.filter((site) => showsNode || ownerOf(data.sites[site].file) !== 'node');
    this.#repeatedHits = new Occurrences(tree, data.frames.site, data.sites.length, 1).hits(totals);
    this.#isFolded = new Uint8Array(data.sites.length);
    const depths = (this.#depths = new Int32Array(tree.parent.length));
    tree.parent.forEach((parent, node) => (depths[node] = parent === NONE ? 0 : depths[parent] + 1));
  }

  /** The heaviest chains, most hits first. */
  top(count: number, isWanted: (site: number) => boolean = () => true): Chain[] {
    const chains: Chain[] = [];
    for (const [rank, leader] of this.#ranking.entries()) {
      // A chain is told by a site with no more hits than its leader, so no later one can get in.
      if (chains.length >= count && this.#hits[leader] <= this.#hits[chains[count - 1].site]) break;
      if (this.#isFolded[leader] || !isWanted(leader) || this.#isRelay(leader)) continue;
      const chain = this.#fold(rank);
      chains.splice(
        chains.findLastIndex(({ site }) => this.#hits[site] >= this.#hits[chain.site]) + 1,
        0,
        chain,
      );
    }
    return chains.slice(0, count);
  }

  #fold(rank: number): Chain {
    const leader = this.#ranking[rank];
    const near: { site: number; depth: number }[] = [];
    for (let index = rank; index < this.#ranking.length; index++) {
      const site = this.#ranking[index];
      if (this.#hits[site] < MOST * MOST * this.#hits[leader]) break;
      if (!this.#isFolded[site] && this.#shared(leader, site) > 0)
        near.push({ site, depth: this.#depth(site) });
    }
    const path = near.sort((a, b) => a.depth - b.depth).map(({ site }) => site);

    const leaderAt = path.indexOf(leader);
    const site = path
      .filter((other, index) =>
        index < leaderAt ? this.#leadsTo(other, leader) : this.#leadsTo(leader, other),
      )
      .reduce((best, deeper) => (this.#merit(deeper) >= this.#merit(best) ? deeper : best));
    const callers = path.slice(0, path.indexOf(site)).filter((caller) => this.#leadsTo(caller, site));
    const callees = path.slice(path.indexOf(site) + 1).filter((callee) => this.#leadsTo(site, callee));
    const members = [...callers, site, ...callees];
    for (const member of members) this.#isFolded[member] = 1;
    const recursive = this.#isRecursive(site) ? site : members.find((member) => this.#isRecursive(member));
    const inRecursion = recursive === undefined ? 0 : this.#foldRecursion(recursive);
    return { site, callers, callees, recursion: recursive === site || inRecursion > 0 ? inRecursion : null };
  }

  /** The best site to tell a chain by is in the user's own code, and is the way into any recursion. */
  #merit(site: number): number {
    const owner = ownerOf(this.table.selection.data.sites[site].file);
    return this.#isRelay(site) ? -1 : 2 * OWNER_RANK[owner] + (this.#isRecursive(site) ? 0 : 1);
  }

  #leadsTo(caller: number, callee: number): boolean {
    const shared = this.#shared(caller, callee);
    return shared >= MOST * this.#hits[caller] && shared >= NEARLY_ALL * this.#hits[callee];
  }

  /**
   * Whether a site only calls what its callers hand it, as `callback(item)` does in a `forEach`: it calls several
   * functions, but its caller tells which. Its total then sums unrelated work, which the callers' rows tell apart.
   */
  #isRelay(site: number): boolean {
    const { data, tree, sites, totals } = this.table.selection;
    const byCaller = new Map<number, Map<number, number>>();
    const byCallee = new Map<number, number>();
    for (const node of sites.nodesOf(site)) {
      const caller = tree.parent[node] === NONE ? NONE : tree.frame[tree.parent[node]];
      const callees = byCaller.get(caller) ?? new Map<number, number>();
      byCaller.set(caller, callees);
      for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
        const callee = data.frames.function[tree.frame[child]];
        if (data.functions[callee].kind !== FunctionKind.javascript) continue;
        const hits = totals[tree.end[child]] - totals[child];
        for (const sums of [callees, byCallee]) sums.set(callee, (sums.get(callee) ?? 0) + hits);
      }
    }
    const toldByCaller = [...byCaller.values()].reduce((sum, callees) => sum + largest(callees), 0);
    return toldByCaller >= MOST * this.#hits[site] && largest(byCallee) < MOST * toldByCaller;
  }

  #isRecursive(site: number): boolean {
    return this.#repeatedHits[site] >= OFTEN * this.#hits[site];
  }

  /** Folds the recursive sites that stand between two calls of `site`, and returns how many there were. */
  #foldRecursion(site: number): number {
    const { data, tree, sites } = this.table.selection;
    const isBetween = new Uint8Array(tree.frame.length);
    let folded = 0;
    for (const top of sites.nodesOf(site)) {
      for (let inner = top + 1; inner < tree.end[top]; inner++) {
        if (data.frames.site[tree.frame[inner]] !== site) continue;
        for (let node = inner; node !== top && !isBetween[node]; node = tree.parent[node]) {
          isBetween[node] = 1;
          const other = data.frames.site[tree.frame[node]];
          if (other === NONE || this.#isFolded[other] || !this.#isRecursive(other)) continue;
          this.#isFolded[other] = 1;
          folded++;
        }
      }
    }
    return folded;
  }

  #shared(a: number, b: number): number {
    const { sites, totals } = this.table.selection;
    return sites.sharedHits(a, b, totals);
  }

  /** The mean depth at which a site first occurs. It orders sites that share their samples. */
  #depth(site: number): number {
    const { sites, tree, totals } = this.table.selection;
    let sum = 0;
    for (const node of sites.nodesOf(site))
      sum += this.#depths[node] * (totals[tree.end[node]] - totals[node]);
    return sum / this.#hits[site];
  }
}

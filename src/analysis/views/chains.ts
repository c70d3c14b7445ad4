// Folds sites that hold nearly the same samples into one row, for a report's list of large sites.
import { NONE } from '../../profile/model';
import { OWNER_RANK, ownerOf, ownerRanksOf } from '../select/code-owner';
import type { SiteTable } from '../shares/call-sites';

/** Sites that hold nearly the same samples. `site` is the one that the row shows. */
export interface Chain {
  readonly site: number;
  /** Outermost first. */
  readonly callers: readonly number[];
  readonly callees: readonly number[];
  /** How many other sites of the same recursion this row stands for; null if it is not recursive. */
  readonly recursion: number | null;
}

/** A caller and a callee are in one chain if their common samples are this share of the caller's. */
const CALLER_SHARE = 0.9;
/** They must also be this share of the callee's. So a helper with a second caller keeps a row of its own. */
const CALLEE_SHARE = 0.98;
/** A site is recursive if it is on the stack twice in this share of its samples. */
const RECURSIVE_SHARE = 0.25;

/** Shortens a ranking of sites, so that each row says something that the rows above it do not. */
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
    const { data, siteHits } = table.selection;
    this.#hits = table.hits;
    const ownerRanks = ownerRanksOf(data.sites);
    this.#ranking = table.ranking.filter((site) => showsNode || ownerRanks[site] !== OWNER_RANK.node);
    this.#repeatedHits = siteHits.repeatedHits;
    this.#isFolded = new Uint8Array(data.sites.length);
    this.#depths = depthsOf(table.selection.tree.parent);
  }

  /** The heaviest chains, most hits first. */
  top(count: number, isWanted: (site: number) => boolean = () => true): Chain[] {
    const chains: Chain[] = [];
    for (const [rank, leader] of this.#ranking.entries()) {
      // The site that a chain shows has no more hits than its leader, so no later chain can make the list.
      if (chains.length >= count && this.#hits[leader] <= this.#hits[chains[count - 1].site]) break;
      if (this.#isFolded[leader] || !isWanted(leader) || this.table.isRelay(leader)) continue;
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
      if (this.#hits[site] < CALLER_SHARE * CALLER_SHARE * this.#hits[leader]) break;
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

  /** How well a site would represent its chain. The user's own code is best, and then a site that is not recursive. */
  #merit(site: number): number {
    const owner = ownerOf(this.table.selection.data.sites[site].file);
    return this.table.isRelay(site) ? -1 : 2 * OWNER_RANK[owner] + (this.#isRecursive(site) ? 0 : 1);
  }

  #leadsTo(caller: number, callee: number): boolean {
    const shared = this.#shared(caller, callee);
    return shared >= CALLER_SHARE * this.#hits[caller] && shared >= CALLEE_SHARE * this.#hits[callee];
  }

  #isRecursive(site: number): boolean {
    return this.#repeatedHits[site] >= RECURSIVE_SHARE * this.#hits[site];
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

function depthsOf(parent: Int32Array): Int32Array {
  const depths = new Int32Array(parent.length);
  for (let node = 0; node < parent.length; node++)
    depths[node] = parent[node] === NONE ? 0 : depths[parent[node]] + 1;
  return depths;
}

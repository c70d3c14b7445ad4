// When one call slows down, so does every caller above it. This finds the sites at which changes begin.
import { NONE } from '../../profile/model';
import { type Counts, type RatioTest, sum } from '../../stats/ratio';
import { OWNER_RANK, ownerOf } from '../select/code-owner';
import { countsOf, type MatchedSite, msPerUnit, Remainder, type Run, type Sides } from './runs';

export interface Cause {
  readonly matched: MatchedSite;
  /** Sites above it with nearly the same samples, outermost first. The change may as well begin at them. */
  readonly callers: readonly MatchedSite[];
  /** The cause itself, and the changed sites that it accounts for. */
  readonly explains: readonly MatchedSite[];
}

/** Two sites are in one chain if each has this share of the other's samples. */
const CHAIN_SHARE = 0.9;
/** A site is accounted for once the causes hold this share of its change, if the rest could be noise. */
const EXPLAINED_SHARE = 0.2;
/** The rest could be noise if its p-value is above this. */
const NOISE_P_VALUE = 0.01;
/** A site is also accounted for once no more than this share of its change is left. */
const NEGLIGIBLE_SHARE = 0.1;
/** Each cause costs a pass over all stacks. Past this many, each remaining site is listed as its own cause. */
const MOST_CAUSES = 50;

export type Direction = 'slower' | 'faster';

class CauseFinder {
  /** The side on which the changed sites take more time. On the other side, some may have no samples at all. */
  readonly #heavy: keyof Sides<unknown>;
  readonly #light: keyof Sides<unknown>;
  readonly #remainders: Map<Run, Remainder>;

  constructor(
    private readonly runs: Sides<readonly Run[]>,
    direction: Direction,
    private readonly test: (before: Counts, after: Counts) => RatioTest,
  ) {
    [this.#heavy, this.#light] = direction === 'slower' ? ['after', 'before'] : ['before', 'after'];
    this.#remainders = new Map([...runs.before, ...runs.after].map((run) => [run, new Remainder(run)]));
  }

  /**
   * Each round takes the site that changed most sharply, sets its samples aside, and drops the sites that it explains.
   */
  find(changed: readonly MatchedSite[]): Cause[] {
    let causes: Cause[] = [];
    let unexplained = changed;
    for (let round = 0; unexplained.length > 0 && round < MOST_CAUSES; round++) {
      const leader = this.#sharpest(unexplained);
      const chain = unexplained
        .filter((matched) => this.#isWithin(matched, leader) && this.#isWithin(leader, matched))
        .map((matched) => ({ matched, depth: this.#depth(matched) }))
        .sort((a, b) => a.depth - b.depth)
        .map(({ matched }) => matched);
      const matched = chain.reduce((best, deeper) =>
        this.#rank(deeper) >= this.#rank(best) ? deeper : best,
      );
      // An earlier cause that lies within this one is merged into it, if the rest of this one changed about as much.
      const rest = this.#logRatio(this.#remaining(leader));
      const parts = causes.filter(
        (part) => this.#isWithin(part.matched, leader) && rest >= this.#logRatio(this.#all(part.matched)) / 2,
      );
      for (const side of ['before', 'after'] as const)
        this.runs[side].forEach((run, index) => this.#remainders.get(run)?.take(leader.sites[side][index]));
      const explains = new Set([...chain, ...unexplained.filter((other) => this.#isExplained(other))]);
      unexplained = unexplained.filter((other) => !explains.has(other));
      causes = causes.filter((cause) => !parts.includes(cause));
      causes.push({
        matched,
        callers: chain
          .slice(0, chain.indexOf(matched))
          .filter((caller) => this.#rank(caller) > OWNER_RANK.node),
        explains: [...explains, ...parts.flatMap((part) => part.explains)],
      });
    }
    return [...causes, ...unexplained.map((matched) => ({ matched, callers: [], explains: [matched] }))];
  }

  #all(matched: MatchedSite): Sides<Counts> {
    return countsOf(matched, this.runs);
  }

  /** A site's counts without the samples of the causes found so far. */
  #remaining(matched: MatchedSite): Sides<Counts> {
    return countsOf(matched, this.runs, (run) => this.#remainders.get(run)?.hits ?? run.hits);
  }

  #growth(counts: Sides<Counts>): number {
    return msPerUnit(counts[this.#heavy]) - msPerUnit(counts[this.#light]);
  }

  /**
   * The log of the ratio of a site's times. `caution` moves both counts that many standard errors against the change,
   * so that of two sites with the same ratio, the one with more samples scores higher.
   */
  #logRatio(counts: Sides<Counts>, caution = 0): number {
    const [heavy, light] = [counts[this.#heavy], counts[this.#light]];
    const bound = ({ hits, exposures }: Counts, sign: number) =>
      Math.max(0, Math.sqrt(sum(hits) + 0.5) + (sign * caution) / 2) ** 2 / sum(exposures);
    return Math.log(bound(heavy, -1) / bound(light, 1));
  }

  /** A caller dilutes a change with its other work, so the change begins where the ratio is highest. */
  #sharpest(candidates: readonly MatchedSite[]): MatchedSite {
    const outsideNode = candidates.filter((matched) => this.#rank(matched) > OWNER_RANK.node);
    return (outsideNode.length > 0 ? outsideNode : candidates)
      .map((matched) => ({ matched, score: this.#logRatio(this.#remaining(matched), 2) }))
      .reduce((best, next) => (next.score > best.score ? next : best)).matched;
  }

  #isExplained(matched: MatchedSite): boolean {
    const remaining = this.#remaining(matched);
    const share = this.#growth(remaining) / this.#growth(this.#all(matched));
    if (share <= NEGLIGIBLE_SHARE) return true;
    return (
      share <= 1 - EXPLAINED_SHARE && this.test(remaining.before, remaining.after).pValue > NOISE_P_VALUE
    );
  }

  #rank(matched: MatchedSite): number {
    return OWNER_RANK[ownerOf(matched.info[this.#heavy]?.site.file ?? '')];
  }

  /** Sums `measure` over the runs of the heavy side that sampled the site. */
  #overRuns(matched: MatchedSite, measure: (run: Run, site: number, index: number) => number): number {
    const sites = matched.sites[this.#heavy];
    return sum(
      this.runs[this.#heavy].map((run, at) => (sites[at] === NONE ? 0 : measure(run, sites[at], at))),
    );
  }

  #isWithin(inner: MatchedSite, outer: MatchedSite): boolean {
    const shared = this.#overRuns(inner, ({ selection: { sites, totals } }, site, index) => {
      const other = outer.sites[this.#heavy][index];
      return other === NONE ? 0 : sites.sharedHits(site, other, totals);
    });
    return shared >= CHAIN_SHARE * this.#overRuns(inner, (run, site) => run.hits[site]);
  }

  /** The depth of the site's heaviest node, averaged over the runs that sampled it. */
  #depth(matched: MatchedSite): number {
    const depths = this.#overRuns(matched, ({ selection: { sites, tree, totals } }, site) => {
      const weight = (node: number) => totals[tree.end[node]] - totals[node];
      const heaviest = sites.nodesOf(site).reduce((a, b) => (weight(b) > weight(a) ? b : a));
      let depth = 0;
      for (let node = heaviest; node !== NONE; node = tree.parent[node]) depth++;
      return depth;
    });
    return depths / this.#overRuns(matched, () => 1);
  }
}

/** The few sites that account for `changed`, all of which changed in `direction`. */
export function findCauses(
  changed: readonly MatchedSite[],
  runs: Sides<readonly Run[]>,
  direction: Direction,
  test: (before: Counts, after: Counts) => RatioTest,
): Cause[] {
  return changed.length > 0 ? new CauseFinder(runs, direction, test).find(changed) : [];
}

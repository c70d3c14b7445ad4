// When one call slows down, so does every caller above it. This finds the sites at which changes begin.
import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import { type Counts, type RatioTest, sum } from '../../stats/ratio';
import { OWNER_RANK, ownerOf } from '../select/code-owner';
import { amountPerUnit, countsOf, type MatchedSite } from './matched-sites';
import { Remainder, type Run } from './run';
import type { Sides } from './runs';

export interface Cause {
  readonly matched: MatchedSite;
  /** As in `ChangeCause`. The change may as well begin at them. */
  readonly callers: readonly MatchedSite[];
  /** The cause itself, and the changed sites that it accounts for. */
  readonly explains: MatchedSite[];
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

export type Direction = 'up' | 'down';

export interface Evidence {
  readonly runs: Sides<readonly Run[]>;
  /** Every site that was tested. */
  readonly tested: readonly MatchedSite[];
  /** The sites that fail a gate. Each must have a cause. */
  readonly failing: ReadonlySet<MatchedSite>;
  /** Tests some of a site's samples. */
  readonly test: (matched: MatchedSite, counts: Sides<Counts>) => RatioTest;
}

class CauseFinder {
  /** The side on which the changed sites take more time. On the other side, some may have no samples at all. */
  readonly #heavy: keyof Sides<unknown>;
  readonly #light: keyof Sides<unknown>;
  readonly #remainders: Map<Run, Remainder>;
  readonly #runs: Sides<readonly Run[]>;

  constructor(
    private readonly evidence: Evidence,
    direction: Direction,
  ) {
    const runs = (this.#runs = evidence.runs);
    [this.#heavy, this.#light] = direction === 'up' ? ['after', 'before'] : ['before', 'after'];
    this.#remainders = new Map([...runs.before, ...runs.after].map((run) => [run, new Remainder(run)]));
  }

  /**
   * Each round takes the site that changed most sharply, sets its samples aside, and drops the sites that it explains.
   */
  find(changed: readonly MatchedSite[]): Cause[] {
    let causes: Cause[] = [];
    let unexplained = changed;
    for (let round = 0; unexplained.length > 0 && round < MOST_CAUSES; round++) {
      const sharpest = this.#sharpest(unexplained);
      // The user can change their own call, and not what a package or Node does below it.
      const ownCall = this.#ownCallTo(sharpest);
      const leader = ownCall && unexplained.includes(ownCall) ? ownCall : sharpest;
      const chain = this.#chainOf(leader, unexplained);
      const parts = causes.filter((part) => this.#isWithin(part.matched, leader));
      // A chain is named once: at the earlier causes within it, or else here in their place.
      if (parts.length > 0 && !this.#outweighs(leader, parts)) {
        parts[0].explains.push(...chain);
        unexplained = unexplained.filter((other) => !chain.includes(other));
        continue;
      }
      for (const side of ['before', 'after'] as const)
        this.#runs[side].forEach((run, index) => this.#remainders.get(run)?.take(leader.sites[side][index]));
      const explains = new Set([...chain, ...unexplained.filter((other) => this.#isExplained(other))]);
      unexplained = unexplained.filter((other) => !explains.has(other));
      const matched = chain.reduce((best, deeper) =>
        this.#rank(deeper) >= this.#rank(best) ? deeper : best,
      );
      const callers = chain
        .slice(0, chain.indexOf(matched))
        .filter((caller) => this.#rank(caller) > OWNER_RANK.node);
      causes = causes.filter((cause) => !parts.includes(cause));
      causes.push({
        matched,
        callers: ownCall && this.#rank(matched) < OWNER_RANK.program ? [ownCall, ...callers] : callers,
        explains: [...explains, ...parts.flatMap((part) => part.explains)],
      });
    }
    return [
      ...causes,
      ...unexplained.map((matched) => ({ matched, callers: [], explains: [matched] })),
    ].filter(
      ({ matched, explains }) =>
        explains.some((site) => this.evidence.failing.has(site)) || !this.#onlyRunsTheProgram(matched),
    );
  }

  /** Whether it is a site of Node's that mostly runs other code, as its module loader does. That explains nothing. */
  #onlyRunsTheProgram(matched: MatchedSite): boolean {
    if (this.#rank(matched) !== OWNER_RANK.node) return false;
    const handedOn = this.#overRuns(matched, ({ selection: { sites, tree, facts }, totals }, site) => {
      let hits = 0;
      for (const top of sites.nodesOf(site))
        for (let node = top; node < tree.end[top]; node++)
          if (facts.lastSiteOutsideNode[node] !== facts.lastSiteOutsideNode[top])
            hits += totals[node + 1] - totals[node];
      return hits;
    });
    return handedOn > this.#overRuns(matched, (run, site) => run.hits[site]) / 2;
  }

  /** The candidates with nearly the same samples as the leader, outermost first. */
  #chainOf(leader: MatchedSite, candidates: readonly MatchedSite[]): MatchedSite[] {
    return candidates
      .filter((matched) => this.#isWithin(matched, leader) && this.#isWithin(leader, matched))
      .map((matched) => ({ matched, depth: this.#depth(matched) }))
      .sort((a, b) => a.depth - b.depth)
      .map(({ matched }) => matched);
  }

  /**
   * Whether the rest of a site changed about as sharply as the causes within it, or by more time than they did. A
   * package or Node never takes the place of the program's own code.
   */
  #outweighs(outer: MatchedSite, parts: readonly Cause[]): boolean {
    if (parts.some(({ matched }) => this.#rank(matched) > this.#rank(outer))) return false;
    const rest = this.#remaining(outer);
    const counts = parts.map(({ matched }) => this.#all(matched));
    return (
      this.#growth(rest) > sum(counts.map((part) => this.#growth(part))) ||
      counts.every((part) => this.#logRatio(rest) >= this.#logRatio(part) / 2)
    );
  }

  /** For a site in a package or in Node: the program's last call on the way to it, if one has nearly all its samples. */
  #ownCallTo(matched: MatchedSite): MatchedSite | undefined {
    if (this.#rank(matched) === OWNER_RANK.program) return undefined;
    const own = this.evidence.tested.filter((site) => this.#rank(site) === OWNER_RANK.program);
    const hitsByCall = new Map<MatchedSite | undefined, number>();
    const hits = this.#overRuns(matched, (run, site, index) => {
      const { sites, tree, data } = run.selection;
      const byNumber = new Map(own.map((call) => [call.sites[this.#heavy][index], call]));
      byNumber.delete(NONE);
      for (const top of sites.nodesOf(site)) {
        let call: MatchedSite | undefined;
        for (let node = top; node !== NONE && !call; node = tree.parent[node])
          call = byNumber.get(data.frames.site[tree.frame[node]]);
        addTo(hitsByCall, call, run.totals[tree.end[top]] - run.totals[top]);
      }
      return run.hits[site];
    });
    return [...hitsByCall].find(([, through]) => through >= CHAIN_SHARE * hits)?.[0];
  }

  #all(matched: MatchedSite): Sides<Counts> {
    return countsOf(matched, this.#runs);
  }

  /** A site's counts without the samples of the causes found so far. */
  #remaining(matched: MatchedSite): Sides<Counts> {
    return countsOf(matched, this.#runs, (run) => this.#remainders.get(run)?.hits ?? run.hits);
  }

  #growth(counts: Sides<Counts>): number {
    return amountPerUnit(counts[this.#heavy]) - amountPerUnit(counts[this.#light]);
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
    return share <= 1 - EXPLAINED_SHARE && this.evidence.test(matched, remaining).pValue > NOISE_P_VALUE;
  }

  #rank(matched: MatchedSite): number {
    const { site } = (matched.info[this.#heavy] ?? matched.info[this.#light])!;
    return OWNER_RANK[ownerOf(site.file)];
  }

  /** Sums `measure` over the runs of the heavy side that sampled the site. */
  #overRuns(matched: MatchedSite, measure: (run: Run, site: number, index: number) => number): number {
    const sites = matched.sites[this.#heavy];
    return sum(
      this.#runs[this.#heavy].map((run, at) => (sites[at] === NONE ? 0 : measure(run, sites[at], at))),
    );
  }

  #isWithin(inner: MatchedSite, outer: MatchedSite): boolean {
    const shared = this.#overRuns(inner, ({ selection: { sites }, totals }, site, index) => {
      const other = outer.sites[this.#heavy][index];
      return other === NONE ? 0 : sites.sharedHits(site, other, totals);
    });
    return shared >= CHAIN_SHARE * this.#overRuns(inner, (run, site) => run.hits[site]);
  }

  /** The depth of the site's heaviest node, averaged over the runs that sampled it. */
  #depth(matched: MatchedSite): number {
    const depths = this.#overRuns(matched, ({ selection: { sites, tree }, totals }, site) => {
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
  direction: Direction,
  evidence: Evidence,
): Cause[] {
  return changed.length > 0 ? new CauseFinder(evidence, direction).find(changed) : [];
}

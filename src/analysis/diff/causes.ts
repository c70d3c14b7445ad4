// When one call slows down, so does every caller above it. This finds the sites at which changes begin.
import { NONE } from '../../profile/model';
import { type Counts, type RatioTest, sum } from '../../stats/ratio';
import { ownerOf } from '../select/code-owner';
import { countsOf, msPerUnit, Remainder, type Row, type Run, type Sides } from './runs';

export interface Cause {
  readonly row: Row;
  /** Sites above it with nearly the same samples, outermost first. The change may as well begin at them. */
  readonly callers: readonly Row[];
  /** Itself, and the changed sites that it accounts for. */
  readonly explains: readonly Row[];
}

/** Sites are links of one chain if they share this much of the samples of each. */
const MOST = 0.9;
/** A site is accounted for once this much of its change lies under causes and the rest could be noise... */
const EXPLAINED = 0.2;
const NOISE_P_VALUE = 0.01;
/** ...or once no more than this much of its change is left. */
const NEGLIGIBLE = 0.1;
/** Each cause costs a pass over all stacks. Past this many, every changed site stands for itself. */
const MOST_CAUSES = 50;
const OWNER_RANK = { program: 2, package: 1, node: 0 };

export type Direction = 'slower' | 'faster';

class CauseFinder {
  /** The side on which the sites take more time. Only there is each of them sure to be seen. */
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

  find(changed: readonly Row[]): Cause[] {
    let causes: Cause[] = [];
    let open = changed;
    for (let round = 0; open.length > 0 && round < MOST_CAUSES; round++) {
      const leader = this.#sharpest(open);
      const chain = open
        .filter((row) => this.#isWithin(row, leader) && this.#isWithin(leader, row))
        .map((row) => ({ row, depth: this.#depth(row) }))
        .sort((a, b) => a.depth - b.depth)
        .map(({ row }) => row);
      const row = chain.reduce((best, deeper) => (this.#rank(deeper) >= this.#rank(best) ? deeper : best));
      // An earlier cause is only a part of this one if the rest of this one changed about as much.
      const rest = this.#logRatio(this.#left(leader));
      const parts = causes.filter(
        (part) => this.#isWithin(part.row, leader) && rest >= this.#logRatio(this.#all(part.row)) / 2,
      );
      for (const side of ['before', 'after'] as const)
        this.runs[side].forEach((run, index) => this.#remainders.get(run)?.take(leader.sites[side][index]));
      const explains = new Set([...chain, ...open.filter((other) => this.#isExplained(other))]);
      open = open.filter((other) => !explains.has(other));
      causes = causes.filter((cause) => !parts.includes(cause));
      causes.push({
        row,
        callers: chain.slice(0, chain.indexOf(row)).filter((caller) => this.#rank(caller) > OWNER_RANK.node),
        explains: [...explains, ...parts.flatMap((part) => part.explains)],
      });
    }
    return [...causes, ...open.map((row) => ({ row, callers: [], explains: [row] }))];
  }

  #all(row: Row): Sides<Counts> {
    return countsOf(row, this.runs);
  }

  #left(row: Row): Sides<Counts> {
    return countsOf(row, this.runs, (run) => this.#remainders.get(run)?.hits ?? run.hits);
  }

  #growth(counts: Sides<Counts>): number {
    return msPerUnit(counts[this.#heavy]) - msPerUnit(counts[this.#light]);
  }

  /** A cautious figure: of two sites with the same ratio, the one with more samples gets the higher. */
  #logRatio(counts: Sides<Counts>, caution = 0): number {
    const [heavy, light] = [counts[this.#heavy], counts[this.#light]];
    const bound = ({ hits, exposures }: Counts, sign: number) =>
      Math.max(0, Math.sqrt(sum(hits) + 0.5) + (sign * caution) / 2) ** 2 / sum(exposures);
    return Math.log(bound(heavy, -1) / bound(light, 1));
  }

  /** A caller dilutes a change with its other work, so the change begins where the ratio is highest. */
  #sharpest(rows: readonly Row[]): Row {
    const outsideNode = rows.filter((row) => this.#rank(row) > OWNER_RANK.node);
    return (outsideNode.length > 0 ? outsideNode : rows)
      .map((row) => ({ row, score: this.#logRatio(this.#left(row), 2) }))
      .reduce((best, next) => (next.score > best.score ? next : best)).row;
  }

  #isExplained(row: Row): boolean {
    const left = this.#left(row);
    const share = this.#growth(left) / this.#growth(this.#all(row));
    if (share <= NEGLIGIBLE) return true;
    return share <= 1 - EXPLAINED && this.test(left.before, left.after).pValue > NOISE_P_VALUE;
  }

  #rank(row: Row): number {
    return OWNER_RANK[ownerOf(row.places[this.#heavy]?.site.file ?? '')];
  }

  #overRuns(row: Row, measure: (run: Run, site: number, index: number) => number): number {
    const sites = row.sites[this.#heavy];
    return sum(
      this.runs[this.#heavy].map((run, at) => (sites[at] === NONE ? 0 : measure(run, sites[at], at))),
    );
  }

  #isWithin(inner: Row, outer: Row): boolean {
    const shared = this.#overRuns(inner, ({ selection: { sites, totals } }, site, index) => {
      const other = outer.sites[this.#heavy][index];
      return other === NONE ? 0 : sites.sharedHits(site, other, totals);
    });
    return shared >= MOST * this.#overRuns(inner, (run, site) => run.hits[site]);
  }

  /** The depth of its heaviest first occurrence, averaged over the runs that saw it. */
  #depth(row: Row): number {
    const depths = this.#overRuns(row, ({ selection: { sites, tree, totals } }, site) => {
      const weight = (node: number) => totals[tree.end[node]] - totals[node];
      const heaviest = sites.nodesOf(site).reduce((a, b) => (weight(b) > weight(a) ? b : a));
      let depth = 0;
      for (let node = heaviest; node !== NONE; node = tree.parent[node]) depth++;
      return depth;
    });
    return depths / this.#overRuns(row, () => 1);
  }
}

/** The few sites that account for `changed`, all of which changed in `direction`. */
export function findCauses(
  changed: readonly Row[],
  runs: Sides<readonly Run[]>,
  direction: Direction,
  test: (before: Counts, after: Counts) => RatioTest,
): Cause[] {
  return changed.length > 0 ? new CauseFinder(runs, direction, test).find(changed) : [];
}

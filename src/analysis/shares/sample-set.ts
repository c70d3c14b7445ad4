import type { Selection } from './selection';

/** The samples that hold any of some sites, as subtrees that do not overlap. */
export class SampleSet {
  hits = 0;
  /** The roots of those subtrees, in tree order. */
  tops: number[] = [];

  constructor(private readonly selection: Selection) {}

  /** The weight of the site's samples that are not in the set. */
  gainFrom(site: number): number {
    const { tree, totals, sites } = this.selection;
    const { tops } = this;
    let gain = 0;
    let first = 0;
    for (const node of sites.nodesOf(site)) {
      const end = tree.end[node];
      gain += totals[end] - totals[node];
      while (first < tops.length && tree.end[tops[first]] <= node) first++;
      for (let index = first; index < tops.length && tops[index] < end; index++)
        gain -= totals[Math.min(end, tree.end[tops[index]])] - totals[Math.max(node, tops[index])];
    }
    return gain;
  }

  add(site: number): void {
    const { tree, sites } = this.selection;
    this.hits += this.gainFrom(site);
    const nodes = Int32Array.from([...this.tops, ...sites.nodesOf(site)]).sort();
    this.tops = [];
    let coveredUntil = 0;
    for (const node of nodes) {
      if (node < coveredUntil) continue;
      this.tops.push(node);
      coveredUntil = tree.end[node];
    }
  }
}

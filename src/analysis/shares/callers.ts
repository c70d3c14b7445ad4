import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import type { Selection } from './selection';

/** Samples on their way up the tree: their weight at each node. */
export type HitsByNode = Map<number, number>;

export interface Caller {
  readonly site: number;
  hits: number;
  readonly front: HitsByNode;
}

/** All the samples of a site, where it first occurs. */
export function hitsByNodeOf({ sites, tree, totals }: Selection, site: number): HitsByNode {
  const front: HitsByNode = new Map();
  for (const node of sites.nodesOf(site)) front.set(node, totals[tree.end[node]] - totals[node]);
  return front;
}

/** Moves samples up to their nearest site that `counts`, and groups them by it. Most hits first. */
export function callersOf(
  { tree, data }: Selection,
  front: HitsByNode,
  counts: (site: number) => boolean,
): Caller[] {
  const callers = new Map<number, Caller>();
  front.forEach((weight, start) => {
    for (let node = tree.parent[start]; node !== NONE; node = tree.parent[node]) {
      const site = data.frames.site[tree.frame[node]];
      if (site === NONE || !counts(site)) continue;
      let caller = callers.get(site);
      if (!caller) callers.set(site, (caller = { site, hits: 0, front: new Map() }));
      caller.hits += weight;
      addTo(caller.front, node, weight);
      return;
    }
  });
  return [...callers.values()].sort((a, b) => b.hits - a.hits);
}

import { addTo } from '../../base/sums';
import { NONE } from '../../profile/model';
import type { Selection } from './selection';

/** Some samples that are being followed up the call tree: the weight that has reached each node. */
export type HitsByNode = Map<number, number>;

export interface Caller {
  readonly site: number;
  hits: number;
  /** The same hits, at the caller's own nodes. Pass them to `callersOf` to go one step further up. */
  readonly hitsByNode: HitsByNode;
}

/** All the samples of a site, each at the site's outermost node on its stack. */
export function hitsByNodeOf({ sites, tree, totals }: Selection, site: number): HitsByNode {
  const hitsByNode: HitsByNode = new Map();
  for (const node of sites.nodesOf(site)) hitsByNode.set(node, totals[tree.end[node]] - totals[node]);
  return hitsByNode;
}

/** Moves each sample up to the nearest site that passes `isWanted`, and groups them by that site. Most hits first. */
export function callersOf(
  { tree, data }: Selection,
  hitsByNode: HitsByNode,
  isWanted: (site: number) => boolean,
): Caller[] {
  const callers = new Map<number, Caller>();
  hitsByNode.forEach((weight, start) => {
    for (let node = tree.parent[start]; node !== NONE; node = tree.parent[node]) {
      const site = data.frames.site[tree.frame[node]];
      if (site === NONE || !isWanted(site)) continue;
      let caller = callers.get(site);
      if (!caller) callers.set(site, (caller = { site, hits: 0, hitsByNode: new Map() }));
      caller.hits += weight;
      addTo(caller.hitsByNode, node, weight);
      return;
    }
  });
  return [...callers.values()].sort((a, b) => b.hits - a.hits);
}

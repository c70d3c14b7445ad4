// The sites to list under a finding that stands for more than one.
import { markedAsCut } from '../../base/cut-lists';
import { NONE } from '../../profile/model';
import { ownerOf } from '../select/code-owner';
import type { SiteTable } from '../shares/call-sites';
import type { Step } from './finding-context';
import { Reach, reachOfSites } from './site-roles';
import { slowestSites } from './slowest-sites';

/** Its `hits` are those under the finding that it is inside. */
export interface InnerSite extends Step {
  readonly text: string | null;
}

/** The findings under a call into packages. They are chosen by the usual rule, as if the packages were the program. */
export function findingsUnder(table: SiteTable, call: number): Iterable<number> {
  const { selection, hits } = table;
  const { data, tree, sites, totals } = selection;
  const reach = reachOfSites(selection, (file) => (ownerOf(file) === 'package' ? Reach.own : Reach.none));
  // A package may also be what called the program, and those sites are not inside the call.
  const isAbove = new Uint8Array(tree.frame.length);
  for (const top of sites.nodesOf(call)) {
    for (let node = tree.parent[top]; node !== NONE && !isAbove[node]; node = tree.parent[node]) {
      isAbove[node] = 1;
      const site = data.frames.site[tree.frame[node]];
      if (site !== NONE) reach[site] = Reach.none;
    }
  }
  const { ranked } = slowestSites(table, reach);
  return {
    *[Symbol.iterator]() {
      for (const site of ranked) if (sites.sharedHits(site, call, totals) >= hits[site] / 2) yield site;
    },
  };
}

/** Describes the first `count` of `inner`, with their hits under `outer`. Most hits first. */
export function innerSites(
  table: SiteTable,
  outer: number,
  inner: Iterable<number>,
  count: number,
  findText?: Parameters<SiteTable['describe']>[1],
): InnerSite[] {
  const { sites, totals } = table.selection;
  const found: InnerSite[] = [];
  for (const site of inner) {
    const whole = table.describe(site, findText);
    const { file, line, column } = whole;
    const hits = sites.sharedHits(site, outer, totals);
    found.push({
      file,
      line,
      column,
      function: whole.function,
      get text() {
        return whole.text;
      },
      hits,
    });
    if (found.length >= count) break;
  }
  found.sort((a, b) => b.hits - a.hits);
  return markedAsCut(found, () => [...inner].length);
}

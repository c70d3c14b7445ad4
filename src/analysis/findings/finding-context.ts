// Why a site runs, and where its time goes.
import { NONE } from '../../profile/model';
import { callersOf, hitsByNodeOf } from '../shares/callers';
import type { Selection } from '../shares/selection';

/** A site, and how many of a finding's samples passed through it. */
export interface Step {
  file: string;
  line: number;
  column: number | null;
  function: string;
  hits: number;
}

const LONGEST_PATH = 64;
const MOST_BELOW = 5;

function stepAt({ data }: Selection, site: number, hits: number): Step {
  const { file, line, column, function: fn } = data.sites[site];
  return { file, line, column, function: data.functions[fn].name, hits };
}

/**
 * The heaviest way to a site: its heaviest caller, then the heaviest caller among that one's samples, and so on. The
 * result is outermost first, and has no function twice.
 */
export function pathTo(selection: Selection, site: number, isShown: (site: number) => boolean): Step[] {
  const { sites } = selection.data;
  const passed = new Set([sites[site].function]);
  const isNewCaller = (one: number) => isShown(one) && !passed.has(sites[one].function);
  const path: Step[] = [];
  for (let hitsByNode = hitsByNodeOf(selection, site); path.length < LONGEST_PATH;) {
    const caller = callersOf(selection, hitsByNode, isNewCaller).at(0);
    if (!caller) break;
    path.push(stepAt(selection, caller.site, caller.hits));
    passed.add(sites[caller.site].function);
    hitsByNode = caller.hitsByNode;
  }
  return path.reverse();
}

/** The functions in which the site's samples end, each at its hottest position. Most hits first. */
export function functionsBelow(selection: Selection, site: number): Step[] {
  const { data, facts } = selection;
  const bySite = new Float64Array(data.sites.length);
  selection.forEachEndBelow(site, (node, weight) => {
    if (facts.selfSite[node] !== NONE) bySite[facts.selfSite[node]] += weight;
  });
  const byFunction = new Map<number, { hottest: number; hits: number }>();
  bySite.forEach((hits, inner) => {
    if (hits === 0 || inner === site) return;
    const fn = data.sites[inner].function;
    const { hottest, hits: earlier } = byFunction.get(fn) ?? { hottest: inner, hits: 0 };
    byFunction.set(fn, { hottest: hits > bySite[hottest] ? inner : hottest, hits: earlier + hits });
  });
  return [...byFunction.values()]
    .sort((a, b) => b.hits - a.hits)
    .slice(0, MOST_BELOW)
    .map(({ hottest, hits }) => stepAt(selection, hottest, hits));
}

import { NONE } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import type { Selection } from './selection';
import { StackFlag } from './stack-facts';

/** What ran under the innermost JavaScript frame. */
export interface Leaf {
  kind: 'builtin' | 'native' | 'regexp' | 'wasm' | 'gc';
  /** A function's name, a regular expression's pattern or a kind of collection. Empty if unknown. */
  name: string;
  library: string | null;
  /** The function that JavaScript called to get there, if it was another. */
  entry: string | null;
  hits: number;
}

const KIND_NAMES = Object.keys(FunctionKind) as Leaf['kind'][];

/** Adds up the leaves of chosen nodes. */
class LeafCounter {
  readonly #leaves = new Map<number, Leaf>();

  constructor(private readonly selection: Selection) {}

  add(node: number): void {
    const { data, tree, facts, totals } = this.selection;
    const entry = facts.leafEntry[node];
    const hits = totals[node + 1] - totals[node];
    if (entry === NONE || hits === 0) return;
    const innermost = data.frames.function[tree.frame[node]];
    const key = entry * data.functions.length + innermost;
    let leaf = this.#leaves.get(key);
    if (!leaf) {
      const { kind, name, library } = data.functions[innermost];
      const entryName = entry === innermost ? null : data.functions[entry].name;
      this.#leaves.set(key, (leaf = { kind: KIND_NAMES[kind], name, library, entry: entryName, hits: 0 }));
    }
    leaf.hits += hits;
  }

  ranked(): Leaf[] {
    return [...this.#leaves.values()].sort((a, b) => b.hits - a.hits);
  }
}

/** Each leaf belongs to the site right above it and, if that is Node's own, also to the nearest that is not. */
export function leavesBySite(selection: Selection): Map<number, Leaf[]> {
  const { selfSite, lastSiteOutsideNode, leafEntry } = selection.facts;
  const counters = new Map<number, LeafCounter>();
  const add = (site: number, node: number): void => {
    if (site === NONE) return;
    let counter = counters.get(site);
    if (!counter) counters.set(site, (counter = new LeafCounter(selection)));
    counter.add(node);
  };
  selection.ends.forEach((node) => {
    if (leafEntry[node] === NONE) return;
    add(selfSite[node], node);
    if (lastSiteOutsideNode[node] !== selfSite[node]) add(lastSiteOutsideNode[node], node);
  });
  return new Map([...counters].map(([site, counter]) => [site, counter.ranked()]));
}

/** The leaves of all the samples that hold a site, however far below it. */
export function leavesBelow(selection: Selection, site: number): Leaf[] {
  const counter = new LeafCounter(selection);
  selection.forEachEndBelow(site, (node) => counter.add(node));
  return counter.ranked();
}

export function leavesOutsideJavaScript(selection: Selection): Leaf[] {
  const counter = new LeafCounter(selection);
  selection.ends.forEach((node) => {
    if (!(selection.facts.flags[node] & (StackFlag.hasJavaScript | StackFlag.unreadable))) counter.add(node);
  });
  return counter.ranked();
}

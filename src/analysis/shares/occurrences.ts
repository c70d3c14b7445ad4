import { toStarts } from '../../base/sums';
import { NONE } from '../../profile/model';
import type { CallTree } from './call-tree';

/**
 * Where each key (a site, a function, a file) first occurs on each stack. Those nodes' subtrees do not overlap,
 * so a sample counts once for a key however often recursion repeats it.
 */
export class Occurrences {
  /** The nodes of all the occurrences, in tree order, since a pass over all keys reads them fastest that way. */
  readonly #nodes: Int32Array;
  #byKey: { readonly nodes: Int32Array; readonly firstOfKey: Int32Array } | undefined;

  /** `keyOfFrame` is NONE for frames to ignore. */
  constructor(
    private readonly tree: CallTree,
    private readonly keyOfFrame: Int32Array,
    private readonly keyCount: number,
  ) {
    const found = new Int32Array(tree.frame.length);
    const isEmpty = keyOfFrame.every((key) => key === NONE);
    this.#nodes = found.subarray(0, isEmpty ? 0 : this.#findInto(found));
  }

  #findInto(found: Int32Array): number {
    const { keyOfFrame } = this;
    const { frame, end } = this.tree;
    const coveredUntil = new Int32Array(this.keyCount);
    let count = 0;
    for (let node = 0; node < frame.length; node++) {
      const key = keyOfFrame[frame[node]];
      if (key === NONE || node < coveredUntil[key]) continue;
      coveredUntil[key] = end[node];
      found[count++] = node;
    }
    return count;
  }

  /** The nodes at which a key occurs, in tree order. */
  nodesOf(key: number): Int32Array {
    const { nodes, firstOfKey } = (this.#byKey ??= this.#groupByKey());
    return nodes.subarray(firstOfKey[key], firstOfKey[key + 1]);
  }

  /** For each key, the weight of the samples that hold it. `totals` are the tree's running totals. */
  hits(totals: Float64Array): Float64Array {
    const { frame, end } = this.tree;
    const [{ keyOfFrame }, found] = [this, this.#nodes];
    const hits = new Float64Array(this.keyCount);
    for (let index = 0; index < found.length; index++) {
      const node = found[index];
      hits[keyOfFrame[frame[node]]] += totals[end[node]] - totals[node];
    }
    return hits;
  }

  #groupByKey(): { nodes: Int32Array; firstOfKey: Int32Array } {
    const [{ frame }, { keyOfFrame }, found] = [this.tree, this, this.#nodes];
    const firstOfKey = new Int32Array(this.keyCount + 1);
    for (let index = 0; index < found.length; index++) firstOfKey[keyOfFrame[frame[found[index]]]]++;
    const nodes = new Int32Array(toStarts(firstOfKey));
    const next = firstOfKey.slice();
    for (let index = 0; index < found.length; index++)
      nodes[next[keyOfFrame[frame[found[index]]]]++] = found[index];
    return { nodes, firstOfKey };
  }

  /** The weight of the samples that hold both keys. */
  sharedHits(a: number, b: number, totals: Float64Array): number {
    const { end } = this.tree;
    const [ofA, ofB] = [this.nodesOf(a), this.nodesOf(b)];
    let shared = 0;
    for (let i = 0, j = 0; i < ofA.length && j < ofB.length;) {
      const from = Math.max(ofA[i], ofB[j]);
      const to = Math.min(end[ofA[i]], end[ofB[j]]);
      if (from < to) shared += totals[to] - totals[from];
      if (end[ofA[i]] === to) i++;
      else j++;
    }
    return shared;
  }
}

/** For each key, the weight of the samples that hold it, and of those that hold it more than once. */
export function hitsAndRepeats(
  { frame, end }: CallTree,
  totals: Float64Array,
  keyOfFrame: Int32Array,
  keyCount: number,
): { hits: Float64Array; repeatedHits: Float64Array } {
  const result = { hits: new Float64Array(keyCount), repeatedHits: new Float64Array(keyCount) };
  const { hits, repeatedHits } = result;
  const [coveredUntil, repeatedUntil] = [new Int32Array(keyCount), new Int32Array(keyCount)];
  for (let node = 0; node < frame.length; node++) {
    const key = keyOfFrame[frame[node]];
    if (key === NONE) continue;
    if (node >= coveredUntil[key]) hits[key] += totals[(coveredUntil[key] = end[node])] - totals[node];
    else if (node >= repeatedUntil[key])
      repeatedHits[key] += totals[(repeatedUntil[key] = end[node])] - totals[node];
  }
  return result;
}

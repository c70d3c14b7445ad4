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

  /** `keyOfFrame` is NONE for frames to ignore. With `repeats` set to 1, this finds each key's second occurrences. */
  constructor(
    private readonly tree: CallTree,
    private readonly keyOfFrame: Int32Array,
    private readonly keyCount: number,
    repeats = 0,
  ) {
    const isEmpty = keyOfFrame.every((key) => key === NONE);
    this.#nodes = isEmpty ? new Int32Array(0) : this.#find(repeats);
  }

  #find(repeats: number): Int32Array {
    const { keyOfFrame } = this;
    const { frame, end } = this.tree;
    const found = new Int32Array(frame.length);
    let count = 0;
    const levels = repeats + 1;
    /** By key × levels + level. */
    const coveredUntil = new Int32Array(this.keyCount * levels);
    for (let node = 0; node < frame.length; node++) {
      const key = keyOfFrame[frame[node]];
      if (key === NONE) continue;
      let level = 0;
      while (level < levels && node < coveredUntil[key * levels + level]) level++;
      if (level === levels) continue;
      coveredUntil[key * levels + level] = end[node];
      if (level === repeats) found[count++] = node;
    }
    return found.subarray(0, count);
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
    for (let index = 0; index < found.length; index++) nodes[next[keyOfFrame[frame[found[index]]]]++] = found[index];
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

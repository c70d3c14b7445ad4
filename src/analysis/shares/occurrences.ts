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
    const { frame, end } = tree;
    const found = new Int32Array(frame.length);
    let count = 0;
    const coveredUntil = Array.from({ length: repeats + 1 }, () => new Int32Array(keyCount));
    for (let node = 0; node < frame.length; node++) {
      const key = keyOfFrame[frame[node]];
      if (key === NONE) continue;
      let level = 0;
      while (level <= repeats && node < coveredUntil[level][key]) level++;
      if (level > repeats) continue;
      coveredUntil[level][key] = end[node];
      if (level === repeats) found[count++] = node;
    }
    this.#nodes = found.subarray(0, count);
  }

  /** The nodes at which a key occurs, in tree order. */
  nodesOf(key: number): Int32Array {
    const { nodes, firstOfKey } = (this.#byKey ??= this.#groupByKey());
    return nodes.subarray(firstOfKey[key], firstOfKey[key + 1]);
  }

  /** For each key, the weight of the samples that hold it. `totals` are the tree's running totals. */
  hits(totals: Float64Array): Float64Array {
    const { frame, end } = this.tree;
    const found = this.#nodes;
    const hits = new Float64Array(this.keyCount);
    for (let index = 0; index < found.length; index++) {
      const node = found[index];
      hits[this.keyOfFrame[frame[node]]] += totals[end[node]] - totals[node];
    }
    return hits;
  }

  #groupByKey(): { nodes: Int32Array; firstOfKey: Int32Array } {
    const keys = this.#nodes.map((node) => this.keyOfFrame[this.tree.frame[node]]);
    const firstOfKey = new Int32Array(this.keyCount + 1);
    for (let index = 0; index < keys.length; index++) firstOfKey[keys[index] + 1]++;
    for (let key = 1; key <= this.keyCount; key++) firstOfKey[key] += firstOfKey[key - 1];
    const nodes = new Int32Array(keys.length);
    const next = firstOfKey.slice();
    for (let index = 0; index < keys.length; index++) nodes[next[keys[index]]++] = this.#nodes[index];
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

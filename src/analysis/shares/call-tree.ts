import { NONE, type StackTable } from '../../profile/model';
import type { Tally } from '../select/tally';

/**
 * The stacks that a tally reaches, as a tree in depth-first order: node i and all below it are the nodes from i
 * up to `end[i]`. A sum over a subtree is then the difference of two running totals, at any depth.
 */
export class CallTree {
  readonly frame: Int32Array;
  readonly parent: Int32Array;
  readonly end: Int32Array;
  /** The node of each row of the tally; NONE where it has no stack. */
  readonly nodeOfRow: Int32Array;

  constructor(
    stacks: StackTable,
    private readonly tally: Tally,
  ) {
    const reached = reachedStacks(stacks, tally.stack);
    const size = new Int32Array(stacks.frame.length);
    for (let index = reached.length - 1; index >= 0; index--) {
      const stack = reached[index];
      size[stack]++;
      if (stacks.parent[stack] !== NONE) size[stacks.parent[stack]] += size[stack];
    }

    this.frame = new Int32Array(reached.length);
    this.parent = new Int32Array(reached.length);
    this.end = new Int32Array(reached.length);
    const nodeOf = new Int32Array(stacks.frame.length);
    /** Where the next child goes, by parent node + 1. */
    const nextChild = new Int32Array(reached.length + 1);
    for (const stack of reached) {
      const parent = stacks.parent[stack] === NONE ? NONE : nodeOf[stacks.parent[stack]];
      const node = (nodeOf[stack] = nextChild[parent + 1]);
      this.frame[node] = stacks.frame[stack];
      this.parent[node] = parent;
      this.end[node] = nextChild[parent + 1] = node + size[stack];
      nextChild[node + 1] = node + 1;
    }
    this.nodeOfRow = tally.stack.map((stack) => (stack === NONE ? NONE : nodeOf[stack]));
  }

  /**
   * Entry i is the weight of the samples that end at nodes before i. So a node's own weight is
   * `totals[node + 1] - totals[node]`, and its subtree's is `totals[end[node]] - totals[node]`. With `column`, only the
   * tally's rows at which it holds `value` count.
   */
  runningTotals(column?: Uint8Array, value?: number): Float64Array {
    const { nodeOfRow } = this;
    const totals = new Float64Array(this.frame.length + 1);
    for (let row = 0; row < nodeOfRow.length; row++) {
      if (column && column[row] !== value) continue;
      if (nodeOfRow[row] !== NONE) totals[nodeOfRow[row] + 1] += this.tally.weight[row];
    }
    for (let node = 1; node < totals.length; node++) totals[node] += totals[node - 1];
    return totals;
  }
}

/** The given stacks and their ancestors, each once, callers first. */
function reachedStacks(stacks: StackTable, leaves: Int32Array): Int32Array {
  const isReached = new Uint8Array(stacks.frame.length);
  const reached = new Int32Array(stacks.frame.length);
  let count = 0;
  for (const leaf of leaves) {
    const first = count;
    for (let stack = leaf; stack !== NONE && !isReached[stack]; stack = stacks.parent[stack]) {
      isReached[stack] = 1;
      reached[count++] = stack;
    }
    if (count - first > 1) reached.subarray(first, count).reverse();
  }
  return reached.subarray(0, count);
}

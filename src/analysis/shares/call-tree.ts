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
    const { reached, size } = reachedStacks(stacks, tally.stack);
    this.frame = new Int32Array(reached.length);
    this.parent = new Int32Array(reached.length);
    this.end = new Int32Array(reached.length);
    this.nodeOfRow = nodesOf(tally.stack, this.#layOut(stacks, reached, size));
  }

  /** Returns the node of each stack that was reached. To save memory, that is written over `size`. */
  #layOut(stacks: StackTable, reached: Int32Array, size: Int32Array): Int32Array {
    const { frame, parent, end } = this;
    const nodeOf = size;
    let nextRoot = 0;
    for (let index = 0; index < reached.length; index++) {
      const stack = reached[index];
      const above = stacks.parent[stack] === NONE ? NONE : nodeOf[stacks.parent[stack]];
      // A node's end grows with each child, so it is where the next one goes.
      const node = above === NONE ? nextRoot : end[above];
      if (above === NONE) nextRoot += size[stack];
      else end[above] += size[stack];
      nodeOf[stack] = node;
      frame[node] = stacks.frame[stack];
      parent[node] = above;
      end[node] = node + 1;
    }
    return nodeOf;
  }

  /**
   * Entry i is the weight of the samples that end at nodes before i. So a node's own weight is
   * `totals[node + 1] - totals[node]`, and its subtree's is `totals[end[node]] - totals[node]`. With `column`, only the
   * tally's rows at which it holds `value` count. A caller that needs many in turn can pass the last back as `reused`.
   */
  runningTotals(column?: Uint8Array, value?: number, reused?: Float64Array): Float64Array {
    const { nodeOfRow } = this;
    const { weight } = this.tally;
    const totals = reused?.fill(0) ?? new Float64Array(this.frame.length + 1);
    for (let row = 0; row < nodeOfRow.length; row++) {
      if (column && column[row] !== value) continue;
      if (nodeOfRow[row] !== NONE) totals[nodeOfRow[row] + 1] += weight[row];
    }
    return accumulated(totals);
  }
}

/** The nodes that have a weight of their own in these running totals. */
export function nodesWithSamples(totals: Float64Array): Int32Array {
  const nodes = new Int32Array(totals.length);
  let count = 0;
  for (let node = 0; node + 1 < totals.length; node++)
    if (totals[node + 1] !== totals[node]) nodes[count++] = node;
  return nodes.subarray(0, count);
}

function accumulated(values: Float64Array): Float64Array {
  for (let at = 0, sum = 0; at < values.length; at++) values[at] = sum += values[at];
  return values;
}

function nodesOf(stacks: Int32Array, nodeOf: Int32Array): Int32Array {
  const nodes = new Int32Array(stacks.length);
  for (let row = 0; row < stacks.length; row++)
    nodes[row] = stacks[row] === NONE ? NONE : nodeOf[stacks[row]];
  return nodes;
}

/** The given stacks and their ancestors, each once, callers first. `size` has how many of them each stack holds. */
function reachedStacks(
  { parent }: StackTable,
  leaves: Int32Array,
): { reached: Int32Array; size: Int32Array } {
  const size = new Int32Array(parent.length);
  const reached = new Int32Array(parent.length);
  let count = 0;
  for (let row = 0; row < leaves.length; row++) {
    let first = count;
    for (let stack = leaves[row]; stack !== NONE && size[stack] === 0; stack = parent[stack]) {
      size[stack] = 1;
      reached[count++] = stack;
    }
    for (let last = count - 1; first < last; first++, last--) {
      const callee = reached[first];
      reached[first] = reached[last];
      reached[last] = callee;
    }
  }
  addSizesUp(parent, reached.subarray(0, count), size);
  return { reached: reached.subarray(0, count), size };
}

function addSizesUp(parent: Int32Array, reached: Int32Array, size: Int32Array): void {
  for (let index = reached.length - 1; index >= 0; index--) {
    const stack = reached[index];
    if (parent[stack] !== NONE) size[parent[stack]] += size[stack];
  }
}

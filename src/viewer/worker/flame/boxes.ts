// A flame graph as a tree of boxes. A box finds its children when first asked, so cost follows what is on screen.
import { NONE } from '../../../profile/model';

/** Stacks as a tree in which parents come first. A node whose key is NONE gets no box: its caller gets its weight. */
export interface Forest {
  readonly parent: Int32Array;
  readonly key: Int32Array;
  readonly self: Float64Array;
  /** If recursion is folded: the forest's node for each node of the call tree. Otherwise they are the same. */
  readonly pathOf?: Int32Array;
}

interface Branch {
  readonly key: number;
  readonly hits: number;
  readonly branches: () => Branch[];
}

export class Box {
  /** NONE at the root. */
  readonly key: number;
  readonly hits: number;
  readonly depth: number;
  #children: Box[] | (() => Branch[]);

  /** `start` is the weight of all that lies to its left. */
  constructor(
    { key, hits, branches }: Branch,
    readonly parent?: Box,
    readonly start = 0,
  ) {
    this.key = key;
    this.hits = hits;
    this.depth = parent ? parent.depth + 1 : 0;
    this.#children = branches;
  }

  /** Widest first. */
  get children(): readonly Box[] {
    if (typeof this.#children === 'function') {
      let end = this.start;
      const branches = this.#children().filter(({ hits }) => hits > 0);
      if (branches.length > 1) branches.sort((a, b) => b.hits - a.hits || a.key - b.key);
      this.#children = branches.map((branch) => new Box(branch, this, (end += branch.hits) - branch.hits));
    }
    return this.#children;
  }

  /** The keys that lead here from the root. */
  get path(): number[] {
    const keys = this.parent ? [this.key] : [];
    for (let box = this.parent; box?.parent; box = box.parent) keys.push(box.key);
    return keys.reverse();
  }

  /** The box at the end of a path, or the last one on it that exists. */
  follow(path: readonly number[]): Box {
    let [box]: Box[] = [this];
    for (const key of path) {
      const child = box.children.find((one) => one.key === key);
      if (!child) break;
      box = child;
    }
    return box;
  }
}

/** The boxes of one level, by key. `members` are what is needed to find each one's children later. */
type Groups = Map<number, { hits: number; members: number[] }>;

function branchesOf(groups: Groups, below: (members: number[]) => Branch[]) {
  const branches: Branch[] = [];
  groups.forEach(({ hits, members }, key) => branches.push({ key, hits, branches: () => below(members) }));
  return branches;
}

function groupOf(groups: Groups, key: number) {
  let group = groups.get(key);
  if (!group) groups.set(key, (group = { hits: 0, members: [] }));
  return group;
}

/** From the outermost callers down. `samples` includes those that have no stack. */
export function topDown({ parent, key, self }: Forest, samples: number): Box {
  const total = self.slice(0, parent.length);
  /** By node + 1, so that the roots are the children of NONE. */
  const firstChild = new Int32Array(parent.length + 1).fill(NONE);
  const nextSibling = new Int32Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] !== NONE) total[parent[node]] += total[node];
    nextSibling[node] = firstChild[parent[node] + 1];
    firstChild[parent[node] + 1] = node;
  }
  const below = (nodes: number[]): Branch[] => {
    const groups: Groups = new Map();
    for (let node = nodes.pop(); node !== undefined; node = nodes.pop()) {
      for (let child = firstChild[node + 1]; child !== NONE; child = nextSibling[child]) {
        if (key[child] === NONE) {
          nodes.push(child);
          continue;
        }
        const group = groupOf(groups, key[child]);
        group.hits += total[child];
        group.members.push(child);
      }
    }
    return branchesOf(groups, below);
  };
  return new Box({ key: NONE, hits: samples, branches: () => below([NONE]) });
}

/** From where samples ended, up through their callers. */
export function inverted({ parent, key, self }: Forest, samples: number): Box {
  const nearestBox = new Int32Array(parent.length);
  const ending = new Float64Array(parent.length);
  for (let node = 0; node < parent.length; node++) {
    const above = parent[node] === NONE ? NONE : nearestBox[parent[node]];
    nearestBox[node] = key[node] === NONE ? above : node;
    if (nearestBox[node] !== NONE) ending[nearestBox[node]] += self[node];
  }
  /**
   * `pairs` is flat, with two nodes for each stack: the one reached so far, then the one at which its samples ended.
   */
  const above = (pairs: number[]): Branch[] => {
    // Most boxes of a deep graph are one stack, which needs no grouping.
    if (pairs.length === 2) {
      const [reached, leaf] = pairs;
      const node = reached === NONE ? NONE : nearestBox[reached];
      if (node === NONE) return [];
      return [{ key: key[node], hits: ending[leaf], branches: () => above([parent[node], leaf]) }];
    }
    const groups: Groups = new Map();
    for (let at = 0; at < pairs.length; at += 2) {
      const node = pairs[at] === NONE ? NONE : nearestBox[pairs[at]];
      if (node === NONE) continue;
      const group = groupOf(groups, key[node]);
      group.hits += ending[pairs[at + 1]];
      group.members.push(parent[node], pairs[at + 1]);
    }
    return branchesOf(groups, above);
  };
  const leaves: number[] = [];
  for (let node = 0; node < ending.length; node++) if (ending[node] > 0) leaves.push(node, node);
  return new Box({ key: NONE, hits: samples, branches: () => above(leaves) });
}

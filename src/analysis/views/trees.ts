// The view `--tree`, top-down or bottom-up, with recursion folded.
import { groupBy } from '../../base/sums';
import { PairTable } from '../../base/pair-table';
import { NONE } from '../../profile/model';
import { type GroupBy, groupJavaScript, type RowSubject } from '../shares/grouping';
import type { Selection } from '../shares/selection';
import { indexesByKey, measurer, type Share } from '../shares/share';

export const DIRECTIONS = ['top-down', 'bottom-up'] as const;

/** A tree comes as rows in reading order: each is followed by its children, most hits first. */
export interface TreeRow extends RowSubject {
  /** 0 at a root. */
  depth: number;
  total: Share;
  /** Samples whose path ends at this row. */
  self: Share;
  /** Whether a recursion was folded into it. */
  recursive: boolean;
}

export interface TreeOptions {
  /** By default, 'top-down'. */
  readonly direction?: (typeof DIRECTIONS)[number];
  /** By default, 'function'. */
  readonly by?: GroupBy;
  /** Rows with a smaller share are left out. By default, 0.01. */
  readonly minFraction?: number;
  /** Whether Node's own frames get rows. Otherwise their time is their callers' self time. */
  readonly nodeFrames?: boolean;
}

/** Paths in which no key repeats. Parents come before their children. */
interface FoldedTree {
  readonly parent: Int32Array;
  readonly key: Int32Array;
  readonly self: Float64Array;
  readonly isRecursive: Uint8Array;
  /** The path of each node of the call tree. */
  readonly pathOf: Int32Array;
}

interface Branch {
  readonly key: number;
  readonly total: number;
  readonly self: number;
  readonly recursive: boolean;
  /** The paths at which the samples of its total or of its self end. */
  ends(of: 'total' | 'self'): number[];
  children(): Branch[];
}

export const DEFAULT_MIN_FRACTION = 0.01;

/** A call to something that is already on the path goes back to it: a › b › a › c becomes a › c. */
export function fold({ tree, totals }: Selection, keyOfNode: Int32Array, keyCount: number): FoldedTree {
  const count = tree.frame.length;
  const paths = new PairTable();
  const [parent, keys, pathOf] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
  const [self, isRecursive] = [new Float64Array(count), new Uint8Array(count)];
  /**
   * For each key, the node up to which it is on the unfolded stack. Past that, the path need not be searched for it.
   */
  const onStackUntil = new Int32Array(keyCount);
  for (let node = 0; node < count; node++) {
    const above = tree.parent[node] === NONE ? NONE : pathOf[tree.parent[node]];
    const key = keyOfNode[node];
    let path = key === NONE || node < onStackUntil[key] ? above : NONE;
    if (key !== NONE) {
      while (path !== NONE && keys[path] !== key) path = parent[path];
      if (path === NONE) {
        path = paths.intern(above, key);
        parent[path] = above;
        keys[path] = key;
      } else isRecursive[path] = 1;
      onStackUntil[key] = Math.max(onStackUntil[key], tree.end[node]);
    }
    pathOf[node] = path;
    if (path !== NONE) self[path] += totals[node + 1] - totals[node];
  }
  return { parent: parent.subarray(0, paths.size), key: keys, self, isRecursive, pathOf };
}

function topDown({ parent, key, self, isRecursive }: FoldedTree, least: number): Branch[] {
  const total = self.slice(0, parent.length);
  const children = new Map<number, number[]>();
  for (let path = parent.length - 1; path >= 0; path--) {
    if (parent[path] !== NONE) total[parent[path]] += total[path];
    if (total[path] >= least)
      (children.get(parent[path]) ?? children.set(parent[path], []).get(parent[path]))?.push(path);
  }
  const allChildren = indexesByKey(parent);
  const subtreeOf = (top: number) => {
    const paths = [top];
    for (const path of paths) for (const child of allChildren(path)) paths.push(child);
    return paths;
  };
  const under = (above: number): Branch[] =>
    (children.get(above) ?? []).map((path) => ({
      key: key[path],
      total: total[path],
      self: self[path],
      recursive: isRecursive[path] === 1,
      ends: (of) => (of === 'self' ? [path] : subtreeOf(path)),
      children: () => under(path),
    }));
  return under(NONE);
}

function bottomUp({ parent, key, self, isRecursive }: FoldedTree, least: number): Branch[] {
  /** Samples on their way from where they ended to the root: the path that they have reached, and their weight. */
  type PathHits = { readonly end: number; readonly path: number; readonly weight: number };
  const sum = (pathHits: PathHits[]) => pathHits.reduce((total, { weight }) => total + weight, 0);
  const branches = (pathHits: PathHits[]): Branch[] => {
    return [...groupBy(pathHits, ({ path }) => key[path])]
      .filter(([, group]) => sum(group) >= least)
      .map(([groupKey, group]) => ({
        key: groupKey,
        total: sum(group),
        self: sum(group.filter(({ path }) => parent[path] === NONE)),
        recursive: group.some(({ path }) => isRecursive[path] === 1),
        ends: (of) =>
          group.filter(({ path }) => of === 'total' || parent[path] === NONE).map(({ end }) => end),
        children: () =>
          branches(
            group
              .map(({ end, path, weight }) => ({ end, path: parent[path], weight }))
              .filter(({ path }) => path !== NONE),
          ),
      }));
  };
  const leaves: PathHits[] = [];
  for (let path = 0; path < parent.length; path++)
    if (self[path] > 0) leaves.push({ end: path, path, weight: self[path] });
  return branches(leaves);
}

export function treeOf(selection: Selection, options: TreeOptions): TreeRow[] {
  const { direction = 'top-down', by = 'function', minFraction = DEFAULT_MIN_FRACTION } = options;
  const { keyOfFrame, subjects } = groupJavaScript(selection.data, by, options.nodeFrames);
  const least = Math.max(Number.MIN_VALUE, minFraction * selection.tally.samples);
  const measure = measurer(selection, by === 'site' || by === 'line');
  const pending: { branch: Branch; depth: number }[] = [];
  const schedule = (branches: Branch[], depth: number) => {
    for (const branch of branches.sort((a, b) => a.total - b.total || b.key - a.key))
      pending.push({ branch, depth });
  };
  const keyOfNode = selection.tree.frame.map((frame) => keyOfFrame[frame]);
  const folded = fold(selection, keyOfNode, subjects.length);
  schedule((direction === 'top-down' ? topDown : bottomUp)(folded, least), 0);
  const nodesOf = indexesByKey(folded.pathOf);
  const rows: TreeRow[] = [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { branch, depth } = next;
    const shareOf = (of: 'total' | 'self') =>
      measure(branch[of], () => ({ ends: branch.ends(of).flatMap(nodesOf) }));
    const { key, recursive } = branch;
    rows.push({ ...subjects[key], depth, total: shareOf('total'), self: shareOf('self'), recursive });
    schedule(branch.children(), depth + 1);
  }
  return rows;
}

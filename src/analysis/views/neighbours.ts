// The views `--callers` and `--callees`.
import { firstRows } from '../../base/cut-lists';
import { NONE } from '../../profile/model';
import { FunctionKind } from '../../profile/records';
import { matchingFrames, type Pattern } from '../select/pattern';
import { type GroupBy, groupFrames, type RowSubject } from '../shares/grouping';
import { Occurrences } from '../shares/occurrences';
import type { Selection } from '../shares/selection';
import { indexesByKey, measurer, type Share, unplacedByKey } from '../shares/share';

export interface Neighbour extends RowSubject {
  /** Samples that hold this call, once each. */
  total: Share;
}

/** The calls into or out of the frames that match a pattern. Calls among those frames are left out. */
export interface Neighbours {
  /** Samples with a matching frame. */
  total: Share;
  /** Samples in which the innermost frame of any kind matches. */
  self: Share;
  /** Samples in which a matching frame has no caller, as when the event loop resumes it after an `await`. */
  noCaller: Share;
  rows: Neighbour[];
}

export interface NeighbourOptions {
  /** By default, callers are sites and callees are functions. */
  readonly by?: GroupBy;
  readonly top?: number;
}

/** `pattern` may also be an array with a 1 for each frame that matches. */
export function neighboursOf(
  selection: Selection,
  side: 'callers' | 'callees',
  pattern: Pattern | Uint8Array,
  { by = side === 'callers' ? 'site' : 'function', top }: NeighbourOptions = {},
): Neighbours {
  const { data, tree, totals } = selection;
  const isMatch = pattern instanceof Uint8Array ? pattern : matchingFrames(data, [pattern]);
  const { keyOfFrame, subjects } = groupFrames(data, by, 'all');
  const isBuiltin = (node: number) =>
    data.functions[data.frames.function[tree.frame[node]]].kind === FunctionKind.builtin;
  /** A callback's caller is the `items.map(…)`, not the builtin in between. */
  const callerOf = (node: number) => {
    let caller = tree.parent[node];
    while (caller !== NONE && !isMatch[tree.frame[caller]] && isBuiltin(caller)) caller = tree.parent[caller];
    return caller;
  };
  const hits = new Float64Array(subjects.length);
  const countedUntil = new Int32Array(subjects.length);
  /** The row of each node whose subtree is counted in one. */
  const rowOfNode = new Int32Array(tree.frame.length).fill(NONE);
  let self = 0;
  for (let node = 0; node < tree.frame.length; node++) {
    const matches = isMatch[tree.frame[node]] === 1;
    if (matches) self += totals[node + 1] - totals[node];
    if (matches !== (side === 'callers')) continue;
    const caller = matches ? callerOf(node) : tree.parent[node];
    if (caller === NONE || isMatch[tree.frame[caller]] === isMatch[tree.frame[node]]) continue;
    const key = keyOfFrame[tree.frame[matches ? caller : node]];
    if (node < countedUntil[key]) continue;
    countedUntil[key] = tree.end[node];
    rowOfNode[node] = key;
    hits[key] += totals[tree.end[node]] - totals[node];
  }
  const measure = measurer(selection, true);
  const matchKeys = Int32Array.from(isMatch, (one) => (one ? 0 : NONE));
  const matched = new Occurrences(tree, matchKeys, 1);
  const [total] = matched.hits(totals);
  const uncalled = matched.nodesOf(0).filter((node) => callerOf(node) === NONE);
  const uncalledHits = uncalled.reduce((sum, node) => sum + totals[tree.end[node]] - totals[node], 0);
  const topsOf = indexesByKey(rowOfNode);
  const ends = () => ({ ends: [...tree.frame.keys()].filter((node) => isMatch[tree.frame[node]]) });
  const [unplaced] = unplacedByKey(selection, matchKeys, 1);
  const unplacedRows = unplacedByKey(selection, keyOfFrame, subjects.length);
  const largest = [...hits.keys()].filter((key) => hits[key] > 0).sort((a, b) => hits[b] - hits[a]);
  const rows = firstRows(largest, top, (key) => ({
    ...subjects[key],
    total: measure(hits[key], () => topsOf(key), unplaced + unplacedRows[key]),
  }));
  return {
    total: measure(total, () => matched.nodesOf(0), unplaced),
    self: measure(self, ends, unplaced),
    noCaller: measure(uncalledHits, () => uncalled, unplaced),
    rows,
  };
}

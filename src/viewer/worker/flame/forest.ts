// Which frames of a selection get a box.
import type { Selection } from '../../../analysis/shares/selection';
import { fold } from '../../../analysis/views/trees';
import { CATEGORIES } from '../../../html/activity';
import { NONE } from '../../../profile/model';
import { boxKey, rowOfBox } from '../../flame/box-key';
import type { Rows } from '../rows';
import { endsWhere } from './box-samples';
import type { Forest } from './boxes';

export interface ForestOptions {
  readonly folded?: boolean;
  /** Whether each of Node's own frames gets a box. Otherwise only the first of those that call one another does. */
  readonly nodeFrames?: boolean;
}

const [PACKAGE, NODE, UNKNOWN] = (['package', 'node', 'unknown'] as const).map((name) =>
  CATEGORIES.indexOf(name),
);

export function forestOf(selection: Selection, rows: Rows, { folded, nodeFrames }: ForestOptions): Forest {
  const { tree, totals, data } = selection;
  const { frame, parent } = tree;
  const categoryOfRow = rows.subjects.map((_, row) => CATEGORIES.indexOf(rows.categoryOf(row)));
  const category = Uint8Array.from(rows.keyOfFrame, (row) => categoryOfRow[row]);
  const keyOfFrame = rows.keyOfFrame.map((row, one) => boxKey(row, data.frames.awaiting[one]));
  const key = new Int32Array(frame.length);
  const self = new Float64Array(frame.length);
  const isInNode = new Uint8Array(frame.length);
  for (let node = 0; node < frame.length; node++) {
    const own = category[frame[node]];
    const wasInNode = parent[node] !== NONE && isInNode[parent[node]] === 1;
    isInNode[node] = Number(own === NODE || (wasInNode && own > NODE));
    key[node] = own === NODE && wasInNode && !nodeFrames ? NONE : keyOfFrame[frame[node]];
    self[node] = totals[node + 1] - totals[node];
  }
  if (!folded) return { parent, key, self };

  // Before folding, drop the frames that the terminal's tree has no row for, wherever they lead on to one that it has.
  // Otherwise a builtin such as `map` that is twice on a stack would be folded as a recursion.
  const lastWithRows = nodeFrames ? NODE : PACKAGE;
  const leadsToRows = new Uint8Array(frame.length);
  for (let node = frame.length - 1; node >= 0; node--) {
    const own = category[frame[node]];
    if (own > lastWithRows && own !== UNKNOWN && leadsToRows[node]) key[node] = NONE;
    if (parent[node] !== NONE && (own <= lastWithRows || leadsToRows[node])) leadsToRows[parent[node]] = 1;
  }
  return fold(selection, key, boxKey(rows.subjects.length, 0));
}

/** 1 for each node that has a box whose row matches, or is below one. */
function holdsMatch({ parent, key }: Forest, isMatch: Uint8Array): Uint8Array {
  const holds = new Uint8Array(parent.length);
  for (let node = 0; node < parent.length; node++) {
    const matches = key[node] !== NONE && isMatch[rowOfBox(key[node])] === 1;
    if (matches || (parent[node] !== NONE && holds[parent[node]])) holds[node] = 1;
  }
  return holds;
}

/** The weight of the samples that have a box whose row matches, once each. */
export function matchedHits(forest: Forest, isMatch: Uint8Array): number {
  return holdsMatch(forest, isMatch).reduce((hits, holds, node) => hits + holds * forest.self[node], 0);
}

/** The nodes of the call tree at which those samples end. */
export function matchedEnds(forest: Forest, isMatch: Uint8Array): { ends: number[] } {
  const holds = holdsMatch(forest, isMatch);
  return endsWhere(forest, (node) => holds[node] === 1);
}

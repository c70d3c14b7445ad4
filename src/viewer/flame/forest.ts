// Which frames of a selection get a box.
import type { Selection } from '../../analysis/shares/selection';
import { fold } from '../../analysis/views/trees';
import { CATEGORIES } from '../../html/activity';
import { NONE } from '../../profile/model';
import type { Rows } from '../rows';
import type { Forest } from './boxes';

export interface ForestOptions {
  readonly folded?: boolean;
  /** Otherwise, Node's frames that call one another are told by the first. */
  readonly nodeFrames?: boolean;
}

/** A box's key is its row, and whether it is an awaiting caller. */
export const boxKey = (row: number, awaiting: number) => 2 * row + awaiting;
export const rowOfBox = (key: number) => key >> 1;
export const isAwaiting = (key: number) => key % 2 === 1;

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

  // A second `map` on a stack is no recursion. As in the terminal's tree, only JavaScript with rows leads anywhere.
  const lastWithRows = nodeFrames ? NODE : PACKAGE;
  const leadsToRows = new Uint8Array(frame.length);
  for (let node = frame.length - 1; node >= 0; node--) {
    const own = category[frame[node]];
    if (own > lastWithRows && own !== UNKNOWN && leadsToRows[node]) key[node] = NONE;
    if (parent[node] !== NONE && (own <= lastWithRows || leadsToRows[node])) leadsToRows[parent[node]] = 1;
  }
  return fold(selection, key, boxKey(rows.subjects.length, 0));
}

/** The weight of the samples that have a box whose row matches, once each. */
export function matchedHits({ parent, key, self }: Forest, isMatch: Uint8Array): number {
  const holds = new Uint8Array(parent.length);
  let hits = 0;
  for (let node = 0; node < parent.length; node++) {
    const matches = key[node] !== NONE && isMatch[rowOfBox(key[node])] === 1;
    if (!matches && (parent[node] === NONE || !holds[parent[node]])) continue;
    holds[node] = 1;
    hits += self[node];
  }
  return hits;
}

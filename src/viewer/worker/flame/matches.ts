// Finds a box that a search matches. Boxes are made on demand, so the search goes through the forest.
import { NONE } from '../../../profile/model';
import { rowOfBox } from '../../flame/box-key';
import type { Box, Forest } from './boxes';

/** A box joins many nodes, so the heaviest node need not be in the widest box. This many are tried. */
const CANDIDATES = 32;
/** A match with less than this share of the width is too thin to notice, and is zoomed until it has the second. */
const THINNEST_IN_SIGHT = 0.02;
const SHARE_WHEN_ZOOMED = 0.2;

function heaviest(weights: Float64Array): number[] {
  const found: number[] = [];
  weights.forEach((weight, node) => {
    if (weight <= (weights[found[CANDIDATES - 1]] ?? 0)) return;
    found.splice(found.findLastIndex((other) => weights[other] >= weight) + 1, 0, node);
    found.length = Math.min(found.length, CANDIDATES);
  });
  return found;
}

/** A wide box whose row matches, and no box between it and the root does. `root` is the graph of `forest`. */
export function wideMatch(
  { parent, key, self }: Forest,
  root: Box,
  isInverted: boolean,
  isMatch: Uint8Array,
): Box | undefined {
  const matches = (one: number) => one !== NONE && isMatch[rowOfBox(one)] === 1;
  const outermostMatch = new Int32Array(parent.length);
  // A path starts where samples ended if the graph is inverted, and else leads to the outermost match.
  const weights = new Float64Array(parent.length);
  for (let node = 0; node < parent.length; node++) {
    const above = parent[node] === NONE ? NONE : outermostMatch[parent[node]];
    outermostMatch[node] = above === NONE && matches(key[node]) ? node : above;
    if (outermostMatch[node] !== NONE) weights[isInverted ? node : outermostMatch[node]] += self[node];
  }
  const boxOf = (start: number) => {
    const keys: number[] = [];
    for (let node = start; node !== NONE; node = parent[node]) if (key[node] !== NONE) keys.push(key[node]);
    return root.follow(isInverted ? keys.slice(0, keys.findIndex(matches) + 1) : keys.reverse());
  };
  const boxes = [...root.children.filter((box) => matches(box.key)), ...heaviest(weights).map(boxOf)];
  return boxes.sort((a, b) => b.hits - a.hits).at(0);
}

/** The zoom at which a box can be seen. Undefined if it needs none. */
export function zoomToSee(box: Box, root: Box): number[] | undefined {
  if (box.hits >= THINNEST_IN_SIGHT * root.hits) return undefined;
  let zoomed = box;
  while (zoomed.parent && box.hits >= SHARE_WHEN_ZOOMED * zoomed.parent.hits) zoomed = zoomed.parent;
  return zoomed.path;
}

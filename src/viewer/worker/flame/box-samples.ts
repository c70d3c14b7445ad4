// Where in the call tree a box's samples end. The interval of an imported profile needs that to follow their order.
import { NONE } from '../../../profile/model';
import type { Box, Forest } from './boxes';

/** The nodes of the call tree whose samples end at the forest's nodes that pass the test. */
export function endsWhere({ parent, pathOf }: Forest, test: (node: number) => boolean): { ends: number[] } {
  const ends: number[] = [];
  for (let end = 0; end < (pathOf ?? parent).length; end++) {
    const node = pathOf ? pathOf[end] : end;
    if (node !== NONE && test(node)) ends.push(end);
  }
  return { ends };
}

export function endsInBox(forest: Forest, { path }: Box, isInverted = false): { ends: number[] } {
  const { parent, key } = forest;
  if (isInverted) {
    return endsWhere(forest, (end) => {
      let matched = 0;
      for (let node = end; node !== NONE && matched < path.length; node = parent[node])
        if (key[node] !== NONE && key[node] !== path[matched++]) return false;
      return matched === path.length;
    });
  }
  /** How many keys of the path each node's stack has followed. NONE once it has left the path. */
  const matched = new Int32Array(parent.length);
  for (let node = 0; node < parent.length; node++) {
    const before = parent[node] === NONE ? 0 : matched[parent[node]];
    if (before === NONE || before === path.length || key[node] === NONE) matched[node] = before;
    else matched[node] = key[node] === path[before] ? before + 1 : NONE;
  }
  return endsWhere(forest, (node) => matched[node] === path.length);
}

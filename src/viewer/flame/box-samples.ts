// Where in the call tree a box's samples end. The interval of an imported profile needs that to follow their order.
import { NONE } from '../../profile/model';
import type { Box, Forest } from './boxes';

/** The nodes of the call tree whose samples end at the forest's nodes that pass the test. */
export function endsWhere({ parent, pathOf }: Forest, test: (node: number) => boolean): { ends: number[] } {
  const nodes = pathOf ?? Int32Array.from(parent.keys());
  return { ends: [...nodes.keys()].filter((node) => nodes[node] !== NONE && test(nodes[node])) };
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
  parent.forEach((above, node) => {
    const before = above === NONE ? 0 : matched[above];
    if (before === NONE || before === path.length || key[node] === NONE) matched[node] = before;
    else matched[node] = key[node] === path[before] ? before + 1 : NONE;
  });
  return endsWhere(forest, (node) => matched[node] === path.length);
}

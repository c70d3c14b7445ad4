// The graph that the flame view shows, and where a search leads in it.
import { type Box, inverted, topDown } from './boxes';
import { forestOf } from './forest';
import { wideMatch, zoomToSee } from './matches';
import type { Names } from '../../names';
import { Rows } from '../rows';
import type { PageScope } from '../scope';
import { wantedBy } from '../../search';
import type { State } from '../../state';

/** Changes that give more things a box, the least first. Findings name calls, and so need the boxes to be sites. */
const MORE_BOXES: readonly State[] = [
  {},
  { folded: undefined },
  { boxes: 'site' },
  { folded: undefined, nodeFrames: true },
  { boxes: 'site', folded: undefined, nodeFrames: true },
];

export function graphOf({ data, results, samples: { selection } }: PageScope, state: State) {
  const { boxes = 'function', folded, nodeFrames } = state;
  const rows = Rows.of(data, boxes);
  const variant = `${boxes} ${folded} ${nodeFrames}`;
  const forest = results.get(`forest ${variant}`, () => forestOf(selection, rows, state));
  const root = results.get(`boxes ${variant} ${state.inverted}`, () =>
    (state.inverted ? inverted : topDown)(forest, selection.tally.samples),
  );
  return { selection, rows, forest, root };
}

export interface Lead {
  readonly box: Box;
  /** Whether the box is in the graph that the state shows already. */
  readonly isInGraph: boolean;
  /** Brings the box into sight. */
  readonly change: State;
}

/** Undefined if the search is empty, or no frame matches. */
export function leadOf(scope: PageScope, state: State, names: Names): Lead | undefined {
  const wanted = wantedBy(state.search, names);
  if (wanted === '') return undefined;
  for (const change of MORE_BOXES) {
    const changed = { ...state, ...change };
    const isMatch = Rows.of(scope.data, changed.boxes ?? 'function').matching(wanted, names);
    if (!isMatch.includes(1)) continue;
    const { forest, root } = graphOf(scope, changed);
    const box = wideMatch(forest, root, state.inverted ?? false, isMatch);
    if (box)
      return { box, isInGraph: change === MORE_BOXES[0], change: { ...change, zoom: zoomToSee(box, root) } };
  }
  return undefined;
}

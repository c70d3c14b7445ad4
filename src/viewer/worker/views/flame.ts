import { measurer } from '../../../analysis/shares/share';
import { wantedBy } from '../../search';
import type { Asking } from '../asking';
import { forestOf, matchedEnds, matchedHits } from '../flame/forest';
import { pictureOfGraph } from '../flame/pictures';
import { graphOf, leadOf } from '../flame/search';

/** Undefined with no search. */
function matchesIn({ scope, state, names }: Asking) {
  const wanted = wantedBy(state.search, names);
  if (wanted === '') return undefined;
  const { boxes, folded, nodeFrames, inverted } = state;
  return scope.results.get(`matches ${boxes} ${folded} ${nodeFrames} ${inverted} ${wanted}`, () => {
    const { selection, rows, forest } = graphOf(scope, state);
    const isMatch = rows.matching(wanted, names);
    // Folding takes frames off paths, and a sample that had one still matches.
    const whole = folded ? forestOf(selection, rows, { nodeFrames }) : forest;
    const measure = measurer(selection, boxes === 'site');
    const share = measure(matchedHits(whole, isMatch), () => matchedEnds(whole, isMatch));
    return { isMatch, share, lead: leadOf(scope, state, names) };
  });
}

/** Null if there is no sample. */
export function flameView(asking: Asking) {
  const graph = graphOf(asking.scope, asking.state);
  if (graph.root.hits === 0) return null;
  const matches = matchesIn(asking);
  const lead = matches?.lead;
  const isAtLead = lead?.isInGraph && String(lead.change.zoom) === String(asking.state.zoom);
  return {
    picture: pictureOfGraph(asking, 'flame', graph, {
      label: 'All samples',
      restyle: matches && ((look, row) => ({ ...look, isFaint: !matches.isMatch[row] })),
      found: isAtLead ? lead.box : undefined,
    }),
    hasAwaiting: asking.scope.data.frames.awaiting.includes(1),
    matched: matches?.share,
    /** Brings a match into sight, if none is. */
    toMatch: isAtLead ? undefined : lead?.change,
  };
}

export function flameLead(asking: Asking) {
  return { zoom: undefined, ...matchesIn(asking)?.lead?.change };
}

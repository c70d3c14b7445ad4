// Durations of tracked calls, and the calls in a range of them beside the typical ones.
import { capitalized } from '../../../base/capitalized';
import type { Waiting } from '../../../analysis/calls/waiting';
import { trackedNames } from '../../../analysis/select/call-filter';
import type { Selection } from '../../../analysis/shares/selection';
import { labelOfChosen } from '../../../phrases/calls';
import { type DurationRange, formatRange } from '../../../profile/duration-range';
import { samplesOfCalls } from '../../../query/follow-ups';
import type { Asking } from '../asking';
import { topDown } from '../flame/boxes';
import { forestOf } from '../flame/forest';
import { type Graph, pictureOfGraph } from '../flame/pictures';
import { Rows } from '../rows';
import { untilCommand } from '../until-command';

export type ChosenCallsAnswer = ReturnType<typeof chosenCallsOf>;

function choiceOf({ scope, state }: Asking) {
  const { scale = 'linear', shortest, longest } = state;
  const calls = scope.ask('calls', { scale });
  // The address holds a name's place among all, which no filter changes.
  const allNames = trackedNames(scope.data.streams);
  const named = calls.names.find(({ name }) => name === allNames[state.name ?? -1]) ?? calls.names.at(0);
  const range: DurationRange = { lowMicros: shortest ?? 0, highMicros: longest ?? Infinity };
  const hasRange = (shortest ?? longest) !== undefined && range.lowMicros <= range.highMicros;
  const filters = {
    call: named && [named.name],
    duration: hasRange ? formatRange(range) : undefined,
    metric: undefined,
  };
  return { calls, allNames, named, range: hasRange ? range : undefined, filters };
}

function graphOf(selection: Selection): Graph {
  const rows = Rows.of(selection.data, 'function');
  return { selection, rows, root: topDown(forestOf(selection, rows, {}), selection.tally.samples) };
}

export function graphsOfCalls(asking: Asking): { chosen: Graph; typical?: Graph } {
  const { scope } = asking;
  const { filters } = choiceOf(asking);
  return scope.results.get(`graphs of calls ${JSON.stringify(filters)}`, () => {
    const { chosen, typical } = samplesOfCalls(scope.narrowed(filters));
    return { chosen: graphOf(chosen), typical: typical ? graphOf(typical) : undefined };
  });
}

function linkWaits(asking: Asking, waiting: Waiting | null | undefined): void {
  if (waiting)
    asking.linkToSource([
      ...waiting.awaits.flatMap(({ site }) => site ?? []),
      ...(waiting.heldUp?.sites ?? []),
    ]);
}

function chosenCallsOf(asking: Asking, name: string) {
  const { scope } = asking;
  const { range, filters } = choiceOf(asking);
  const comparison = scope.ask('compareCalls', filters);
  asking.linkToSource(comparison.sites.flatMap((site) => [site, ...site.below]));
  for (const calls of [comparison.chosen, comparison.typical]) linkWaits(asking, calls?.waiting);
  const label = capitalized(labelOfChosen(comparison));
  const graphs = graphsOfCalls(asking);
  const flames = (['chosen', 'typical'] as const).flatMap((which) => {
    const [graph, title] = [graphs[which], which === 'chosen' ? `${label} calls` : 'Typical calls'];
    if (!graph) return [];
    return {
      title,
      picture: graph.root.hits > 0 ? pictureOfGraph(asking, which, graph, { label: title }) : undefined,
    };
  });
  return {
    comparison,
    label,
    flames,
    hasAwaiting: scope.data.frames.awaiting.includes(1),
    command: range && untilCommand(scope.data, name, range),
  };
}

/** Null if no tracked call was made. */
export function callsView(asking: Asking) {
  const { calls, allNames, named, range } = choiceOf(asking);
  if (!named) return null;
  const { captures, notices } = calls;
  const hasChosen = range !== undefined || captures.some(({ until }) => until !== null);
  linkWaits(asking, named.waiting);
  return {
    captures,
    notices,
    names: calls.names.map(({ name, count }) => ({ name, count, place: allNames.indexOf(name) })),
    named,
    range,
    chosen: hasChosen ? chosenCallsOf(asking, named.name) : undefined,
  };
}

// What the page says of the box under the pointer or the cursor.
import { measurer } from '../../analysis/shares/share';
import { amountPhrase } from '../../phrases/amounts';
import { speedupPhrase } from '../../phrases/sites';
import { speedupFromBox } from '../../query/follow-ups';
import { rowOfBox } from '../flame/box-key';
import type { Asking } from './asking';
import { endsInBox } from './flame/box-samples';
import type { Box } from './flame/boxes';
import type { Graph, GraphName } from './flame/pictures';
import { graphOf } from './flame/search';
import { namedRow } from './named-row';
import { Rows } from './rows';
import { graphsOfCalls } from './views/calls';
import { graphOfSide } from './views/diff';

function graphNamed(asking: Asking, name: GraphName): Graph {
  if (name === 'flame') return graphOf(asking.scope, asking.state);
  return name === 'before' || name === 'after' ? graphOfSide(asking, name) : graphsOfCalls(asking)[name]!;
}

function describe(asking: Asking, graph: GraphName, box: Box) {
  const { scope, state } = asking;
  const { selection, rows, forest } = graphNamed(asking, graph);
  const [row, isSite] = [rowOfBox(box.key), rows.by === 'site'];
  let ends: { ends: number[] } | undefined;
  const where = forest && (() => (ends ??= endsInBox(forest, box, state.inverted)));
  const isInDiff = graph === 'before' || graph === 'after';
  return {
    row: namedRow(asking, rows, rows.subjects[row]),
    share: measurer(selection, isSite)(box.hits, where),
    amount: selection.metric && amountPhrase(selection.metric, box.hits),
    /** What removing it would gain, in words. */
    gain:
      where &&
      speedupPhrase(speedupFromBox(scope.samples, box.hits, isSite, where), scope.status.overview.speedupOf),
    /** Only in a diff. Null for a box that was not tested. */
    change: isInDiff ? (graphOfSide(asking, graph).changeOf(row) ?? null) : undefined,
  };
}

/** A gain may take a pass over all stacks, and a box is asked about again when it is clicked. */
const known = new WeakMap<Box, ReturnType<typeof describe>>();

/** `path` has the keys of the boxes from the root. */
export function factsOfBox(asking: Asking, { graph, path }: { graph: GraphName; path: readonly number[] }) {
  const box = graphNamed(asking, graph).root.follow(path);
  return known.get(box) ?? known.set(box, describe(asking, graph, box)).get(box)!;
}

/** For a box of the timeline. */
export function functionOfBox(asking: Asking, { key }: { key: number }) {
  const rows = Rows.of(asking.scope.data, 'function');
  return namedRow(asking, rows, rows.subjects[rowOfBox(key)]);
}

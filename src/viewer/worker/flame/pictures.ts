// Lays charts out at the size that the page asks for, and says how each box looks.
import type { Selection } from '../../../analysis/shares/selection';
import { plural } from '../../../base/numbers';
import { amountPhrase } from '../../../phrases/amounts';
import { locationOf } from '../../../phrases/sites';
import { NONE } from '../../../profile/model';
import { isAwaiting, rowOfBox } from '../../flame/box-key';
import { type Layout, ROW_HEIGHT } from '../../flame/layout';
import { packLayout } from '../../flame/packed-layout';
import type { ChartSize, Look, Picture } from '../../flame/picture';
import { lastPart, type Names, shown } from '../../names';
import { type State, subjectOf } from '../../state';
import type { Asking } from '../asking';
import type { Rows } from '../rows';
import type { Box, Forest } from './boxes';
import { layOut } from './lay-out';

/** The fractional parts of its multiples are spread evenly, which gives neighbouring rows different tints. */
const GOLDEN_RATIO = 1.618034;

/** The flame view's own graph, those of the chosen and the typical calls, and those of a diff. */
export type GraphName = 'flame' | 'chosen' | 'typical' | NonNullable<State['side']>;

export interface Graph {
  readonly selection: Selection;
  readonly rows: Rows;
  readonly root: Box;
  /** What the boxes were made from. Without it, the intervals of an import are those of the worst order. */
  readonly forest?: Forest;
}

export interface GraphPicture extends Picture {
  readonly graph: GraphName;
  readonly label: string;
  /** Set if this is one of two graphs whose boxes have different keys. A zoom applies only to the side it was made on. */
  readonly side?: State['side'];
  /** The box that fills the width. */
  readonly zoomed: { readonly depth: number; readonly hits: number };
  /** Whether a search led to `start`. */
  readonly isFound: boolean;
}

/** A box's colour says whose code it is. */
export function lookOfKey(rows: Rows, names: Names, key: number): Look {
  const row = rowOfBox(key);
  const [subject, text] = [rows.subjects[row], rows.textOf(row)];
  const location = shown(locationOf({ ...subject, column: null }, { path: lastPart }));
  const isAnonymous = text === null && subject.function === '' && location !== '';
  return {
    colour: rows.categoryOf(row),
    tint: subject.kind === 'javascript' ? (row * GOLDEN_RATIO) % 1 : 0,
    isStriped: isAwaiting(key),
    // For an anonymous function the location comes first, since a narrow box has room for only one of the two.
    words: isAnonymous
      ? [`(${location})`, names.title(subject).slice(1, -1)]
      : [text === null ? names.title(subject) : shown(text), location],
  };
}

export function looksIn(layout: Layout<{ key: number }>, lookOf: (key: number) => Look): Picture['looks'] {
  const looks = new Map<number, Look>();
  for (const row of layout)
    for (const { item } of row) if (!looks.has(item.key)) looks.set(item.key, lookOf(item.key));
  return looks;
}

/** What the chart asked for, or until it has, a window's worth from `firstRow` down. */
export function sizeOfChart(asking: Asking, name: string, firstRow = 0): ChartSize {
  const { width, height } = asking.situation.window;
  const subject = subjectOf(asking.state);
  const wanted = asking.kept<ChartSize>(name, { width, rowCount: 0, subject });
  const inWindow = firstRow + Math.ceil(height / ROW_HEIGHT);
  const rowCount = Math.max(inWindow, wanted.subject === subject ? wanted.rowCount : 0);
  return { width: wanted.width, rowCount, subject };
}

interface GraphOptions {
  readonly label: string;
  readonly restyle?: (look: Look, row: number) => Look;
  /** The box that a search led to. */
  readonly found?: Box;
}

export function pictureOfGraph(
  asking: Asking,
  graph: GraphName,
  { selection: { metric, memoryMetric }, rows, root }: Graph,
  { label, restyle = (look) => look, found }: GraphOptions,
): GraphPicture {
  const { state, names } = asking;
  const side = graph === 'before' || graph === 'after' ? graph : undefined;
  const zoomed = root.follow((!side || side === state.side ? state.zoom : undefined) ?? []);
  const { depth, start } = found ?? zoomed;
  const name = `size of ${graph}`;
  const size = sizeOfChart(asking, name, depth);
  const layout = layOut(zoomed, size.width, size.rowCount);
  const total = metric && memoryMetric ? amountPhrase(metric, root.hits) : plural(root.hits, 'sample');
  return {
    name,
    size,
    layout: packLayout(layout, ({ key, depth, start, hits }) => ({ key, depth, start, size: hits })),
    looks: looksIn(layout, (key) =>
      key === NONE
        ? { colour: 'root', words: [label, total] }
        : restyle(lookOfKey(rows, names, key), rowOfBox(key)),
    ),
    start: { depth, start },
    graph,
    label,
    side,
    zoomed: { depth: zoomed.depth, hits: zoomed.hits },
    isFound: found !== undefined,
  };
}

import { labelsOnOffer } from '../analysis/select/label-filter';
import { keysOf } from '../analysis/select/label-hits';
import { whyNoSpans } from '../analysis/select/span-filter';
import { CauseHits } from '../analysis/shares/cause-hits';
import type { GroupBy } from '../analysis/shares/grouping';
import type { Selection } from '../analysis/shares/selection';
import { type CauseRow, causeRowsOf } from '../analysis/views/causes';
import { type LabelRow, labelRowsOf } from '../analysis/views/labels';
import { type Neighbours, neighboursOf } from '../analysis/views/neighbours';
import { type SpanRow, spanRowsOf, type TraceRow, traceRowsOf } from '../analysis/views/spans';
import type { Tests } from '../analysis/views/tests';
import { DEFAULT_MIN_FRACTION, treeOf, type TreeOptions, type TreeRow } from '../analysis/views/trees';
import { type TypeRow, typeRowsOf } from '../analysis/views/types';
import { type Sort, sortOf, viewOf, type ViewRow } from '../analysis/views/views';
import { firstRows } from '../base/cut-lists';

// The tables and trees that a report can be asked to add.

export interface ViewChoice {
  readonly by?: GroupBy;
  /** Asks for a table of one key's values, or of every key's. */
  readonly byLabel?: { readonly key?: string };
  /** Asks for a table of the names of spans. */
  readonly bySpan?: boolean;
  /** Asks for a table of the traces with the most samples. */
  readonly byTrace?: boolean;
  /** Asks for a table of the types that were allocated. */
  readonly byType?: boolean;
  /** Asks for tables of the tests and of their files. */
  readonly byTest?: boolean;
  /** Asks for the reasons for which V8 is slow. */
  readonly byCause?: boolean;
  readonly sort?: Sort;
  readonly parents?: number;
  readonly callers?: string;
  readonly callees?: string;
  readonly tree?: TreeOptions['direction'];
  /** The smallest share that a tree shows, as a fraction. */
  readonly min?: number;
  /** How many findings, rows or sites to give. */
  readonly top?: number;
  /** Whether Node's own frames can be findings, and get rows. */
  readonly nodeFrames?: boolean;
}

interface Listing<Row> {
  readonly rows: Row[];
  /** Null if there are rows. */
  readonly whyEmpty: string | null;
}

/** These two have every row, so that those past a layout's limit can be summed. */
export type LabelView = Listing<LabelRow>;
export type SpanView = Listing<SpanRow>;
export type TraceView = Listing<TraceRow>;
export type CauseView = Listing<CauseRow>;

export interface TableView {
  readonly by: GroupBy;
  readonly sort: Sort;
  readonly rows: ViewRow[];
}

export interface NeighbourView {
  readonly pattern: string;
  readonly neighbours: Neighbours;
}

export interface TreeView extends Required<Omit<TreeOptions, 'nodeFrames'>> {
  readonly rows: TreeRow[];
}

/** Each key is there only if its view was asked for. */
export interface Views {
  readonly labels?: LabelView;
  readonly spans?: SpanView;
  readonly traces?: TraceView;
  /** Every type, so that those past a layout's limit can be summed. */
  readonly types?: TypeRow[];
  readonly tests?: Tests;
  readonly causes?: CauseView;
  readonly table?: TableView;
  readonly callers?: NeighbourView;
  readonly callees?: NeighbourView;
  readonly tree?: TreeView;
}

function whyNoLabelRows(selection: Selection, key: string | undefined): string {
  const { data, streams, filteredOut } = selection;
  if (filteredOut !== null && keysOf(data).length > 0 && labelRowsOf(selection).length === 0)
    return 'No sample that passes the filter has a label.';
  const missing = key === undefined ? '' : `No sample here has the label "${key}". `;
  return missing + labelsOnOffer({ ...data, streams });
}

function labelView(selection: Selection, key: string | undefined): LabelView {
  const rows = labelRowsOf(selection, { key });
  return { rows, whyEmpty: rows.length === 0 ? whyNoLabelRows(selection, key) : null };
}

function ofSpans<Row>({ streams }: Selection, rows: Row[]): Listing<Row> {
  if (rows.length > 0) return { rows, whyEmpty: null };
  const hasSpans = streams.some(({ spans }) => spans);
  return { rows, whyEmpty: hasSpans ? 'None of these samples has a span.' : whyNoSpans(streams) };
}

function causeView(selection: Selection, { top, nodeFrames }: ViewChoice): CauseView {
  const rows = causeRowsOf(selection, { top, nodeFrames });
  const whyEmpty = CauseHits.of(selection).areRecorded
    ? 'No sample shows a known cause.'
    : 'This profile has no causes. Only the native engine of this release or a later one records them.';
  return { rows, whyEmpty: rows.length === 0 ? whyEmpty : null };
}

export function treeView(
  selection: Selection,
  direction: TreeView['direction'],
  choice: ViewChoice,
): TreeView {
  const { by = 'function', min: minFraction = DEFAULT_MIN_FRACTION, nodeFrames, top } = choice;
  const rows = firstRows(treeOf(selection, { direction, by, minFraction, nodeFrames }), top, (row) => row);
  return { direction, by, minFraction, rows };
}

/** `defaultRows` limits a table if the choice has no `top`. A tree is limited by its smallest share instead. */
export function viewsOf(selection: Selection, choice: ViewChoice, defaultRows: number | undefined): Views {
  const { by, byLabel, sort, parents, callers, callees, tree, nodeFrames, top = defaultRows } = choice;
  // Beside one of the other views, `by` only says what a row of that view is.
  const wantsTable = (by ?? sort ?? parents) !== undefined && (callers ?? callees ?? tree) === undefined;
  const neighbours = (side: 'callers' | 'callees', pattern: string): NeighbourView => ({
    pattern,
    neighbours: neighboursOf(selection, side, pattern, { by, top }),
  });
  return {
    ...(byLabel && { labels: labelView(selection, byLabel.key) }),
    ...(choice.bySpan && { spans: ofSpans(selection, spanRowsOf(selection)) }),
    ...(choice.byTrace && { traces: ofSpans(selection, traceRowsOf(selection, { top })) }),
    ...(choice.byType && { types: typeRowsOf(selection, {}) }),
    ...(choice.byCause && { causes: causeView(selection, choice) }),
    ...(wantsTable && {
      table: {
        by: by ?? 'function',
        sort: sortOf(choice),
        rows: viewOf(selection, { by, sort, parents, nodeFrames, top }),
      },
    }),
    ...(callers !== undefined && { callers: neighbours('callers', callers) }),
    ...(callees !== undefined && { callees: neighbours('callees', callees) }),
    ...(tree && { tree: treeView(selection, tree, choice) }),
  };
}

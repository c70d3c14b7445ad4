// The tables that --by, --parents, --callers, --callees and --tree ask for.
import type { GroupBy, RowSubject } from '../analysis/shares/grouping';
import type { Share } from '../analysis/shares/share';
import { perCallPhrase } from '../analysis/views/count-wording';
import type { Context, Sort, ViewRow } from '../analysis/views/views';
import { count, percent, plural } from '../base/numbers';
import {
  bytesPhrase,
  hasBytes,
  locationOf,
  nameOf,
  type Paths,
  respelled,
  sharePhrase,
} from '../phrases/sites';
import { memoryMetricOf } from '../profile/memory';
import type { ReportOptions } from '../query/report';
import type { NeighbourView, TableView, TreeView, Views } from '../query/views';
import { typeBlocks } from './byte-blocks';
import { causeBlocks } from './cause-blocks';
import type { Layout, TableRow } from './layout';
import { labelBlocks, spanBlocks, traceBlocks } from './tag-blocks';
import { testBlocks } from './test-blocks';

const DEFAULT_CONTEXTS = 5;

function rowOf(subject: RowSubject, numbers: string[], paths: Paths, depth = 0): TableRow {
  return { numbers, depth, name: nameOf(subject), location: locationOf(subject, paths) };
}

/** Bytes where a share has them, as there is no room for two intervals. */
function cellOf(share: Share): string {
  if (!hasBytes(share)) return sharePhrase(share);
  return share.hits > 0 ? bytesPhrase(share) : '0';
}

/** For bytes, marks a row that stands for a site or a line, but has no position. */
function unplacedMark({ kind, line, total }: RowSubject & { total: Share }, by: GroupBy): string {
  return hasBytes(total) && kind === 'javascript' && line === null && (by === 'site' || by === 'line')
    ? ' (unplaced)'
    : '';
}

function contextRows(contexts: readonly Context[], layout: Layout, most: number): TableRow[] {
  const note = (numbers: string[], name: string) => ({ numbers, depth: 1, name, location: '' });
  const rows = contexts.slice(0, most).flatMap(({ parents, total, self }) => {
    const numbers = [
      cellOf(self),
      cellOf(total),
      percent(hasBytes(total) ? total.fraction : self.hits / total.hits),
    ];
    if (parents.length === 0) return [note(numbers, '‹ no caller')];
    return parents.map((parent, index) => ({
      ...rowOf(parent, index === 0 ? numbers : ['', '', ''], layout, index + 1),
      name: `‹ ${nameOf(parent)}`,
    }));
  });
  const more = contexts.length - most;
  return more > 0 ? [...rows, note(['', '', ''], `and ${plural(more, 'more context')}`)] : rows;
}

const SORT_PHRASES: Record<Sort, string> = {
  self: 'self time',
  total: 'total time',
  calls: 'calls',
  'self-per-call': 'self time per call',
  'total-per-call': 'total time per call',
};

function countCells({ calls, selfPerCall, totalPerCall }: ViewRow): string[] {
  if (calls === undefined) return [];
  const times = [selfPerCall, totalPerCall].map((time) => (time ? perCallPhrase(time) : ''));
  return [calls === null ? 'unknown' : count(calls), ...times];
}

function tableBlocks({ by, sort, rows: view }: TableView, layout: Layout, choice: ReportOptions): string[][] {
  const { parents, top } = choice;
  const isBytes = memoryMetricOf(choice) !== undefined;
  const countHeaders = view.at(0)?.calls === undefined ? [] : ['calls', 'self/call', 'total/call'];
  const rows = view.flatMap((row) => {
    const inFunction = row.inFunction === null ? '' : percent(row.inFunction);
    const numbers = [
      cellOf(row.self),
      cellOf(row.total),
      isBytes ? percent(row.total.fraction) : inFunction,
      ...countCells(row),
    ];
    return [
      { ...rowOf(row, numbers, layout), name: (nameOf(row) + unplacedMark(row, by)).trimStart() },
      ...contextRows(row.contexts ?? [], layout, top ?? DEFAULT_CONTEXTS).map((context) => ({
        ...context,
        numbers: [...context.numbers, ...countHeaders.map(() => '')],
      })),
    ];
  });
  const split = parents ? ' Under each, ‹ marks the calls that led there, nearest first.' : '';
  const [third, meaning] = isBytes
    ? ['share', 'The share is that of the total']
    : ['in it', '"in it" is self over total'];
  return [
    layout.heading(
      `By ${by}, most ${isBytes ? `${sort} bytes` : SORT_PHRASES[sort]} first`,
      `Total includes the other rows that it calls, and self does not. ${meaning}.${split}`,
    ),
    layout.table({ headers: ['self', 'total', third, ...countHeaders], subject: by, rows }),
  ];
}

function neighbourBlocks(
  side: 'callers' | 'callees',
  { pattern, neighbours }: NeighbourView,
  layout: Layout,
): string[][] {
  const { total, self, noCaller, rows } = neighbours;
  const whole = hasBytes(total) ? `the bytes, which is ${bytesPhrase(total)}` : 'the samples';
  const rest =
    side === 'callers' && noCaller.hits > 0
      ? ` In ${sharePhrase(noCaller)} it has no caller on the stack, as happens after an await.`
      : '';
  const summary =
    total.hits === 0
      ? 'No sample has such a frame. Give a whole function name, a path, a path:line:column or a /regexp/.'
      : `It is on the stack in ${sharePhrase(total)} of ${whole}, and at the end of it in ${sharePhrase(self)}.${rest}`;
  const tableRows = rows.map((row) =>
    rowOf(row, [cellOf(row.total), percent(row.total.hits / total.hits)], layout),
  );
  return [
    layout.heading(`${side === 'callers' ? 'Callers' : 'Callees'} of ${pattern}`, summary),
    layout.table({
      headers: [hasBytes(total) ? 'bytes' : 'share', 'of it'],
      subject: side.slice(0, -1),
      rows: tableRows,
    }),
  ];
}

export function treeBlocks({ direction, by, minFraction, rows: tree }: TreeView, layout: Layout): string[][] {
  const isTopDown = direction === 'top-down';
  // Whole paths would crowd out the shape of the tree.
  const paths =
    by === 'file' || by === 'line'
      ? layout
      : respelled(layout, (file) => file.replace(/^(?!node:).*[\\/]/s, ''));
  const isBytes = tree.some(({ total }) => hasBytes(total));
  const rows = tree.map((row) => ({
    ...rowOf(
      row,
      [
        ...(isBytes ? [cellOf(row.total), percent(row.total.fraction)] : [cellOf(row.total)]),
        ...(isTopDown ? [percent(row.self.fraction)] : []),
      ],
      paths,
      row.depth,
    ),
    name: `${nameOf(row)}${unplacedMark(row, by)}${row.recursive && row.function !== null ? ' ↻' : ''}`,
  }));
  const reading = isTopDown
    ? 'Under each row is what it calls.'
    : 'Each root is where samples ended. Under a row are its callers.';
  return [
    layout.heading(
      isTopDown ? 'Top-down tree' : 'Bottom-up tree',
      `${reading} ↻ marks folded recursion. Rows under ${percent(minFraction)} are left out (--min).`,
    ),
    layout.table({
      headers: [...(isBytes ? ['bytes'] : []), ...(isTopDown ? ['total', 'self'] : ['share'])],
      subject: by,
      rows,
    }),
  ];
}

/** Empty if no view was asked for. */
export function viewBlocks(
  { labels, spans, traces, types, tests, causes, table, callers, callees, tree }: Views,
  choice: ReportOptions,
  layout: Layout,
): string[][] {
  return [
    ...(labels ? labelBlocks(labels, layout, choice.top) : []),
    ...(spans ? spanBlocks(spans, layout, choice.top) : []),
    ...(traces ? traceBlocks(traces, layout) : []),
    ...(types ? typeBlocks(types, layout, choice.top) : []),
    ...(tests ? testBlocks(tests, layout) : []),
    ...(causes ? causeBlocks(causes, layout) : []),
    ...(table ? tableBlocks(table, layout, choice) : []),
    ...(callers ? neighbourBlocks('callers', callers, layout) : []),
    ...(callees ? neighbourBlocks('callees', callees, layout) : []),
    ...(tree ? treeBlocks(tree, layout) : []),
  ];
}

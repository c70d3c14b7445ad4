// The tables that --by, --parents, --callers, --callees and --tree ask for.
import type { RowSubject } from '../analysis/shares/grouping';
import type { Selection } from '../analysis/shares/selection';
import { perCallPhrase } from '../analysis/views/count-wording';
import { neighboursOf } from '../analysis/views/neighbours';
import { DEFAULT_MIN_FRACTION, treeOf } from '../analysis/views/trees';
import { type Context, type Sort, sortOf, viewOf, type ViewRow } from '../analysis/views/views';
import { count, percent, plural } from '../base/numbers';
import { leafName } from '../phrases/kinds';
import { locationOf, type Paths, sharePhrase } from '../phrases/sites';
import { labelBlocks } from './label-blocks';
import type { Layout, TableRow } from './layout';
import { type ReportOptions, wantsTable } from './options';

const DEFAULT_ROWS = 20;
const DEFAULT_CONTEXTS = 5;

export function nameOf({ function: name, kind, file, package: owner }: RowSubject): string {
  if (kind === 'omitted' || kind === 'unreadable') return `(${kind} frames)`;
  if (kind !== 'javascript') return leafName({ kind, name: name ?? '', library: null });
  if (name !== null) return name || '(anonymous)';
  if (file !== null) return '';
  return owner === 'node:' ? "(Node's own code)" : (owner ?? '(your code)');
}

function rowOf(label: RowSubject, numbers: string[], paths: Paths, depth = 0): TableRow {
  return { numbers, depth, name: nameOf(label), location: locationOf(label, paths) };
}

function contextRows(contexts: readonly Context[], layout: Layout, most: number): TableRow[] {
  const note = (numbers: string[], name: string) => ({ numbers, depth: 1, name, location: '' });
  const rows = contexts.slice(0, most).flatMap(({ parents, total, self }) => {
    const numbers = [sharePhrase(self), sharePhrase(total), percent(self.hits / total.hits)];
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

function tableBlocks(selection: Selection, options: ReportOptions, layout: Layout): string[][] {
  const { by = 'function', top = DEFAULT_ROWS, parents } = options;
  const view = viewOf(selection, { ...options, top });
  const countHeaders = view.at(0)?.calls === undefined ? [] : ['calls', 'self/call', 'total/call'];
  const rows = view.flatMap((row) => {
    const inFunction = row.inFunction === null ? '' : percent(row.inFunction);
    return [
      rowOf(row, [sharePhrase(row.self), sharePhrase(row.total), inFunction, ...countCells(row)], layout),
      ...contextRows(row.contexts ?? [], layout, options.top ?? DEFAULT_CONTEXTS).map((context) => ({
        ...context,
        numbers: [...context.numbers, ...countHeaders.map(() => '')],
      })),
    ];
  });
  const split = parents ? ' Under each, ‹ marks the calls that led there, nearest first.' : '';
  return [
    layout.heading(
      `By ${by}, most ${SORT_PHRASES[sortOf(options)]} first`,
      `Total includes the other rows that it calls, and self does not. "in it" is self over total.${split}`,
    ),
    layout.table({ headers: ['self', 'total', 'in it', ...countHeaders], subject: by, rows }),
  ];
}

function neighbourBlocks(
  selection: Selection,
  side: 'callers' | 'callees',
  options: ReportOptions,
  layout: Layout,
): string[][] {
  const { [side]: pattern, by, top = DEFAULT_ROWS } = options;
  if (pattern === undefined) return [];
  const { total, self, rows } = neighboursOf(selection, side, pattern, { by, top });
  const summary =
    total.hits === 0
      ? 'No sample has such a frame. Give a whole function name, a path, a path:line:column or a /regexp/.'
      : `It is on the stack in ${sharePhrase(total)} of the samples, and at the end of it in ${sharePhrase(self)}.`;
  const tableRows = rows.map((row) =>
    rowOf(row, [sharePhrase(row.total), percent(row.total.hits / total.hits)], layout),
  );
  return [
    layout.heading(`${side === 'callers' ? 'Callers' : 'Callees'} of ${pattern}`, summary),
    layout.table({ headers: ['share', 'of it'], subject: side.slice(0, -1), rows: tableRows }),
  ];
}

function treeBlocks(selection: Selection, options: ReportOptions, layout: Layout): string[][] {
  const { tree: direction, by = 'function', min: minFraction = DEFAULT_MIN_FRACTION, top } = options;
  if (direction === undefined) return [];
  const isTopDown = direction === 'top-down';
  // Whole paths would crowd out the shape of the tree.
  const paths =
    by === 'file' || by === 'line'
      ? layout
      : { path: (file: string) => file.replace(/^(?!node:).*[\\/]/s, '') };
  const rows = treeOf(selection, { ...options, direction, minFraction })
    .slice(0, top)
    .map((row) => ({
      ...rowOf(
        row,
        [sharePhrase(row.total), ...(isTopDown ? [percent(row.self.fraction)] : [])],
        paths,
        row.depth,
      ),
      name: `${nameOf(row)}${row.recursive && row.function !== null ? ' ↻' : ''}`,
    }));
  const reading = isTopDown
    ? 'Under each row is what it calls.'
    : 'Each root is where samples ended. Under a row are its callers.';
  return [
    layout.heading(
      isTopDown ? 'Top-down tree' : 'Bottom-up tree',
      `${reading} ↻ marks folded recursion. Rows under ${percent(minFraction)} are left out (--min).`,
    ),
    layout.table({ headers: isTopDown ? ['total', 'self'] : ['share'], subject: by, rows }),
  ];
}

/** Empty if the options ask for no view. */
export function viewBlocks(selection: Selection, options: ReportOptions, layout: Layout): string[][] {
  return [
    ...labelBlocks(selection, options, layout),
    ...(wantsTable(options) ? tableBlocks(selection, options, layout) : []),
    ...neighbourBlocks(selection, 'callers', options, layout),
    ...neighbourBlocks(selection, 'callees', options, layout),
    ...treeBlocks(selection, options, layout),
  ];
}

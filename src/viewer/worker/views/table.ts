// The tables of call sites and of functions, with the callers, callees and contexts of the open row.
import type { GroupBy, RowSubject } from '../../../analysis/shares/grouping';
import { sortOf, type ViewRow } from '../../../analysis/views/views';
import { NONE } from '../../../profile/model';
import { gainFromSites, neighboursOfFrames, rowsWhere } from '../../../query/follow-ups';
import { wantedBy } from '../../search';
import type { State } from '../../state';
import type { Asking } from '../asking';
import { namedRow } from '../named-row';
import { Rows } from '../rows';

export type Sort = NonNullable<State['sort']>;
export type TableAnswer = ReturnType<typeof tableOf>;
export type TableRowAnswer = ReturnType<typeof describeRow>;
export type DetailsAnswer = ReturnType<typeof detailsOf>;

const ROWS_AT_A_TIME = 50;
const DETAILS_AT_A_TIME = 6;
const COUNT_SORTS: readonly Sort[] = ['calls', 'self-per-call', 'total-per-call'];

function sortedRows({ scope, state, names }: Asking, rows: Rows) {
  const { by } = rows;
  const { nodeFrames, reversed } = state;
  const viewBy = (sort: Exclude<Sort, 'name'>) => scope.ask('view', { by, sort, nodeFrames });
  const usual = viewBy(sortOf({ by }));
  const hasCounts = usual.at(0)?.calls !== undefined;
  const sort: Sort =
    state.sort && (hasCounts || !COUNT_SORTS.includes(state.sort)) ? state.sort : sortOf({ by });
  const nameOf = (row: ViewRow) => (rows.textOf(rows.keyOf(row)) ?? names.title(row)).toLowerCase();
  const byName = () =>
    usual
      .map((row) => ({ row, name: nameOf(row) }))
      .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
      .map(({ row }) => row);
  const sorted = sort === 'name' ? scope.results.get(`by name ${by} ${nodeFrames}`, byName) : viewBy(sort);
  const isUnknown = (row: ViewRow) => COUNT_SORTS.includes(sort) && row.calls === null;
  const all = reversed
    ? [...sorted.filter((row) => !isUnknown(row)).reverse(), ...sorted.filter(isUnknown)]
    : sorted;
  return { all, sort, hasCounts };
}

function detailsOf(asking: Asking, rows: Rows, key: number) {
  const { scope, state } = asking;
  const { data, samples, results } = scope;
  const { nodeFrames } = state;
  const parents = state.parents || 2;
  const [callers, callees] = results.get(`neighbours ${rows.by} ${key}`, () => {
    const frames = rows.framesOf(key);
    return (['callers', 'callees'] as const).map((side) => neighboursOfFrames(samples, side, frames));
  });
  const contexts = results.get(`contexts ${rows.by} ${key} ${parents} ${nodeFrames}`, () => {
    const isOpen = (subject: RowSubject) => rows.keyOf(subject) === key;
    return rowsWhere(samples, { by: rows.by, parents, nodeFrames }, isOpen).at(0)?.contexts ?? [];
  });
  const named = (by: GroupBy, subject: RowSubject) => namedRow(asking, Rows.of(data, by), subject);
  const neighbours = (title: string, by: GroupBy, all: typeof callers.rows) =>
    asking.listed(`${title} of ${state.at}`, DETAILS_AT_A_TIME, all, (row) => ({
      total: row.total,
      row: named(by, row),
    }));
  return {
    parents,
    callers: neighbours('callers', 'site', callers.rows),
    noCaller: callers.noCaller,
    callees: neighbours('callees', 'function', callees.rows),
    noCallee: callees.self,
    contexts: asking.listed(`contexts of ${state.at}`, DETAILS_AT_A_TIME, contexts, (context) => ({
      total: context.total,
      parents: context.parents.map((parent) => named('site', parent)),
    })),
  };
}

function describeRow(asking: Asking, rows: Rows, row: ViewRow, isOpen: boolean) {
  const { scope } = asking;
  const key = rows.keyOf(row);
  const siteIndex = rows.siteOf(key);
  return {
    key,
    row,
    named: namedRow(asking, rows, row),
    /** The frame by which the address names it. */
    frame: key === undefined ? undefined : scope.frameOf(rows, key),
    siteIndex,
    // A site's own interval allows only for the unplaced samples that could be its own, as in the findings.
    site: siteIndex === NONE ? undefined : scope.samples.table.describe(siteIndex),
    details: isOpen && key !== undefined ? detailsOf(asking, rows, key) : undefined,
  };
}

function tableOf<By extends GroupBy>(asking: Asking, by: By) {
  const { scope, state, names } = asking;
  const rows = Rows.of(scope.data, by);
  const { all, sort, hasCounts } = sortedRows(asking, rows);
  const wanted = wantedBy(state.search, names);
  const matching = wanted ? all.filter((row) => rows.matches(row, wanted, names)) : all;
  const openKey = rows.keyOfFrame[state.at ?? -1] as number | undefined;
  const open = openKey === undefined ? undefined : matching.find((row) => rows.keyOf(row) === openKey);
  const describe = (row: ViewRow) => describeRow(asking, rows, row, row === open);
  const listed = asking.listed(`rows by ${by}`, ROWS_AT_A_TIME, matching, describe);
  // A link may lead to a row that is far down.
  if (open && matching.indexOf(open) >= listed.limit) listed.items.push(describe(open));
  /** The share that fills a bar. */
  const full = all.reduce((most, { total }) => Math.max(most, total.interval[1]), 0);
  return { by, sort, hasCounts, full, rowCount: all.length, matching: listed };
}

/** Null if there is no sample. */
export function sitesView(asking: Asking) {
  const { scope, state } = asking;
  if (scope.status.overview.samples === 0) return null;
  const sites = [...new Set(state.ticked)].filter((site) => site < scope.data.sites.length);
  return {
    table: tableOf(asking, 'site'),
    ticked: sites.length > 0 ? { count: sites.length, gain: gainFromSites(scope.samples, sites) } : undefined,
  };
}

/** Null if there is nothing to list. */
export function functionsView(asking: Asking) {
  const { scope, state } = asking;
  const { samples, metric } = scope.status.overview;
  const by = (state.by === 'type' && !metric ? undefined : state.by) ?? 'function';
  if (samples === 0 && (metric || !scope.data.counts)) return null;
  return by === 'type' ? { by, types: scope.ask('types', {}) } : tableOf(asking, by);
}

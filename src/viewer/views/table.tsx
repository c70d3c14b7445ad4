// The tables of call sites and of functions.
import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { GroupBy } from '../../analysis/shares/grouping';
import { sortOf, type ViewRow } from '../../analysis/views/views';
import { count, plural } from '../../base/numbers';
import { gainPhrase, hasBytes, sharePhrase } from '../../phrases/sites';
import { gainFromSites } from '../../query/follow-ups';
import { useKept, usePage, useReport } from '../context';
import { Search, Segments, Toggle, ShowMore } from '../parts/controls';
import { Empty, Heading, NoSamples } from '../parts/text';
import { Rows } from '../rows';
import { wantedBy } from '../search';
import type { State } from '../state';
import { lastColumnOf, TableRow } from './table-row';
import { TypeTable } from './types';

type Sort = NonNullable<State['sort']>;

const ROWS_AT_A_TIME = 50;
const COUNT_SORTS: readonly Sort[] = ['calls', 'self-per-call', 'total-per-call'];

function SortHeader({ of, sort, children }: { of: Sort; sort: Sort; children: ComponentChildren }) {
  const { state, go } = usePage();
  const isRising = (of === 'name') !== (state.reversed ?? false);
  return (
    <th class={of} aria-sort={of !== sort ? undefined : isRising ? 'ascending' : 'descending'}>
      <button onClick={() => go({ sort: of, reversed: of === sort && !state.reversed })}>{children}</button>
    </th>
  );
}

function Ticked() {
  const { scope, state, go } = useReport();
  const sites = [...new Set(state.ticked)].filter((site) => site < scope.data.sites.length);
  if (sites.length === 0) return null;
  const gain = gainFromSites(scope.samples, sites);
  return (
    <div class="ticked" role="status">
      <p>
        {plural(sites.length, 'site')} ticked, with <b>{sharePhrase(gain)}</b> of the{' '}
        {hasBytes(gain) ? 'bytes' : `time. Without ${sites.length > 1 ? 'them' : 'it'}`}:{' '}
        <b>{gainPhrase(gain, scope.status.overview.speedupOf)}</b>
      </p>
      <button onClick={() => go({ ticked: undefined })}>Clear</button>
    </div>
  );
}

function useSortedRows(rows: Rows): { all: ViewRow[]; sort: Sort; hasCounts: boolean } {
  const { scope, state, names } = useReport();
  const { by } = rows;
  const { nodeFrames, reversed } = state;
  const viewBy = (sort: Exclude<Sort, 'name'>) => scope.ask('view', { by, sort, nodeFrames });
  const usual = viewBy(sortOf({ by }));
  const hasCounts = usual.at(0)?.calls !== undefined;
  const sort = state.sort && (hasCounts || !COUNT_SORTS.includes(state.sort)) ? state.sort : sortOf({ by });
  const all = useMemo(() => {
    const nameOf = (row: ViewRow) => (rows.textOf(rows.keyOf(row)) ?? names.title(row)).toLowerCase();
    const sorted =
      sort === 'name'
        ? usual
            .map((row) => ({ row, name: nameOf(row) }))
            .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
            .map(({ row }) => row)
        : viewBy(sort);
    const isUnknown = (row: ViewRow) => COUNT_SORTS.includes(sort) && row.calls === null;
    return reversed
      ? [...sorted.filter((row) => !isUnknown(row)).reverse(), ...sorted.filter(isUnknown)]
      : sorted;
  }, [usual, sort, reversed]);
  return { all, sort, hasCounts };
}

function Table({ by, children }: { by: GroupBy; children?: ComponentChildren }) {
  const { scope, state, names, href } = useReport();
  const rows = Rows.of(scope.data, by);
  const { all, sort, hasCounts } = useSortedRows(rows);
  const matching = useMemo(() => {
    const wanted = wantedBy(state.search, names);
    return wanted ? all.filter((row) => rows.matches(row, wanted, names)) : all;
  }, [all, state.search]);
  const [limit, setLimit] = useKept(`rows by ${by}`, ROWS_AT_A_TIME);
  const openKey = rows.keyOfFrame[state.at ?? -1] as number | undefined;
  const open = openKey === undefined ? undefined : matching.find((row) => rows.keyOf(row) === openKey);
  const listed = matching.slice(0, limit);
  // A link may lead to a row that is far down.
  if (open && !listed.includes(open)) listed.push(open);
  const lastColumn = lastColumnOf(by, scope.status.overview);
  const full = all.reduce((most, { total }) => Math.max(most, total.interval[1]), 0);
  return (
    <>
      <div class="toolbar">
        {children}
        <Toggle of="nodeFrames">Node’s own code too</Toggle>
        <span class="grow" />
        <p class="muted" aria-live="polite">
          {state.search && `${count(matching.length)} of `}
          {plural(all.length, by)}
        </p>
        <Search />
      </div>
      {all.length === 0 && (
        <Empty title={`No ${by} was sampled${state.nodeFrames ? '' : ' outside Node’s own code'}`}>
          The <a href={href({ view: 'flame' })}>flame graph</a> shows all that was.
        </Empty>
      )}
      {all.length > 0 && matching.length === 0 && (
        <Empty title={`No ${by} matches the search`}>
          The <a href={href({ view: 'flame', search: state.search })}>flame graph</a> also searches calls,
          Node’s own code, native code and garbage collection.
        </Empty>
      )}
      {matching.length > 0 && (
        <div class="card">
          <table class={`rows by-${by}${hasCounts ? ' with-counts' : ''}`}>
            <thead>
              <tr>
                {by === 'site' && <td class="tick" />}
                <SortHeader of="name" sort={sort}>
                  {by === 'site' ? 'Call' : by.replace(/^./, (first) => first.toUpperCase())}
                </SortHeader>
                <SortHeader of="total" sort={sort}>
                  Total
                </SortHeader>
                <SortHeader of="self" sort={sort}>
                  Self
                </SortHeader>
                {!hasCounts && lastColumn && <th class="last">{lastColumn}</th>}
                {hasCounts && (
                  <>
                    <SortHeader of="calls" sort={sort}>
                      Calls
                    </SortHeader>
                    <SortHeader of="self-per-call" sort={sort}>
                      Self per call
                    </SortHeader>
                    <SortHeader of="total-per-call" sort={sort}>
                      Total per call
                    </SortHeader>
                  </>
                )}
              </tr>
            </thead>
            <tbody>
              {listed.map((row) => (
                <TableRow
                  key={rows.keyOf(row) ?? row}
                  rows={rows}
                  row={row}
                  full={full}
                  isOpen={row === open}
                />
              ))}
            </tbody>
          </table>
          <ShowMore rows={matching.length} limit={limit} setLimit={setLimit} />
        </div>
      )}
    </>
  );
}

export function SitesView() {
  const { samples, metric } = useReport().scope.status.overview;
  if (samples === 0) return <NoSamples />;
  return (
    <>
      <Heading title="Call sites">
        Total is the {metric ? `bytes ${metric}` : 'time'} with the call on the stack, so rows overlap; self
        leaves out the other rows that it calls. Whiskers are 95% intervals. Tick sites to see their joint{' '}
        {metric ? 'bytes' : 'gain'}.
      </Heading>
      <Table by="site" />
      <Ticked />
    </>
  );
}

export function FunctionsView() {
  const { scope, state, go } = useReport();
  const { samples, metric } = scope.status.overview;
  const by = (state.by === 'type' && !metric ? undefined : state.by) ?? 'function';
  if (samples === 0 && (metric || !scope.data.counts)) return <NoSamples />;
  const choice = (
    <Segments
      label="Rows"
      value={by}
      options={[
        ['function', 'Functions'],
        ['line', 'Lines'],
        ['file', 'Files'],
        ['package', 'Packages'],
        ...(metric ? [['type', 'Types'] as const] : []),
      ]}
      onChange={(value) => go({ by: value, at: undefined })}
    />
  );
  return by === 'type' ? (
    <>
      <Heading title="Types">
        The bytes of each constructor or (kind), without what its objects refer to. Whiskers are 95%
        intervals.
      </Heading>
      <TypeTable>{choice}</TypeTable>
    </>
  ) : (
    <>
      <Heading title="Functions">
        Total includes the other rows that it calls, and self does not. Whiskers are 95% intervals. Open a row
        for its callers and callees.
      </Heading>
      <Table by={by}>{choice}</Table>
    </>
  );
}

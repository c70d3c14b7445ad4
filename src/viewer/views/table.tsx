// The tables of call sites and of functions.
import type { ComponentChildren } from 'preact';
import type { Gain } from '../../analysis/findings/findings';
import { capitalized } from '../../base/capitalized';
import { count, plural } from '../../base/numbers';
import { gainPhrase, hasBytes, sharePhrase } from '../../phrases/sites';
import { useAnswer, usePage, useStatus } from '../context';
import { Search, Segments, ShowMoreOf, Toggle } from '../parts/controls';
import { Empty, Heading, NoSamples } from '../parts/text';
import type { Sort, TableAnswer } from '../worker/views/table';
import { lastColumnOf, TableRow } from './table-row';
import { TypeTable } from './types';

function SortHeader({ of, sort, children }: { of: Sort; sort: Sort; children: ComponentChildren }) {
  const { state, go } = usePage();
  const isRising = (of === 'name') !== (state.reversed ?? false);
  return (
    <th class={of} aria-sort={of !== sort ? undefined : isRising ? 'ascending' : 'descending'}>
      <button onClick={() => go({ sort: of, reversed: of === sort && !state.reversed })}>{children}</button>
    </th>
  );
}

function Ticked({ sites, gain }: { sites: number; gain: Gain }) {
  const { go } = usePage();
  const { speedupOf } = useStatus().overview;
  return (
    <div class="ticked" role="status">
      <p>
        {plural(sites, 'site')} ticked, with <b>{sharePhrase(gain)}</b> of the{' '}
        {hasBytes(gain) ? 'bytes' : `time. Without ${sites > 1 ? 'them' : 'it'}`}:{' '}
        <b>{gainPhrase(gain, speedupOf)}</b>
      </p>
      <button onClick={() => go({ ticked: undefined })}>Clear</button>
    </div>
  );
}

function Table({ table, children }: { table: TableAnswer; children?: ComponentChildren }) {
  const { state, href } = usePage();
  const { by, sort, hasCounts, full, rowCount, matching } = table;
  const lastColumn = lastColumnOf(by, useStatus().overview);
  return (
    <>
      <div class="toolbar">
        {children}
        <Toggle of="nodeFrames">Node’s own code too</Toggle>
        <span class="grow" />
        <p class="muted" aria-live="polite">
          {state.search && `${count(matching.length)} of `}
          {plural(rowCount, by)}
        </p>
        <Search />
      </div>
      {rowCount === 0 && (
        <Empty title={`No ${by} was sampled${state.nodeFrames ? '' : ' outside Node’s own code'}`}>
          The <a href={href({ view: 'flame' })}>flame graph</a> shows all that was.
        </Empty>
      )}
      {rowCount > 0 && matching.length === 0 && (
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
                  {by === 'site' ? 'Call' : capitalized(by)}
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
              {matching.items.map((item) => (
                <TableRow key={item.key ?? item} by={by} item={item} full={full} />
              ))}
            </tbody>
          </table>
          <ShowMoreOf list={matching} />
        </div>
      )}
    </>
  );
}

export function SitesView() {
  const { metric } = useStatus().overview;
  const answer = useAnswer<'sites'>();
  if (!answer) return <NoSamples />;
  const { table, ticked } = answer;
  return (
    <>
      <Heading title="Call sites">
        Total is the {metric ? `bytes ${metric}` : 'time'} with the call on the stack, so rows overlap; self
        leaves out the other rows that it calls. Whiskers are 95% intervals. Tick sites to see their joint{' '}
        {metric ? 'bytes' : 'gain'}.
      </Heading>
      <Table table={table} />
      {ticked && <Ticked sites={ticked.count} gain={ticked.gain} />}
    </>
  );
}

export function FunctionsView() {
  const { go } = usePage();
  const { metric } = useStatus().overview;
  const answer = useAnswer<'functions'>();
  if (!answer) return <NoSamples />;
  const choice = (
    <Segments
      label="Rows"
      value={answer.by}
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
  return answer.by === 'type' ? (
    <>
      <Heading title="Types">
        The bytes of each constructor or (kind), without what its objects refer to. Whiskers are 95%
        intervals.
      </Heading>
      <TypeTable all={answer.types}>{choice}</TypeTable>
    </>
  ) : (
    <>
      <Heading title="Functions">
        Total includes the other rows that it calls, and self does not. Whiskers are 95% intervals. Open a row
        for its callers and callees.
      </Heading>
      <Table table={answer}>{choice}</Table>
    </>
  );
}

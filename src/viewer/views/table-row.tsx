import type { ComponentChildren } from 'preact';
import type { GroupBy } from '../../analysis/shares/grouping';
import { perCallPhrase } from '../../analysis/views/count-wording';
import type { Overview } from '../../analysis/views/overview';
import type { ViewRow } from '../../analysis/views/views';
import { count, percent } from '../../base/numbers';
import { speedupPhrase } from '../../phrases/sites';
import { NONE } from '../../profile/model';
import { useReport } from '../context';
import { Subject } from '../parts/code';
import { ShareCell, WithInterval } from '../parts/numbers';
import { SiteTags } from '../parts/site-card';
import type { Rows } from '../rows';
import { RowDetails } from './row-details';

interface RowProps {
  readonly rows: Rows;
  readonly row: ViewRow;
  /** The share that fills a bar. */
  readonly full: number;
  readonly isOpen: boolean;
}

/** The name of the column after Self in a table without counts. Bytes claim no speed-up, so their sites have none. */
export function lastColumnOf(by: GroupBy, { metric }: Overview): string | undefined {
  if (by !== 'site') return 'Self ÷ total';
  return metric ? undefined : 'Without it';
}

function CountCells({ row: { calls, selfPerCall, totalPerCall } }: Pick<RowProps, 'row'>) {
  return (
    <>
      <td class="calls" data-label="Calls">
        {typeof calls === 'number' ? count(calls) : <span class="muted">unknown</span>}
      </td>
      <td class="self-per-call" data-label="Self per call">
        {selfPerCall && <WithInterval phrase={perCallPhrase(selfPerCall)} />}
      </td>
      <td class="total-per-call" data-label="Total per call">
        {totalPerCall && <WithInterval phrase={perCallPhrase(totalPerCall)} />}
      </td>
    </>
  );
}

export function TableRow({ rows, row, full, isOpen }: RowProps) {
  const { scope, state, names, go } = useReport();
  const key = rows.keyOf(row);
  const index = rows.siteOf(key);
  // A site's own interval allows only for the unplaced samples that could be its own, as in the findings.
  const site = index === NONE ? undefined : scope.samples.table.describe(index);
  const { ticked = [] } = state;
  const toggle = () =>
    key !== undefined && go({ at: isOpen ? undefined : scope.frameOf(rows, key) }, 'replace');
  const opener = (name: ComponentChildren) => <button aria-expanded={isOpen}>{name}</button>;
  const onClick = ({ target }: MouseEvent) => {
    if (!(target as Element).closest('a, label') && getSelection()?.isCollapsed !== false) toggle();
  };
  const hasCounts = row.calls !== undefined;
  const lastColumn = lastColumnOf(rows.by, scope.status.overview);
  return (
    <>
      <tr class={isOpen ? 'row open' : 'row'} data-followed={isOpen || undefined} onClick={onClick}>
        {rows.by === 'site' && (
          <td class="tick">
            {site && (
              <label>
                <input
                  type="checkbox"
                  aria-label={`Tick ${names.location(row)}`}
                  checked={ticked.includes(index)}
                  onChange={() =>
                    go((now) => {
                      const others = now.ticked?.filter((one) => one !== index) ?? [];
                      return { ticked: now.ticked?.includes(index) ? others : [...others, index] };
                    }, 'replace')
                  }
                />
              </label>
            )}
          </td>
        )}
        <td class="name">
          <Subject rows={rows} label={row} wrap={key === undefined ? undefined : opener}>
            {site && <SiteTags site={site} />}
          </Subject>
        </td>
        <td class="total" data-label="Total">
          <ShareCell share={site ?? row.total} full={full} />
        </td>
        <td class="self" data-label="Self">
          <ShareCell share={row.self} full={full} />
        </td>
        {hasCounts && <CountCells row={row} />}
        {!hasCounts && lastColumn && (
          <td class="last" data-label={lastColumn}>
            {site && <WithInterval phrase={speedupPhrase(site, scope.status.overview.speedupOf)} />}
            {rows.by !== 'site' && row.inFunction !== null && percent(row.inFunction)}
          </td>
        )}
      </tr>
      {isOpen && key !== undefined && (
        <tr class="opened" data-followed>
          <td colSpan={(rows.by === 'site' ? 1 : 0) + (hasCounts ? 6 : lastColumn ? 4 : 3)}>
            <RowDetails rows={rows} rowKey={key} full={full} />
          </td>
        </tr>
      )}
    </>
  );
}

import type { ComponentChildren } from 'preact';
import type { GroupBy } from '../../analysis/shares/grouping';
import { perCallPhrase } from '../../analysis/views/count-wording';
import type { Overview } from '../../analysis/views/overview';
import type { ViewRow } from '../../analysis/views/views';
import { count, percent } from '../../base/numbers';
import { speedupPhrase } from '../../phrases/sites';
import { usePage, useStatus } from '../context';
import { Subject } from '../parts/code';
import { ShareCell, WithInterval } from '../parts/numbers';
import { SiteTags } from '../parts/site-card';
import type { TableRowAnswer } from '../worker/views/table';
import { RowDetails } from './row-details';

interface RowProps {
  readonly by: GroupBy;
  readonly item: TableRowAnswer;
  /** The share that fills a bar. */
  readonly full: number;
}

/** The name of the column after Self in a table without counts. Bytes claim no speed-up, so their sites have none. */
export function lastColumnOf(by: GroupBy, { metric }: Overview): string | undefined {
  if (by !== 'site') return 'Self ÷ total';
  return metric ? undefined : 'Without it';
}

function CountCells({ row: { calls, selfPerCall, totalPerCall } }: { row: ViewRow }) {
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

export function TableRow({ by, item, full }: RowProps) {
  const { state, names, go } = usePage();
  const { overview } = useStatus();
  const { key, row, named, frame, siteIndex: index, site, details } = item;
  const isOpen = details !== undefined;
  const { ticked = [] } = state;
  const toggle = () => key !== undefined && go({ at: isOpen ? undefined : frame }, 'replace');
  const opener = (name: ComponentChildren) => <button aria-expanded={isOpen}>{name}</button>;
  const onClick = ({ target }: MouseEvent) => {
    if (!(target as Element).closest('a, label') && getSelection()?.isCollapsed !== false) toggle();
  };
  const hasCounts = row.calls !== undefined;
  const lastColumn = lastColumnOf(by, overview);
  return (
    <>
      <tr class={isOpen ? 'row open' : 'row'} data-followed={isOpen || undefined} onClick={onClick}>
        {by === 'site' && (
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
          <Subject row={named} wrap={key === undefined ? undefined : opener}>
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
            {site && <WithInterval phrase={speedupPhrase(site, overview.speedupOf)} />}
            {by !== 'site' && row.inFunction !== null && percent(row.inFunction)}
          </td>
        )}
      </tr>
      {details && (
        <tr class="opened" data-followed>
          <td colSpan={(by === 'site' ? 1 : 0) + (hasCounts ? 6 : lastColumn ? 4 : 3)}>
            <RowDetails details={details} full={full} />
          </td>
        </tr>
      )}
    </>
  );
}

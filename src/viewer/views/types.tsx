// The table of bytes by the type of what was allocated.
import type { ComponentChildren } from 'preact';
import type { TypeRow } from '../../analysis/views/types';
import { count, plural } from '../../base/numbers';
import { objectsPhrase, typeName } from '../../phrases/sites';
import { useKept, usePage } from '../context';
import { shown } from '../names';
import { Search, ShowMore } from '../parts/controls';
import { ShareCell } from '../parts/numbers';
import { Empty } from '../parts/text';
import { anyHolds, wantedBy } from '../search';

const ROWS_AT_A_TIME = 50;

/** `children` go first in its toolbar. */
export function TypeTable({ all, children }: { all: readonly TypeRow[]; children: ComponentChildren }) {
  const { state, names } = usePage();
  const [limit, setLimit] = useKept('types', ROWS_AT_A_TIME);
  const wanted = wantedBy(state.search, names);
  const matching = all.filter(({ type }) => anyHolds([shown(typeName(type))], wanted));
  const full = all.reduce((most, { total }) => Math.max(most, total.interval[1]), 0);
  return (
    <>
      <div class="toolbar">
        {children}
        <span class="grow" />
        <p class="muted" aria-live="polite">
          {state.search && `${count(matching.length)} of `}
          {plural(all.length, 'type')}
        </p>
        <Search placeholder="Search types" />
      </div>
      {matching.length === 0 ? (
        <Empty title="No type matches the search" />
      ) : (
        <div class="card">
          <table class="rows types">
            <thead>
              <tr>
                <th class="name">Type</th>
                <th class="total">Total</th>
                <th class="last">Objects</th>
              </tr>
            </thead>
            <tbody>
              {matching.slice(0, limit).map(({ type, total, objects }) => (
                <tr class="row">
                  <td class="name">
                    <code>{shown(typeName(type))}</code>
                  </td>
                  <td class="total" data-label="Total">
                    <ShareCell share={total} full={full} />
                  </td>
                  <td class="last" data-label="Objects">
                    {objectsPhrase(objects)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          <ShowMore rows={matching.length} limit={limit} setLimit={setLimit} />
        </div>
      )}
    </>
  );
}

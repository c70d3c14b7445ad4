import type { Share } from '../../analysis/shares/share';
import { plural } from '../../base/numbers';
import { hasBytes } from '../../phrases/sites';
import { useKept, usePage } from '../context';
import { shown } from '../names';
import type { State } from '../state';
import { ShowMore } from './controls';
import { ShareCell } from './numbers';

const FIRST_ROWS = 12;

export interface ShareCardRow {
  readonly name: string;
  readonly note?: string;
  readonly total: Share;
  /** The filter that keeps this row's samples. Absent if none does. */
  readonly filter?: State;
}

/** A list of shares, in which each row links to the findings for its samples. */
export function ShareCard({ title, rows }: { title: string; rows: readonly ShareCardRow[] }) {
  const { href } = usePage();
  const [limit, setLimit] = useKept(`values of ${title}`, FIRST_ROWS);
  return (
    <section class="card labels" aria-label={shown(title)}>
      <h3>{shown(title)}</h3>
      <ul class="measured">
        {rows.slice(0, limit).map(({ name, note, total, filter }) => (
          <li>
            <div>
              <div class="spread">
                {filter ? (
                  <a href={href({ view: 'findings', ...filter })}>{shown(name)}</a>
                ) : (
                  <span>{shown(name)}</span>
                )}
                {!hasBytes(total) && <small class="muted">{plural(total.hits, 'sample')}</small>}
              </div>
              {note && <small class="muted">{shown(note)}</small>}
            </div>
            <ShareCell share={total} />
          </li>
        ))}
      </ul>
      <ShowMore rows={rows.length} limit={limit} setLimit={setLimit} />
    </section>
  );
}

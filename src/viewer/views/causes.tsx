// The card that sums why V8 is slow over all sites.
import type { CauseRow } from '../../analysis/views/causes';
import { percent, plural } from '../../base/numbers';
import { locationOf, nameOf, sharePhrase } from '../../phrases/sites';
import { useLinkedText } from '../parts/editor-link';

const SMALLEST_SHARE = 0.01;

export function Causes({ rows }: { rows: readonly CauseRow[] }) {
  const { paths, linked } = useLinkedText();
  const large = rows.filter(({ total }) => total.fraction >= SMALLEST_SHARE);
  if (large.length === 0) return null;
  return (
    <section class="card sentences causes" aria-label="Why V8 is slow">
      <h3>Why V8 is slow</h3>
      {large.map(({ title, reason, cure, total, siteCount, sites }) => (
        <details>
          <summary>
            {sharePhrase(total)}: {title}, at {plural(siteCount, 'site')}
          </summary>
          <p>
            {reason} {cure}
          </p>
          {sites.map((site) => (
            <p class="muted">
              {percent(site.total.fraction)} {linked(`${nameOf(site)} ${locationOf(site, paths)}`)}
            </p>
          ))}
        </details>
      ))}
    </section>
  );
}

// The figures of the chosen call, under a listing.
import { percent, plural } from '../../base/numbers';
import { hasBytes, sharePhrase, speedupPhrase } from '../../phrases/sites';
import { useStatus } from '../context';
import { BoxSubject } from '../flame/graph';
import { BytesText, ShareText } from '../parts/numbers';
import type { ReadoutAnswer } from '../worker/views/source-listing';

export function SiteReadout({ row, site, self, fractionInNode }: ReadoutAnswer) {
  const { metric, speedupOf } = useStatus().overview;
  return (
    <>
      <BoxSubject row={row} awaiting={site.awaiting} withLinks={site.hits > 0} />
      {site.hits === 0 ? (
        <p class="facts muted">
          {metric
            ? `None of the chosen bytes were ${metric} under this call.`
            : 'No sample has this call. It only waited, or the filters leave it out.'}
        </p>
      ) : (
        <div class="facts">
          <p>
            <ShareText share={site} />{' '}
            {hasBytes(site) ? (
              <BytesText share={site} />
            ) : (
              <span class="muted">{plural(site.hits, 'sample')}</span>
            )}
          </p>
          {self && (
            <p class="self-share">
              Self: {sharePhrase(self)}
              {fractionInNode > 0 && (
                <span class="muted">, with {percent(fractionInNode)} in Node’s own code</span>
              )}
            </p>
          )}
          {!hasBytes(site) && <p>Without it: {speedupPhrase(site, speedupOf)}</p>}
        </div>
      )}
    </>
  );
}

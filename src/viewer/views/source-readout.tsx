// The figures of the chosen call, under a listing.
import { useMemo } from 'preact/hooks';
import { ownerOf } from '../../analysis/select/code-owner';
import { percent, plural } from '../../base/numbers';
import { hasBytes, sharePhrase, speedupPhrase } from '../../phrases/sites';
import { rowsWhere } from '../../query/follow-ups';
import { useReport } from '../context';
import { boxKey } from '../flame/forest';
import { BoxSubject } from '../flame/graph';
import { BytesText, ShareText } from '../parts/numbers';
import { Rows } from '../rows';

export function SiteReadout({ frame }: { frame: number }) {
  const { scope } = useReport();
  const { data, table, selection } = scope.samples;
  const rows = Rows.of(data, 'site');
  const key = rows.keyOfFrame[frame];
  const site = table.describe(data.frames.site[frame]);
  const { file } = site;
  // Self is taken from the table of call sites, where it includes what the call runs of Node's own code.
  const rowsOfFile = useMemo(
    () =>
      rowsWhere(
        scope.samples,
        { by: 'site', nodeFrames: ownerOf(file) === 'node' },
        (row) => row.file === file,
      ),
    [scope, file],
  );
  const self = rowsOfFile.find((row) => rows.keyOf(row) === key)?.self;
  const hitsInNode = self ? self.hits - site.selfHits : 0;
  return (
    <>
      <BoxSubject rows={rows} box={{ key: boxKey(key, Number(site.awaiting)) }} withLinks={site.hits > 0} />
      {site.hits === 0 ? (
        <p class="facts muted">
          {selection.memoryMetric
            ? `None of the chosen bytes were ${selection.memoryMetric} under this call.`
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
              {hitsInNode > 0 && (
                <span class="muted">
                  , with {percent(hitsInNode / selection.tally.samples)} in Node’s own code
                </span>
              )}
            </p>
          )}
          {!hasBytes(site) && <p>Without it: {speedupPhrase(site, scope.status.overview.speedupOf)}</p>}
        </div>
      )}
    </>
  );
}

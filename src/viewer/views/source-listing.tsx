import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { count, percent, plural } from '../../base/numbers';
import { type Mark, type Row, SourceText } from '../../html/source-lines';
import { sharePhrase, speedupPhrase } from '../../phrases/sites';
import { rowsWhere } from '../../query/follow-ups';
import { useReport } from '../context';
import { boxKey } from '../flame/forest';
import { BoxSubject } from '../flame/graph';
import { piecesOf } from '../parts/code';
import { ShareText } from '../parts/numbers';
import { Empty } from '../parts/text';
import { Rows } from '../rows';

/** On each side of the chosen call, and for each press of a button. A bundle can have 200,000. */
const ROWS_AT_A_TIME = 200;
/** The shares from which a call gets each stronger shade. */
const HEAT_STEPS = [0.002, 0.01, 0.05, 0.2];

/** Smaller calls have a shade and no figure, or the figures would bury the code. */
const LEAST_WITH_FIGURE = 0.01;

const heatOf = (fraction: number) => `heat-${HEAT_STEPS.filter((step) => fraction >= step).length}`;

interface ListingProps {
  /** The chosen site, and the sampled sites of its file, most hits first. */
  readonly site: number;
  readonly sites: readonly number[];
  readonly frameOfSite: Int32Array;
}

function Gap({ first, last }: Row) {
  return <div class="gap">{first === last ? `Line ${first} is` : `Lines ${first}–${last} are`} left out</div>;
}

function Lines({ site, sites, frameOfSite, source }: ListingProps & { source: SourceText }) {
  const { scope, go } = useReport();
  const { data, table, selection } = scope.samples;
  const { file } = data.sites[site];
  const marksByLine = useMemo(() => {
    const byLine = new Map<number, Mark[]>();
    for (const one of sites) {
      const mark =
        data.sites[one].fileText() === data.sites[site].fileText() && source.markOf(one, data.sites[one]);
      if (mark && !byLine.get(mark.line)?.push(mark)) byLine.set(mark.line, [mark]);
    }
    return byLine;
  }, [sites, source]);
  const shareOfLine = useMemo(() => {
    const lines = rowsWhere(scope.samples, { by: 'line', nodeFrames: true }, (row) => row.file === file);
    return new Map(lines.map(({ line, total }) => [line, total]));
  }, [selection, file]);

  const middle =
    source.markOf(site, data.sites[site])?.line ?? Math.min(source.lineCount, data.sites[site].line);
  const rows = useMemo(() => source.rows(), [source]);
  const middleRow = rows.findIndex(({ last }) => last >= middle);
  const around = { start: middleRow - ROWS_AT_A_TIME, end: middleRow + ROWS_AT_A_TIME + 1 };
  const [opened, setOpened] = useState(around);
  const span = middleRow >= opened.start && middleRow < opened.end ? opened : around;
  const [start, end] = [Math.max(0, span.start), Math.min(rows.length, span.end)];
  const listing = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = listing.current!;
    const top = box.querySelector<HTMLElement>('.current')?.offsetTop ?? 0;
    if (top < box.scrollTop + 40 || top > box.scrollTop + box.clientHeight - 60)
      box.scrollTop = top - box.clientHeight / 3;
  }, [site]);

  const fractionOf = (one: number) => table.hits[one] / selection.tally.samples;
  const choose = (one: number) => go({ at: frameOfSite[one] }, 'replace');
  const titleOf = (one: number) =>
    `Column ${data.sites[one].column ?? 'unknown'}: ${sharePhrase(table.describe(one))}`;
  const badge = (one: number) => (
    <button
      class={`badge ${heatOf(fractionOf(one))}`}
      aria-pressed={one === site}
      title={titleOf(one)}
      onClick={() => choose(one)}
    >
      {percent(fractionOf(one))}
    </button>
  );
  const lineAt = (number: number) => {
    const marks = marksByLine.get(number);
    const line = source.line(number, marks);
    const total = marks && shareOfLine.get(data.sites[marks[0].site].line);
    return (
      <div key={number} class={number === middle ? 'line current' : 'line'}>
        <span class="line-share">{total && percent(total.fraction)}</span>
        <span class="number">{number}</span>
        <code>
          {piecesOf(line).map((text, at) => {
            const { site: one, ends } = line.pieces[at];
            if (one === undefined) return text;
            return (
              <>
                <mark
                  class={`${heatOf(fractionOf(one))}${one === site ? ' picked' : ''}`}
                  title={titleOf(one)}
                  onClick={() => choose(one)}
                >
                  {text}
                </mark>
                {ends.filter((end) => end === site || fractionOf(end) >= LEAST_WITH_FIGURE).map(badge)}
              </>
            );
          })}
        </code>
      </div>
    );
  };
  return (
    <div class="code listing" ref={listing} tabIndex={0} role="region" aria-label="Source text">
      {start > 0 && (
        <button class="more" onClick={() => setOpened({ ...span, start: start - ROWS_AT_A_TIME })}>
          Show more of the {plural(rows[start].first - 1, 'line')} above
        </button>
      )}
      {rows
        .slice(start, end)
        .map((row) => (row.isGap ? <Gap key={row.first} {...row} /> : lineAt(row.first)))}
      {end < rows.length && (
        <button class="more" onClick={() => setOpened({ ...span, end: end + ROWS_AT_A_TIME })}>
          Show more of the {plural(source.lineCount - rows[end - 1].last, 'line')} below
        </button>
      )}
    </div>
  );
}

export function SourceListing(props: ListingProps) {
  const { scope } = useReport();
  const { data, table } = scope.samples;
  const source = SourceText.of(data.sites, props.site);
  const rows = Rows.of(data, 'site');
  const site = table.describe(props.site);
  const box = { key: boxKey(rows.keyOfFrame[props.frameOfSite[props.site]], Number(site.awaiting)) };
  return (
    <div class="card source">
      {source ? <Lines {...props} source={source} /> : <Empty title="The text of this file was not saved" />}
      <div class="readout" aria-live="polite">
        <BoxSubject rows={rows} box={box} withLinks />
        <div class="facts">
          <p>
            <ShareText share={site} />{' '}
            <span class="muted">
              {plural(site.hits, 'sample')}, {count(site.selfHits)} of them self
            </span>
          </p>
          <p>Without it: {speedupPhrase(site, scope.status.overview.speedupOf)}</p>
        </div>
      </div>
    </div>
  );
}

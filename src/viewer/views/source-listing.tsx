import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { percent, plural } from '../../base/numbers';
import { type Mark, type Row, SourceText } from '../../html/source-lines';
import { sharePhrase } from '../../phrases/sites';
import { rowsWhere } from '../../query/follow-ups';
import { useKept, useReport } from '../context';
import { piecesOf } from '../parts/code';
import { Empty } from '../parts/text';
import { SiteReadout } from './source-readout';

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
  readonly matchingLines: ReadonlySet<number>;
}

interface LinesProps extends ListingProps {
  readonly source: SourceText;
  /** The line to show. */
  readonly middle: number;
}

function Gap({ first, last, isCurrent }: Row & { readonly isCurrent: boolean }) {
  return (
    <div class={isCurrent ? 'gap current' : 'gap'} data-followed={isCurrent || undefined}>
      {first === last ? `Line ${first} is` : `Lines ${first}–${last} are`} left out
    </div>
  );
}

function Lines({ site, sites, frameOfSite, matchingLines, source, middle }: LinesProps) {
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

  const rows = useMemo(() => source.rows(), [source]);
  const middleRow = rows.findIndex(({ last }) => last >= middle);
  const around = { start: middleRow - ROWS_AT_A_TIME, end: middleRow + ROWS_AT_A_TIME + 1 };
  const [opened, setOpened] = useKept(`lines of ${file}`, { start: 0, end: 0 });
  const span = middleRow >= opened.start && middleRow < opened.end ? opened : around;
  // The same rows must stay while the reader picks other calls among them, or the listing would jump.
  useLayoutEffect(() => {
    if (span !== opened && middleRow >= 0) setOpened(span);
  });
  const [start, end] = [Math.max(0, span.start), Math.min(rows.length, span.end)];
  const listing = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = listing.current!;
    const top = box.querySelector<HTMLElement>('.current')?.offsetTop ?? 0;
    if (top < box.scrollTop + 40 || top > box.scrollTop + box.clientHeight - 60)
      box.scrollTop = top - box.clientHeight / 3;
  }, [middle]);

  const fractionOf = (one: number) => table.hits[one] / selection.tally.samples;
  const choose = (one: number) => go({ at: frameOfSite[one], line: undefined }, 'replace');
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
    // On a long line, the chosen call may lie far to the right.
    const firstPicked = number === middle ? line.pieces.findIndex((piece) => piece.site === site) : -1;
    const total = marks && shareOfLine.get(data.sites[marks[0].site].line);
    return (
      <div
        key={number}
        class={`line${number === middle ? ' current' : ''}${matchingLines.has(number) ? ' matching' : ''}`}
      >
        <span class="line-share">{total && percent(total.fraction)}</span>
        <span class="number" data-followed={(number === middle && firstPicked < 0) || undefined}>
          {number}
        </span>
        <code>
          {piecesOf(line).map((text, at) => {
            const { site: one, ends } = line.pieces[at];
            if (one === undefined) return text;
            return (
              <>
                <mark
                  class={`${heatOf(fractionOf(one))}${one === site ? ' picked' : ''}`}
                  data-followed={at === firstPicked || undefined}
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
        .map((row) =>
          row.isGap ? (
            <Gap key={row.first} {...row} isCurrent={row === rows[middleRow]} />
          ) : (
            lineAt(row.first)
          ),
        )}
      {end < rows.length && (
        <button class="more" onClick={() => setOpened({ ...span, end: end + ROWS_AT_A_TIME })}>
          Show more of the {plural(source.lineCount - rows[end - 1].last, 'line')} below
        </button>
      )}
    </div>
  );
}

export function SourceListing({ line, ...props }: ListingProps & { readonly line?: number }) {
  const { sites } = useReport().scope.data;
  const source = SourceText.of(sites, props.site);
  const isOnLine = !source || source.lineOf(sites[props.site]) === line;
  return (
    <div class="card source">
      {source ? (
        <Lines {...props} source={source} middle={line!} />
      ) : (
        <Empty title="The text of this file was not saved" />
      )}
      <div class="readout" aria-live="polite" data-followed>
        {isOnLine ? (
          <SiteReadout frame={props.frameOfSite[props.site]} />
        ) : (
          <p class="muted">No sample has a call on line {line}.</p>
        )}
      </div>
    </div>
  );
}

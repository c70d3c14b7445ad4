import { useLayoutEffect, useRef } from 'preact/hooks';
import { percent, plural } from '../../base/numbers';
import type { Row, SourceLine } from '../../html/source-lines';
import { usePage } from '../context';
import { piecesOf } from '../parts/code';
import { Empty } from '../parts/text';
import type { OpenFileAnswer } from '../worker/views/source';
import type { ListingAnswer } from '../worker/views/source-listing';
import { SiteReadout } from './source-readout';

/** The shares from which a call gets each stronger shade. */
const HEAT_STEPS = [0.002, 0.01, 0.05, 0.2];

/** Smaller calls have a shade and no figure, or the figures would bury the code. */
const LEAST_WITH_FIGURE = 0.01;

const heatOf = (fraction: number) => `heat-${HEAT_STEPS.filter((step) => fraction >= step).length}`;

function Gap({ first, last, isCurrent }: Row & { readonly isCurrent: boolean }) {
  return (
    <div class={isCurrent ? 'gap current' : 'gap'} data-followed={isCurrent || undefined}>
      {first === last ? `Line ${first} is` : `Lines ${first}–${last} are`} left out
    </div>
  );
}

function Lines({ site, middle, name, span, above, below, rows, calls }: ListingAnswer) {
  const { visit, go, unfold } = usePage();
  useLayoutEffect(() => void visit.memory.kept.set(name, span), [span]);
  const listing = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = listing.current!;
    const top = box.querySelector<HTMLElement>('.current')?.offsetTop ?? 0;
    if (top < box.scrollTop + 40 || top > box.scrollTop + box.clientHeight - 60)
      box.scrollTop = top - box.clientHeight / 3;
  }, [middle]);

  const fractionOf = (one: number) => calls.get(one)!.fraction;
  const titleOf = (one: number) => calls.get(one)!.title;
  const choose = (one: number) => go({ at: calls.get(one)!.frame, line: undefined }, 'replace');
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
  const lineAt = (line: SourceLine, { isMatch, fraction }: ListingAnswer['rows'][number]) => {
    const { number } = line;
    // On a long line, the chosen call may lie far to the right.
    const firstPicked = number === middle ? line.pieces.findIndex((piece) => piece.site === site) : -1;
    return (
      <div key={number} class={`line${number === middle ? ' current' : ''}${isMatch ? ' matching' : ''}`}>
        <span class="line-share">{fraction !== undefined && percent(fraction)}</span>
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
      {above && (
        <button class="more" onClick={() => unfold(name, above.span)}>
          Show more of the {plural(above.lines, 'line')} above
        </button>
      )}
      {rows.map((row) => (row.line ? lineAt(row.line, row) : <Gap key={row.first} {...row} />))}
      {below && (
        <button class="more" onClick={() => unfold(name, below.span)}>
          Show more of the {plural(below.lines, 'line')} below
        </button>
      )}
    </div>
  );
}

export function SourceListing({ listing, readout, line }: OpenFileAnswer) {
  return (
    <div class="card source">
      {listing ? <Lines {...listing} /> : <Empty title="The text of this file was not saved" />}
      <div class="readout" aria-live="polite" data-followed>
        {readout ? <SiteReadout {...readout} /> : <p class="muted">No sample has a call on line {line}.</p>}
      </div>
    </div>
  );
}

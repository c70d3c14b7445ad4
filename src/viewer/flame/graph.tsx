import { percent, plural } from '../../base/numbers';
import { ratioPhrase, timesPhrase } from '../../phrases/diff';
import { hasBytes } from '../../phrases/sites';
import type { Outcome } from '../analyst';
import { useFollowUp, usePage } from '../context';
import { shown } from '../names';
import { Subject } from '../parts/code';
import { BytesText, ShareText } from '../parts/numbers';
import type { GraphPicture } from '../worker/flame/pictures';
import type { NamedRow } from '../worker/named-row';
import { isAwaiting } from './box-key';
import { Chart } from './chart';
import type { Cell } from './packed-layout';

export function BoxSubject({
  row,
  awaiting,
  withLinks,
}: {
  row: NamedRow;
  awaiting: boolean;
  withLinks: boolean;
}) {
  const { href } = usePage();
  return (
    <Subject row={row}>
      {awaiting && <span class="tag">awaiting</span>}
      {withLinks && row.link && (
        <a class="aside" href={href(row.link)}>
          Callers and callees
        </a>
      )}
    </Subject>
  );
}

/** Stands for what is said of a box, while the worker has not answered or if it failed. */
export function NoFacts({ outcome }: { outcome: Outcome<unknown> | undefined }) {
  return outcome?.error === undefined ? (
    <p class="pending" aria-busy="true">
      …
    </p>
  ) : (
    <p role="alert">This cannot be shown: {shown(outcome.error)}</p>
  );
}

interface FactsProps {
  readonly picture: GraphPicture;
  readonly cell: Cell;
  readonly path: readonly number[];
  readonly withLinks: boolean;
}

function BoxFacts({ picture: { graph, zoomed }, cell, path, withLinks }: FactsProps) {
  const outcome = useFollowUp('box', { graph, path });
  if (!outcome?.answer) return <NoFacts outcome={outcome} />;
  const { row, share, amount, gain, change } = outcome.answer;
  return (
    <>
      <BoxSubject row={row} awaiting={isAwaiting(cell.key)} withLinks={withLinks} />
      <div class="facts">
        <p>
          <ShareText share={share} />{' '}
          {hasBytes(share) ? (
            <BytesText share={share} />
          ) : (
            <span class="muted">
              {plural(share.hits, 'sample')}
              {amount && ` (${amount})`}
            </span>
          )}
          {zoomed.depth > 0 && cell.depth > zoomed.depth && (
            <span class="muted">, {percent(share.hits / zoomed.hits)} of the zoomed box</span>
          )}
        </p>
        {gain && !hasBytes(share) && <p>Without it: {gain}</p>}
        {change === null && <p class="muted">Not tested: it is no call site, or has too few samples.</p>}
        {change && (
          <p>
            This call, on all its stacks: {timesPhrase(change)}, {ratioPhrase(change)}
            {change.change ? '' : ', no clear change'}
          </p>
        )}
      </div>
    </>
  );
}

export function FlameGraph({ picture, mostRows }: { picture: GraphPicture; mostRows: number }) {
  const { go } = usePage();
  const { label, side, zoomed, isFound } = picture;
  const describe = (cell: Cell, pathOf: () => number[], withLinks: boolean) =>
    cell.depth > 0 ? (
      <BoxFacts picture={picture} cell={cell} path={pathOf()} withLinks={withLinks} />
    ) : (
      <p class="hint">
        {zoomed.depth === 0
          ? 'Click a box to zoom in, and scroll for deeper ones. With the keyboard: arrows, Enter and Escape.'
          : 'Click here to zoom out.'}
      </p>
    );
  return (
    <Chart
      label={`Flame graph: ${label}`}
      picture={picture}
      firstClearRow={zoomed.depth}
      describe={describe}
      isFound={isFound}
      onPick={(_, pathOf) => go({ zoom: pathOf(), side })}
      onEscape={() => go({ zoom: undefined })}
      mostRows={mostRows}
    />
  );
}

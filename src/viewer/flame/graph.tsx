import type { ComponentChildren } from 'preact';
import { useCallback, useMemo } from 'preact/hooks';
import type { Selection } from '../../analysis/shares/selection';
import { measurer } from '../../analysis/shares/share';
import { percent, plural } from '../../base/numbers';
import { amountPhrase } from '../../phrases/amounts';
import { hasBytes, locationOf } from '../../phrases/sites';
import { NONE } from '../../profile/model';
import { usePage } from '../context';
import { lastPart, type Names, shown } from '../names';
import { Subject } from '../parts/code';
import { BytesText, ShareText } from '../parts/numbers';
import type { Rows } from '../rows';
import type { State } from '../state';
import { endsInBox } from './box-samples';
import type { Box, Forest } from './boxes';
import { Chart } from './chart';
import type { Look } from './draw';
import { isAwaiting, rowOfBox } from './forest';
import { layOut } from './layout';

/** The fractional parts of its multiples are spread evenly, which gives neighbouring rows different tints. */
const GOLDEN_RATIO = 1.618034;

/** A box's colour says whose code it is. */
export function lookOfKey(rows: Rows, names: Names, key: number): Look {
  const row = rowOfBox(key);
  const subject = rows.subjects[row];
  return {
    colour: rows.categoryOf(row),
    tint: subject.kind === 'javascript' ? (row * GOLDEN_RATIO) % 1 : 0,
    isStriped: isAwaiting(key),
    words: () => {
      const text = rows.textOf(row);
      const location = shown(locationOf({ ...subject, column: null }, { path: lastPart }));
      // For an anonymous function the location comes first, since a narrow box has room for only one of the two.
      if (text === null && subject.function === '' && location !== '')
        return [`(${location})`, names.title(subject).slice(1, -1)];
      return [text === null ? names.title(subject) : shown(text), location];
    },
  };
}

export function BoxSubject({
  rows,
  box,
  withLinks,
}: {
  rows: Rows;
  box: { key: number };
  withLinks: boolean;
}) {
  const { href, profile, state } = usePage();
  const row = rowOfBox(box.key);
  const subject = rows.subjects[row];
  const hasRow =
    withLinks && subject.kind === 'javascript' && rows.data.frames === profile?.contents.data.frames;
  return (
    <Subject rows={rows} label={subject}>
      {isAwaiting(box.key) && <span class="tag">awaiting</span>}
      {hasRow && (
        <a class="aside" href={href(profile.scope(state).linkToRow(rows, row))}>
          Callers and callees
        </a>
      )}
    </Subject>
  );
}

interface GraphProps {
  readonly label: string;
  readonly root: Box;
  /** What the boxes were made from. Without it, the intervals of an import are those of the worst order. */
  readonly forest?: Forest;
  readonly rows: Rows;
  readonly selection: Selection;
  /** What removing a box would gain, in words. */
  readonly gainOf?: (box: Box) => string;
  readonly mostRows: number;
  /**
   * Set if this is one of two graphs whose boxes have different keys. A zoom applies only to the side it was made on.
   */
  readonly side?: State['side'];
  /** Changes how a row's boxes look. It must be memoized, since a new function makes the graph draw again. */
  readonly restyle?: (look: Look, row: number) => Look;
  /** The box that a search led to. */
  readonly found?: Box;
  readonly moreAbout?: (row: number) => ComponentChildren;
}

export function FlameGraph({
  label,
  root,
  forest,
  rows,
  selection,
  gainOf,
  mostRows,
  restyle,
  moreAbout,
  side,
  found,
}: GraphProps) {
  const { state, names, go } = usePage();
  const zoomed = root.follow((!side || side === state.side ? state.zoom : undefined) ?? []);
  const measure = useMemo(() => measurer(selection, rows.by === 'site'), [selection, rows]);
  const { metric, memoryMetric } = selection;
  const total = metric && memoryMetric ? amountPhrase(metric, root.hits) : plural(root.hits, 'sample');
  const lookOf = useCallback(
    ({ key, depth }: Box): Look => {
      if (key === NONE) return { colour: 'root', words: () => [label, total] };
      const look = lookOfKey(rows, names, key);
      const styled = restyle?.(look, rowOfBox(key)) ?? look;
      return depth < zoomed.depth ? { ...styled, isFaint: true } : styled;
    },
    [zoomed, restyle],
  );
  const describe = (box: Box, withLinks: boolean) => {
    if (box.key === NONE) {
      return (
        <p class="hint">
          {box === zoomed
            ? 'Click a box to zoom in, and scroll for deeper ones. With the keyboard: arrows, Enter and Escape.'
            : 'Click here to zoom out.'}
        </p>
      );
    }
    const share = measure(box.hits, forest && (() => endsInBox(forest, box, state.inverted)));
    return (
      <>
        <BoxSubject rows={rows} box={box} withLinks={withLinks} />
        <div class="facts">
          <p>
            <ShareText share={share} />{' '}
            {hasBytes(share) ? (
              <BytesText share={share} />
            ) : (
              <span class="muted">
                {plural(box.hits, 'sample')}
                {metric && ` (${amountPhrase(metric, box.hits)})`}
              </span>
            )}
            {zoomed.parent && box.depth > zoomed.depth && (
              <span class="muted">, {percent(box.hits / zoomed.hits)} of the zoomed box</span>
            )}
          </p>
          {gainOf && !hasBytes(share) && <p>Without it: {gainOf(box)}</p>}
          {moreAbout?.(rowOfBox(box.key))}
        </div>
      </>
    );
  };
  return (
    <Chart
      label={`Flame graph: ${label}`}
      layOut={useCallback((width: number, rowCount: number) => layOut(zoomed, width, rowCount), [zoomed])}
      lookOf={lookOf}
      describe={describe}
      start={found ?? zoomed}
      isFound={found !== undefined}
      onPick={(box) => go({ zoom: box.path, side })}
      onEscape={() => go({ zoom: undefined })}
      mostRows={mostRows}
    />
  );
}

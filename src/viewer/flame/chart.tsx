// Rows of boxes on a canvas, with scrolling, a tip under the pointer, and a cursor for the keyboard.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { usePage } from '../context';
import { brushFor, useWidth } from '../parts/canvas';
import { drawBoxes, type Look } from './draw';
import { itemAt, type Layout, ROW_HEIGHT, stepFrom } from './layout';

/**
 * How many rows to lay out below those in sight. They cost as much as any, so they are few until the reader scrolls.
 */
const ROWS_AHEAD = { atFirst: 2, scrolling: 24 };
const FEWEST_ROWS = 6;
const CALLERS_IN_SIGHT = 3;
const TIP_WIDTH = 380;

interface ChartProps<Item> {
  readonly label: string;
  /** This and `lookOf` must be memoized, since a new function makes the chart draw again. */
  readonly layOut: (width: number, rowCount: number) => Layout<Item>;
  readonly lookOf: (item: Item) => Look;
  readonly describe: (item: Item, withLinks: boolean) => ComponentChildren;
  /** The item that is scrolled to and described, until the reader moves on. */
  readonly start?: Item;
  /** Whether a search led to `start`. It is then outlined and brought into sight. */
  readonly isFound?: boolean;
  readonly onPick: (item: Item) => void;
  readonly onEscape: () => void;
  readonly mostRows: number;
}

function Tip({ x, y, children }: { x: number; y: number; children: ComponentChildren }) {
  const left = `${Math.max(8, Math.min(x + 14, innerWidth - TIP_WIDTH - 24))}px`;
  const side = y > innerHeight - 170 ? { bottom: `${innerHeight - y + 14}px` } : { top: `${y + 18}px` };
  return (
    <div class="tip" role="tooltip" style={{ left, maxWidth: `${TIP_WIDTH}px`, ...side }}>
      {children}
    </div>
  );
}

export function Chart<Item extends { readonly depth: number }>(props: ChartProps<Item>) {
  const { label, layOut, lookOf, describe, start, isFound, onPick, onEscape, mostRows } = props;
  const { theme, visit } = usePage();
  const [scroller, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  const width = useWidth(scroller);
  // The scroll position, cursor and hover are tagged with the layout that they belong to, and ignored in any other.
  const [moved, setMoved] = useState<{ in: unknown; scrolled: number; cursor?: Item }>();
  const [hover, setHover] = useState<{ in: unknown; item: Item; x: number; y: number }>();
  const startRow = Math.max(0, (start?.depth ?? 0) - CALLERS_IN_SIGHT);
  const { kept } = visit.memory;
  const first = useMemo(() => {
    const left = visit.how === 'returned' ? (kept.get(label) as number | undefined) : undefined;
    return { scrolled: left ?? startRow * ROW_HEIGHT, cursor: start };
  }, [layOut, start, kept]);
  const position = moved?.in === first ? moved : { in: first, ...first };
  kept.set(label, position.scrolled);

  const rowsAbove = Math.ceil(position.scrolled / ROW_HEIGHT);
  const rowCount = mostRows + rowsAbove + (rowsAbove > startRow ? ROWS_AHEAD.scrolling : ROWS_AHEAD.atFirst);
  const layout = useMemo(() => layOut(width, rowCount), [layOut, width, rowCount]);
  const height = ROW_HEIGHT * Math.max(FEWEST_ROWS, Math.min(mostRows, layout.length));
  const scrolled = Math.max(0, Math.min(position.scrolled, layout.length * ROW_HEIGHT - height));
  useLayoutEffect(
    () => drawBoxes(brushFor(canvas.current!, width, height), layout, lookOf, scrolled, height),
    [layout, lookOf, scrolled, height, theme],
  );
  useLayoutEffect(() => {
    if (Math.abs(scroller.current!.scrollTop - scrolled) >= 1) scroller.current!.scrollTop = scrolled;
  }, [layout, scrolled]);

  const itemUnder = ({ clientX, clientY }: MouseEvent) => {
    const { left, top } = canvas.current!.getBoundingClientRect();
    return itemAt(layout, clientX - left, Math.floor((clientY - top + scrolled) / ROW_HEIGHT));
  };
  const onPointerMove = (event: PointerEvent) => {
    const item = event.pointerType === 'touch' ? undefined : itemUnder(event);
    setHover(item && { in: layout, item, x: event.clientX, y: event.clientY });
  };
  const onClick = (event: MouseEvent) => {
    const item = itemUnder(event);
    if (item) setMoved({ ...position, cursor: item });
    if (item) onPick(item);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { cursor } = position;
    if (event.key === 'Escape') onEscape();
    else if (event.key === 'Enter' && cursor) onPick(cursor);
    else if (event.key.startsWith('Arrow') && !event.altKey && !event.metaKey) {
      const next = cursor
        ? (stepFrom(layout, cursor, cursor.depth, event.key) ?? cursor)
        : layout[0]?.[0].item;
      const top = (next?.depth ?? 0) * ROW_HEIGHT;
      setMoved({
        in: first,
        cursor: next,
        scrolled: Math.min(top, Math.max(scrolled, top + ROW_HEIGHT - height)),
      });
    } else return;
    event.preventDefault();
  };
  const outline = (item: Item | undefined, className: string) => {
    const placed = item && layout[item.depth]?.find((one) => one.item === item);
    if (!placed) return null;
    const [left, top, wide] = [placed.left, item.depth * ROW_HEIGHT, placed.width].map(
      (length) => `${length}px`,
    );
    return (
      <i
        class={`outline ${className}`}
        data-followed={(isFound && item === start) || undefined}
        style={{ left, top, width: wide, height: `${ROW_HEIGHT - 1}px` }}
      />
    );
  };
  const hovered = hover?.in === layout ? hover : undefined;

  return (
    <div class="chart">
      <div
        class={scrolled + height < layout.length * ROW_HEIGHT - 1 ? 'scroller has-more' : 'scroller'}
        ref={scroller}
        tabIndex={0}
        role="application"
        aria-label={`${label}. Arrow keys move, Enter zooms in and Escape zooms out.`}
        style={{ height: `${height}px` }}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget: { scrollTop } }) => {
          setHover(undefined);
          setMoved({ ...position, scrolled: scrollTop });
        }}
      >
        <div style={{ height: `${Math.max(height, layout.length * ROW_HEIGHT)}px` }}>
          <canvas
            ref={canvas}
            class={hovered ? 'pointing' : ''}
            style={{ height: `${height}px` }}
            onPointerMove={onPointerMove}
            onPointerLeave={() => setHover(undefined)}
            onClick={onClick}
          />
          {outline(position.cursor, 'cursor')}
          {outline(hovered?.item, 'hovered')}
        </div>
      </div>
      <div class="readout" aria-live="polite">
        {position.cursor ? (
          describe(position.cursor, true)
        ) : (
          <p class="hint">Point at a box to see what it is.</p>
        )}
      </div>
      {hovered && <Tip {...hovered}>{describe(hovered.item, false)}</Tip>}
    </div>
  );
}

/** How many rows fit in the window, if the rest of the page takes `reservedPixels`. */
export function rowsInWindow(reservedPixels: number): number {
  return Math.max(14, Math.floor((innerHeight - reservedPixels) / ROW_HEIGHT));
}

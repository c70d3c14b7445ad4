// Rows of boxes on a canvas, with scrolling, a tip under the pointer, and a cursor for the keyboard.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { usePage } from '../context';
import { brushFor, useWidth } from '../parts/canvas';
import { drawBoxes } from './draw';
import { itemAt, type Layout, type Placed, ROW_HEIGHT, stepFrom } from './layout';
import { type Cell, unpackLayout } from './packed-layout';
import type { Picture } from './picture';

/** When fewer rows than this are left below those in sight, the chart asks for `ROWS_AHEAD` of them. */
const FEWEST_ROWS_AHEAD = 4;
const ROWS_AHEAD = 40;
const FEWEST_ROWS = 6;
const CALLERS_IN_SIGHT = 3;
const TIP_WIDTH = 380;

interface ChartProps {
  readonly label: string;
  readonly picture: Picture;
  /** The rows above this one are drawn faint. */
  readonly firstClearRow?: number;
  /** `pathOf` gives the keys of the boxes from the second row down to this one. */
  readonly describe: (cell: Cell, pathOf: () => number[], withLinks: boolean) => ComponentChildren;
  /** Whether a search led to the picture's start. It is then brought into sight. */
  readonly isFound?: boolean;
  readonly onPick: (cell: Cell, pathOf: () => number[]) => void;
  readonly onEscape: () => void;
  readonly mostRows: number;
}

/** Names a box in any layout of the same picture. */
type Spot = Pick<Cell, 'depth' | 'start'>;

function placedAt(layout: Layout<Cell>, spot: Spot | undefined): Placed<Cell> | undefined {
  return spot && layout[spot.depth]?.find(({ item }) => item.start === spot.start);
}

function pathTo(layout: Layout<Cell>, { item, left, width }: Placed<Cell>): number[] {
  return Array.from(
    { length: item.depth },
    (_, row) => itemAt(layout, left + width / 2, row + 1)?.key ?? item.key,
  );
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

export function Chart(props: ChartProps) {
  const { label, picture, firstClearRow = 0, describe, isFound, onPick, onEscape, mostRows } = props;
  const { name, size, looks, start } = picture;
  const { theme, visit, unfold } = usePage();
  const [scroller, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLCanvasElement>(null)];
  const width = useWidth(scroller);
  // The scroll position, cursor and hover are tagged with the picture that they belong to, and ignored in any other.
  const [moved, setMoved] = useState<{ in: unknown; scrolled: number; cursor?: Spot }>();
  const [hover, setHover] = useState<{ in: unknown; item: Cell; x: number; y: number }>();
  const startRow = Math.max(0, (start?.depth ?? 0) - CALLERS_IN_SIGHT);
  const { kept } = visit.memory;
  const first = useMemo(() => {
    const left = visit.how === 'returned' ? (kept.get(label) as number | undefined) : undefined;
    return { scrolled: left ?? startRow * ROW_HEIGHT, cursor: start };
  }, [size.subject, kept]);
  const position = moved?.in === first ? moved : { in: first, ...first };
  kept.set(label, position.scrolled);

  // Until the worker has laid it out for this width, the picture is stretched to fit.
  const layout = useMemo(() => unpackLayout(picture.layout, width / size.width), [picture, width]);
  const lastRow = mostRows + Math.ceil(position.scrolled / ROW_HEIGHT);
  const needsRows = layout.length >= size.rowCount && lastRow + FEWEST_ROWS_AHEAD > size.rowCount;
  useLayoutEffect(() => {
    if (width > 0 && (needsRows || width !== size.width))
      unfold(name, { ...size, width, rowCount: needsRows ? lastRow + ROWS_AHEAD : size.rowCount });
  }, [picture, width, needsRows]);

  const height = ROW_HEIGHT * Math.max(FEWEST_ROWS, Math.min(mostRows, layout.length));
  const scrolled = Math.max(0, Math.min(position.scrolled, layout.length * ROW_HEIGHT - height));
  useLayoutEffect(() => {
    const lookOf = ({ key, depth }: Cell) => {
      const look = looks.get(key)!;
      return depth > 0 && depth < firstClearRow ? { ...look, isFaint: true } : look;
    };
    if (width > 0) drawBoxes(brushFor(canvas.current!, width, height), layout, lookOf, scrolled, height);
  }, [layout, scrolled, height, theme]);
  useLayoutEffect(() => {
    if (Math.abs(scroller.current!.scrollTop - scrolled) >= 1) scroller.current!.scrollTop = scrolled;
  }, [layout, scrolled]);

  const cursor = placedAt(layout, position.cursor);
  const pick = (placed: Placed<Cell>) => onPick(placed.item, () => pathTo(layout, placed));
  const itemUnder = ({ clientX, clientY }: MouseEvent) => {
    const { left, top } = canvas.current!.getBoundingClientRect();
    return itemAt(layout, clientX - left, Math.floor((clientY - top + scrolled) / ROW_HEIGHT));
  };
  const onPointerMove = (event: PointerEvent) => {
    const item = event.pointerType === 'touch' ? undefined : itemUnder(event);
    setHover(item && { in: first, item, x: event.clientX, y: event.clientY });
  };
  const onClick = (event: MouseEvent) => {
    const item = itemUnder(event);
    if (item) setMoved({ ...position, cursor: item });
    if (item) pick(placedAt(layout, item)!);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === 'Escape') onEscape();
    else if (event.key === 'Enter' && cursor) pick(cursor);
    else if (event.key.startsWith('Arrow') && !event.altKey && !event.metaKey) {
      const next = cursor
        ? (stepFrom(layout, cursor.item, cursor.item.depth, event.key) ?? cursor.item)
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
  const outline = (placed: Placed<Cell> | undefined, className: string) => {
    if (!placed) return null;
    const { item } = placed;
    const [left, top, wide] = [placed.left, item.depth * ROW_HEIGHT, placed.width].map(
      (length) => `${length}px`,
    );
    return (
      <i
        class={`outline ${className}`}
        data-followed={(isFound && placed === placedAt(layout, start)) || undefined}
        style={{ left, top, width: wide, height: `${ROW_HEIGHT - 1}px` }}
      />
    );
  };
  const hovered = hover?.in === first ? placedAt(layout, hover.item) : undefined;

  return (
    <div class="chart">
      <div
        class={
          needsRows || scrolled + height < layout.length * ROW_HEIGHT - 1 ? 'scroller has-more' : 'scroller'
        }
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
          {outline(cursor, 'cursor')}
          {outline(hovered, 'hovered')}
        </div>
      </div>
      <div class="readout" aria-live="polite">
        {cursor ? (
          describe(cursor.item, () => pathTo(layout, cursor), true)
        ) : (
          <p class="hint">Point at a box to see what it is.</p>
        )}
      </div>
      {hover && hovered && (
        <Tip {...hover}>{describe(hovered.item, () => pathTo(layout, hovered), false)}</Tip>
      )}
    </div>
  );
}

/** How many rows fit in the window, if the rest of the page takes `reservedPixels`. */
export function rowsInWindow(reservedPixels: number): number {
  return Math.max(14, Math.floor((innerHeight - reservedPixels) / ROW_HEIGHT));
}

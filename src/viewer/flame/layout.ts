// Where boxes go, and which one a key or the pointer picks. Nothing here draws.
import type { Box } from './boxes';

export interface Placed<Item> {
  readonly item: Item;
  readonly left: number;
  readonly width: number;
  /** The space of its children that are too narrow to draw. Left blank, that space would read as the box's own time. */
  rest?: { readonly left: number; readonly width: number; readonly count: number };
}

/** Row by row, each from left to right. */
export type Layout<Item> = readonly (readonly Placed<Item>[])[];

export const ROW_HEIGHT = 22;
/** In pixels. Thinner boxes cannot be told apart or pointed at, and there are thousands. */
const NARROWEST = 3;

/** The boxes that are wide enough to draw when `zoomed` fills the width, in the first `rowCount` rows. */
export function layOut(zoomed: Box, width: number, rowCount: number): Layout<Box> {
  const rows: Placed<Box>[][] = [];
  for (let box: Box | undefined = zoomed; box; box = box.parent) rows.push([{ item: box, left: 0, width }]);
  rows.reverse();
  const pixelsPerHit = width / zoomed.hits;
  while (rows.length < rowCount) {
    const row: Placed<Box>[] = [];
    for (const caller of rows[rows.length - 1]) {
      const { children } = caller.item;
      const first = row.length;
      for (const child of children) {
        if (child.hits * pixelsPerHit < NARROWEST) {
          const last = children[children.length - 1];
          caller.rest = {
            left: (child.start - zoomed.start) * pixelsPerHit,
            width: (last.start + last.hits - child.start) * pixelsPerHit,
            count: children.length - (row.length - first),
          };
          break;
        }
        row.push({
          item: child,
          left: (child.start - zoomed.start) * pixelsPerHit,
          width: child.hits * pixelsPerHit,
        });
      }
    }
    if (row.length === 0) break;
    rows.push(row);
  }
  return rows;
}

export function itemAt<Item>(layout: Layout<Item>, x: number, row: number): Item | undefined {
  return layout[row]?.find(({ left, width }) => x >= left && x < left + width)?.item;
}

/** Where an arrow key leads from an item in `row`. Undefined if nowhere. */
export function stepFrom<Item>(layout: Layout<Item>, item: Item, row: number, key: string): Item | undefined {
  const at = layout[row]?.findIndex((placed) => placed.item === item) ?? -1;
  if (at < 0) return layout.at(0)?.at(0)?.item;
  const { left, width } = layout[row][at];
  if (key === 'ArrowLeft') return layout[row][at - 1]?.item;
  if (key === 'ArrowRight') return layout[row][at + 1]?.item;
  if (key === 'ArrowUp') return itemAt(layout, left + width / 2, row - 1);
  const middleOf = (placed: Placed<Item>) => placed.left + placed.width / 2;
  return layout[row + 1]?.find((below) => middleOf(below) > left && middleOf(below) < left + width)?.item;
}

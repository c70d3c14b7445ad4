// Where boxes are, and which one a key or the pointer picks. Nothing here draws.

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

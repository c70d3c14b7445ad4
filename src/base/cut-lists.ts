// A list that is cut to its first rows remembers how long it was, so that an output can say how many it left out.
// The length is kept beside the list, because the API returns such lists as plain arrays.

const wholeLengths = new WeakMap<readonly unknown[], () => number>();

/** Marks `rows` as a part of a longer list. `countAll` runs only if that length is asked for. */
export function markedAsCut<Row>(rows: Row[], countAll: () => number): Row[] {
  wholeLengths.set(rows, countAll);
  return rows;
}

/** The length of a list before any cut. */
export function wholeLengthOf(rows: readonly unknown[]): number {
  return wholeLengths.get(rows)?.() ?? rows.length;
}

/** A row for each of the first `count` items, or for all if that is undefined. */
export function firstRows<Item, Row>(
  items: readonly Item[],
  count: number | undefined,
  rowOf: (item: Item) => Row,
): Row[] {
  const wholeLength = wholeLengthOf(items);
  return markedAsCut(
    items.slice(0, count).map((item) => rowOf(item)),
    () => wholeLength,
  );
}

/** As many of the first items as fit in `room`. */
export function firstThatFit<Item>(
  items: readonly Item[],
  room: number,
  sizeOf: (item: Item) => number,
): Item[] {
  let used = 0;
  const end = items.findIndex((item) => (used += sizeOf(item)) > room);
  return items.slice(0, end < 0 ? undefined : end);
}

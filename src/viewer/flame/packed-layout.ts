// A layout as rows of numbers. As objects, its many boxes would take the page long to receive from the worker.
import type { Layout, Placed } from './layout';

/** A box of a chart. `start` and `size` are in samples for a flame graph, and in seconds for the timeline. */
export interface Cell {
  readonly key: number;
  readonly depth: number;
  readonly start: number;
  readonly size: number;
}

export type PackedLayout = readonly Float64Array[];

const NUMBERS_PER_BOX = 8;

export function packLayout<Item>(layout: Layout<Item>, cellOf: (item: Item) => Cell): PackedLayout {
  return layout.map((row) => {
    const numbers = new Float64Array(NUMBERS_PER_BOX * row.length);
    row.forEach(({ item, left, width, rest = { left: 0, width: 0, count: 0 } }, index) => {
      const { key, start, size } = cellOf(item);
      numbers.set(
        [key, start, size, left, width, rest.left, rest.width, rest.count],
        NUMBERS_PER_BOX * index,
      );
    });
    return numbers;
  });
}

function unpackRow(numbers: Float64Array, depth: number, scale: number): Placed<Cell>[] {
  const row: Placed<Cell>[] = [];
  for (let at = 0; at < numbers.length; at += NUMBERS_PER_BOX) {
    const item = { key: numbers[at], depth, start: numbers[at + 1], size: numbers[at + 2] };
    const count = numbers[at + 7];
    const rest =
      count > 0 ? { left: scale * numbers[at + 5], width: scale * numbers[at + 6], count } : undefined;
    row.push({ item, left: scale * numbers[at + 3], width: scale * numbers[at + 4], rest });
  }
  return row;
}

/** Stretches all positions by `scale`. Most rows are out of sight, so each is unpacked when it is first read. */
export function unpackLayout(packed: PackedLayout, scale: number): Layout<Cell> {
  const layout: Placed<Cell>[][] = [];
  packed.forEach((numbers, depth) => {
    let row: Placed<Cell>[] | undefined;
    Object.defineProperty(layout, depth, { get: () => (row ??= unpackRow(numbers, depth, scale)) });
  });
  return layout;
}

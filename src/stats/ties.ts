import { betaCdf } from './beta';

const ALPHA = 0.05;

/** The two-sided p-value for two sites being equal, from the samples that hold only one of them. */
export function signTest(onlyA: number, onlyB: number): number {
  const [fewer, more] = [Math.min(onlyA, onlyB), Math.max(onlyA, onlyB)];
  return more === 0 ? 1 : Math.min(1, 2 * betaCdf(0.5, more, fewer + 1));
}

/**
 * Ranks, from 1, for items in falling order. An item that does not differ significantly from the first of its group
 * shares that item's rank.
 */
export function tiedRanks<Item>(
  items: readonly Item[],
  pValue: (leader: Item, other: Item) => number,
): number[] {
  let leader = 0;
  return items.map((item, index) => {
    if (index > 0 && pValue(items[leader], item) <= ALPHA) leader = index;
    return leader + 1;
  });
}

export function addTo<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}

/** Each group keeps the order of the items. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function sumOf(values: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum;
}

/** Replaces the sizes of groups that lie end to end with where each starts. Returns their sum. */
export function toStarts(sizes: Int32Array): number {
  let sum = 0;
  for (let at = 0; at < sizes.length; at++) {
    const size = sizes[at];
    sizes[at] = sum;
    sum += size;
  }
  return sum;
}

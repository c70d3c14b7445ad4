// Sets of part numbers, stored as ranges. Parts are mostly sent in order, so a year of them takes only a few ranges.

/** Both ends are included. */
export type PartRange = [first: number, last: number];

export function includes(ranges: readonly PartRange[], number: number): boolean {
  return ranges.some(([first, last]) => first <= number && number <= last);
}

/** The same numbers as the fewest ranges, in order. */
export function mergeRanges(ranges: readonly PartRange[]): PartRange[] {
  const result: PartRange[] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const open = result.at(-1);
    if (open && first <= open[1] + 1) open[1] = Math.max(open[1], last);
    else result.push([first, last]);
  }
  return result;
}

/** The numbers from `first` to `last` that are in none of `ranges`. */
export function gapsIn([first, last]: PartRange, ranges: readonly PartRange[]): PartRange[] {
  const gaps: PartRange[] = [];
  let next = first;
  for (const [from, to] of mergeRanges([...ranges, [last + 1, Infinity]])) {
    if (from > next) gaps.push([next, from - 1]);
    next = Math.max(next, to + 1);
  }
  return gaps;
}

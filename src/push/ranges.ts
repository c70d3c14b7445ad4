// Sets of part numbers. Parts go mostly in order, so a year of them is a few ranges.

/** Both ends are included. */
export type Range = [first: number, last: number];

export function includes(ranges: readonly Range[], number: number): boolean {
  return ranges.some(([first, last]) => first <= number && number <= last);
}

/** The same numbers as the fewest ranges, in order. */
export function joined(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const open = result.at(-1);
    if (open && first <= open[1] + 1) open[1] = Math.max(open[1], last);
    else result.push([first, last]);
  }
  return result;
}

/** What `ranges` leave of a span. */
export function gapsIn([first, last]: Range, ranges: readonly Range[]): Range[] {
  const gaps: Range[] = [];
  let next = first;
  for (const [from, to] of joined([...ranges, [last + 1, Infinity]])) {
    if (from > next) gaps.push([next, from - 1]);
    next = Math.max(next, to + 1);
  }
  return gaps;
}

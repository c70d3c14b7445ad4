/** The first index below `length` that fails `isBefore`, or `length`. All the indexes that pass must come first. */
export function partitionPoint(length: number, isBefore: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many of some numbers in rising order are at most `value`. */
export function countUpTo(sorted: ArrayLike<number>, value: number): number {
  return partitionPoint(sorted.length, (index) => sorted[index] <= value);
}

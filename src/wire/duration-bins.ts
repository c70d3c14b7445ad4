// A bin of durations is a power of two of nanoseconds wide, and starts at a multiple of its width. So any two
// are either apart or one inside the other, and twice the midpoint, its key, tells both start and width.

/** The greatest power of two that is not above `limit`, or 1. */
export function widthUpTo(limit: number): number {
  if (limit < 2 ** 30) return 1 << (31 - Math.clz32(limit | 0 || 1));
  return 2 ** 30 * widthUpTo(limit / 2 ** 30);
}

export function binKey(nanos: number, width: number): number {
  return (2 * Math.floor(nanos / width) + 1) * width;
}

/** For a key above 0. */
export function widthOfBin(key: number): number {
  const low = key % 2 ** 30;
  return low === 0 ? 2 ** 30 * widthOfBin(key / 2 ** 30) : low & -low;
}

// The bins in which the durations of tracked calls are counted. A bin is a power of two of nanoseconds wide, and starts
// at a multiple of its width. So any two bins are either apart, or one lies inside the other. A bin's key is twice its
// midpoint, and that one number gives both its start and its width.

/** The greatest power of two that is not above `limit`, or 1. */
export function widthUpTo(limit: number): number {
  if (limit < 2 ** 30) return 1 << (31 - Math.clz32(limit | 0 || 1));
  return 2 ** 30 * widthUpTo(limit / 2 ** 30);
}

/** The key of the bin of this width that holds `nanos`. */
export function binKey(nanos: number, width: number): number {
  return (2 * Math.floor(nanos / width) + 1) * width;
}

/** The width is the lowest set bit of the key, which must be above 0. Bit operators reach only 32 bits. */
export function widthOfBin(key: number): number {
  const low = key % 2 ** 30;
  return low === 0 ? 2 ** 30 * widthOfBin(key / 2 ** 30) : low & -low;
}

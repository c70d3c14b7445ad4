// A program may close descriptors that it did not open, and the next file that it opens takes the same number.
import { fstatSync } from 'node:fs';

/** Saved at load, since the program's tests may replace the functions of `fs` later. */
const fstat = fstatSync;

/** Names the file, pipe or terminal that `fd` leads to. Undefined if `fd` is closed. */
export function identityOf(fd: number): string | undefined {
  try {
    const { dev, ino } = fstat(fd, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}

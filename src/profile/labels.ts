/**
 * As a label's value, this replaces one that was past a limit or was not text. As a key, it marks a set that lost
 * some labels.
 */
export const OTHER = '(other)';

/** The counts apply over the life of a thread. The lengths are in UTF-16 units. */
export const LABEL_LIMITS = {
  keys: 16,
  keyLength: 64,
  values: 1000,
  valueLength: 200,
  sets: 10_000,
} as const;

/** As a value: one that was past a limit, or was not text. As a key: some of the set's labels were lost. */
export const OTHER = '(other)';

/** Counts are for the life of a thread, and lengths in UTF-16 units. */
export const LABEL_LIMITS = {
  keys: 16,
  keyLength: 64,
  values: 1000,
  valueLength: 200,
  sets: 10_000,
} as const;

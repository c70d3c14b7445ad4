// The reasons for which V8 can be slow. docs/reference/causes.md describes each one.

/** The values of `SampleTable.cause`. 0 is none. */
export const Cause = {
  'many-shapes': 1,
  'many-keys': 2,
  'dictionary-mode': 3,
  'sparse-array': 4,
  'stack-traces': 5,
  throwing: 6,
  'formatter-per-call': 7,
  'regexp-per-call': 8,
  'code-from-strings': 9,
  backtracking: 10,
  'never-optimized': 11,
  'deoptimized-often': 12,
} as const;
export type CauseName = keyof typeof Cause;

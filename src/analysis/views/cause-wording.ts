import type { CauseName } from '../../profile/causes';

export interface CauseWording {
  /** A few words, to stand in a sentence or a table. */
  readonly title: string;
  /** Why that is slow. */
  readonly reason: string;
  /** What usually helps. */
  readonly cure: string;
}

export const CAUSE_WORDING: Record<CauseName, CauseWording> = {
  'many-shapes': {
    title: 'objects of many shapes',
    reason: 'One property access meets more than four shapes, so V8 looks the property up each time.',
    cure: 'Give the objects the same properties, in the same order.',
  },
  'many-keys': {
    title: 'access by many keys',
    reason: 'One object[key] meets many keys or shapes, so V8 looks the property up each time.',
    cure: 'Name the property, or keep the entries in a Map.',
  },
  'dictionary-mode': {
    title: 'objects in dictionary mode',
    reason:
      'V8 keeps an object as a hash table after delete, with very many properties, or with no prototype.',
    cure: 'Assign undefined in place of delete, or use a class or a Map.',
  },
  'sparse-array': {
    title: 'a sparse array',
    reason: 'V8 keeps an array or object whose indexes are far apart as a hash table.',
    cure: 'Fill it from 0 without gaps, or use a Map.',
  },
  'stack-traces': {
    title: 'stack traces of errors',
    reason: 'Each new Error records the stack, and reading its stack formats that.',
    cure: 'Return a value for an expected failure, or lower Error.stackTraceLimit.',
  },
  throwing: {
    title: 'throwing exceptions',
    reason: 'Each throw leaves compiled code to search the stack for a catch.',
    cure: 'Return a value for an expected failure.',
  },
  'formatter-per-call': {
    title: 'a formatter built on each call',
    reason: 'An Intl object is slow to build, and toLocale… and localeCompare build one when given options.',
    cure: 'Build one, such as an Intl.DateTimeFormat, and reuse it.',
  },
  'regexp-per-call': {
    title: 'a regular expression built on each call',
    reason: 'V8 parses and compiles each new pattern, and looks up each one that it has seen.',
    cure: 'Build it once, and reuse it.',
  },
  'code-from-strings': {
    title: 'code compiled from strings',
    reason: 'eval and new Function compile their text when they are called.',
    cure: 'Compile it once, and keep the function.',
  },
  backtracking: {
    title: 'a backtracking regular expression',
    reason: 'It matches the same text many times over.',
    cure: 'Anchor it, and leave no two repeats, as in (a+)+ or .*.*, that can match the same text.',
  },
  'never-optimized': {
    title: 'a function that is never optimized',
    reason: 'V8 refuses to optimize it, as it does any function with over 60 KB of bytecode.',
    cure: 'Split it into smaller functions.',
  },
  'deoptimized-often': {
    title: 'a function deoptimized again and again',
    reason:
      'V8 keeps throwing its optimized code away, as it meets new types, branches or changed prototypes.',
    cure: 'Keep those steady; node --trace-deopt gives each reason.',
  },
};

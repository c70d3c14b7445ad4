// What is known of the language's own functions. V8's profiler gives them no frame.

const words = (text: string) => new Set(text.split(' '));

/** Those that call a function which they are given, before they return. `new Promise` is among them. */
export const CALLS_BACK = words(
  'forEach map flatMap filter find findIndex findLast findLastIndex some every reduce reduceRight sort toSorted ' +
    'replace replaceAll from groupBy parse stringify apply construct getOrInsertComputed try Promise',
);
export const RUNS_REGEXP = words('test exec match matchAll replace replaceAll search split');
/** Those that step through an iterable which they are given, or through the iterator that they belong to. */
export const READS_ITERATOR = words(
  'next return throw from fromEntries groupBy all allSettled any race toArray forEach reduce some every find ' +
    'Set Map WeakSet WeakMap',
);
/** Those that take about as long as an operator, for a short string or one key. */
export const QUICK = words(
  'abs ceil floor round trunc sign max min pow sqrt hypot imul random get has set add push pop at charAt charCodeAt ' +
    'codePointAt startsWith endsWith toLowerCase toUpperCase trim getTime isArray isNaN isFinite isInteger ' +
    'hasOwn hasOwnProperty Number String Boolean',
);
/** The language calls these by itself, at an operator, a template or an `await`. */
export const IMPLICIT = words('toString valueOf then');

/** The names of the functions of the language's commonest types. */
export const BUILTIN_NAMES = new Set(
  [Object, Array, String, Number, Map, Set, Date, RegExp, Promise, Function, Uint8Array, Math, JSON, Reflect]
    .flatMap((type): object[] => ('prototype' in type ? [type, type.prototype as object] : [type]))
    .flatMap((owner) => Object.getOwnPropertyNames(owner)),
);

// What is known of the language's own functions. V8's profiler gives them no frame.

const words = (text: string) => new Set(text.split(' '));

/** Those that call a function which they are given, before they return. `new Promise` is among them. */
export const CALLS_BACK = words(
  'forEach map flatMap filter find findIndex findLast findLastIndex some every reduce reduceRight sort toSorted ' +
    'replace replaceAll from groupBy parse stringify call apply construct getOrInsertComputed try Promise',
);
export const RUNS_REGEXP = words('test exec match matchAll replace replaceAll search split');
/** Those that step through an iterable which they are given. */
export const READS_ARGUMENT = words(
  'from fromEntries groupBy all allSettled any race Set Map WeakSet WeakMap AggregateError ' +
    ['Int', 'Uint'].flatMap((sign) => [8, 16, 32].map((bits) => `${sign}${bits}Array`)).join(' ') +
    ' Uint8ClampedArray Float32Array Float64Array BigInt64Array BigUint64Array',
);
/** Those that step through the iterator that they belong to. */
export const READS_OWN_ITERATOR = words('next return throw toArray forEach reduce some every find');
export const LAZY_ON_ITERATORS = words('map filter flatMap');
export const MAKES_ARRAY = words(
  'split slice splice concat sort toSorted reverse toReversed flat fill toArray',
);
/** Those of `Object`, `Array`, `Reflect` and `JSON` that read or write the properties of what they are given. */
export const RUNS_ACCESSORS = words('assign entries values from get set stringify');
/** The types whose methods make an object of the same class as their own. */
export const MAKES_OWN_KIND = /^(?:\w*Array|Promise|RegExp|ArrayBuffer)$/;
/** Those that take about as long as an operator, for a short string or one key. */
export const QUICK = words(
  'abs ceil floor round trunc sign max min pow sqrt hypot imul random get has set add push pop at charAt charCodeAt ' +
    'codePointAt startsWith endsWith toLowerCase toUpperCase trim getTime isArray isNaN isFinite isInteger ' +
    'hasOwn hasOwnProperty Number String Boolean',
);
/** The language calls these by itself, at an operator, a template or an `await`. */
export const IMPLICIT = words('toString valueOf then');
/** Stands for a key such as `Symbol.iterator`, under which the language looks for a function. */
export const SYMBOL_KEY = '[symbol]';
/** The keys of a property descriptor or a proxy's handler. A function under one runs with no call in sight. */
export const TRAPS =
  /^(?:get|set|has|apply|construct|ownKeys|(?:define|delete)Property|(?:get|set)PrototypeOf|getOwnPropertyDescriptor|isExtensible|preventExtensions)$/;

/** The commonest methods of Node's own objects, such as streams, buffers and hashes. */
export const NODE_METHODS = words(
  'on once off emit addListener removeListener write end pipe destroy close pause resume listen writeHead setHeader ' +
    'getHeader update digest copy equals subarray ref unref postMessage encode decode',
);
/** Node has these functions under further names. */
export const NODE_ALIASES = new Map([
  ['addListener', ['on']],
  ['removeListener', ['off']],
  ['log', ['info', 'debug', 'dirxml']],
  ['warn', ['error']],
  ['parse', ['decode']],
  ['stringify', ['encode']],
  ['ok', ['exports']],
]);

/** The names of the functions of the language's commonest types. */
export const BUILTIN_NAMES = new Set(
  [Object, Array, String, Number, Map, Set, Date, RegExp, Promise, Function, Uint8Array, Math, JSON, Reflect]
    .flatMap((type): object[] => ('prototype' in type ? [type, type.prototype as object] : [type]))
    .flatMap((owner) => Object.getOwnPropertyNames(owner)),
);

// Recognises, by their source text, functions that would break behind any wrapper. A false alarm only leaves a function
// untracked.
import type { AnyFunction } from '../base/any-function';

const NAME = String.raw`[\p{ID_Continue}$]+`;
/** Matches only at the start of a word. Otherwise a long word would be scanned again from each of its letters. */
const WORD = String.raw`(?<![\p{ID_Continue}$])${NAME}`;
const STATIC_PRIVATE = new RegExp(String.raw`\bstatic\b(?:\s|\*|async|get|set|accessor)*(#${NAME})`, 'gu');
const PRIVATE_USE = new RegExp(String.raw`(${WORD}|[)\]])\s*\??\.\s*(#${NAME})|(#${NAME})\s+in\b`, 'gu');
const CALLER_USE = new RegExp(String.raw`(${WORD})\s*\??\.\s*caller\b`, 'gu');
/** What TypeScript, esbuild, SWC and Babel make of `this.#member` for older Nodes. */
const COMPILED_PRIVATE_USE =
  /(?:_class\w*private|__private|_assert_?class_?brand)\w*[\s.)_]*\((?:\w+, *)?this\b/i;

const textOf = (fn: unknown) => (typeof fn === 'function' ? Function.prototype.toString.call(fn) : '');

/**
 * Whether a class reaches a static private member through anything but its own name. Only the class itself has those
 * members, and `this` in a static method would be the wrapper.
 */
function usesPrivateStatic(text: string): boolean {
  const className = new RegExp(String.raw`^class\s+(${NAME})`, 'u').exec(text)?.[1];
  const statics = new Set(Array.from(text.matchAll(STATIC_PRIVATE), ([, name]) => name));
  for (const [, holder, used, tested] of statics.size > 0 ? text.matchAll(PRIVATE_USE) : []) {
    const name = used ?? tested;
    if (statics.has(name) && (tested || (holder !== className && holder !== 'constructor'))) return true;
  }
  return false;
}

function usesCompiledPrivateStatic(fn: AnyFunction): boolean {
  return Object.values(Object.getOwnPropertyDescriptors(fn))
    .filter(({ enumerable }) => !enumerable)
    .flatMap((property): unknown[] => Object.values(property))
    .some((method) => COMPILED_PRIVATE_USE.test(textOf(method)));
}

/** Why `fn` cannot be wrapped, and what to do. Undefined if it can. */
export function whyNotWrappable(fn: AnyFunction): string | undefined {
  const text = textOf(fn);
  if (/^class\b/.test(text)) {
    return usesPrivateStatic(text) || usesCompiledPrivateStatic(fn)
      ? 'a wrapper would lack its static private members. Track its methods, or its constructor with --track'
      : undefined;
  }
  if (!text.includes('caller')) return undefined;
  const ownName = new RegExp(String.raw`^function\s+(${NAME})`, 'u').exec(text)?.[1] ?? fn.name;
  const readsCaller = [...text.matchAll(CALLER_USE)].some(([, of]) => of === 'callee' || of === ownName);
  return readsCaller
    ? 'it reads its `caller`, which would be a wrapper. Use --track file:function'
    : undefined;
}

// Functions that would break behind any wrapper. Their text tells, and a false alarm only leaves one untracked.
import type { AnyFunction } from './pass-through';

const NAME = String.raw`[\p{ID_Continue}$]+`;
/** Starts only where a word does, or a long word would be read again from each of its letters. */
const WORD = String.raw`(?<![\p{ID_Continue}$])${NAME}`;
const STATIC_PRIVATE = new RegExp(String.raw`\bstatic\b(?:\s|\*|async|get|set|accessor)*(#${NAME})`, 'gu');
const PRIVATE_USE = new RegExp(String.raw`(${WORD}|[)\]])\s*\??\.\s*(#${NAME})|(#${NAME})\s+in\b`, 'gu');
const CALLER_USE = new RegExp(String.raw`(${WORD})\s*\??\.\s*caller\b`, 'gu');

/** Only the class itself has its static private members, and `this` in a static method would be the wrapper. */
function privateStaticInTheWay(text: string): string | undefined {
  const className = new RegExp(String.raw`^class\s+(${NAME})`, 'u').exec(text)?.[1];
  const statics = new Set(Array.from(text.matchAll(STATIC_PRIVATE), ([, name]) => name));
  for (const [, holder, used, tested] of statics.size > 0 ? text.matchAll(PRIVATE_USE) : []) {
    const name = used ?? tested;
    if (statics.has(name) && (tested || (holder !== className && holder !== 'constructor'))) return name;
  }
  return undefined;
}

/** Why `fn` cannot be wrapped, and what to do. Undefined if it can. */
export function obstacleOf(fn: AnyFunction): string | undefined {
  const text = Function.prototype.toString.call(fn);
  if (/^class\b/.test(text)) {
    const member = privateStaticInTheWay(text);
    const advice = 'Track its methods, or reach the member by the name of the class';
    return member && `a wrapper would lack its static private member ${member}. ${advice}`;
  }
  if (!text.includes('caller')) return undefined;
  const ownName = new RegExp(String.raw`^function\s+(${NAME})`, 'u').exec(text)?.[1] ?? fn.name;
  const readsCaller = [...text.matchAll(CALLER_USE)].some(([, of]) => of === 'callee' || of === ownName);
  return readsCaller
    ? 'it reads its `caller`, which would be a wrapper. Use --track file:function'
    : undefined;
}

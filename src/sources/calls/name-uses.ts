// How a script uses each name, from a scan of its text. Comments and longer strings count too, which only adds doubt.
import { partitionPoint } from '../../base/search';
import type { OffsetRange } from '../blocks';

const isNameCharacter = (code: number) =>
  (code >= 97 && code <= 122) ||
  (code >= 65 && code <= 90) ||
  (code >= 48 && code <= 57) ||
  code === 95 ||
  code === 36 ||
  code > 127;

/** The word that ends at `end`, or at the spaces before it. */
function wordBefore(source: string, end: number): { word: string; start: number } {
  while (source[end - 1] === ' ') end--;
  let start = end;
  while (isNameCharacter(source.charCodeAt(start - 1))) start--;
  return { word: source.slice(start, end), start };
}

const DECLARING = new Set(['var', 'let', 'const']);

export class NameUses {
  /** The offsets at which each variable is assigned, other than by its declaration. */
  readonly #assignments = new Map<string, number[]>();
  /** For each name whose value is used without a call, the names under which the same statement stores it. */
  readonly #values = new Map<string, string[]>();

  readonly #handedOver = new Set<string>();

  constructor(source: string) {
    const brackets: string[] = [];
    for (let start = 0; start < source.length; start++) {
      if (!isNameCharacter(source.charCodeAt(start))) {
        const mark = source[start];
        if (mark === '(' || mark === '[' || mark === '{') brackets.push(mark);
        else if (mark === ')' || mark === ']' || mark === '}') brackets.pop();
        continue;
      }
      let end = start + 1;
      while (isNameCharacter(source.charCodeAt(end))) end++;
      const isQuoted = (source[end] === "'" || source[end] === '"') && source[start - 1] === source[end];
      if (source[end] !== '(' && !isQuoted) this.#note(source, start, end, (brackets.at(-1) ?? '{') !== '{');
      start = end - 1;
    }
  }

  isAssigned(name: string, [start, end]: OffsetRange): boolean {
    const offsets = this.#assignments.get(name) ?? [];
    return offsets[partitionPoint(offsets.length, (index) => offsets[index] < start)] < end;
  }

  /** Whether a function of this name may be passed on or stored, and so be called by another name. */
  isUsedAsValue(name: string): boolean {
    return this.#values.has(name);
  }

  /** Whether it is an argument, or is bound or returned, after which anything may hold it. An export is not. */
  isHandedOver(name: string): boolean {
    return this.#handedOver.has(name);
  }

  /** The `b` of `b = name`, `b: name`, `b: a.name`, `b: () => name` and `name as b`. */
  aliasesOf(name: string): readonly string[] {
    return this.#values.get(name) ?? [];
  }

  #note(source: string, start: number, end: number, isInList: boolean): void {
    let next = end;
    while (source[next] === ' ') next++;
    const name = source.slice(start, end);
    const operator = /^[|&?]/.test(source[next] ?? '') && source[next + 1] === source[next] ? next + 2 : next;
    if (source[operator] === '=' && source[operator + 1] !== '=' && source[operator + 1] !== '>') {
      if (source[start - 1] === '.' || DECLARING.has(wordBefore(source, start).word)) return;
      const offsets = this.#assignments.get(name);
      if (offsets) offsets.push(start);
      else this.#assignments.set(name, [start]);
      return;
    }
    // `name (` is a call too, `name.b` reads a property, and `name:` is a key unless it follows a `?`.
    if (source[next] === '(' || (source[next] === '.' && !source.startsWith('.bind', next))) return;
    if (source[end] === ':' && !/\?\s*[\w$.]*$/.test(source.slice(Math.max(0, start - 40), start))) return;
    if (isInList || source[next] === '.' || source.endsWith('return ', start)) this.#handedOver.add(name);
    let aliases = this.#values.get(name);
    if (!aliases) this.#values.set(name, (aliases = []));
    const alias = aliasAt(source, start, next);
    if (alias && alias !== name && aliases.length < MOST_ALIASES && !aliases.includes(alias))
      aliases.push(alias);
  }
}

/** A name with more is a common word, such as that of a parameter. */
const MOST_ALIASES = 8;

/** The name that takes the value at `start`. `next` is the token after it. */
function aliasAt(source: string, start: number, next: number): string | undefined {
  if (source.startsWith('as ', next)) return /^[\w$]+/.exec(source.slice(next + 3, next + 100))?.[0];
  if (!/[,;}\r\n.]/.test(source[next] ?? ';')) return undefined;
  if (source.endsWith('default ', start)) return 'default';
  while (source[start - 1] === '.') start = wordBefore(source, start - 1).start;
  while (source[start - 1] === ' ') start--;
  if (source.endsWith('() =>', start)) start -= ' () =>'.length;
  const isStored =
    source[start - 1] === ':' || (source[start - 1] === '=' && !/[=!<>]/.test(source[start - 2]));
  return isStored ? wordBefore(source, start - 1).word : undefined;
}

// How a script uses each name, from a scan of its text. Comments and longer strings count too, which only adds doubt.
import { partitionPoint } from '../../base/search';
import type { OffsetRange } from '../blocks';
import { SYMBOL_KEY } from './builtins';

const isNameCharacter = (code: number) =>
  (code >= 97 && code <= 122) ||
  (code >= 65 && code <= 90) ||
  (code >= 48 && code <= 57) ||
  code === 95 ||
  code === 36 ||
  code === 35 ||
  code > 127;

/** The word that ends at `end`, or at the spaces before it. */
function wordBefore(source: string, end: number): { word: string; start: number } {
  while (source[end - 1] === ' ') end--;
  let start = end;
  while (isNameCharacter(source.charCodeAt(start - 1))) start--;
  return { word: source.slice(start, end), start };
}

const DECLARING = new Set(['var', 'let', 'const']);
/** Each of these is matched just after a name. All are bounded, so that the scan stays linear. */
const PARAMETERS_AND_BODY = /\s{0,9}\((?:[^()]|\([^()]{0,99}\)){0,300}\)\s{0,9}\{/y;
const FUNCTION_VALUE =
  /\s{0,9}[=:]\s{0,99}(?:async\b|function\b|class\b|(?:\([^()]{0,300}\)|[\w$]{1,99})\s{0,9}=>)/y;
/** Not a literal, and so perhaps a function. The group is the last name of `a.b` or `a.b.bind(`. */
const OTHER_VALUE =
  /\s{0,9}[=:]\s{0,99}(?!(?:new|void|null|true|false|undefined)\b)(?:\(|(?:[A-Za-z_$][\w$]{0,99}\.(?!bind\b)){0,9}([A-Za-z_$#][\w$]{0,99}))/y;
const LOOP_VARIABLE = /\s{1,9}(?:of|in)\s/y;
const LONGEST_PATTERN = 500;

function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

export class NameUses {
  /** The offsets at which each variable is assigned, other than by its declaration. */
  readonly #assignments = new Map<string, number[]>();
  /** For each name whose value is used without a call, the names under which the same statement stores it. */
  readonly #values = new Map<string, string[]>();

  readonly #handedOver = new Set<string>();
  readonly #givenToLazyMethod = new Set<string>();
  readonly #defined = new Set<string>();
  /** For each property that is given a value from elsewhere: whether all those values have its own name. */
  readonly #stored = new Map<string, boolean>();
  readonly #shorthands = new Set<string>();
  #exportsOwnFunction?: boolean;
  readonly makesProxy: boolean;
  /** Whether it makes a proxy whose handler is not written in place. */
  readonly hasDistantHandler: boolean;

  constructor(source: string) {
    this.makesProxy = /new Proxy\b|Proxy\.revocable/.test(source);
    this.hasDistantHandler =
      this.makesProxy && /(?:new Proxy|Proxy\.revocable)\((?![^;]{0,200}?,\s{0,99}\{)/.test(source);
    for (const [, name] of source.matchAll(LAZY_CALL)) this.#givenToLazyMethod.add(name);
    if (/export default (?:async|function|class)\b/.test(source)) this.#defined.add('default');
    const opened: number[] = [];
    for (let start = 0; start < source.length; start++) {
      if (!isNameCharacter(source.charCodeAt(start))) {
        const mark = source[start];
        if (mark === '(' || mark === '[' || mark === '{') opened.push(start);
        else if (mark === ')') opened.pop();
        else if (mark === ']' || mark === '}') this.#notePattern(source, opened.pop() ?? start, start + 1);
        continue;
      }
      let end = start + 1;
      while (isNameCharacter(source.charCodeAt(end))) end++;
      const isQuoted = (source[end] === "'" || source[end] === '"') && source[start - 1] === source[end];
      const isInList = opened.length > 0 && source[opened[opened.length - 1]] !== '{';
      if (!isQuoted) this.#noteDefinition(source, start, end);
      if (source[end] !== '(' && !isQuoted) this.#note(source, start, end, isInList);
      start = end - 1;
    }
    for (const offsets of this.#assignments.values()) offsets.sort((a, b) => a - b);
  }

  /** Whether a function or class is written under this name. */
  defines(name: string): boolean {
    return this.#defined.has(name);
  }

  /** Whether a property of this name is given something that may be any function, as in `this.name = callback`. */
  stores(name: string): boolean {
    const isOwnName = this.#stored.get(name);
    return isOwnName !== undefined && !(isOwnName && this.defines(name));
  }

  /** Whether it is stored as `a.name = name` or `{ name }`, and in no other way. */
  storesUnderOwnName(name: string): boolean {
    return this.#stored.get(name) ?? this.isShorthand(name);
  }

  /** Whether it is in an object as `{ name }`. */
  isShorthand(name: string): boolean {
    return this.#shorthands.has(name);
  }

  /** Whether it is in `.map(name)` or the like. */
  isGivenToLazyMethod(name: string): boolean {
    return this.#givenToLazyMethod.has(name);
  }

  /** Whether all that the module exports, or its default export, is a function that it defines. */
  get exportsOwnFunction(): boolean {
    return (this.#exportsOwnFunction ??=
      this.defines('exports') ||
      this.defines('default') ||
      [...this.#defined].some((name) =>
        this.aliasesOf(name).some((one) => /^(?:exports|default)$/.test(one)),
      ));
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

  #noteDefinition(source: string, start: number, end: number): void {
    const mark = source[source[end] === ' ' ? end + 1 : end];
    const isClass = source[start - 2] === 's' && source.endsWith('class ', start);
    if (mark === '(' ? matchAt(PARAMETERS_AND_BODY, source, end) : isClass)
      return void this.#defined.add(source.slice(start, end));
    if (mark !== '=' && mark !== ':') return;
    const name = source.slice(start, end);
    if (matchAt(FUNCTION_VALUE, source, end)) return void this.#defined.add(name);
    const value = (mark === ':' || source[start - 1] === '.') && matchAt(OTHER_VALUE, source, end);
    if (value) this.#stored.set(name, value[1] === name && this.#stored.get(name) !== false);
  }

  /** `[a, b] = …` and `({ a, b } = …)` assign to all that they name. */
  #notePattern(source: string, start: number, end: number): void {
    const operator = source[end] === ' ' ? end + 1 : end;
    if (source[operator] !== '=' || /[=>]/.test(source[operator + 1] ?? '') || end - start > LONGEST_PATTERN)
      return;
    const isIndex = isNameCharacter(source.charCodeAt(start - 1)) || /[\])]/.test(source[start - 1] ?? '');
    if (isIndex || DECLARING.has(wordBefore(source, start).word)) return;
    for (const [name] of source.slice(start, end).matchAll(/[\w$]+/g)) this.#assign(name, start);
  }

  #assign(name: string, offset: number): void {
    const offsets = this.#assignments.get(name);
    if (offsets) offsets.push(offset);
    else this.#assignments.set(name, [offset]);
  }

  #note(source: string, start: number, end: number, isInList: boolean): void {
    let next = end;
    while (source[next] === ' ') next++;
    const name = source.slice(start, end);
    const operator = /^[|&?]/.test(source[next] ?? '') && source[next + 1] === source[next] ? next + 2 : next;
    if (source[operator] === '=' && source[operator + 1] !== '=' && source[operator + 1] !== '>') {
      if (source[start - 1] !== '.' && !DECLARING.has(wordBefore(source, start).word))
        this.#assign(name, start);
      return;
    }
    if (source[start - 1] === '(' && matchAt(LOOP_VARIABLE, source, end)) this.#assign(name, start);
    // `name (` is a call too, `name.b` reads a property, and `name:` is a key unless it follows a `?`.
    if (source[next] === '(' || (source[next] === '.' && !source.startsWith('.bind', next))) return;
    if (source[end] === ':' && !/\?\s*[\w$.]*$/.test(source.slice(Math.max(0, start - 40), start))) return;
    if (isInList || source[next] === '.' || source.endsWith('return ', start)) this.#handedOver.add(name);
    if (
      !isInList &&
      source[start - 1] !== '.' &&
      /[,}\r\n]/.test(source[next] ?? '') &&
      followsMark(source, start)
    )
      this.#shorthands.add(name);
    let aliases = this.#values.get(name);
    if (!aliases) this.#values.set(name, (aliases = []));
    const alias = aliasAt(source, start, next);
    if (alias && alias !== name && aliases.length < MOST_ALIASES && !aliases.includes(alias))
      aliases.push(alias);
  }
}

const LAZY_CALL = /\.(?:map|filter|flatMap)\(\s{0,99}(?:[\w$]{1,99}\.){0,9}([\w$#]{1,99})\s{0,99}[,)]/g;

/** Whether a name comes just after a brace or a comma. */
function followsMark(source: string, start: number): boolean {
  while (source.charCodeAt(start - 1) <= 32) start--;
  return source[start - 1] === '{' || source[start - 1] === ',';
}

/** A name with more is a common word, such as that of a parameter. */
const MOST_ALIASES = 8;
/** Of properties, as in `a.b.name`. */
const LONGEST_PATH = 10;

/** The name that takes the value at `start`. `next` is the token after it. */
function aliasAt(source: string, start: number, next: number): string | undefined {
  if (source.startsWith('as ', next)) return /^[\w$]+/.exec(source.slice(next + 3, next + 100))?.[0];
  if (!/[,;}\r\n.]/.test(source[next] ?? ';')) return undefined;
  if (source.endsWith('default ', start)) return 'default';
  for (let parts = 0; source[start - 1] === '.' && parts < LONGEST_PATH; parts++)
    start = wordBefore(source, start - 1).start;
  while (source[start - 1] === ' ') start--;
  if (source[start - 1] === '>')
    start -= / ?\(\) ?=>$/.exec(source.slice(Math.max(0, start - 6), start))?.[0].length ?? 0;
  const isStored =
    source[start - 1] === ':' || (source[start - 1] === '=' && !/[=!<>]/.test(source[start - 2]));
  if (!isStored) return undefined;
  const { word } = wordBefore(source, start - 1);
  return (
    word || (/\[Symbol\.\w+\] ?$/.test(source.slice(Math.max(0, start - 40), start - 1)) ? SYMBOL_KEY : '')
  );
}

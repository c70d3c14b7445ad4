// Decides which calls in a function can have entered the function that a stack shows directly under it.
//
// A call to another known function cannot have, as that function's frame would lie between them.
import { FunctionKind } from '../../profile/records';
import type { OffsetRange } from '../blocks';
import { BUILTIN_NAMES, CALLS_BACK, IMPLICIT, READS_ITERATOR, RUNS_REGEXP } from './builtins';
import type { Call, FunctionCode, Value } from './code';
import type { NameUses } from './name-uses';
import type { ScriptCode } from './script-code';
import { LAZY_ON_ITERATORS } from './values';

export interface Callee {
  readonly kind: FunctionKind;
  /** As V8 gave it. For a regular expression, its pattern, which may be cut. */
  readonly name: string;
  readonly file: string;
  /** Absent if its source is not at hand, as for Node's own functions. */
  readonly source?: { readonly script: ScriptCode; readonly code: FunctionCode };
}

export interface Reaching {
  /** In the order of the source. */
  readonly calls: readonly Call[];
  /**
   * - `named`: there is one call, and it names the callee.
   * - `remaining`: there is one call, which could be to anything, and no other can be to the callee.
   * - `open`: there are several, or the callee may have been entered with no call in sight.
   */
  readonly verdict: 'named' | 'remaining' | 'open';
}

/**
 * How a call relates to the callee. It cannot reach it, or it names an `other` function that could be an alias, or it
 * calls the `result` of another call, or `any` function that it is handed, or it `names` the callee.
 */
const Link = { none: 0, other: 1, result: 2, any: 3, names: 4 } as const;

/** Node formats a stack trace when an error is made, or when its `stack` is first read. */
const MAKES_STACK_TRACE = /Error$|^(?:stack|captureStackTrace)$/;
const NOWHERE: Reaching = { calls: [], verdict: 'open' };
const strongest = (links: readonly number[]) => links.reduce((a, b) => Math.max(a, b), Link.none);
const lastPart = (name: string) => name.replace(/^(?:get|set|bound) /, '').replace(/^.*\./s, '');

/** The name that a call spells, as the `map` of `list.map(f)`. */
export function nameCalled(script: ScriptCode, { target }: Call): string | undefined {
  const options = script.optionsOf(target);
  return options.length === 1 && (options[0].is === 'member' || options[0].is === 'global')
    ? options[0].name
    : undefined;
}

const withoutExtension = (path: string) => path.replace(/\.[cm]?[jt]s$/, '');

/** Whether an import's specifier can mean this file, going by their names. */
export function canMean(specifier: string, file: string): boolean {
  const parts = withoutExtension(file).split(/[\\/]/);
  const wanted = withoutExtension(specifier)
    .split('/')
    .filter((part) => !/^\.*$/.test(part));
  if (wanted.length === 0 || specifier.startsWith('#')) return true;
  if (/^[./]/.test(specifier)) {
    const tail = `/${wanted.join('/')}`;
    return [parts, parts.at(-1) === 'index' ? parts.slice(0, -1) : []].some((path) =>
      path.join('/').endsWith(tail),
    );
  }
  // A package may map its name to any of its files. It may be linked from a folder outside node_modules.
  const name = wanted[specifier.startsWith('@') ? 1 : 0];
  return parts.slice(parts.lastIndexOf('node_modules') + 1, -1).includes(name);
}

const keysInside = new WeakMap<FunctionCode, Set<string>>();

/** Whether a function of this name is defined beside `code` or a function around it, as the methods of a class are. */
function isSibling(code: FunctionCode, name: string): boolean {
  for (let holder = code.parent; holder; holder = holder.parent) {
    if (!keysInside.has(holder))
      keysInside.set(holder, new Set(holder.body()?.inner.flatMap(({ keys }) => keys)));
    if (keysInside.get(holder)?.has(name)) return true;
  }
  return false;
}

class Search {
  readonly #code: FunctionCode | undefined;
  /** The names under which the callee is known to be stored. */
  readonly #names: Set<string>;
  /** The caller's script and the callee's. */
  readonly #scripts: readonly ScriptCode[];
  /** Whether the callee is written as the callback of a builtin, and so goes nowhere else. */
  #isUsedInPlace = false;
  #hasComputedCall = false;

  constructor(
    private readonly script: ScriptCode,
    private readonly caller: FunctionCode,
    private readonly callee: Callee,
  ) {
    this.#scripts = [...new Set([script, callee.source?.script ?? script])];
    this.#code = callee.source?.code;
    // V8 names a callback after the variable that takes the call's result, which is another thing.
    const given = this.#code?.isArgument && this.#code.name === '' ? [] : [lastPart(callee.name)];
    this.#names = new Set([...given, ...(this.#code?.keys ?? [])].filter((name) => name !== ''));
  }

  among(calls: readonly Call[]): Reaching {
    const code = this.#code;
    const isAccessor = code
      ? code.kind === 'accessor'
      : /^[gs]et(?: |$|[A-Z]\w*Getter)/.test(this.callee.name);
    if (isAccessor) return this.#accessor(calls);
    const made = calls.filter(({ kind }) => kind === 'call' || kind === 'new');
    const links = made.map((call) => this.#linkOf(call));
    const withLink = (least: number) => made.filter((_, index) => links[index] >= least);
    const named = withLink(Link.names);
    const stepping = this.#stepping(calls);
    if (stepping.length > 0 || code?.isGenerator)
      return {
        calls: calls.filter((call) => named.includes(call) || stepping.includes(call)),
        verdict: 'open',
      };
    const isImplicit =
      [...this.#names].some((name) => IMPLICIT.has(name)) ||
      (code?.kind === 'method' && code.keys.length === 0);
    if (isImplicit) return { calls: named, verdict: 'open' };
    if (named.length === 0) {
      const possible = withLink(Link.other);
      if (!this.#isPassedOn()) return NOWHERE;
      const isSure = possible.length === 1 && withLink(Link.result).length === 1 && code !== undefined;
      return { calls: possible, verdict: isSure ? 'remaining' : 'open' };
    }
    const hasRivals = withLink(Link.other).length > named.length && this.#isPassedOn();
    const possible = hasRivals ? withLink(this.#isHandedOver() ? Link.other : Link.any) : named;
    if (possible.some((call) => this.#isLazy(call, made))) return NOWHERE;
    return { calls: possible, verdict: possible.length === 1 ? 'named' : 'open' };
  }

  /** Only `get name()` says which property it is for. A computed key or a spread may read any. */
  #accessor(calls: readonly Call[]): Reaching {
    if (!/^[gs]et /.test(this.callee.name)) return NOWHERE;
    const accesses = calls.filter(({ kind }) => kind === 'access');
    const isNamed = ({ target }: Call) => target.is === 'member' && this.#names.has(target.name);
    if (!accesses.some(isNamed)) return NOWHERE;
    const possible = accesses.filter((call) => isNamed(call) || call.target.is === 'unknown');
    return { calls: possible, verdict: possible.length === 1 ? 'named' : 'open' };
  }

  /** A generator's body, or an iterator's `next`, runs where it is read. */
  #stepping(calls: readonly Call[]): Call[] {
    if (!this.#code?.isGenerator && !this.#names.has('next')) return [];
    return calls.filter(
      (call) =>
        call.kind === 'iteration' ||
        (call.kind !== 'access' &&
          this.#code?.isGenerator &&
          READS_ITERATOR.has(nameCalled(this.script, call) ?? '')) ||
        (call.kind === 'new' && READS_ITERATOR.has(nameCalled(this.script, call) ?? '')),
    );
  }

  /** Whether a call is the `map` of an iterator, which only stores its callback. */
  #isLazy({ target }: Call, calls: readonly Call[]): boolean {
    if (
      target.is !== 'member' ||
      !target.of ||
      !LAZY_ON_ITERATORS.has(target.name) ||
      this.#names.has(target.name)
    )
      return false;
    const isGenerated = calls.some((call) =>
      call.target.is === 'member'
        ? /^(?:toArray|next|take|drop)$/.test(call.target.name)
        : this.script.optionsOf(call.target).some((one) => one.is === 'function' && one.code.isGenerator),
    );
    return isGenerated || this.script.optionsOf(target.of).some(({ is }) => is === 'iterator');
  }

  /** Whether the callee may be known by names that its definition does not show. */
  #isPassedOn(): boolean {
    const { source } = this.callee;
    // A callback that is written in place goes only to its own call.
    if (source?.code.isArgument) return !this.#isUsedInPlace;
    if (source && (source.code.keys.length > 0 || this.#names.size === 0) && source.code.kind !== 'method')
      return true;
    return !source || this.#hasComputedCall || this.#someName((uses, name) => uses.isUsedAsValue(name));
  }

  #isHandedOver(): boolean {
    return this.#code?.isArgument === true || this.#someName((uses, name) => uses.isHandedOver(name));
  }

  #someName(test: (uses: NameUses, name: string) => boolean): boolean {
    return [...this.#names].some((name) => this.#scripts.some(({ uses }) => test(uses, name)));
  }

  #linkOf(call: Call): number {
    const isNew = call.kind === 'new';
    const options = this.script.optionsOf(call.target);
    if (options.some((one) => one.is === 'unknown' && one.name === undefined)) this.#hasComputedCall = true;
    const kind = this.#code?.kind;
    const canEnter = kind === undefined || kind === 'function' || (kind === 'constructor') === isNew;
    const direct = canEnter ? strongest(options.map((one) => this.#linkOfTarget(one))) : Link.none;
    const byMethod = call.through && this.#names.has(call.through) ? Link.names : Link.none;
    return strongest([direct, byMethod, ...options.map((one) => this.#linkOfArguments(call, one))]);
  }

  /** A function with no frame, such as `map`, may call what it is given. */
  #linkOfArguments(call: Call, target: Value): number {
    if (target.is !== 'member' && target.is !== 'global') return Link.none;
    if (target.name === 'stringify' && this.#names.has('toJSON')) return Link.names;
    if (!CALLS_BACK.has(target.name)) return Link.none;
    // Of these, only the second argument can be a function.
    const isSecond = /^(?:replace|replaceAll|from|groupBy|parse|stringify|getOrInsertComputed)$/.test(
      target.name,
    );
    const given = call.through === 'apply' ? undefined : call.arguments.at(isSecond ? 1 : 0);
    if (call.through) return strongest([Link.any, ...call.arguments.map((one) => this.#linkOfValue(one))]);
    if (given?.is === 'function' && given.code === this.#code) this.#isUsedInPlace = true;
    return given ? this.#linkOfValue(given) : Link.none;
  }

  #linkOfValue(value: Value): number {
    return strongest(this.script.optionsOf(value).map((one) => this.#linkOfTarget(one)));
  }

  #linkOfTarget(value: Value, depth = 0): number {
    switch (value.is) {
      case 'function':
        return value.code === this.#code ? Link.names : Link.none;
      case 'class': {
        if (value.own) return value.own === this.#code ? Link.names : Link.none;
        // V8 may skip a constructor that only calls its base's. One that is not written has no source of its own.
        if (!this.#code) return Link.other;
        const bases = value.base && depth < 8 ? this.script.optionsOf(value.base) : [];
        return strongest(bases.map((base) => this.#linkOfTarget(base, depth + 1)));
      }
      case 'member':
      case 'global':
        if (this.#names.has(value.name) || this.#isAlias(value.name)) return Link.names;
        if (value.name === 'default' && value.is === 'member' && value.of) return this.#linkOfValue(value.of);
        if (value.is === 'global' && value.name in globalThis) return Link.none;
        return BUILTIN_NAMES.has(value.name) || isSibling(this.caller, value.name) ? Link.none : Link.other;
      case 'module':
        if (!canMean(value.specifier, this.callee.file)) return Link.other;
        return this.#names.has('exports') ||
          this.#names.has('default') ||
          this.#isAlias('exports') ||
          this.#isAlias('default')
          ? Link.names
          : Link.any;
      case 'unknown':
      case 'result':
        if (value.name !== undefined && this.#names.has(value.name)) return Link.names;
        return value.is === 'result' ? Link.result : Link.any;
      default:
        return Link.none;
    }
  }

  #isAlias(name: string): boolean {
    return this.#someName((uses, own) => uses.aliasesOf(own).includes(name));
  }
}

function reachingRegExp(script: ScriptCode, calls: readonly Call[], pattern: string): Reaching {
  const start = pattern.replace(/…$/, '');
  const canBe = (value: Value | undefined) =>
    !value ||
    script
      .optionsOf(value)
      .some((one) => (one.is === 'regexp' ? one.pattern.startsWith(start) : one.is !== 'data'));
  const possible = calls.filter((call) => {
    const { kind, target, through } = call;
    const name = kind === 'call' ? nameCalled(script, call) : '';
    if (name === undefined) return script.optionsOf(target).some(({ is }) => is !== 'function');
    if (kind === 'iteration')
      return calls.some((other) => other.target.is === 'member' && other.target.name === 'matchAll');
    if (!RUNS_REGEXP.has(name)) return false;
    // `match` and `search` make a regular expression of a string.
    if (through || target.is !== 'member' || name.startsWith('match') || name === 'search') return true;
    return canBe(name === 'test' || name === 'exec' ? target.of : call.arguments.at(0));
  });
  const isNamed = possible.length === 1 && RUNS_REGEXP.has(nameCalled(script, possible[0]) ?? '');
  return { calls: possible, verdict: isNamed ? 'named' : 'open' };
}

function search(script: ScriptCode, caller: FunctionCode, callee: Callee, line?: OffsetRange): Reaching {
  const all = caller.body()?.calls ?? [];
  const calls = line ? all.filter(({ offset }) => line[0] <= offset && offset < line[1]) : all;
  if (callee.kind === FunctionKind.regexp) return reachingRegExp(script, calls, callee.name);
  if (!callee.source && callee.name.startsWith('prepareStackTrace'))
    return {
      calls: calls.filter(({ target }) => 'name' in target && MAKES_STACK_TRACE.test(target.name ?? '')),
      verdict: 'open',
    };
  // V8's own labels, such as `(program)`, and the functions that set a class's fields.
  if (/^[(<]/.test(callee.name) || callee.source?.code.kind === 'script') return NOWHERE;
  return new Search(script, caller, callee).among(calls);
}

/** By caller, then by callee. Each file of a continuous recording asks the same again. */
const answers = new WeakMap<FunctionCode, Map<FunctionCode | string, Reaching>>();

/** Which of the caller's calls can reach the callee. With a `line`, only those on it are looked at. */
export function callsReaching(
  script: ScriptCode,
  caller: FunctionCode,
  callee: Callee,
  line?: OffsetRange,
): Reaching {
  if (line) return search(script, caller, callee, line);
  const known = answers.get(caller) ?? new Map<FunctionCode | string, Reaching>();
  const key = callee.source?.code ?? `${callee.kind} ${callee.file} ${callee.name}`;
  const answer = known.get(key) ?? search(script, caller, callee);
  answers.set(caller, known.set(key, answer));
  return answer;
}

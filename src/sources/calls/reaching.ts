// Decides which calls in a function can have entered the function that a stack shows directly under it.
//
// A call to another known function cannot have, as that function's frame would lie between them.
import { isBuiltin } from 'node:module';
import { FunctionKind } from '../../profile/records';
import type { OffsetRange } from '../blocks';
import {
  BUILTIN_NAMES,
  CALLS_BACK,
  NODE_ALIASES,
  NODE_METHODS,
  RUNS_ACCESSORS,
  RUNS_REGEXP,
} from './builtins';
import type { Call, FunctionCode, Member, Value } from './code';
import { canFollow, mayBeLazy, readsIterator } from './iterators';
import type { NameUses } from './name-uses';
import type { ScriptCode } from './script-code';
import { canBeEnteredUnseen } from './unseen-entries';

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

/** How a call relates to the callee, from the weakest link to the strongest. */
const Link = {
  /** It cannot reach it. */
  none: 0,
  /** It has the name of a function beside the caller. Only a decorator or a patch could have replaced that. */
  sibling: 1,
  /** It has the name of another known function. */
  namesake: 2,
  /** It has a name that no known function has, which any script could have given to the callee. */
  other: 3,
  /** It calls the result of another call, or any function that it is handed. */
  any: 4,
  names: 5,
} as const;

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

const DEEPEST_PROPERTY = 6;

/** What a property belongs to: the language or Node, another module, or any object. */
function ownerOf(
  script: ScriptCode,
  { of }: Member,
  depth = 0,
): 'builtin' | { specifier: string } | 'object' {
  const [owner, ...others] = of ? script.optionsOf(of) : [];
  if (!of || others.length > 0 || depth > DEEPEST_PROPERTY) return 'object';
  if (owner.is === 'module') return isBuiltin(owner.specifier) ? 'builtin' : owner;
  if (owner.is === 'global')
    return owner.name in globalThis && !owner.name.startsWith('global') ? 'builtin' : 'object';
  return owner.is === 'member' && ownerOf(script, owner, depth + 1) === 'builtin' ? 'builtin' : 'object';
}

/** Whether a function can be called like this though no script has passed it on. */
const isComputed = (value: Value) =>
  value.is === 'member'
    ? value.name === 'constructor' || value.name === 'callee'
    : value.is === 'unknown' && value.name === undefined;

function runsAccessors({ target }: Call): boolean {
  if (target.is !== 'member') return target.is === 'variable' && target.name === 'structuredClone';
  const owner = target.of?.is === 'variable' ? target.of.name : '';
  return /^(?:Object|Array|Reflect|JSON)$/.test(owner) && RUNS_ACCESSORS.has(target.name);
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
  #aliases?: Set<string>;

  constructor(
    private readonly script: ScriptCode,
    private readonly caller: FunctionCode,
    private readonly callee: Callee,
  ) {
    this.#scripts = [...new Set([script, callee.source?.script ?? script])];
    this.#code = callee.source?.code;
    // V8 names a callback after the variable that takes the call's result, which is another thing.
    const given = this.#code?.isArgument && this.#code.name === '' ? [] : [lastPart(callee.name)];
    if (callee.file.startsWith('node:')) given.push(...(NODE_ALIASES.get(given[0]) ?? []));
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
    const among = (...some: Call[][]) => calls.filter((call) => some.some((list) => list.includes(call)));
    const readers = () => calls.filter((call) => readsIterator(this.script, call));
    if (code?.isGenerator || this.#names.has('next') || this.#names.has('return')) {
      const stepping = readers().filter((call) => !named.includes(call));
      if (code?.isGenerator || stepping.length > 0) return { calls: among(named, stepping), verdict: 'open' };
    }
    if (canBeEnteredUnseen(this.#scripts, [...this.#names], code)) return { calls: named, verdict: 'open' };
    const lazyReaders = (possible: Call[]) => {
      const makers = possible.filter((call) => mayBeLazy(this.script, call));
      if (makers.length === 0) return [];
      return readers().filter((reader) => makers.some((maker) => canFollow(this.caller, maker, reader)));
    };
    if (named.length === 0) {
      if (!this.#isPassedOn()) return NOWHERE;
      // A function that came from afar may have replaced a method, or be the callback of any iterator.
      const isDirect = this.#isGivenToCaller();
      const direct = withLink(isDirect ? Link.namesake : Link.sibling);
      const possible = among(direct, isDirect ? lazyReaders(direct) : readers());
      const isSure = possible.length === 1 && withLink(Link.any).length === 1 && code !== undefined;
      return { calls: possible, verdict: isSure ? 'remaining' : 'open' };
    }
    // Any script that has an object can take a method from it.
    const hasRivals =
      withLink(Link.namesake).length > named.length && (code?.kind === 'method' || this.#isPassedOn());
    const direct = hasRivals ? withLink(this.#weakestRival()) : named;
    const isMapped = [...this.#names].some((name) => this.script.known.givesToLazyMethod(name));
    const possible = among(direct, isMapped ? readers() : lazyReaders(direct));
    return { calls: possible, verdict: possible.length === 1 ? 'named' : 'open' };
  }

  /** Only `get name()` says which property it is for. A computed key or a spread may read any. */
  #accessor(calls: readonly Call[]): Reaching {
    if (!/^[gs]et /.test(this.callee.name)) return NOWHERE;
    const isNamed = ({ kind, target }: Call) =>
      kind === 'access' && target.is === 'member' && this.#names.has(target.name);
    if (!calls.some(isNamed)) return NOWHERE;
    const possible = calls.filter((call) =>
      call.kind === 'access' ? isNamed(call) || call.target.is === 'unknown' : runsAccessors(call),
    );
    return { calls: possible, verdict: possible.length === 1 ? 'named' : 'open' };
  }

  /** Whether the callee is written as an argument of a call to the caller. */
  #isGivenToCaller(): boolean {
    const { code, script } = this.callee.source ?? {};
    const isCaller = (one: Value) =>
      one.is === 'function'
        ? one.code === this.caller
        : one.is === 'member' && (one.name === this.caller.name || this.caller.keys.includes(one.name));
    return (code?.isArgument ? (code.parent?.body()?.calls ?? []) : []).some(
      (call) =>
        call.arguments.some((one) => one.is === 'function' && one.code === code) &&
        script!.optionsOf(call.target).some(isCaller),
    );
  }

  /** Whether the callee may be known by names that its definition does not show. */
  #isPassedOn(): boolean {
    const { source } = this.callee;
    // A callback that is written in place goes only to its own call.
    if (source?.code.isArgument) return !this.#isUsedInPlace;
    if (source?.code.isNamedExpression) return true;
    if (source && (source.code.keys.length > 0 || this.#names.size === 0) && source.code.kind !== 'method')
      return true;
    return !source || this.#hasComputedCall || this.#someName((uses, name) => uses.isUsedAsValue(name));
  }

  /** The weakest link by which a call may reach the callee, though another call names it. */
  #weakestRival(): number {
    // Each module has a `require` of its own.
    if (!this.#code && this.#names.has('require')) return Link.any;
    const isHandedOver =
      this.#code?.isArgument || [...this.#names].some((name) => this.script.known.handsOver(name));
    return isHandedOver ? Link.namesake : Link.other;
  }

  #someName(test: (uses: NameUses, name: string) => boolean): boolean {
    return [...this.#names].some((name) => this.#scripts.some(({ uses }) => test(uses, name)));
  }

  #linkOf(call: Call): number {
    const isNew = call.kind === 'new';
    const options = this.script.optionsOf(call.target);
    if (options.some(isComputed)) this.#hasComputedCall = true;
    const kind = this.#code?.kind;
    const canEnter = kind === undefined || kind === 'function' || (kind === 'constructor') === isNew;
    const direct = canEnter ? this.#linkOfValue(call.target) : Link.none;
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
    const isDetached = value.is === 'variable';
    return strongest(this.script.optionsOf(value).map((one) => this.#linkOfTarget(one, isDetached)));
  }

  /** A property `isDetached` if it is called through a variable, and so not as a method. */
  #linkOfTarget(value: Value, isDetached: boolean, depth = 0): number {
    switch (value.is) {
      case 'function':
        return value.code === this.#code ? Link.names : Link.none;
      case 'class': {
        if (value.own) return value.own === this.#code ? Link.names : Link.none;
        // V8 may skip a constructor that only calls its base's. One that is not written has no source of its own.
        if (!this.#code) return Link.namesake;
        const bases = value.base && depth < 8 ? this.script.optionsOf(value.base) : [];
        return strongest(bases.map((base) => this.#linkOfTarget(base, true, depth + 1)));
      }
      case 'member':
      case 'global':
        if (this.#names.has(value.name) || this.#isAlias(value.name)) return Link.names;
        if (value.name === 'default' && value.is === 'member' && value.of) {
          const owners = this.script.optionsOf(value.of);
          return owners.every(({ is }) => is === 'module') ? this.#linkOfValue(value.of) : Link.any;
        }
        if (isComputed(value) || this.#isAliasElsewhere(value.name)) return Link.any;
        if (value.is === 'member') return this.#linkOfOtherName(value, isDetached);
        if (value.name in globalThis || value.name === 'require' || value.name === 'import')
          return this.#code || !/^(?:require|import)$/.test(value.name) ? Link.none : Link.namesake;
        return this.script.known.defines(value.name) ? Link.namesake : Link.other;
      case 'module':
        if (!canMean(value.specifier, this.callee.file)) return this.#linkOfOtherModule(value.specifier);
        return this.#names.has('exports') ||
          this.#names.has('default') ||
          this.#isAlias('exports') ||
          this.#isAlias('default')
          ? Link.names
          : Link.any;
      case 'unknown':
      case 'result':
        if (value.name !== undefined && this.#names.has(value.name)) return Link.names;
        return this.#isLogger(value) ? Link.none : Link.any;
      default:
        return Link.none;
    }
  }

  /** What the `debug` package makes is its own function. Most packages call one beside their real work. */
  #isLogger(value: Value): boolean {
    const makers = value.is === 'result' && value.maker ? this.script.optionsOf(value.maker) : [];
    const [maker] = makers;
    return (
      makers.length === 1 &&
      maker.is === 'module' &&
      maker.specifier === 'debug' &&
      !canMean('debug', this.callee.file)
    );
  }

  /** For a property that does not have the callee's name. */
  #linkOfOtherName(member: Member, isDetached: boolean): number {
    const { name } = member;
    const owner = ownerOf(this.script, member);
    const isStored = this.#scripts.some(({ uses }) => uses.stores(name));
    if (owner === 'builtin') return this.#code || BUILTIN_NAMES.has(name) ? Link.none : Link.namesake;
    if (typeof owner === 'object' && canMean(owner.specifier, this.callee.file)) {
      // The callee's own script shows what else it exports.
      const { uses } = this.callee.source?.script ?? {};
      if (uses?.storesUnderOwnName(name)) return uses.defines(name) ? Link.sibling : Link.namesake;
    }
    if (owner === 'object' && !isDetached && !isStored) {
      const isShorthand = this.#scripts.some(({ uses }) => uses.isShorthand(name));
      if (isSibling(this.caller, name)) return Link.sibling;
      if (BUILTIN_NAMES.has(name) && !isShorthand) return Link.none;
      if (NODE_METHODS.has(name) && !isShorthand) return Link.namesake;
    }
    return !isStored && this.script.known.defines(name) ? Link.namesake : Link.other;
  }

  /** For a call of all that another module exports, which may be the callee that it has imported. */
  #linkOfOtherModule(specifier: string): number {
    if (isBuiltin(specifier)) return this.#code ? Link.none : Link.other;
    const isOwn = this.script.known.all.some(
      ({ file, uses }) => uses.exportsOwnFunction && canMean(specifier, file),
    );
    return isOwn ? Link.namesake : Link.other;
  }

  /** A third script may mean something else by the callee's name, so this does not show that the call is to it. */
  #isAliasElsewhere(name: string): boolean {
    this.#aliases ??= new Set([...this.#names].flatMap((own) => this.script.known.aliasesOf(own)));
    return this.#aliases.has(name);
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

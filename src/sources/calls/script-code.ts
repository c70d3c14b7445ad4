// Finds the functions of a script, and parses only those that are asked about and those around them.
import type * as ast from '@babel/types';
import { partitionPoint } from '../../base/search';
import { BraceIndex, type OffsetRange, offsetsInSource } from '../blocks';
import { parseJavaScript } from '../parse';
import { type BodyRequest, BodyReader } from './body-reader';
import type { Body, FunctionCode, Scope, Value } from './code';
import type { KnownScripts } from './known-scripts';
import { NameUses } from './name-uses';

/** A shorter range is parsed with all the functions in it. */
const LONG_RANGE = 16 * 1024;
const LONGEST_PARAMETERS = 2000;
const LONGEST_ALIAS_CHAIN = 8;
const CONTROL_WORD = /(?<![\w$.])(?:if|for|while|switch|catch|with|await)\s*$/;

/** A guess at whether a brace opens the body of a function. The parse then shows whether it was right. */
function opensFunction(source: string, brace: number): boolean {
  let at = brace - 1;
  while (source[at] === ' ' || source[at] === '\n') at--;
  if (source[at] === '>') return source[at - 1] === '=';
  if (source[at] !== ')') return false;
  for (let depth = 0; at >= 0 && brace - at < LONGEST_PARAMETERS; at--) {
    if (source[at] === ')') depth++;
    else if (source[at] === '(' && --depth === 0)
      return !CONTROL_WORD.test(source.slice(Math.max(0, at - 12), at));
  }
  return false;
}

export class ScriptCode {
  readonly topLevel: FunctionCode;
  #braces?: BraceIndex;
  #uses?: NameUses;

  constructor(
    readonly source: string,
    readonly file: string,
    /** It joins them. */
    readonly known: KnownScripts,
  ) {
    known.add(this);
    const range: OffsetRange = [0, source.length];
    const scope: Scope = { extent: range, variables: new Map(), isFunction: true };
    let read: { body?: Body } | undefined;
    this.topLevel = {
      kind: 'script',
      name: '',
      start: 0,
      end: source.length,
      keys: [],
      isGenerator: false,
      isArgument: false,
      body: () => (read ??= { body: this.#read({ code: this.topLevel, range, scope, opening: '' }) }).body,
    };
  }

  get uses(): NameUses {
    return (this.#uses ??= new NameUses(this.source));
  }

  /** The function that V8 says starts at this offset. */
  functionAt(start: number): FunctionCode | undefined {
    for (let code: FunctionCode | undefined = this.topLevel; (code = innerAt(code, start));)
      if (code.start === start && code.kind !== 'field') return code;
    return undefined;
  }

  /** The innermost function that holds all of a range. Undefined if one around the range cannot be read. */
  functionAround([start, end]: OffsetRange): FunctionCode | undefined {
    for (let code = this.topLevel; code.body();) {
      const inner = innerAt(code, start);
      if (!inner || inner.end < end) return code;
      code = inner;
    }
    return undefined;
  }

  /** What a value can be, with each variable followed to its declaration. */
  optionsOf(value: Value, steps = 0): Value[] {
    if (value.is !== 'either' && value.is !== 'variable') return [value];
    const name = value.is === 'variable' ? value.name : undefined;
    if (steps > LONGEST_ALIAS_CHAIN) return [{ is: 'unknown', name }];
    if (value.is === 'either') return value.options.flatMap((option) => this.optionsOf(option, steps + 3));
    let scope: Scope | undefined = value.scope;
    while (scope && !scope.variables.has(value.name)) scope = scope.parent;
    if (!scope) return [{ is: 'global', name: value.name }];
    const declared = scope.variables.get(value.name)!;
    const options = this.optionsOf(declared.value, steps + 1).map((option): Value =>
      (option.is === 'unknown' || option.is === 'result') && !option.name ? { ...option, name } : option,
    );
    const mayChange = !declared.isConstant && declared.value.is !== 'unknown';
    return mayChange && this.uses.isAssigned(value.name, scope.extent)
      ? [...options, { is: 'unknown', name }]
      : options;
  }

  #read(request: BodyRequest): Body | undefined {
    const { range, opening } = request;
    const kept = new Set<number>();
    // The first try may empty a block that is no function, and the second then keeps it.
    for (let tries = 0; tries < 3; tries++) {
      const parts = tries < 2 ? this.#outline(range, kept) : [range];
      const inside = parts.map(([start, end]) => this.source.slice(start, end)).join('');
      if (inside.length > this.known.charactersLeft) return undefined;
      this.known.charactersLeft -= inside.length;
      const text = opening ? `${opening}${inside}\n})` : inside;
      const program = parseJavaScript(text);
      if (!program && parts.length === 1) return undefined;
      if (!program) continue;
      const emptied = new Set(parts.slice(0, -1).map(([, end]) => end - 1));
      const inSource = offsetsInSource(parts, opening.length);
      const reader = new BodyReader(text, inSource, emptied, (inner) => this.#read(inner));
      const body = reader.read(request, opening ? statementsInWrapper(program) : program.body);
      if (emptied.size === 0) return body;
      for (const brace of emptied) kept.add(brace);
    }
    return undefined;
  }

  /** The parts of a range that remain when the functions in it are emptied, but for the `kept` braces. */
  #outline(range: OffsetRange, kept: ReadonlySet<number>): OffsetRange[] {
    if (range[1] - range[0] < LONG_RANGE) return [range];
    try {
      this.#braces ??= new BraceIndex(this.source);
    } catch {
      // A literal of many megabytes can exhaust a regular expression's stack.
      return [range];
    }
    return this.#braces.without(range, (open) => !kept.has(open) && opensFunction(this.source, open));
  }
}

function statementsInWrapper({ body: [wrapper] }: ast.Program): ast.Statement[] {
  return ((wrapper as ast.ExpressionStatement).expression as ast.FunctionExpression).body?.body ?? [];
}

/** The function directly in `code` that holds an offset. */
export function innerAt(code: FunctionCode, offset: number): FunctionCode | undefined {
  const inner = code.body()?.inner ?? [];
  const last = inner[partitionPoint(inner.length, (index) => inner[index].start <= offset) - 1] as
    FunctionCode | undefined;
  return last && offset < last.end ? last : undefined;
}

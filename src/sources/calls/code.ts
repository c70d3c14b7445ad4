// What a function's source says about the calls that it makes. All offsets are in the script's text.
import type { OffsetRange } from '../blocks';

/** What an expression stands for, as far as the text shows. */
export type Value =
  | { readonly is: 'function'; readonly code: FunctionCode }
  /** `own` is the constructor that the class spells out. */
  | { readonly is: 'class'; readonly own?: FunctionCode; readonly base?: Value }
  /** Looked up only later, since its declaration may come after its use. */
  | { readonly is: 'variable'; readonly name: string; readonly scope: Scope }
  | Member
  /** All that a module exports, or its default export. */
  | { readonly is: 'module'; readonly specifier: string }
  | { readonly is: 'global'; readonly name: string }
  | { readonly is: 'regexp'; readonly pattern: string }
  | { readonly is: 'either'; readonly options: readonly Value[] }
  /** Not a function. An object that is written in place may still be an iterator. */
  | { readonly is: 'data'; readonly isObject?: true }
  /** `name` is that of the variable, if there is one. */
  | { readonly is: 'unknown'; readonly name?: string }
  /** What a call to `maker` returned. */
  | { readonly is: 'result'; readonly name?: string; readonly maker?: Value };

/** A property, or a named import. */
export interface Member {
  readonly is: 'member';
  readonly name: string;
  readonly of?: Value;
}

export const DATA: Value = { is: 'data' };
export const UNKNOWN: Value = { is: 'unknown' };

export interface Scope {
  readonly parent?: Scope;
  /** Where its variables can be assigned. */
  readonly extent: OffsetRange;
  readonly variables: Map<string, { readonly value: Value; readonly isConstant: boolean }>;
  /** True for the scope of a function, which takes each `var`. */
  readonly isFunction?: boolean;
}

/** A place in a function from which another can be entered. */
export interface Call {
  /** An `access` may run a getter or setter. An `iteration` is a `for…of`, a spread or the like. */
  readonly kind: 'call' | 'new' | 'access' | 'iteration';
  /** Where V8 places it. */
  readonly offset: number;
  readonly start: number;
  readonly end: number;
  readonly target: Value;
  /** For an `iteration`, what it reads, if that is known. */
  readonly arguments: readonly Value[];
  /** Set for `f.call()` and `f.apply()`, whose `target` is `f`. */
  readonly through?: string;
  /** Set for a call that may be to `require`. Empty unless its argument is a literal. */
  readonly specifier?: string;
}

/** A function's own code, which leaves out that of the functions in it. */
export interface Body {
  readonly calls: Call[];
  /** The functions directly in it, in order. */
  readonly inner: FunctionCode[];
  /** The parts of loops that repeat. */
  readonly loops: OffsetRange[];
  /** Where it does work other than calls, such as arithmetic. */
  readonly operations: number[];
}

export interface FunctionCode {
  readonly kind: 'script' | 'function' | 'arrow' | 'method' | 'constructor' | 'accessor' | 'field';
  /** As V8 would name it. */
  readonly name: string;
  /** Where V8 says that it starts, which is at its parameters. */
  readonly start: number;
  readonly end: number;
  /** The properties or exports under which its definition stores it. */
  readonly keys: readonly string[];
  /** For a constructor, what its class extends. */
  readonly base?: Value;
  /** Whether only its own code knows it by its name, as with `const f = function name() {}`. */
  readonly isNamedExpression?: boolean;
  readonly isGenerator: boolean;
  /** Whether it is an argument as it is written, and so has no name to be called by. */
  readonly isArgument: boolean;
  readonly parent?: FunctionCode;
  /** Parses on first use. Undefined if that fails, or would cost too much. */
  body(): Body | undefined;
}

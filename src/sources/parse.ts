import { Script, createContext } from 'node:vm';
import type * as Babel from '@babel/parser';

type Program = Babel.ParseResult['program'];

/** A limit on memory, since a syntax tree takes some tens of bytes for each character. */
const MAX_PARSED_LENGTH = 32 * 2 ** 20;

/** A function cut out of its script is not a valid program, so every rule about context is off. */
const LENIENT: Babel.ParserOptions = {
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
  allowNewTargetOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowSuperOutsideMethod: true,
  allowUndeclaredExports: true,
  attachComment: false,
  errorRecovery: true,
  sourceType: 'unambiguous',
};

/** How many more characters may be parsed. It is below 0 once a text has been refused. */
let allowance = Infinity;

/** The result of `work`, or undefined if it needed to parse more than this many characters in all. */
export function withinParsedLength<Result>(length: number, work: () => Result): Result | undefined {
  allowance = length;
  try {
    const result = work();
    return allowance < 0 ? undefined : result;
  } finally {
    allowance = Infinity;
  }
}

function parseFile(text: string, plugins: Babel.ParserPlugin[]): Babel.ParseResult | undefined {
  if (text.length > MAX_PARSED_LENGTH || (allowance -= text.length) < 0) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- many reports never parse anything
  const babel = require('@babel/parser') as typeof Babel;
  try {
    return babel.parse(text, { ...LENIENT, plugins });
  } catch {
    return undefined;
  }
}

/** Undefined if the text is not JavaScript, or is too long or too deeply nested. */
export function parseJavaScript(text: string): Program | undefined {
  return parseFile(text, [])?.program;
}

/** Parses a file that is about to run. `errors` counts those that the parser could read past. */
export function parseModule(text: string, file: string): { program: Program; errors: number } | undefined {
  const dialect: Babel.ParserPlugin[] = /\.[cm]?ts$/.test(file) ? ['typescript'] : ['jsx'];
  if (file.endsWith('.tsx')) dialect.push('typescript');
  const parsed = parseFile(text, [
    ...dialect,
    'decorators-legacy',
    'decoratorAutoAccessors',
    'deprecatedImportAssert',
  ]);
  return parsed && { program: parsed.program, errors: parsed.errors?.length ?? 0 };
}

/** The parse runs inside a `vm` script, because its timeout can stop synchronous code. */
let deadlineContext: { work?: () => Program | undefined } | undefined;

/**
 * Parses an original file, in the dialect that its name suggests. TypeScript needs backtracking, which takes
 * exponential time on some input, so there is a deadline far past what any real file needs.
 */
export function parseOriginal(
  text: string,
  file: string,
  deadlineMs = 10_000 + Math.ceil(text.length / 50),
): Program | undefined {
  const dialects: Babel.ParserPlugin[][] = /\.[cm]?ts$/.test(file)
    ? [['typescript']]
    : [
        ...(/\.[cm]?jsx?$/.test(file) ? [['jsx' as const], ['jsx' as const, 'flow' as const]] : []),
        ['jsx', 'typescript'],
      ];
  deadlineContext ??= createContext({});
  deadlineContext.work = () => {
    for (const dialect of dialects) {
      for (const decorators of ['decorators-legacy', 'decorators'] as const) {
        const program = parseFile(text, [...dialect, decorators, 'decoratorAutoAccessors'])?.program;
        if (program) return program;
      }
    }
    return undefined;
  };
  try {
    return new Script('work()').runInContext(deadlineContext, { timeout: deadlineMs }) as Program | undefined;
  } catch {
    return undefined;
  } finally {
    deadlineContext.work = undefined;
  }
}

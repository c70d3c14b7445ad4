// Tools differ in which tokens they map and in how they spell a call, so a mapping only lands near a site. This file
// finds the exact original expression, by comparing the syntax on both sides of the mapping.
import type { Construct } from './constructs';
import type { SyntaxIndex } from './syntax-index';

/** One side of a mapping. */
interface MappedPoint {
  readonly index: SyntaxIndex;
  readonly text: string;
  readonly offset: number;
}

/** A construct's kind, with `new` counted as a call, because minifiers drop the `new` before `Error` and `Array`. */
export function familyOf({ kind }: Construct): Construct['kind'] {
  return kind === 'new' ? 'call' : kind;
}

/**
 * The expressions of the same family as `model` whose head holds the point, innermost first. At the `f` of `f()()`,
 * that is both calls.
 */
function headsAt({ index, offset }: MappedPoint, model: Construct) {
  const around = index.around(offset);
  const isHead = (each: Construct) =>
    familyOf(each) === familyOf(model) && (each.kind === 'property' || offset <= each.headEnd);
  const boundary = around.findIndex((each) => each.kind === 'function');
  const inFunction = boundary < 0 ? around : around.slice(0, boundary);
  return { all: around.filter(isHead), countInFunction: inFunction.filter(isHead).length };
}

/** The name after the dot, which minifiers keep. Empty if there is none. */
export function propertyName(text: string, { anchor }: Construct): string {
  return /^\.([\w$]+)/.exec(text.slice(anchor - 1, anchor + 100))?.[1] ?? '';
}

/**
 * For code that a minifier rewrote and left unmapped. Returns the matching expression in the rest of the original
 * statement, if there is exactly one.
 */
function onlyMatchAfter(expression: Construct, generated: MappedPoint, original: MappedPoint) {
  const statement = original.index.statementAt(original.offset);
  if (statement?.kind !== 'statement') return undefined;
  const name = propertyName(generated.text, expression);
  const matches = original.index
    .startingIn(original.offset, statement.headEnd)
    .filter((each) => each.kind === expression.kind && propertyName(original.text, each) === name);
  return matches.length === 1 ? matches[0] : undefined;
}

/** What a generated expression was compiled from, given the mapping in force at it. */
export function originalExpression(
  expression: Construct,
  generated: MappedPoint,
  original: MappedPoint,
): Construct | undefined {
  // A JSX element is compiled to a call, which is none of the calls inside it.
  const element =
    original.text[original.offset] === '<' ? original.index.statementAt(original.offset) : undefined;
  if (expression.kind === 'call' && element?.start === original.offset) return element;
  const only =
    generated.offset < expression.start ? onlyMatchAfter(expression, generated, original) : undefined;
  if (only) return only;
  const generatedHeads = headsAt(generated, expression);
  const originalHeads = headsAt(original, expression);
  const rank = Math.max(0, generatedHeads.all.indexOf(expression));
  // The compiler added this expression. An example is the helper call for the `[...a]` in `[...a].sort()`.
  if (rank === 0 && generatedHeads.countInFunction > originalHeads.countInFunction) return undefined;
  // A call of the function that the site is in, as in `(() => { site })()`, is not the site.
  return rank >= originalHeads.countInFunction && rank < generatedHeads.countInFunction
    ? undefined
    : originalHeads.all[rank];
}

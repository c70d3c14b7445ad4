import { partitionPoint } from '../base/search';
import type { Repetition } from '../profile/model';
import type { Construct } from './constructs';
import type { CallText } from './types';

const MAX_TEXT_LENGTH = 200;
/** The methods of arrays that call a function for each item. V8 may inline them, and they then have no frame. */
const ITERATING_METHOD =
  /(?<=\.)(?:forEach|map|flatMap|filter|find(?:Last)?(?:Index)?|some|every|reduce(?:Right)?|sort|toSorted)\b/y;

export function isIteratingMethodAt(text: string, offset: number): boolean {
  ITERATING_METHOD.lastIndex = offset;
  return ITERATING_METHOD.test(text);
}

/** Finds the constructs around an offset. It is much smaller than the tree that it comes from. */
export class SyntaxIndex {
  private readonly constructs: readonly Construct[];
  private readonly parents: Int32Array;

  /** Constructs of equal extent must come outermost first. */
  constructor(constructs: readonly Construct[]) {
    this.constructs = constructs.toSorted((a, b) => a.start - b.start || b.end - a.end);
    this.parents = new Int32Array(constructs.length);
    this.constructs.forEach(({ start }, index) => {
      let parent = index - 1;
      while (parent >= 0 && this.constructs[parent].end <= start) parent = this.parents[parent];
      this.parents[index] = parent;
    });
  }

  /** Innermost first. */
  around(offset: number): Construct[] {
    const found: Construct[] = [];
    const last =
      partitionPoint(this.constructs.length, (index) => this.constructs[index].start <= offset) - 1;
    for (let index = last; index >= 0; index = this.parents[index]) {
      if (offset < this.constructs[index].end) found.push(this.constructs[index]);
    }
    return found;
  }

  startingIn(start: number, end: number): Construct[] {
    const firstFrom = (offset: number) =>
      partitionPoint(this.constructs.length, (index) => this.constructs[index].start < offset);
    return this.constructs.slice(firstFrom(start), firstFrom(end));
  }

  /** A function's expressions, without those of the functions in it, in the order that they finish. */
  stepsOf(fn: Construct): Construct[] {
    const steps: Construct[] = [];
    let nestedEnd = 0;
    for (const construct of this.startingIn(fn.start, fn.end)) {
      if (construct === fn || construct.end > fn.end || construct.start < nestedEnd) continue;
      if (construct.kind === 'function') nestedEnd = construct.end;
      else if (isExpression(construct)) steps.push(construct);
    }
    // A method's lookup is dropped in favour of its call. Its place in the order changes when a minifier inlines an
    // argument.
    const calls = new Set(steps.filter(({ kind }) => kind === 'call').map(({ anchor }) => anchor));
    return steps
      .filter(({ kind, anchor }) => kind !== 'property' || !calls.has(anchor))
      .sort((a, b) => a.end - b.end || b.start - a.start);
  }

  /** The innermost statement, function or class. */
  statementAt(offset: number): Construct | undefined {
    return this.around(offset).find((construct) => !isExpression(construct) && construct.kind !== 'operator');
  }

  /** The expression that V8 places at this offset. A method's name stands for its call, not its lookup. */
  expressionAt(offset: number): Construct | undefined {
    const placed = this.around(offset).filter(
      (construct) =>
        isExpression(construct) &&
        (construct.anchor === offset || (construct.kind === 'property' && construct.headEnd === offset)),
    );
    return placed.find(({ kind }) => kind !== 'property') ?? placed[0];
  }

  /**
   * The operation at this offset, if it is among a call's arguments. Showing its whole statement would suggest that
   * the call is the site.
   */
  private argumentOperationAt(offset: number): Construct | undefined {
    const around = this.around(offset);
    const holder = around.find(({ kind }) => kind !== 'operator' && kind !== 'property');
    if (holder?.kind !== 'call' && holder?.kind !== 'new') return undefined;
    return around.find(({ kind, anchor }) => kind === 'operator' && anchor === offset);
  }

  /** The function or class whose parameters, name or keywords are at this offset. */
  definitionAt(offset: number): Construct | undefined {
    const definition = this.around(offset).find(({ name }) => name !== undefined);
    return definition && offset < definition.headEnd ? definition : undefined;
  }

  /** V8 places a return just past its end. In minified code the next statement may start there, and then counts. */
  returnEndingAt(offset: number): Construct | undefined {
    if (this.expressionAt(offset) || this.statementAt(offset)?.start === offset) return undefined;
    return this.around(offset - 1).find(({ returns, end }) => returns && end === offset);
  }

  /** What a frame at this offset stands at: an expression or an operation, or else a statement. */
  constructAt(offset: number): Construct | undefined {
    const operation = this.around(offset).find(
      ({ kind, anchor }) => kind === 'operator' && anchor === offset,
    );
    return this.expressionAt(offset) ?? operation ?? this.statementOfFrameAt(offset);
  }

  private statementOfFrameAt(offset: number): Construct | undefined {
    return this.returnEndingAt(offset) ?? this.statementAt(offset) ?? this.statementAt(offset - 1);
  }

  /** The expression at this offset in `text`, or else the statement, without the body of a loop or function. */
  textAt(text: string, offset: number): CallText | undefined {
    const expression = this.expressionAt(offset) ?? this.argumentOperationAt(offset);
    const construct = expression ?? this.statementOfFrameAt(offset);
    if (!construct) return undefined;
    const found = excerpt(text, construct.textStart, expression ? construct.end : construct.headEnd);
    return found && { ...found, repetition: this.repetitionOf(construct, text) };
  }

  private repetitionOf({ kind, start, end, anchor }: Construct, text: string): Repetition {
    if (kind === 'call' && isIteratingMethodAt(text, anchor)) return 'iterates';
    const nearest = this.around(start).find(
      (one) => end <= one.end && (one.isLoop || one.kind === 'function'),
    );
    return nearest?.isLoop ? 'in-loop' : 'none';
  }
}

function isExpression({ kind }: Construct): boolean {
  return kind === 'call' || kind === 'new' || kind === 'await' || kind === 'property';
}

/** A range of `text`, trimmed and put on one line. */
export function excerpt(text: string, start: number, end: number): CallText | undefined {
  while (start < end && /\s/.test(text[start])) start++;
  while (start < end && /[\s;]/.test(text[end - 1])) end--;
  if (start >= end) return undefined;
  // Read enough to fill the line however deep the indentation is, but not all of a huge call.
  const readEnd = Math.min(end, start + 10 * MAX_TEXT_LENGTH);
  const lines = text.slice(start, readEnd).split(/[\r\n\u2028\u2029]/);
  let line = '';
  for (const part of lines.map((each) => each.trim()).filter((each) => each !== '')) {
    const tight = line === '' || /[([]$/.test(line) || /^(?:[)\]]|\??\.(?!\.))/.test(part);
    line = (/^[)\]]/.test(part) ? line.replace(/,$/, '') : line) + (tight ? '' : ' ') + part;
  }
  if (readEnd < end || line.length > MAX_TEXT_LENGTH) {
    line = `${line.slice(0, MAX_TEXT_LENGTH - 1).replace(/[\ud800-\udbff]$/, '')}…`;
  }
  return { text: line, start, end };
}

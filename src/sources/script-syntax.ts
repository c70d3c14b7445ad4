import { partitionPoint } from '../base/search';
import { BraceIndex, type OffsetRange, offsetsInSource } from './blocks';
import { collectConstructs } from './constructs';
import { parseJavaScript } from './parse';
import { SyntaxIndex } from './syntax-index';

/**
 * A longer function is parsed in outline, with the blocks that do not hold the offset emptied. Such functions are
 * few, but most stacks start in one.
 */
const LONG_FUNCTION = 64 * 1024;

/**
 * V8's extent of a function starts at its parameters. One of these prefixes turns that text back into an expression.
 * The bare `(` is for arrows.
 */
const FUNCTION_OPENINGS = ['(async function*', '(', '(function'];

interface Outlines {
  /** The outlines parsed so far. Each index is complete for the ranges in its `parts`. */
  readonly parsed: { readonly parts: readonly OffsetRange[]; readonly index: SyntaxIndex }[];
  parsedLength: number;
}

/** Parses as little of a script as it can to say what is at an offset. */
export class ScriptSyntax {
  private readonly whole = new Map<string, SyntaxIndex | undefined>();
  private readonly outlines = new Map<string, Outlines>();
  private blocks?: BraceIndex;

  constructor(private readonly source: string) {}

  /** An index that covers `offset`. `start` and `end` are the extent of the function around it, if that is known. */
  indexAt(offset: number, start = 0, end = this.source.length): SyntaxIndex | undefined {
    const inFunction = start <= offset && offset <= end && end <= this.source.length;
    return (
      (inFunction ? this.indexIn([start, end], offset) : undefined) ??
      this.indexIn([0, this.source.length], offset)
    );
  }

  private indexIn(range: OffsetRange, offset: number): SyntaxIndex | undefined {
    const key = range.join();
    if (this.whole.has(key)) return this.whole.get(key);
    const outline = range[1] - range[0] > LONG_FUNCTION ? this.outlineIndex(key, range, offset) : undefined;
    if (outline) return outline;
    this.whole.set(key, this.parse([range]));
    return this.whole.get(key);
  }

  private outlineIndex(key: string, range: OffsetRange, offset: number): SyntaxIndex | undefined {
    const outlines = this.outlines.get(key) ?? { parsed: [], parsedLength: 0 };
    this.outlines.set(key, outlines);
    for (const { parts, index } of outlines.parsed) {
      const part = partitionPoint(parts.length, (each) => parts[each][1] <= offset);
      if (part < parts.length && parts[part][0] <= offset) return index;
    }
    try {
      this.blocks ??= new BraceIndex(this.source);
    } catch {
      // A literal of many megabytes can exhaust a regular expression's stack.
      return undefined;
    }
    // A second miss suggests that all the function's sites are wanted. They lie in its own code, so that is parsed once.
    const parts =
      outlines.parsed.length === 1 ? this.blocks.ownCode(range, offset) : this.blocks.outline(range, offset);
    outlines.parsedLength += parts.reduce((sum, [start, end]) => sum + end - start, 0);
    // The outlines have now cost as much as parsing the whole range, so do that instead.
    if (outlines.parsedLength >= range[1] - range[0]) return undefined;
    const index = this.parse(parts);
    if (index) outlines.parsed.push({ parts, index });
    return index;
  }

  /** Parses these parts of the source as one text, and indexes them by their offsets in the source. */
  private parse(parts: readonly OffsetRange[]): SyntaxIndex | undefined {
    const body = parts.map(([start, end]) => this.source.slice(start, end)).join('');
    const isScript = parts[0][0] === 0 && parts[parts.length - 1][1] === this.source.length;
    for (const opening of isScript ? [''] : FUNCTION_OPENINGS) {
      const text = isScript ? body : `${opening}${body}\n)`;
      const program = parseJavaScript(text);
      if (!program) continue;
      const inSource = offsetsInSource(parts, opening.length);
      // For a function, the first construct is the statement that wraps it, which is not in the source.
      const constructs = collectConstructs(program, text).slice(isScript ? 0 : 1);
      return new SyntaxIndex(
        constructs.map(({ kind, start, end, anchor, headEnd, textStart, name, returns, isLoop }) => ({
          kind,
          start: inSource(start),
          end: inSource(end - 1) + 1,
          anchor: inSource(anchor),
          headEnd: inSource(headEnd),
          textStart: inSource(textStart),
          name,
          returns,
          isLoop,
        })),
      );
    }
    return undefined;
  }
}

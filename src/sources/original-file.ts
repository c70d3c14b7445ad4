import { collectConstructs, type Construct } from './constructs';
import { LineTable } from './line-table';
import { parseOriginal } from './parse';
import { excerpt, SyntaxIndex } from './syntax-index';
import type { CallText, FunctionInput, ResolvedFunction, SourceLocation } from './types';

/** A file as its author wrote it. */
export class OriginalFile {
  readonly text: string;
  readonly lines: LineTable;
  private parsed?: { readonly index?: SyntaxIndex };

  constructor(
    readonly file: string,
    text: string,
  ) {
    // Compilers and editors do not count a byte order mark.
    this.text = text.replace(/^\ufeff/, '');
    this.lines = LineTable.ofText(this.text);
  }

  /** Undefined if the file is in a language that we cannot parse. */
  get index(): SyntaxIndex | undefined {
    if (!this.parsed) {
      const program = parseOriginal(this.text, this.file);
      this.parsed = { index: program && new SyntaxIndex(collectConstructs(program, this.text)) };
    }
    return this.parsed.index;
  }

  locate(offset: number): SourceLocation {
    return { file: this.file, line: 0, column: 0, ...this.lines.positionAt(offset) };
  }

  /** The first token at or after an offset, on its line. Maps that only have lines point at the indentation. */
  tokenAt(offset: number): number {
    while (this.text[offset] === ' ' || this.text[offset] === '\t') offset++;
    return offset;
  }

  /** The function or class whose parameters, name or keywords are at this offset. */
  definitionAt(offset: number): Construct | undefined {
    return this.index?.definitionAt(offset);
  }

  /** The function whose code holds all of this range, or else the file's top level. */
  functionAround(start: number, end = start): ResolvedFunction | undefined {
    if (!this.index) return undefined;
    const holder = this.index.around(start).find((each) => each.kind === 'function' && end <= each.end);
    return holder ? this.describe(holder) : topLevelOf(this.file);
  }

  /** `ran` is the function as V8 knows it. Some versions start the one that sets a class's fields at the class. */
  describe(definition: Construct, ran?: FunctionInput): ResolvedFunction {
    const setsFields = definition.kind === 'class' && ran?.name.startsWith('<');
    return { name: (setsFields ? ran?.name : definition.name) ?? '', ...this.locate(definition.anchor) };
  }

  textAt(offset: number): CallText | undefined {
    return (
      this.index?.textAt(this.text, offset) ?? excerpt(this.text, offset, this.lines.endOfLineAt(offset))
    );
  }
}

export function topLevelOf(file: string): ResolvedFunction {
  return { name: '', file, line: 1, column: 1 };
}

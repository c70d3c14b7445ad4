import { scriptFile } from './file-names';
import { LineTable } from './line-table';
import { ScriptSyntax } from './script-syntax';
import { excerpt, isIteratingMethodAt, type SyntaxIndex } from './syntax-index';
import type * as types from './types.js';

const UNKNOWN: types.LineAndColumn = { line: 0, column: 0 };
/** Jest before 30 puts this before a module's first line, and gives V8 no column offset for it. */
const JEST_WRAPPER = /^\(\{"Object\.<anonymous>":function\([^)]*\)\{/;
const FUNCTION_HEAD = /(?:async )?(?:function[ *]{0,3}[\w$]* ?|[\w$#]+)$/;
const LONGEST_HEAD = 80;

/** Moves a position by some lines. Only a position on `firstLine` also moves by `columns`. */
function shifted({ line, column }: types.LineAndColumn, lines: number, columns: number, firstLine = 1) {
  return { line: line + lines, column: column > 0 && line === firstLine ? column + columns : column };
}

/** Whether a function is the script's own code, or what a loader wrapped around it. `start` is from `unwrapped`. */
export function isTopLevel(fn: types.FunctionInput, start: types.LineAndColumn): boolean {
  return start.line === 0 || (fn.name === '' && start.line === 1 && start.column === 1);
}

/** A script as V8 ran it, with positions as `Error.stack` gives them. */
export class GeneratedScript implements types.ResolvedScript {
  readonly file: string;
  private readonly syntax?: ScriptSyntax;
  readonly lineOffset: number;
  readonly columnOffset: number;
  private lineTable?: LineTable;

  constructor(
    readonly input: types.ScriptInput,
    private readonly mapFaults: readonly string[] = [],
  ) {
    this.file = scriptFile(input);
    this.syntax = input.source === undefined ? undefined : new ScriptSyntax(input.source);
    this.lineOffset = input.sourceUrl ? 0 : input.lineOffset;
    this.columnOffset = input.sourceUrl ? 0 : input.columnOffset;
  }

  get lines(): LineTable {
    const { source, lineLengths = [] } = this.input;
    return (this.lineTable ??=
      source === undefined ? LineTable.ofLengths(lineLengths) : LineTable.ofText(source));
  }

  /** The length of what a loader put before the code on its first line. */
  get wrapperLength(): number {
    const { source = '', columnOffset } = this.input;
    return JEST_WRAPPER.exec(source)?.[0].length ?? Math.max(0, -columnOffset);
  }

  site(position: types.ScriptPosition, fn: types.FunctionInput): types.ResolvedSite {
    // The fields are listed because spreading would give each site its own hidden class, which is slow.
    const { file, line, column } = this.locate(position);
    // A frame that stands at a method's call has the offset of the method's name.
    const offset = typeof position === 'number' ? position : this.offsetOf(position);
    const neverIterates = offset !== undefined && !isIteratingMethodAt(this.input.source ?? '', offset);
    const callText = () => this.textAt(position, fn);
    return { file, line, column, function: this.function(fn), neverIterates, callText };
  }

  function(fn: types.FunctionInput): types.ResolvedFunction {
    const { file, line, column } = this.locate(fn.start);
    return { name: fn.name, file, line, column };
  }

  textOf(file: string): string | undefined {
    return file === this.file ? this.input.source : undefined;
  }

  notices(): readonly string[] {
    return this.mapFaults;
  }

  offsetOf(position: types.ScriptPosition | undefined): number | undefined {
    if (typeof position === 'object') return this.lines.offsetAt(this.inText(position));
    return position !== undefined && position <= this.lines.textLength ? position : undefined;
  }

  /** The line in the script's own text, or 0. */
  lineOf(position: types.ScriptPosition): number {
    return (
      (typeof position === 'object' ? this.inText(position) : this.lines.positionAt(position))?.line ?? 0
    );
  }

  /** The position in the code that a source map describes, which lacks any wrapper that a loader added. */
  unwrapped(position: types.ScriptPosition | undefined): types.LineAndColumn | undefined {
    const at = typeof position === 'object' ? this.inText(position) : this.lines.positionAt(position ?? -1);
    if (!at) return undefined;
    // Negative offsets are there to cancel a wrapper. Positive ones place a script in a larger file.
    const inCode = shifted(at, Math.min(0, this.input.lineOffset), -this.wrapperLength);
    return inCode.line < 1 || (at.column > 0 && inCode.column < 1) ? UNKNOWN : inCode;
  }

  indexAt(offset: number, fn: types.FunctionInput): SyntaxIndex | undefined {
    const end = this.offsetOf(fn.end);
    return this.syntax?.indexAt(offset, end === undefined ? 0 : this.offsetOf(fn.start), end);
  }

  /** Takes the script's line and column offsets out of a position that V8 gave. */
  private inText(position: types.LineAndColumn): types.LineAndColumn {
    return shifted(position, -this.lineOffset, -this.columnOffset, 1 + this.lineOffset);
  }

  private locate(position: types.ScriptPosition | undefined): types.SourceLocation {
    if (typeof position === 'object')
      return { file: this.file, line: position.line, column: position.column };
    const at = this.lines.positionAt(position ?? -1);
    const { line, column } = at ? shifted(at, this.lineOffset, this.columnOffset) : UNKNOWN;
    // Negative offsets can put a wrapper's own code before the start of the file.
    return line < 1
      ? { file: this.file, ...UNKNOWN }
      : { file: this.file, line, column: Math.max(0, column) };
  }

  private textAt(position: types.ScriptPosition, fn: types.FunctionInput): types.CallText | undefined {
    const { source } = this.input;
    if (source === undefined) return undefined;
    if (typeof position === 'object' && position.column === 0) {
      return excerpt(source, ...this.lines.extentOf(this.inText(position).line));
    }
    const offset = this.offsetOf(position);
    if (offset === undefined) return undefined;
    const text = this.indexAt(offset, fn)?.textAt(source, offset);
    const found = text ?? excerpt(source, offset, this.lines.endOfLineAt(offset));
    if (typeof position !== 'object' || offset !== this.offsetOf(fn.start) || source[offset] !== '(')
      return found;
    // V8's own profiler starts a function at its parameters, which alone would read as `()`.
    const head = FUNCTION_HEAD.exec(source.slice(Math.max(0, offset - LONGEST_HEAD), offset))?.[0] ?? '';
    return head && found
      ? { ...found, text: excerpt(source, offset - head.length, found.end)?.text ?? found.text }
      : found;
  }
}

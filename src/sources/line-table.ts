import { partitionPoint } from '../base/search';
import type { LineAndColumn } from './types';

/** Most scripts end their lines in no other way, and `indexOf` is much faster than a regular expression. */
function startsAfterLineFeeds(text: string): Int32Array {
  let starts = new Int32Array(16);
  let count = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    if (count === starts.length) {
      const full = starts;
      (starts = new Int32Array(2 * count)).set(full);
    }
    starts[count++] = at + 1;
  }
  return starts.subarray(0, count);
}

/** Converts between UTF-16 offsets and 1-based lines and columns, with JavaScript's line terminators. */
export class LineTable {
  private constructor(
    private readonly starts: ArrayLike<number>,
    readonly textLength: number,
  ) {}

  static ofText(text: string): LineTable {
    if (!['\r', '\u2028', '\u2029'].some((terminator) => text.includes(terminator)))
      return new LineTable(startsAfterLineFeeds(text), text.length);
    const starts = [0];
    const terminator = /\r\n?|[\n\u2028\u2029]/g;
    while (terminator.test(text)) starts.push(terminator.lastIndex);
    return new LineTable(starts, text.length);
  }

  static ofLengths(lengths: ArrayLike<number>): LineTable {
    const starts = [0];
    for (let line = 0; line < lengths.length; line++) starts.push(starts[line] + lengths[line]);
    const textLength = starts[lengths.length];
    if (lengths.length > 0) starts.pop();
    return new LineTable(starts, textLength);
  }

  get lineCount(): number {
    return this.starts.length;
  }

  /** The offsets of a line with its terminator. Empty for a line outside the text. */
  extentOf(line: number): [start: number, end: number] {
    if (!(line >= 1 && line <= this.starts.length)) return [0, 0];
    return [this.starts[line - 1], this.starts[line] ?? this.textLength];
  }

  endOfLineAt(offset: number): number {
    return this.extentOf(this.positionAt(offset)?.line ?? 0)[1];
  }

  /** Undefined for an offset outside the text. */
  positionAt(offset: number): LineAndColumn | undefined {
    if (!(offset >= 0 && offset <= this.textLength && this.textLength > 0)) return undefined;
    const line = partitionPoint(this.starts.length, (index) => this.starts[index] <= offset);
    return { line, column: offset - this.starts[line - 1] + 1 };
  }

  /** Undefined for a position outside the text, or past the end of its line. */
  offsetAt({ line, column }: LineAndColumn): number | undefined {
    if (!(line >= 1 && line <= this.starts.length && column >= 1)) return undefined;
    const offset = this.starts[line - 1] + column - 1;
    return offset < (this.starts[line] ?? this.textLength + 1) ? offset : undefined;
  }
}

import type { SourceMapSegment } from '@jridgewell/trace-mapping';

/** The numbers of a segment, in the order that a source map has them. */
export const Field = { generatedColumn: 0, source: 1, line: 2, column: 3, name: 4 } as const;
const FIELD_COUNT = 5;
/** The value of a field that a segment lacks. */
export const ABSENT = -(2 ** 31);

/** A map's decoded mappings, by generated line. An array for each segment would take five times the memory. */
export class Segments {
  /** By line, and one more: how many segments come before it. */
  private readonly starts: Int32Array;
  private readonly fields: Int32Array;

  constructor(lines: readonly (readonly SourceMapSegment[])[]) {
    const starts = (this.starts = new Int32Array(lines.length + 1));
    lines.forEach((segments, line) => (starts[line + 1] = starts[line] + segments.length));
    const fields = (this.fields = new Int32Array(FIELD_COUNT * starts[lines.length]).fill(ABSENT));
    lines.forEach((segments, line) => {
      for (let index = 0; index < segments.length; index++)
        fields.set(segments[index], FIELD_COUNT * (starts[line] + index));
    });
  }

  get lineCount(): number {
    return this.starts.length - 1;
  }

  /** 0 for a line past the end. */
  countIn(line: number): number {
    return line < this.lineCount ? this.starts[line + 1] - this.starts[line] : 0;
  }

  /** `index` must be below `countIn(line)`. */
  get(line: number, index: number, field: number): number {
    return this.fields[FIELD_COUNT * (this.starts[line] + index) + field];
  }
}

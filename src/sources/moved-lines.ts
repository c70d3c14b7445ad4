// Decides which lines of a script are not where its file on disk has them. A loader may wrap a file, drop its shebang
// or add to its end, and still leave every position as it is.
import type { GeneratedScript } from './generated-script';
import { LineTable } from './line-table';

/** A script whose first line has changed is taken for its file only if this many other lines of code have not. */
const FEWEST_LINES_IN_PLACE = 2;

/** A script that has its file's code in place, but for a wrapper's start or end. Lines are those of the script. */
export interface WrappedLines {
  /** The first line, if a wrapper pushed its code to the right. */
  readonly moved?: number;
  /** The last line that the file has too. */
  readonly last: number;
}

function lengthOf(table: LineTable, line: number): number {
  const [start, end] = table.extentOf(line);
  return end - start;
}

/** Whether two lines start with the same code. One may go on, as a wrapper's end or a cut comment does. */
function startAlike(ran: string, onDisk: string): boolean {
  const [a, b] = [ran.trimEnd(), onDisk.trimEnd()];
  return b.startsWith(a) || (b !== '' && a.startsWith(b));
}

/** `columnOffset` is what reports add to the columns of the script's first line. */
export function movedLines(script: GeneratedScript, columnOffset: number): 'none' | 'all' | WrappedLines {
  const { source, onDisk, originals } = script.input;
  const text = originals?.get('')?.replace(/^\ufeff/, '');
  if (text === undefined && !onDisk) return 'none';
  const file = text === undefined ? LineTable.ofLengths(onDisk?.lineLengths ?? []) : LineTable.ofText(text);
  const { lines: ran, lineOffset } = script;
  const fileEnd = file.lineCount - (lengthOf(file, file.lineCount) === 0 ? 1 : 0);
  const [first, last] = [Math.max(1, 1 - lineOffset), Math.min(ran.lineCount, fileEnd - lineOffset)];
  if (last < first || ran.textLength === 0) return 'all';

  // No frame can stand on an empty line.
  const isEmpty = (line: number) => lengthOf(ran, line) <= 1;
  const isInPlace = (line: number) => {
    const shift = line === 1 ? columnOffset : 0;
    const surplus = lengthOf(ran, line) + shift - lengthOf(file, line + lineOffset);
    if (surplus === 0 || isEmpty(line)) return true;
    if (source !== undefined && text !== undefined) {
      const own = source.slice(...ran.extentOf(line)).replace(/^\ufeff/, '');
      const other = text.slice(...file.extentOf(line + lineOffset));
      return startAlike(own.slice(Math.max(0, -shift)), other.slice(Math.max(0, shift)));
    }
    // Without the texts, allow for CRLF that became LF, for a byte order mark, and for a wrapper's end.
    return surplus === -1 || (line === first ? surplus === 1 : line === last && surplus > 0);
  };

  let linesInPlace = 0;
  for (let line = first + 1; line <= last; line++) {
    if (!isInPlace(line)) return 'all';
    if (!isEmpty(line)) linesInPlace++;
  }
  const hasFirstMoved = !isInPlace(first);
  if (hasFirstMoved && linesInPlace < FEWEST_LINES_IN_PLACE) return 'all';
  if (linesInPlace === 0 && isEmpty(first)) return 'all';
  return { moved: hasFirstMoved ? first : undefined, last };
}

// Lines of source, cut into pieces at the calls on them.
import { NONE, type SiteInfo } from '../profile/model';
import { LineTable } from '../sources/line-table';

/** The part of a site's call that is on the site's own line. A callback's body is no part of it. */
export interface Mark {
  readonly site: number;
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

export interface Piece {
  readonly text: string;
  /** The innermost call that holds it. */
  readonly site?: number;
  /** The calls that end with it, innermost first. */
  readonly ends: readonly number[];
}

export interface SourceLine {
  readonly number: number;
  readonly pieces: readonly Piece[];
}

/** One line of a listing, or a run of lines that the page does not hold. */
export interface Row {
  readonly first: number;
  readonly last: number;
  readonly isGap: boolean;
}

/** In a page's text of a file, this noncharacter stands for a line, or a part of one, that was left out. */
export const LEFT_OUT = '\uffff';

/** Replaces any LEFT_OUT in a file's own text, so that it is not taken for a gap. */
export function withoutGapMarks(text: string): string {
  return text.replaceAll(LEFT_OUT, '\ufffd');
}

/** Of a longer line, as in minified code, only the surroundings of calls are shown. */
const LONGEST_LINE = 400;
const CHARACTERS_AROUND = 60;
const MOST_MARKS_A_LINE = 200;
const GAP = ' … ';
const [LINES_BEFORE, LINES_AFTER] = [2, 1];

export class SourceText {
  static readonly #known = new WeakMap<readonly SiteInfo[], Map<string, SourceText>>();
  readonly #lines: LineTable;

  /** Undefined if the site's file was not saved. */
  static of(sites: readonly SiteInfo[], site: number): SourceText | undefined {
    const text = sites[site].fileText();
    if (text === null) return undefined;
    const known = SourceText.#known.get(sites) ?? new Map<string, SourceText>();
    SourceText.#known.set(sites, known);
    if (!known.has(text)) known.set(text, new SourceText(text));
    return known.get(text);
  }

  constructor(private readonly text: string) {
    this.#lines = LineTable.ofText(text);
  }

  get lineCount(): number {
    return this.#lines.lineCount;
  }

  get isWhole(): boolean {
    return !this.text.includes(LEFT_OUT);
  }

  /** The rows of a listing of the whole file. Empty lines between lines that were left out are part of the gap. */
  rows(): Row[] {
    const rows: Row[] = [];
    let openGap: number | undefined;
    for (let line = 1; line <= this.lineCount; line++) {
      const text = this.#textOf(line);
      if (text === LEFT_OUT) {
        openGap ??= rows.length;
        const first = rows.splice(openGap).at(0)?.first ?? line;
        rows.push({ first, last: line, isGap: true });
      } else {
        if (text !== '') openGap = undefined;
        rows.push({ first: line, last: line, isGap: false });
      }
    }
    return rows;
  }

  markOf(site: number, { line: ownLine, extent }: Pick<SiteInfo, 'line' | 'extent'>): Mark | undefined {
    const call = extent();
    if (!call) return undefined;
    const [first, last] = [call.start, call.end].map((offset) => this.#lines.positionAt(offset)?.line);
    if (!first || !last) return undefined;
    // A script that `vm` ran with a line offset has other line numbers than its text.
    const line = ownLine >= first && ownLine <= last ? ownLine : first;
    const [from, to] = this.#extentOf(line);
    const indent = call.start < from ? Math.max(0, this.text.slice(from, to).search(/\S/)) : 0;
    const [start, end] = [Math.max(call.start, from + indent), Math.min(call.end, to)];
    return start < end ? { site, line, start, end } : undefined;
  }

  /**
   * Cuts a line into pieces. `allMarks` are the calls on it, the most important first, since only so many are shown.
   */
  line(number: number, allMarks: readonly Mark[] = []): SourceLine {
    const [from, to] = this.#extentOf(number);
    const marks = allMarks.slice(0, MOST_MARKS_A_LINE).sort((a, b) => a.end - a.start - (b.end - b.start));
    const cuts = [...new Set([from, to, ...marks.flatMap(({ start, end }) => [start, end])])];
    cuts.sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, index): Piece => {
      const start = cuts[index];
      const isCut = to - from > LONGEST_LINE && end - start > 3 * CHARACTERS_AROUND;
      return {
        text: isCut
          ? this.text.slice(start, start + CHARACTERS_AROUND) +
            GAP +
            this.text.slice(end - CHARACTERS_AROUND, end)
          : this.text.slice(start, end),
        site: marks.find((mark) => mark.start <= start && mark.end >= end)?.site,
        ends: marks.filter((mark) => mark.end === end).map((mark) => mark.site),
      };
    });
    return { number, pieces };
  }

  /** The line that a site is on. */
  lineOf(site: Pick<SiteInfo, 'line' | 'extent'>): number {
    return this.markOf(NONE, site)?.line ?? Math.min(this.lineCount, site.line);
  }

  /** The code on a line, without its indentation. Empty if the page holds none of it. */
  codeOn(line: number): string {
    const text = this.#textOf(line).trim();
    return text === LEFT_OUT ? '' : text.replaceAll(LEFT_OUT, '…');
  }

  /** A call with the lines around it, up to any that is blank or was left out. */
  excerpt(mark: Mark): SourceLine[] {
    const isBlank = (line: number) => this.#textOf(line).replace(LEFT_OUT, '').trim() === '';
    let [first, last] = [mark.line - LINES_BEFORE, mark.line + LINES_AFTER];
    for (let line = first; line < mark.line; line++) if (isBlank(line)) first = line + 1;
    for (let line = last; line > mark.line; line--) if (isBlank(line)) last = line - 1;
    return Array.from({ length: last - first + 1 }, (_, index) =>
      this.line(first + index, first + index === mark.line ? [mark] : []),
    );
  }

  #textOf(line: number): string {
    return this.text.slice(...this.#extentOf(line));
  }

  #extentOf(line: number): [start: number, end: number] {
    const [start, withTerminator] = this.#lines.extentOf(line);
    let end = withTerminator;
    while (end > start && /[\r\n\u2028\u2029]/.test(this.text[end - 1])) end--;
    return [start, end];
  }
}

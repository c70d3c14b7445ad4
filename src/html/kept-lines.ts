// Cuts a file down to the lines with samples and a few around them.
import { partitionPoint } from '../base/search';
import { NONE, type SiteInfo } from '../profile/model';
import { LineTable } from '../sources/line-table';
import { excerpt } from '../sources/syntax-index';
import { LEFT_OUT, type Mark, SourceText, withoutGapMarks } from './source-lines';

/** The lines kept on each side of a sampled line. */
const LINES_AROUND = 2;
/** A longer line, as in minified code or a table of data, is never kept whole. */
const LONGEST_WHOLE_LINE = 200;
/** The characters kept on each side of a sampled column in such a line. */
const CHARACTERS_AROUND = 80;
/** These comments are cut out, since one may hold a whole original file, or an address with credentials. */
const URL_COMMENT = /\/[/*][#@]\s*source(?:Mapping)?URL=/;

/** UTF-16 offsets. The end is exclusive. */
interface Range {
  start: number;
  end: number;
}

/** A sampled call, with the offset of its site. */
interface Call extends Range {
  readonly mark: Mark;
  readonly at: number;
}

function merged(ranges: Range[]): Range[] {
  const joined: Range[] = [];
  for (const { start, end } of ranges.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else if (start < end) joined.push({ start, end });
  }
  return joined;
}

const blanked = (text: string) => text.replace(/[^\r\n\u2028\u2029]+/g, LEFT_OUT);

export class KeptLines {
  /** Every line keeps its number. `LEFT_OUT` stands for each line, or part of one, that is not kept. */
  readonly text: string;
  readonly #lines: LineTable;
  readonly #calls = new Map<SiteInfo, Call>();
  /** The ranges of the file that are kept, in order. `shift` turns an offset in the file into one in `text`. */
  readonly #kept: (Range & { readonly shift: number })[] = [];

  constructor(
    private readonly file: string,
    sampled: readonly SiteInfo[],
  ) {
    this.#lines = LineTable.ofText(file);
    const source = new SourceText(file);
    for (const site of sampled) this.#addCall(site, source);
    let [text, done] = ['', 0];
    for (const { start, end } of merged([...this.#calls.values()].flatMap((call) => this.#around(call)))) {
      text += blanked(file.slice(done, start));
      this.#kept.push({ start, end, shift: text.length - start });
      text += withoutGapMarks(file.slice(start, end));
      done = end;
    }
    this.text = text + blanked(file.slice(done));
  }

  /**
   * The text of a site's call, as much of it as is kept. `extent` is where its part on the site's line lies in `text`.
   */
  callOf(site: SiteInfo): { text: string | null; extent: Range } | undefined {
    const call = this.#calls.get(site);
    const kept =
      call && this.#kept[partitionPoint(this.#kept.length, (row) => this.#kept[row].start <= call.at) - 1];
    if (!call || !kept || kept.end < call.at) return undefined;
    const within = ({ start, end }: Range) => [Math.max(start, kept.start), Math.min(end, kept.end)] as const;
    const [start, end] = within(call.mark);
    const extent = { start: start + kept.shift, end: end + kept.shift };
    const [isCutBefore, isCutAfter] = [call.start < kept.start, call.end > kept.end];
    if (!isCutBefore && !isCutAfter) return { text: site.text(), extent };
    const part = excerpt(this.file, ...within(call))?.text ?? '';
    return { text: `${isCutBefore ? '…' : ''}${isCutAfter ? part.replace(/…?$/, '…') : part}`, extent };
  }

  #addCall(site: SiteInfo, source: SourceText): void {
    const extent = site.extent();
    const mark = source.markOf(NONE, { line: site.line, extent: () => extent });
    if (!extent || !mark || (site.column === null && this.#isLong(mark.line))) return;
    // A script that `vm` ran with an offset has shifted positions, so the site may seem to lie outside its call.
    const own = this.#lines.offsetAt({ line: site.line, column: site.column ?? 1 }) ?? mark.start;
    const at = Math.max(mark.start, Math.min(own, mark.end));
    this.#calls.set(site, { start: extent.start, end: extent.end, mark, at });
  }

  #isLong(line: number): boolean {
    const [start, end] = this.#lines.extentOf(line);
    return end - start > LONGEST_WHOLE_LINE;
  }

  #around({ mark, at }: Call): Range[] {
    const ranges: Range[] = [];
    for (let line = mark.line - LINES_AROUND; line <= mark.line + LINES_AROUND; line++) {
      let [start, end] = this.#lines.extentOf(line);
      if (this.#isLong(line)) {
        if (line !== mark.line) continue;
        start = this.#characterStart(Math.max(start, at - CHARACTERS_AROUND));
        end = this.#characterStart(Math.min(end, at + CHARACTERS_AROUND));
      }
      const codeEnd = line === mark.line ? at : start;
      const comment = this.file.slice(codeEnd, end).search(URL_COMMENT);
      ranges.push({ start, end: comment < 0 ? end : codeEnd + comment });
    }
    return ranges;
  }

  /** A cut must not split a surrogate pair. */
  #characterStart(offset: number): number {
    return (this.file.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
  }
}

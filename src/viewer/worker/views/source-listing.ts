// The lines of a file around the chosen call, and that call's figures.
import { ownerOf } from '../../../analysis/select/code-owner';
import type { Mark, SourceText } from '../../../html/source-lines';
import { sharePhrase } from '../../../phrases/sites';
import { rowsWhere } from '../../../query/follow-ups';
import type { Asking } from '../asking';
import { namedRow } from '../named-row';
import { Rows } from '../rows';

export type ListingAnswer = ReturnType<typeof listingOf>;
export type ReadoutAnswer = ReturnType<typeof readoutOf>;

/** On each side of the chosen call, and for each press of a button. A bundle can have 200,000. */
const ROWS_AT_A_TIME = 200;

interface Place {
  readonly source: SourceText;
  /** The chosen site, and the sampled sites of its file, most hits first. */
  readonly site: number;
  readonly sites: readonly number[];
  /** The line to show. */
  readonly middle: number;
  readonly frameOfSite: Int32Array;
  readonly matchingLines: ReadonlySet<number>;
}

function marksByLine({ scope: { data } }: Asking, { source, site, sites }: Place): Map<number, Mark[]> {
  const byLine = new Map<number, Mark[]>();
  for (const one of sites) {
    const mark =
      data.sites[one].fileText() === data.sites[site].fileText() && source.markOf(one, data.sites[one]);
    if (mark && !byLine.get(mark.line)?.push(mark)) byLine.set(mark.line, [mark]);
  }
  return byLine;
}

export function listingOf(asking: Asking, place: Place) {
  const { source, site, middle, frameOfSite, matchingLines } = place;
  const { samples, results } = asking.scope;
  const { data, table, selection } = samples;
  const { file } = data.sites[site];
  const marks = marksByLine(asking, place);
  const fractionOfLine = results.get(`shares of lines ${file}`, () => {
    const lines = rowsWhere(samples, { by: 'line', nodeFrames: true }, (row) => row.file === file);
    return new Map(lines.map(({ line, total }) => [line, total.fraction]));
  });

  const rows = source.rows();
  const middleRow = rows.findIndex(({ last }) => last >= middle);
  const name = `lines of ${file}`;
  // The same rows must stay while the reader picks other calls among them, or the listing would jump.
  const opened = asking.kept(name, { start: 0, end: 0 });
  const around = { start: middleRow - ROWS_AT_A_TIME, end: middleRow + ROWS_AT_A_TIME + 1 };
  const span = middleRow >= opened.start && middleRow < opened.end ? opened : around;
  const [start, end] = [Math.max(0, span.start), Math.min(rows.length, span.end)];
  const listed = rows.slice(start, end);

  const callAt = (one: number) => ({
    frame: frameOfSite[one],
    fraction: table.hits[one] / selection.tally.samples,
    title: `Column ${data.sites[one].column ?? 'unknown'}: ${sharePhrase(table.describe(one))}`,
  });
  const calls = listed.flatMap(({ first, isGap }) => (isGap ? [] : (marks.get(first) ?? [])));
  return {
    site,
    middle,
    /** The page keeps `span` under this name. */
    name,
    span,
    above:
      start > 0
        ? { lines: rows[start].first - 1, span: { ...span, start: start - ROWS_AT_A_TIME } }
        : undefined,
    below:
      end < rows.length
        ? { lines: source.lineCount - rows[end - 1].last, span: { ...span, end: end + ROWS_AT_A_TIME } }
        : undefined,
    rows: listed.map((row) => {
      const onLine = marks.get(row.first);
      return {
        ...row,
        isCurrent: row === rows[middleRow],
        isMatch: matchingLines.has(row.first),
        line: row.isGap ? undefined : source.line(row.first, onLine),
        fraction: onLine && fractionOfLine.get(data.sites[onLine[0].site].line),
      };
    }),
    /** By site. */
    calls: new Map(calls.map((mark) => [mark.site, callAt(mark.site)])),
  };
}

export function readoutOf(asking: Asking, frame: number) {
  const { samples, results } = asking.scope;
  const { data, table, selection } = samples;
  const rows = Rows.of(data, 'site');
  const key = rows.keyOfFrame[frame];
  const site = table.describe(data.frames.site[frame]);
  const { file } = site;
  // Self is taken from the table of call sites, where it includes what the call runs of Node's own code.
  const rowsOfFile = results.get(`sites of ${file}`, () =>
    rowsWhere(samples, { by: 'site', nodeFrames: ownerOf(file) === 'node' }, (row) => row.file === file),
  );
  const self = rowsOfFile.find((row) => rows.keyOf(row) === key)?.self;
  const fractionInNode = self ? (self.hits - site.selfHits) / selection.tally.samples : 0;
  return { row: namedRow(asking, rows, rows.subjects[key]), site, self, fractionInNode };
}

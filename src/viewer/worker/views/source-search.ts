// Finds lines in the files that the page holds.
import { SourceText } from '../../../html/source-lines';
import type { SiteInfo } from '../../../profile/model';
import { type Names, shown } from '../../names';
import { anyHolds, wantedBy } from '../../search';

export interface SourceFile {
  readonly file: string;
  /** Its sampled sites, most hits first. There is at least one. */
  readonly sites: readonly number[];
}

export interface Match {
  readonly file: string;
  readonly line: number;
  /** The largest call on the line, or else of the file. */
  readonly site: number;
}

const POSITION = /^(?:(.*?):)?(\d+)(?::(\d+))?$/;

/**
 * The search is a line of the open file, a location such as `app.js:12:5`, or text. Text finds the lines that hold it,
 * and the hottest line of each file whose path does.
 */
export function findInSource(
  all: readonly SiteInfo[],
  files: readonly SourceFile[],
  openFile: string,
  search: string | undefined,
  names: Names,
): Match[] {
  const wanted = wantedBy(search, names);
  if (wanted === '') return [];
  const pathHolds = (file: string, text: string) => anyHolds([shown(names.path(file))], text);
  const texts = files.flatMap((one) => {
    const source = SourceText.of(all, one.sites[0]);
    return source ? { ...one, source } : [];
  });

  const [, path, line, column] = POSITION.exec(wanted) ?? [];
  const atPosition = texts
    .filter(({ file }) => line && (path ? pathHolds(file, path) : file === openFile))
    .flatMap(({ file, sites, source }): Match | [] => {
      const onLine = sites.filter((site) => all[site].line === Number(line));
      const site = onLine.find((one) => all[one].column === Number(column)) ?? onLine.at(0);
      if (site !== undefined) return { file, site, line: source.lineOf(all[site]) };
      const isInFile = Number(line) >= 1 && Number(line) <= source.lineCount;
      return isInFile ? { file, site: sites[0], line: Number(line) } : [];
    });
  if (atPosition.length > 0) return atPosition;

  return texts.flatMap(({ file, sites, source }) => {
    const lines = pathHolds(file, wanted) ? [source.lineOf(all[sites[0]])] : [];
    for (let number = 1; number <= source.lineCount; number++)
      if (number !== lines[0] && anyHolds([source.codeOn(number)], wanted)) lines.push(number);
    if (lines.length === 0) return [];
    const largestOnLine = new Map(sites.toReversed().map((site) => [source.lineOf(all[site]), site]));
    return lines.map((number) => ({ file, line: number, site: largestOnLine.get(number) ?? sites[0] }));
  });
}

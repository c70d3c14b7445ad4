// The format `file:line:column: message`, which editors and CI systems turn into annotations.
import { isAbsolute } from 'node:path';
import type { RowSubject } from '../analysis/shares/grouping';
import { isFilePath } from '../base/editor-urls';
import { plural } from '../base/numbers';
import { pathInside } from '../base/paths';
import { printable } from '../base/printable';
import type { Paths } from '../phrases/sites';
import type { Notice } from '../profile/model';
import type { LocalFiles } from './local-files';

type Position = Pick<RowSubject, 'file' | 'line' | 'column'>;

export interface Annotation {
  readonly site: Position;
  readonly message: string;
  /** A caller at which to put the line, in place of the site. */
  readonly preferably?: Position;
  /** The callers to try, in order, if the site has no file here. */
  readonly otherwise?: readonly Position[];
}

export interface Annotated {
  readonly annotations: readonly Annotation[];
  /** What the reader should know besides. */
  readonly notes: readonly string[];
}

export interface LocationLines {
  /** For stdout, each with its line end. */
  readonly lines: string[];
  /** For stderr. */
  readonly notes: string[];
}

export const warningsIn = (notices: readonly Notice[]) =>
  notices.filter(({ minor }) => !minor).map(({ message }) => message);

/** Text that no reader takes for a line, a location or a command of its own. */
function inert(text: string): string {
  return (
    printable(text)
      // Vim, and any greedy pattern, would take a later `12: ` for the end of the location.
      .replace(/(?<=\d):(?= )/g, ' :')
      // GitHub obeys `##[`, Azure `##vso[` and TeamCity `##teamcity[`, anywhere in a line.
      .replace(/##(?=\w*\[)/g, '#\\x23')
  );
}

/** Undefined if there is no such file here, or if its path would have to be changed to be safe. */
function pathOf({ file }: Position, files: LocalFiles, paths: Paths): string | undefined {
  const found = file === null ? undefined : files.find(file);
  if (found === undefined) return undefined;
  const path = paths.path(found);
  if (inert(path) !== path || /:\d+:/.test(path)) return undefined;
  // GitHub obeys a line that starts with `::`, even after spaces.
  return isAbsolute(path) || /^[\w.]/.test(path) ? path : `./${path}`;
}

function lineOf(annotation: Annotation, files: LocalFiles, paths: Paths): string[] {
  const { site, message, preferably = site, otherwise = [] } = annotation;
  for (const position of [preferably, site, ...otherwise]) {
    const path = pathOf(position, files, paths);
    if (path === undefined) continue;
    const below = position === site ? '' : ` [in ${paths.path(site.file ?? '')}, which this call leads to]`;
    return [`${path}:${position.line ?? 1}:${position.column ?? 1}: ${inert(message + below)}\n`];
  }
  return [];
}

function leftOutNotes(leftOut: readonly Annotation[], files: LocalFiles): string[] {
  if (leftOut.length === 0) return [];
  const names = leftOut.flatMap(({ site }) => site.file ?? []);
  const missing = names.find((name) => isFilePath(name) && !files.find(name));
  const example = missing ?? names.at(0);
  const folder = missing && files.recordedFolders.find((one) => pathInside(one, missing));
  return [
    `Left out ${plural(leftOut.length, 'line')} with no file to open${example ? `, such as ${example}` : ''}.` +
      (folder ? ` Run this in your copy of ${folder}.` : ''),
  ];
}

export function locationLines(
  { annotations, notes }: Annotated,
  files: LocalFiles,
  paths: Paths,
): LocationLines {
  const lines = annotations.map((annotation) => lineOf(annotation, files, paths));
  const leftOut = annotations.filter((_, index) => lines[index].length === 0);
  return { lines: lines.flat(), notes: [...new Set(notes), ...leftOutNotes(leftOut, files)].map(inert) };
}

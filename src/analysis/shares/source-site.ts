import type { ProfileData } from '../../profile/model';
import type { CallSite } from './call-sites';

/** A site's position and text, without its hits. */
export type SourceSite = Pick<CallSite, 'file' | 'line' | 'column' | 'function' | 'text'>;

type Position = Pick<SourceSite, 'file' | 'line' | 'column'>;

export function isSamePosition(a: Position, b: Position): boolean {
  return a.line === b.line && a.column === b.column && a.file === b.file;
}

export function sourceSiteOf({ sites, functions }: ProfileData, site: number): SourceSite {
  const { file, line, column, function: fn, text } = sites[site];
  return { file, line, column, function: functions[fn].name, text: text() };
}

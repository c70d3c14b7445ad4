import type { ProfileData } from '../../profile/model';
import type { CallSite } from './call-sites';

/** A site, without any measure of it. */
export type SourceSite = Pick<CallSite, 'file' | 'line' | 'column' | 'function' | 'text'>;

export function sourceSiteOf({ sites, functions }: ProfileData, site: number): SourceSite {
  const { file, line, column, function: fn, text } = sites[site];
  return { file, line, column, function: functions[fn].name, text: text() };
}

import type { ProfileData } from '../../profile/model';
import type { CallSite } from './call-sites';

/** A site, without any measure of it. */
export type Place = Pick<CallSite, 'file' | 'line' | 'column' | 'function' | 'text'>;

export function placeOf({ sites, functions }: ProfileData, site: number): Place {
  const { file, line, column, function: fn, text } = sites[site];
  return { file, line, column, function: functions[fn].name, text: text() };
}

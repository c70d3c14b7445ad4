import type { Names } from './names';

/**
 * What a search looks for, in lower case. A reader may paste a whole path where the page shows part of it, or a name
 * with the ellipsis that shortened it.
 */
export function wantedBy(search: string | undefined, names: Names): string {
  return names
    .path((search ?? '').trim())
    .replace(/(?<=.)…$/, '')
    .toLowerCase();
}

export function anyHolds(texts: readonly (string | null | undefined)[], wanted: string): boolean {
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}

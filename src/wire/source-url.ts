import { WINDOWS_PATH } from '../base/paths';

/** A scheme needs two characters or more, because a single letter is a Windows drive. */
export const URL_SCHEME = /^[a-z][a-z\d+.-]+:/i;

/**
 * Puts a map's `sourceRoot` before an entry of its `sources`, as ECMA-426 says, also if the entry starts with a slash.
 * An entry stands alone only where joining cannot have been meant: it is a whole URL or Windows path, or it starts
 * with the root already. native/sources/source_map_capture.cc does the same.
 */
export function withSourceRoot(root: string, entry: string): string {
  if (root === '' || URL_SCHEME.test(entry) || WINDOWS_PATH.test(entry)) return entry;
  const prefix = root.replace(/\/?$/, '/');
  if (!entry.startsWith('/')) return prefix + entry;
  return entry.startsWith(prefix) ? entry : prefix + entry.slice(1);
}

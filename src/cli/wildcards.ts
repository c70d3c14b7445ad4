import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/**
 * The files that a path with `*` or `?` in its last part means. Other systems' shells list those before we start, and
 * the shells of Windows do not. A path that matches nothing stays, so that the error can name it.
 */
export function expandWildcards(path: string, platform: string = process.platform): string[] {
  const pattern = basename(path);
  if (platform !== 'win32' || !/[*?]/.test(pattern)) return [path];
  const source = pattern.replace(/[^\w\s]/g, (mark) => ({ '*': '.*', '?': '.' })[mark] ?? `\\${mark}`);
  const matches = new RegExp(`^(?!\\.)${source}$`, 'i');
  try {
    const names = readdirSync(dirname(path)).filter((name) => matches.test(name));
    return names.length > 0 ? names.sort().map((name) => join(dirname(path), name)) : [path];
  } catch {
    return [path];
  }
}

/** For commander: gathers the values of an argument such as `<profiles...>`. */
export function gatherPaths(path: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...expandWildcards(path)];
}

// Rewrites a source map with only the members that readers use, and with its URLs as they may be saved.
// native/sources/map_cleaner.h does the same.
import { savedName, withoutMark } from './script-names';

/** Tells identifiers from string literals, which minifiers also list in a map's `names` and which are source text. */
const IDENTIFIER = /^[\w$#.\u0080-\uffff]*$/;

export function isObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null;
}

/** Parses a map's JSON. It may follow a byte order mark, or the `)]}'` line that servers add against XSSI. */
export function parseMap(text: string): unknown {
  return JSON.parse(text.replace(/^\ufeff?(?:\)\]\}[^\r\n{]*)?/, ''));
}

interface CleanMap {
  readonly json: string;
  /** Whether `savedName` changed a URL in the map. If so, the original map must not be saved. */
  readonly hadPrivateNames: boolean;
}

/**
 * `map` is parsed JSON. Without `keepSources`, the texts of its files and its string literals are dropped too. Throws
 * if its sections are nested deeper than the stack allows.
 */
export function cleanMap(map: unknown, keepSources: boolean): CleanMap {
  let hadPrivateNames = false;
  const savedUrl = (url: unknown) => {
    const saved = typeof url === 'string' ? savedName(url) : undefined;
    hadPrivateNames ||= saved !== undefined && saved !== url;
    return saved;
  };
  const scalar = (value: unknown) => (isObject(value) ? undefined : value);
  const each = (list: unknown, clean: (item: unknown) => unknown) =>
    Array.isArray(list) ? list.map(clean) : undefined;

  /** Cleans a map, a section or a section's offset. No member's name has two meanings among the three. */
  const clean = (part: unknown): object | undefined => {
    if (!isObject(part)) return undefined;
    // These two members are dropped. They are still checked, because a secret in either must set `hadPrivateNames`.
    savedUrl(part.file);
    savedUrl(part.url);
    const root = savedUrl(part.sourceRoot);
    return {
      version: scalar(part.version),
      sourceRoot: root && withoutMark(root),
      sources: each(part.sources, savedUrl),
      sourcesContent: keepSources ? part.sourcesContent : undefined,
      names: each(part.names, (name) =>
        typeof name === 'string' && (keepSources || IDENTIFIER.test(name)) ? name : null,
      ),
      mappings: scalar(part.mappings),
      sections: each(part.sections, clean),
      offset: clean(part.offset),
      line: scalar(part.line),
      column: scalar(part.column),
      map: clean(part.map),
      x_webpackContext: scalar(part.x_webpackContext),
    };
  };
  return { json: JSON.stringify(clean(map) ?? null), hadPrivateNames };
}

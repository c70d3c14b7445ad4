// Rewrites a source map with only the members that readers use, and with its URLs as they may be saved.
// native/sources/map_cleaner.h does the same.
import { savedName, withoutMark } from './script-names';

/** Minifiers also list string literals among a map's `names`. */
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
  /** Whether a URL in the map had something that is not saved. */
  readonly hadPrivateNames: boolean;
}

/** `map` is parsed JSON. Throws if its sections are nested deeper than the stack allows. */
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

  /** A map, a section or a section's offset. */
  const clean = (part: unknown): object | undefined => {
    if (!isObject(part)) return undefined;
    // These two are not kept, but a secret in them keeps the map from being saved as it is.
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

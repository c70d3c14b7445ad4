import { decodeDataUrl } from './script-names';

/**
 * The JSON of the source map that a script holds as a `data:` URL. Throws if it has none. As in V8, the last such
 * comment counts. A match with code after it on the same line is inside a string, and is ignored.
 */
export function inlineMap(source: string): string {
  let url;
  for (const [, value, rest] of source.matchAll(/\/\/[#@]\ssourceMappingURL=[ \t]*(\S+)[ \t]*(.?)/g)) {
    if (rest === '' && /^data:[^,]*,.*[^"'`;,)]$/i.test(value)) url = value;
  }
  if (url === undefined) throw new Error('it is not in the saved source');
  return decodeDataUrl(url);
}

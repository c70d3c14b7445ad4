import { decodeDataUrl } from './script-names';

/** As in V8, the last comment counts. One that code follows on its line is only a string that looks like it. */
export function inlineMap(source: string): string {
  let url;
  for (const [, value, rest] of source.matchAll(/\/\/[#@]\ssourceMappingURL=[ \t]*(\S+)[ \t]*(.?)/g)) {
    if (rest === '' && /^data:[^,]*,.*[^"'`;,)]$/i.test(value)) url = value;
  }
  if (url === undefined) throw new Error('it is not in the saved source');
  return decodeDataUrl(url);
}

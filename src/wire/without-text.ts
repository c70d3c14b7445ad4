// The rule for leaving source text out. The fallback engines, `save`, the exports and pushing all apply it from
// here, and the native engine applies the same rule in C++. docs/reference/reports.md states it for users.
//
// Without sources:
// - a script's text becomes the lengths of its lines (`lineLengths`), and no original file is kept;
// - a source map loses its texts and string literals (`mapWithoutText`);
// - a regular expression loses its pattern (`nameWithoutText`, `withoutPatterns`);
// - no hash of a script's text is kept (`leftOutWithoutText`).
//
// With or without sources, names and URLs lose their secrets. script-names.ts says what a secret is.
import type { ProfileData } from '../profile/model';
import { FunctionKind, LeftOut } from '../profile/records';
import { cleanMap } from './clean-map';
import { isDataUrl, savedName, withoutSecrets } from './script-names';

/** The length of each line with its terminator, as a `lines` record holds them. */
export function* lineLengths(text: string): Generator<number> {
  let start = 0;
  for (const terminator = /\r\n?|[\n\u2028\u2029]/g; terminator.test(text); start = terminator.lastIndex) {
    yield terminator.lastIndex - start;
  }
  yield text.length - start;
}

/** The JSON of a parsed source map, with only its positions, paths and identifiers. */
export function mapWithoutText(map: unknown): string {
  return cleanMap(map, false).json;
}

/** A regular expression is named by its pattern. That is source text, and one made at run time can hold any data. */
export function nameWithoutText(kind: FunctionKind, name: string): string {
  return kind === FunctionKind.regexp ? '' : name;
}

/** The profile with `nameWithoutText` applied to every function. Patterns are the only text that exports could hold. */
export function withoutPatterns(data: ProfileData): ProfileData {
  const functions = data.functions.map((fn) => ({ ...fn, name: nameWithoutText(fn.kind, fn.name) }));
  return { ...data, functions };
}

/** The fields of a `left out` record in a stream without sources, where no text is expected and no hash is kept. */
export function leftOutWithoutText(flags: number): [flags: number, hash: number] {
  return [flags & LeftOut.positions, 0];
}

/** A function's name, less the secrets of any URL in it. A pattern is not a name, so it is left whole. */
export function nameWithoutSecrets(kind: FunctionKind, name: string): string {
  return kind === FunctionKind.regexp ? name : withoutSecrets(name);
}

/**
 * A script's text, with asterisks over the URL of its `sourceURL` or `sourceMappingURL` comment if that holds a
 * secret. The length stays the same, so no position moves. An inline map is judged by `mapHasSecrets`.
 */
export function sourceWithoutSecrets(
  text: string,
  { sourceUrl, mapUrl }: { readonly sourceUrl: string; readonly mapUrl: string },
  mapHasSecrets: boolean,
): string {
  const mask = (url: string) => (text = text.replaceAll(url, '*'.repeat(url.length)));
  if (savedName(sourceUrl) !== sourceUrl) mask(sourceUrl);
  if (isDataUrl(mapUrl) ? mapHasSecrets : savedName(mapUrl) !== mapUrl) mask(mapUrl);
  return text;
}

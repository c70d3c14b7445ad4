// The characters of a profiled program that no text output carries raw. This also runs in a browser.

/**
 * Controls, line separators, halves of surrogate pairs, and the invisible characters that reorder or hide text.
 * The two joiners are spared, since identifiers and emoji need them.
 */
export const UNSAFE_CHARACTER = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** `\u202e`, or two such escapes for a character past U+FFFF. */
export function unicodeEscape(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** JSON of the same value. `JSON.stringify` has escaped the controls below the space, so any left are layout. */
export function safeJson(json: string): string {
  return json.replace(UNSAFE_CHARACTER, (character) =>
    character < ' ' ? character : unicodeEscape(character),
  );
}

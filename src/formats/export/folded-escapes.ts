// Folded stacks have no escapes of their own. Ours are a URL's: `%3B`, one for each byte of UTF-8.
import { UNSAFE_CHARACTER } from '../../base/unsafe-text';

/** Characters that a reader would take as the end of a frame or the start of a comment or of JSON, or would trim. */
const SYNTAX = /;|^[# {`]|^\/(?=[/*])|\s$/;
/** Every character that an export may escape. An import decodes no others, so `caf%C3%A9` in a URL stays. */
const ESCAPABLE = new RegExp(`^(?:${UNSAFE_CHARACTER.source}|[\\s;#{\`/%(])$`, 'u');
const NEXT_BYTE = '%[89AB][\\dA-F]';
/** Matches the escaped bytes of one character. */
const ESCAPE = new RegExp(
  `%(?:[0-7][\\dA-F]|[CD][\\dA-F]${NEXT_BYTE}|E[\\dA-F](?:${NEXT_BYTE}){2}|F[0-4](?:${NEXT_BYTE}){3})`,
  'g',
);
const SPECIAL = new RegExp(`${UNSAFE_CHARACTER.source}|${SYNTAX.source}`, 'gu');

function encoded(character: string): string {
  if (!/\p{Cs}/u.test(character)) return encodeURIComponent(character);
  // Half of a surrogate pair has no UTF-8, so it gets the three bytes that its number would have.
  const code = character.charCodeAt(0);
  const bytes = [0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f)];
  return bytes.map((byte) => `%${byte.toString(16).toUpperCase()}`).join('');
}

/** The character that an escape stands for. An escape that no export would write is returned unchanged. */
function decoded(escape: string): string {
  const bytes = Buffer.from(escape.replaceAll('%', ''), 'hex');
  const character =
    bytes[0] === 0xed
      ? String.fromCharCode(0xd000 | ((bytes[1] & 0x3f) << 6) | (bytes[2] & 0x3f))
      : bytes.toString();
  return ESCAPABLE.test(character) ? character : escape;
}

export function escapeFolded(text: string): string {
  return text
    .replace(ESCAPE, (escape) => (decoded(escape) === escape ? escape : `%25${escape.slice(1)}`))
    .replace(SPECIAL, encoded);
}

export function unescapeFolded(text: string): string {
  return text.replace(ESCAPE, decoded);
}

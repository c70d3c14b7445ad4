// Folded stacks have no escapes of their own. Ours are a URL's: `%3B`, one for each byte of UTF-8.
import { UNSAFE_CHARACTER } from '../../base/unsafe-text';

/** What would end a frame, start a comment or JSON, or be trimmed. */
const SYNTAX = /;|^[# {`]|^\/(?=[/*])|\s$/;
/** Every character that an export may escape. An import decodes no others, so `caf%C3%A9` in a URL stays. */
const ESCAPABLE = new RegExp(`^(?:${UNSAFE_CHARACTER.source}|[\\s;#{\`/%(])$`, 'u');
const NEXT_BYTE = '%[89AB][\\dA-F]';
/** The bytes of one character. */
const ESCAPE = new RegExp(
  `%(?:[0-7][\\dA-F]|[CD][\\dA-F]${NEXT_BYTE}|E[\\dA-F](?:${NEXT_BYTE}){2}|F[0-4](?:${NEXT_BYTE}){3})`,
  'g',
);
const SPECIAL = new RegExp(`${UNSAFE_CHARACTER.source}|${SYNTAX.source}`, 'gu');

const percentByte = (byte: number) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;

function encoded(character: string): string {
  const code = character.codePointAt(0)!;
  // Half of a surrogate pair has no UTF-8, so it gets the three bytes that its number would have.
  const bytes = /\p{Cs}/u.test(character)
    ? [0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f)]
    : [...Buffer.from(character)];
  return bytes.map(percentByte).join('');
}

/** Gives the escape back unless it is one that an export writes. */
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

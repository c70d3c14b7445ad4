// Decodes short texts. Every file of a folder repeats the same names, and finding one again costs less than decoding
// it. It also gives the same string, which is then quick to compare and to look up in a map.

/** The last name in ASCII that had each hash. */
const recent = new Array<string>(4096).fill('');

function spells(name: string, bytes: Buffer, start: number): boolean {
  for (let at = 0; at < name.length; at++) if (name.charCodeAt(at) !== bytes[start + at]) return false;
  return true;
}

/** `encoding` must have one byte for each ASCII character. */
export function nameAt(bytes: Buffer, start: number, end: number, encoding: BufferEncoding): string {
  if (start === end) return '';
  let hash = 0;
  let allBits = 0;
  for (let at = start; at < end; at++) {
    hash = (Math.imul(hash, 31) + bytes[at]) | 0;
    allBits |= bytes[at];
  }
  if (allBits > 127) return bytes.toString(encoding, start, end);
  const slot = hash & (recent.length - 1);
  if (recent[slot].length !== end - start || !spells(recent[slot], bytes, start))
    recent[slot] = bytes.toString('latin1', start, end);
  return recent[slot];
}

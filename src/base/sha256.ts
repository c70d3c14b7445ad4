// Loading `node:crypto` adds over 2 MB to a process, which the uploader would keep for the sake of a few short texts.
import { builtinModule } from './builtin-module';

/** A longer text is left to `node:crypto`, which is much faster. */
const LONGEST_OWN_TEXT = 65_536;
const BLOCK_BYTES = 64;

const PRIMES: number[] = [];
for (let number = 2; PRIMES.length < 64; number++)
  if (PRIMES.every((prime) => number % prime !== 0)) PRIMES.push(number);

/** The first 32 bits after the point. FIPS 180-4 defines the constants in this way. */
const fractionOf = (root: number) => (root % 1) * 2 ** 32;
const FIRST_STATE = Int32Array.from(PRIMES.slice(0, 8), (prime) => fractionOf(Math.sqrt(prime)));
const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => fractionOf(Math.cbrt(prime)));

const rotate = (word: number, bits: number) => (word >>> bits) | (word << (32 - bits));

function addBlock(state: Int32Array, block: Buffer): void {
  const words = new Int32Array(ROUND_CONSTANTS.length);
  let [a, b, c, d, e, f, g, h] = state;
  for (let round = 0; round < words.length; round++) {
    if (round < 16) {
      words[round] = block.readInt32BE(4 * round);
    } else {
      const early = words[round - 15];
      const late = words[round - 2];
      words[round] =
        words[round - 16] +
        (rotate(early, 7) ^ rotate(early, 18) ^ (early >>> 3)) +
        words[round - 7] +
        (rotate(late, 17) ^ rotate(late, 19) ^ (late >>> 10));
    }
    const choice = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g));
    const majority = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    const sum = h + choice + ROUND_CONSTANTS[round] + words[round];
    [a, b, c, d, e, f, g, h] = [(sum + majority) | 0, a, b, c, (d + sum) | 0, e, f, g];
  }
  [a, b, c, d, e, f, g, h].forEach((word, index) => (state[index] += word));
}

/** The digest of a text's UTF-8, in hexadecimal. */
export function sha256(text: string): string {
  if (text.length > LONGEST_OWN_TEXT) return builtinModule('node:crypto').hash('sha256', text);
  // The text is followed by a 1 bit, zeros up to the end of a block, and its length in bits as 8 bytes.
  const length = Buffer.byteLength(text);
  const padded = Buffer.alloc(BLOCK_BYTES * Math.ceil((length + 9) / BLOCK_BYTES));
  padded[padded.write(text)] = 0x80;
  padded.writeUInt32BE(8 * length, padded.length - 4);
  const state = FIRST_STATE.slice();
  for (let at = 0; at < padded.length; at += BLOCK_BYTES) addBlock(state, padded.subarray(at));
  return Array.from(state, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
}

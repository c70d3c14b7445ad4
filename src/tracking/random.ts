// We avoid `Math.random`. If the program has seeded it, each number that we took would change the program's sequence.
let state = process.hrtime()[1] | 1;

/** From 0 up to 1, by Marsaglia's xorshift. */
export function random(): number {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) / 2 ** 32;
}

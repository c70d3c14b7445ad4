// Not `Math.random`: a program that has seeded it would get other numbers for each one that we took.
let state = process.hrtime()[1] | 1;

/** From 0 up to 1, by Marsaglia's xorshift. */
export function random(): number {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) / 2 ** 32;
}

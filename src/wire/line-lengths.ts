/** The length of each line with its terminator, as a `lines` record holds them. */
export function* lineLengths(text: string): Generator<number> {
  let start = 0;
  for (const terminator = /\r\n?|[\n\u2028\u2029]/g; terminator.test(text); start = terminator.lastIndex) {
    yield terminator.lastIndex - start;
  }
  yield text.length - start;
}

const COMMENT = String.raw`\/\/.*|\/\*[^]*?\*\/`;
const QUOTED = ['"', "'", '`'].map((quote) => String.raw`${quote}(?:\\[^]|[^\\${quote}])*${quote}`).join('|');
const TOKEN = new RegExp(String.raw`${COMMENT}|${QUOTED}|=>|[[\](]`, 'g');
const ASYNC_ARROW = new RegExp(String.raw`^async(?:\s|${COMMENT})*$`);

/**
 * Converts a function's start from the offset that coverage gives to the one that samples give. Coverage starts a
 * function at its first keyword or its name. Samples start it at its parameter list, or for an arrow function at its
 * first character.
 */
export function parameterListOf(
  source: string,
  { name, start, end }: { name: string; start: number; end: number },
): number {
  // A script's top level starts at 0, even if its text begins with a function.
  if (start === 0 && end >= source.length && name === '') return 0;
  let depth = 0;
  TOKEN.lastIndex = start;
  for (let token; (token = TOKEN.exec(source)) && token.index < end;) {
    if (token[0] === '[') depth++;
    else if (token[0] === ']') depth--;
    else if (depth === 0 && token[0] === '=>') return start;
    else if (depth === 0 && token[0] === '(') {
      return name !== 'async' && ASYNC_ARROW.test(source.slice(start, token.index)) ? start : token.index;
    }
  }
  return start;
}

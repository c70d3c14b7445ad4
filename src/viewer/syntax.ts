// Simple syntax colouring. Each line is coloured by itself, so the inside of a long template is coloured as code.

export interface Token {
  readonly text: string;
  readonly sort?: 'comment' | 'string' | 'keyword' | 'literal';
}

/** In the order of the capturing groups of TOKEN. */
const TOKEN_CLASSES = ['comment', 'string', 'keyword', 'literal'] as const;
const KEYWORDS =
  'async await break case catch class const continue default delete do else export extends finally for function if ' +
  'import in instanceof interface let new of return static switch throw try typeof var void while yield';
const TOKEN = new RegExp(
  [
    /(^\s*\*(?:[\s/].*|$)|\/\/.*|\/\*.*?(?:\*\/|$))/.source,
    /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)/.source,
    `(${KEYWORDS.replaceAll(' ', '|')})(?![\\w$])`,
    /(\d[\w.]*|(?:true|false|null|undefined)(?![\w$]))/.source,
    /\\.|\.?[\w$]+/.source,
  ].join('|'),
  'g',
);

/** The tokens of each piece of one line. A token that crosses from one piece to the next is split between them. */
export function colourLine(pieces: readonly string[]): Token[][] {
  const line = pieces.join('');
  const classes = Array<Token['sort']>(line.length);
  for (const match of line.matchAll(TOKEN))
    classes.fill(
      TOKEN_CLASSES.find((_, group) => match[group + 1]),
      match.index,
      match.index + match[0].length,
    );
  let start = 0;
  return pieces.map(({ length }) => {
    const tokens: Token[] = [];
    const end = start + length;
    for (let at = start + 1; at <= end; at++) {
      if (at < end && classes[at] === classes[start]) continue;
      tokens.push({ text: line.slice(start, at), sort: classes[start] });
      start = at;
    }
    return tokens;
  });
}

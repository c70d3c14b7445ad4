// Finds a script's braces without parsing it, so that most of a huge function can be left out of a parse.
import { partitionPoint } from '../base/search';

export type OffsetRange = readonly [start: number, end: number];

/**
 * For each token that opens a string, comment, regular expression or template, the pattern that matches the rest of
 * it.
 */
const REST_OF: Readonly<Record<string, RegExp>> = {
  '"': /[^"\\\n]*(?:\\(?:\r\n|[^])[^"\\\n]*)*"/y,
  "'": /[^'\\\n]*(?:\\(?:\r\n|[^])[^'\\\n]*)*'/y,
  '//': /.*/y,
  '/*': /[^]*?(?:\*\/|$)/y,
  '/': /(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//y,
  '`': /(?:[^`\\$]+|\\[^]|\$(?!\{))*(?:`|\$\{|\\?$)/y,
};
/**
 * What may come before a regular expression, as opposed to a division. After a wrong guess the outline fails to
 * parse, and the whole text is parsed instead.
 */
const BEFORE_REGEXP =
  /(?:[(,=:[!&|?{};*%<>~^]|(?<!\+)\+|(?<!-)-|\b(?:return|typeof|case|else|void|in|of))\s*$/;
/** Marks the `${` of a template among the unclosed braces. */
const SUBSTITUTION = -1;

/** How far before a brace to look for the head of a function. */
const LONGEST_HEAD = 400;
const BEFORE_CONDITION = /\b(?:if|for|await|while|switch|catch|with)\s*$/;

/** A guess, from what comes before the brace at `open`: an arrow, or parentheses that are no statement's. */
function opensFunctionBody(source: string, open: number): boolean {
  const head = source.slice(Math.max(0, open - LONGEST_HEAD), open).trimEnd();
  if (!head.endsWith(')')) return head.endsWith('=>');
  let at = head.length - 1;
  for (let depth = 1; depth > 0 && --at >= 0;) depth += Number(head[at] === ')') - Number(head[at] === '(');
  return at < 0 || !BEFORE_CONDITION.test(head.slice(Math.max(0, at - 20), at));
}

export class BraceIndex {
  /** The offsets of each pair of braces, in the order that they open. */
  private readonly opens: number[] = [];
  private readonly closes: number[] = [];

  constructor(private readonly source: string) {
    const token = /["'`{}]|\/[/*]?/g;
    const unclosed: number[] = [];
    for (let match = token.exec(source); match; match = token.exec(source)) {
      let mark = match[0];
      if (mark === '{') {
        unclosed.push(this.opens.push(match.index) - 1);
        this.closes.push(source.length);
        continue;
      }
      if (mark === '}') {
        const block = unclosed.pop();
        if (block !== SUBSTITUTION) {
          if (block !== undefined) this.closes[block] = match.index;
          continue;
        }
        mark = '`';
      }
      if (mark === '/' && !BEFORE_REGEXP.test(source.slice(Math.max(0, match.index - 40), match.index)))
        continue;
      const rest = REST_OF[mark];
      rest.lastIndex = token.lastIndex;
      if (!rest.test(source)) {
        // The token was misread. Skipping the rest of its line keeps the scan linear.
        token.lastIndex = source.indexOf('\n', token.lastIndex) + 1 || source.length;
        continue;
      }
      token.lastIndex = rest.lastIndex;
      if (mark === '`' && source[rest.lastIndex - 1] === '{') unclosed.push(SUBSTITUTION);
    }
  }

  /** The parts of a range that remain when each block that does not hold `offset` is emptied. */
  outline(range: OffsetRange, offset: number): OffsetRange[] {
    return this.without(range, (open, close) => offset < open || close < offset);
  }

  /** The same, but only what seem to be the bodies of functions are emptied. */
  ownCode(range: OffsetRange, offset: number): OffsetRange[] {
    return this.without(
      range,
      (open, close) => (offset < open || close < offset) && opensFunctionBody(this.source, open),
    );
  }

  /** The parts of a range that remain when the chosen blocks are emptied. They are given by their braces. */
  without([start, end]: OffsetRange, isEmptied: (open: number, close: number) => boolean): OffsetRange[] {
    const parts: OffsetRange[] = [];
    const firstFrom = (at: number) => partitionPoint(this.opens.length, (block) => this.opens[block] < at);
    for (let block = firstFrom(start); this.opens[block] < end;) {
      const [open, close] = [this.opens[block], this.closes[block]];
      if (close >= end || !isEmptied(open, close)) {
        block++;
      } else {
        parts.push([start, open + 1]);
        start = close;
        block = firstFrom(close);
      }
    }
    parts.push([start, end]);
    return parts;
  }
}

/** For a text of `parts` joined after an opening of some length: turns its offsets into those of the source. */
export function offsetsInSource(
  parts: readonly OffsetRange[],
  openingLength: number,
): (offset: number) => number {
  const partStarts = [openingLength];
  for (const [start, end] of parts) partStarts.push(partStarts[partStarts.length - 1] + end - start);
  return (offset) => {
    const part = partitionPoint(parts.length, (each) => partStarts[each] <= offset) - 1;
    return part < 0 ? parts[0][0] : parts[part][0] + offset - partStarts[part];
  };
}

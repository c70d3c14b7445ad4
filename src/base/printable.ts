import { unicodeEscape, UNSAFE_CHARACTER } from './unsafe-text';

// Text from a profiled program, made safe to show and cut to fit.

const PLAIN_WIDTH = /^[ -~·×–‹›↻…µ]*$/;

/** Makes text from a profile safe to print: nothing in it can move the cursor or start a line. */
export function printable(text: string): string {
  return text.replace(UNSAFE_CHARACTER, (character) => {
    if (character === '\t') return ' ';
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, '0')}` : unicodeEscape(character);
  });
}

/** Right for East Asian text, accents and single emoji. It takes a sequence of emoji for several. */
export function roughWidthOf(text: string): number {
  // Built on use, as a literal with these classes would slow the parsing of this file.
  const wide = new RegExp('[\\p{EPres}\\p{sc=Han}\\u3000-\\u30ff\\uac00-\\ud7a3\\uff01-\\uff60]', 'gu');
  const unseen = new RegExp('[\\p{Mn}\\p{Me}\\p{Cf}\\p{Cc}]', 'gu');
  return Array.from(text.replace(unseen, '').replace(wide, '  ')).length;
}

function loadMeasure(): (text: string) => number {
  try {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Slow to load, and seldom needed.
    return (require('string-width') as { default: (text: string) => number }).default;
  } catch {
    // It is an ES module, which Node 21 and 22.0 to 22.11 cannot require.
    return roughWidthOf;
  }
}

let measure: ((text: string) => number) | undefined;

export function widthOf(text: string): number {
  return PLAIN_WIDTH.test(text) ? text.length : (measure ??= loadMeasure())(text);
}

/** Printable, and cut to a display width. */
export function clip(text: string, width: number): string {
  // Text can be megabytes long; few characters take more than this many units a column.
  const head = printable(text.slice(0, 16 * Math.max(width, 1)));
  if (widthOf(head) <= width) return head;
  // Measuring is slow, so the longest start that fits is found by halving.
  const characters = Array.from(head);
  let [fitting, tooMany] = [0, characters.length];
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >> 1;
    if (widthOf(characters.slice(0, middle).join('')) < width) fitting = middle;
    else tooMany = middle;
  }
  return `${characters.slice(0, fitting).join('')}…`;
}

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

export function widthOf(text: string): number {
  if (PLAIN_WIDTH.test(text)) return text.length;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Slow to load, and seldom needed.
  return (require('string-width') as { default: (text: string) => number }).default(text);
}

/** Printable, and cut to a display width. */
export function clip(text: string, width: number): string {
  // Text can be megabytes long; few characters take more than this many units a column.
  const head = printable(text.slice(0, 16 * Math.max(width, 1)));
  if (widthOf(head) <= width) return head;
  let kept = '';
  for (const character of head) {
    if (widthOf(kept + character) >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

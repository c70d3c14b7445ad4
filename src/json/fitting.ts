// Fits a brief answer into its size: fewer entries in each list first, and then shorter texts.
import { firstThatFit } from '../base/cut-lists';
import { safeJson } from '../base/unsafe-text';
import type { Notice } from '../profile/model';
import { type Bounded, cutTo, roomUnder } from './bounded';

/** With the newline that ends it. */
export const MOST_BRIEF_BYTES = 4096;
export const MOST_BRIEF_ENTRIES = 5;

/** Tried in order. The last has room for every key at once. The codes of notices are in all of them. */
const LIMITS: readonly { entries: number; textBytes: number; notices?: number }[] = [
  { entries: MOST_BRIEF_ENTRIES, textBytes: 400 },
  { entries: 4, textBytes: 400 },
  { entries: 3, textBytes: 400 },
  { entries: 2, textBytes: 400 },
  { entries: 2, textBytes: 200 },
  { entries: 1, textBytes: 400 },
  { entries: 1, textBytes: 200 },
  { entries: 1, textBytes: 100 },
  { entries: 1, textBytes: 40, notices: 3 },
  { entries: 0, textBytes: 40, notices: 3 },
];
const SIGNIFICANT_DIGITS = 4;
const ELLIPSIS = '…';
const QUOTES_BYTES = 2;

const printedBytes = (value: unknown) => Buffer.byteLength(safeJson(JSON.stringify(value)));

/** A path keeps its end, which has the file's name. Any other text keeps its start. */
function shortened(text: string, mostBytes: number, keepsEnd: boolean): string {
  if (text.length <= mostBytes && printedBytes(text) <= mostBytes) return text;
  const room = mostBytes - printedBytes(ELLIPSIS);
  const kept = (characters: string[]) =>
    firstThatFit(characters, room, (one) => printedBytes(one) - QUOTES_BYTES);
  return keepsEnd
    ? ELLIPSIS +
        kept(Array.from(text.slice(-mostBytes)).reverse())
          .reverse()
          .join('')
    : kept(Array.from(text.slice(0, mostBytes))).join('') + ELLIPSIS;
}

/** Digits before the point all stay, as in a Unix time. */
function rounded(number: number): number {
  return Math.abs(number) >= 10 ** SIGNIFICANT_DIGITS
    ? Math.round(number)
    : Number(number.toPrecision(SIGNIFICANT_DIGITS));
}

function withShortValues<Document>(document: Document, textBytes: number): Document {
  const json = JSON.stringify(document, (key, value: unknown) => {
    if (typeof value === 'string') return shortened(value, textBytes, key === 'file');
    return typeof value === 'number' ? rounded(value) : value;
  });
  return JSON.parse(json) as Document;
}

/** As much of `brief` as fits, with no list longer than `top` makes it in the whole JSON. Minor notices are only counted. */
export function fitted<Brief extends object>(brief: Brief, top = Infinity): Bounded<Brief> {
  const within = ({ entries, textBytes, notices = Infinity }: (typeof LIMITS)[number]) => {
    const cut = cutTo(brief, (key, list) => {
      const room = roomUnder(Math.min(top, entries), key, list);
      if (key !== 'notices') return Math.min(room, entries);
      const warnings = (list as Notice[]).filter(({ minor }) => !minor);
      return Math.min(room, notices, warnings.length);
    });
    return withShortValues(cut, textBytes);
  };
  return within(LIMITS.find((limits) => printedBytes(within(limits)) < MOST_BRIEF_BYTES) ?? LIMITS.at(-1)!);
}

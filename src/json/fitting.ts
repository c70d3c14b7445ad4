// Fits a brief answer into its size: fewer entries in each list first, and then shorter texts.
import { safeJson } from '../base/unsafe-text';
import type { Notice } from '../profile/model';
import { type Bounded, bounded } from './bounded';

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

const printedBytes = (value: unknown) => Buffer.byteLength(safeJson(JSON.stringify(value)));

/** A path keeps its end, which has the file's name. Any other text keeps its start. */
function shortened(text: string, mostBytes: number, keepsEnd: boolean): string {
  if (text.length <= mostBytes && printedBytes(text) <= mostBytes) return text;
  const characters = Array.from(keepsEnd ? text.slice(-mostBytes) : text.slice(0, mostBytes));
  const marked = () => (keepsEnd ? ELLIPSIS + characters.join('') : characters.join('') + ELLIPSIS);
  while (printedBytes(marked()) > mostBytes) characters.splice(keepsEnd ? 0 : -1, 1);
  return marked();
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

/** Every code that could change the conclusion gets its message, even if the other lists are shorter. */
function noticesToKeep(notices: readonly Notice[], entries: number): number {
  const major = notices.filter(({ minor }) => !minor);
  return Math.max(new Set(major.map(({ code }) => code)).size, Math.min(major.length, entries));
}

/** As much of `brief` as fits, with at most `top` entries in any list. */
export function fitted<Brief extends object>(
  brief: Brief & { notices?: readonly Notice[] },
  top = Infinity,
): Bounded<Brief> {
  const within = ({ entries, textBytes, notices = Infinity }: (typeof LIMITS)[number]) => {
    const mostNotices = Math.min(top, notices, noticesToKeep(brief.notices ?? [], entries));
    return withShortValues(bounded<Brief>(brief, Math.min(top, entries), mostNotices), textBytes);
  };
  return within(LIMITS.find((limits) => printedBytes(within(limits)) < MOST_BRIEF_BYTES) ?? LIMITS.at(-1)!);
}

// Text from a profile reaches an agent only between tags that it cannot close.
import { firstThatFit } from '../base/cut-lists';
import { printable } from '../base/printable';

export const DATA_TAG = 'profile-data';

/** The bracket of anything that could pass for one of the tags. Letters beyond ASCII can look like any others. */
const FORGED_TAG = /[<＜﹤](?=[^a-z\d<]*profile[^a-z\d]*data|(?: *\/ *)?[^<> ]*[^ -~])/gi;
const CUT = '[…]';
const INLINE_BYTES = 400;

/** The bytes that text takes in a message, with the escapes of JSON. */
export const bytesOf = (text: string) => Buffer.byteLength(JSON.stringify(text)) - 2;

/** One line with no control character and no tag. A long one loses its middle, since a location ends in its line. */
export function dataLine(text: string, mostBytes: number): { text: string; isCut: boolean } {
  const safe = (part: string) => printable(part).replace(FORGED_TAG, '\\x3c');
  const whole = text.length <= mostBytes ? safe(text) : undefined;
  if (whole !== undefined && bytesOf(whole) <= mostBytes) return { text: whole, isCut: false };
  const half = Math.floor((mostBytes - bytesOf(CUT)) / 2);
  const head = firstThatFit(Array.from(safe(text.slice(0, mostBytes))), half, bytesOf);
  const tail = firstThatFit(Array.from(safe(text.slice(-mostBytes))).reverse(), half, bytesOf).reverse();
  return { text: head.join('') + CUT + tail.join(''), isCut: true };
}

/** Text from a profile, for use inside a sentence of ours. */
export function marked(text: string, mostBytes = INLINE_BYTES): string {
  return `<${DATA_TAG}>${dataLine(text, mostBytes).text}</${DATA_TAG}>`;
}

/** `lines` come from `dataLine`. */
export function markedBlock(lines: readonly string[]): string {
  return [`<${DATA_TAG}>`, ...lines, `</${DATA_TAG}>`].join('\n');
}

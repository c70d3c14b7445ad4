// Reads a written page as its viewer does.
import { gunzipSync } from 'node:zlib';
import { type FlatContents, restore } from '../../src/html/contents';
import { unpack } from '../../src/html/packing';

export function blockOf(html: string, name: string): Buffer {
  const pieces = html.matchAll(new RegExp(`data-block="${name}">([^<]*)`, 'g'));
  return gunzipSync(Buffer.from(Array.from(pieces, ([, base64]) => base64).join(''), 'base64'));
}

export const contentsOf = (html: string) => restore(unpack(blockOf(html, 'contents')) as FlatContents);

/** Each distinct word that starts with SECRET or SHOWN, in the page or in any of its packed blocks. */
export function plantedIn(html: string): string[] {
  const blocks = [...html.matchAll(/data-block="(\w+)"/g)].map(([, id]) => blockOf(html, id).toString());
  return [...new Set([html, ...blocks].join().match(/\b(?:SECRET|SHOWN)_\w+/g))].sort();
}

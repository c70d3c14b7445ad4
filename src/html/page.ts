/* eslint-disable @typescript-eslint/no-require-imports -- The viewer is large, and loads only to be written. */
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { ProfilerError } from '../base/errors';
import { printable } from '../base/printable';
import { beginStep } from '../base/progress';
import type { MetricName } from '../profile/memory';
import { type Contents, flatten, modelsOf } from './contents';
import { openingOf } from './opening';
import { pack } from './packing';
import { type PageText, withText } from './page-text';
import { partnersOf } from './partners';

/** A browser holds the data, and the JSON in it, as one string each, and no string can pass 512 MiB. */
const MOST_BYTES = 360 * 2 ** 20;
/** A browser does not pause while it parses one element, so a block is cut into pieces. Base64 needs a multiple of 4. */
const PIECE_LENGTH = 2 ** 19;
/** The default level takes twice as long, and saves a fiftieth. */
const GZIP_LEVEL = 4;
const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath fill='%23e8912d' d='M1 2h14v3H1zm0 4.5h9v3H1zM1 11h5v3H1z'/%3E%3C/svg%3E";

const hashOf = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function tooLarge(cause?: unknown): ProfilerError {
  return new ProfilerError(
    'ERR_PROFILER_TOO_LARGE',
    `The page would hold over ${MOST_BYTES / 2 ** 20} MiB of data, which a browser cannot read. Give fewer profiles, or a shorter range of time.`,
    { cause },
  );
}

/** Base64 has no character that means anything in HTML. */
function block(name: string, base64: string): string {
  let html = '';
  for (let at = 0; at < base64.length; at += PIECE_LENGTH)
    html += `<script type="application/gzip" data-block="${name}">${base64.slice(at, at + PIECE_LENGTH)}</script>\n`;
  return html;
}

function dataBlock(name: string, value: unknown): string {
  let pieces: Uint8Array[];
  try {
    pieces = pack(value);
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(error) : error;
  }
  if (pieces.reduce((size, piece) => size + piece.length, 0) > MOST_BYTES) throw tooLarge();
  return block(name, gzipSync(Buffer.concat(pieces), { level: GZIP_LEVEL }).toString('base64'));
}

function titleOf({ data }: Contents): string {
  const name = data.streams.at(0)?.main?.replace(/^.*[\\/]/s, '');
  const title = name ? `Profile of ${printable(name.slice(0, 200))}` : 'Profile';
  return title.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * The viewer comes before the profile, so that the first screen shows while the rest is still being read. The page
 * opens on `metric`.
 */
export function pageOf(given: Contents, text: PageText, metric?: MetricName): Uint8Array[] {
  beginStep('reading the sources');
  const contents = withText(given, text);
  const opening = openingOf(contents, metric);
  beginStep('writing the page');
  // This path also holds from the command's joined file in cli/.
  const { loader, viewer, viewerHash, worker, style, styleHash } =
    require('../html/assets') as typeof import('./assets');
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(loader)} ${viewerHash}`,
    `style-src ${styleHash}`,
    // No hash can name a worker. Trusted Types leave the page only the one address that it makes itself.
    'worker-src blob:',
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    'trusted-types viewer worker',
  ].join('; ');
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${titleOf(contents)}</title>
<link rel="icon" href="${ICON}">
<body>
<div id="app"><p class="fallback">This report needs JavaScript. If it does not appear, download the file and open it in a browser.</p></div>
`;
  return [
    head,
    dataBlock('opening', opening),
    block('style', style),
    block('viewer', viewer),
    block('worker', worker),
    `<script>${loader}</script>\n`,
    dataBlock(
      'contents',
      flatten(contents, given.comparison && partnersOf(given.comparison.runs, modelsOf(given))),
    ),
  ].map((part) => Buffer.from(part));
}

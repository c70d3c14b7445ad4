// Removes secrets from a script's name, or from a URL in a source map: credentials, the query, the fragment and the
// content of a `data:` URL. This applies with or without sources. The native engine has the same rule in C++, and
// test/wire/script-names.tsv holds the cases that both must pass.
import { unescape } from 'node:querystring';
import { crc32 } from './crc32';

const LONGEST_NAME_BYTES = 1024;
const LONGEST_PASSWORD = 256;

/** The extensions of files that are written in, or compiled to, JavaScript. */
export const SOURCE_CODE =
  /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|coffee|civet|res|elm|purs|clj[sc]|kt|scala|dart)$/i;
const OTHER_FILE = /\.(map|json|wasm|html|ejs)$/i;
/** What `savedName` makes of a `data:` URL. */
const DATA_CHECKSUM = /^data:#[\da-f]{8}$/;
/** Bundlers put a `data:` URL inside the name that they give its module. */
const INNER_DATA_URL = /data(:|%3a)((text|application)(\/|%2f)|[,;])/i;
/** These tools write a package's name and a path into a URL without escaping them. */
const BUNDLER_URL = /^(webpack|webpack-internal|turbopack):/;
/** A scheme needs two characters or more, because a single letter is a Windows drive. */
const URL_START = /^([a-z][a-z\d+.-]{1,30}:|\/\/)/i;
/** The hash that reports and exports append to tell scripts of the same name apart. */
const FINGERPRINT = /#[\da-f]{8}$/;

function checksum(text: string): string {
  return crc32(text).toString(16).padStart(8, '0');
}

/** The length of the `user:password@` that starts `rest`, which is what follows a URL's `//`. */
function credentialsLength(rest: string): number {
  const host = /^[^/?#]*/.exec(rest)![0];
  if (host.includes('@')) return host.lastIndexOf('@') === 0 ? 0 : host.lastIndexOf('@') + 1;
  // If the colon does not start a port number, it starts a password that holds an unescaped `/`, `?` or `#`.
  if (!host.includes(':') || host.startsWith('[') || /:\d*$/.test(host)) return 0;
  const at = rest.slice(0, host.length + LONGEST_PASSWORD).indexOf('@');
  if (at < 0 || rest[at - 1] === '/') return 0;
  const isInQuery = /\?[^]*=/.test(rest.slice(0, at));
  return isInQuery ? 0 : at + 1;
}

function withoutCredentials(name: string): string {
  let [kept, copied] = ['', 0];
  let slashes = name.indexOf('//', BUNDLER_URL.test(name) ? name.indexOf(':') + 2 : 0);
  for (; slashes >= 0; slashes = name.indexOf('//', Math.max(copied, slashes + 1))) {
    if (slashes > 0 && name[slashes - 1] !== ':') continue;
    kept += name.slice(copied, slashes + 2);
    copied = slashes + 2;
    for (let length; (length = credentialsLength(name.slice(copied)));) copied += length;
  }
  return kept + name.slice(copied);
}

/** A saved name without its mark: the final `?` that `savedName` adds where it has removed something. */
export function withoutMark(saved: string): string {
  return saved.endsWith('?') ? saved.slice(0, -1) : saved;
}

/** Where the query or the fragment starts, or the length of the name. */
function queryStart(name: string): number {
  const urlStart = URL_START.test(name) ? 0 : name.indexOf('://');
  const marks = [...Array.from(name.matchAll(/[?#]|%3f|%23/gi), ({ index }) => index), name.length];
  const followsExtension = marks.map((at, index) => {
    const before = name.slice(marks[index - 1] ?? 0, at);
    return SOURCE_CODE.test(before) || OTHER_FILE.test(before);
  });
  const lastExtension = followsExtension.lastIndexOf(true);

  const start = marks.slice(0, -1).find((at, index) => {
    const isInUrl = urlStart >= 0 && at >= urlStart;
    if (isInUrl && (name[at] === '?' || (name[at] === '#' && !BUNDLER_URL.test(name)))) return true;
    // A file's path may hold `?` and `#` too. There a query must look like `?key=`, or show two of the weaker signs
    // below.
    const part = name.slice(at, marks[index + 1]);
    const hasValue = part.includes('=');
    if (hasValue && !/^(#|%23)/.test(part)) return true;
    const signs = [followsExtension[index], index >= lastExtension, hasValue];
    return signs.filter(Boolean).length >= 2;
  });
  return start ?? withoutMark(name).length;
}

export function isDataUrl(name: string): boolean {
  return /^data:/i.test(name);
}

/** The text that a `data:` URL holds. */
export function decodeDataUrl(url: string): string {
  const comma = url.indexOf(',');
  const data = url.includes('%') ? unescape(url.slice(comma + 1)) : url.slice(comma + 1);
  return /;base64$/i.test(url.slice(0, comma)) ? Buffer.from(data, 'base64').toString() : data;
}

/**
 * Removes credentials, the query and the fragment, and ends the name with `?` if it had any. A `data:` URL and a
 * name that is too long become checksums.
 */
export function savedName(name: string, longestBytes = LONGEST_NAME_BYTES): string {
  if (DATA_CHECKSUM.test(name)) return name;
  if (isDataUrl(name)) return `data:#${checksum(name)}`;
  const open = withoutCredentials(name);
  const kept = open.slice(0, queryStart(open));
  if (INNER_DATA_URL.test(kept)) return `data:#${checksum(name)}`;
  const mark = kept.length < name.length ? '?' : '';
  return (Buffer.byteLength(kept) > longestBytes ? `[long name ${checksum(kept)}]` : kept) + mark;
}

/** `savedName` without its final `?`, for a path or URL that will be opened, or that others are relative to. */
export function savedLocation(url: string): string {
  return withoutMark(savedName(url));
}

/**
 * `savedName` for a name that people will read, so without the final `?`. A fingerprint at the end is kept, because
 * the name may come from one of our exports.
 */
export function shownName(name: string): string {
  if (isDataUrl(name)) return savedName(name).replace('data:', '[data URL]');
  const fingerprint = FINGERPRINT.exec(name)?.[0] ?? '';
  const saved = savedName(name.slice(0, name.length - fingerprint.length));
  if (isDataUrl(saved)) return shownName(saved);
  return saved.endsWith('?') ? withoutMark(saved) : saved + fingerprint;
}

/** Applies `shownName` to each URL in a function's name, a title or a message. */
export function withoutSecrets(label: string): string {
  if (!/\/\/|\?\w+=|data:/i.test(label)) return label;
  // A `data:` URL may hold spaces, so it is taken to reach to the end of the label.
  return label.replace(/\bdata:[a-z]+\/[^]*|[^\s()]+/gi, (word) =>
    /:\/\/|\?\w+=|^data:[a-z]+\//i.test(word) ? shownName(word) : word,
  );
}

// Recognizes other tools' formats by their content, and converts them into streams of our own format.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { ExchangeFormat } from '../../profile/model';
import { CHUNK_HEADER_BYTES, STREAM_ID_BYTES } from '../../wire/chunk';
import type { ChunkedFile } from '../read/chunks';
import { tooLarge } from '../refusals';
import { checkLimit, malformed } from './checks';
import { importCpuProfile } from './cpuprofile';
import { cannotBeFolded, importFolded } from './folded';
import { importPprof } from './pprof';
import { mayBePprof } from './pprof-outline';
import { importSpeedscope } from './speedscope';

type Imported = [ExchangeFormat, Uint8Array[] | undefined];

const HEAD_BYTES = 4096;
const LARGEST_MIB = { json: 256, folded: 256, pprof: 64 } as const;
// eslint-disable-next-line no-control-regex -- Text has none of these, and pprof is full of them.
const BINARY = /[\0-\x08\x0e-\x19]/;
const PROFILE_KEY =
  /"(?:callFrame|functionName|timeDeltas|hitCount)"|speedscope\.app|"shared"\s*:\s*\{\s*"frames"/;

/** Comments, or the fence of a Markdown code block, that may come before pasted JSON. */
const PREAMBLE = /^(?:\s+|\/\*[^]*?\*\/|(?:\/\/|#|```).*)*/;

function withoutWrapping(text: string): string {
  const json = text.slice(PREAMBLE.exec(text.slice(0, HEAD_BYTES))![0].length).trim();
  return json.endsWith('```') ? json.slice(0, -3) : json;
}

/** docs/exchange.md promises these encodings: UTF-8, UTF-16 with a byte order mark, and otherwise Latin-1. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  // Invalid UTF-8 would decode to replacement characters, and different names could then become the same.
  if (encoding === 'utf-8' && mark !== 'efbb' && !isUtf8(bytes)) return bytes.toString('latin1');
  return new TextDecoder(encoding).decode(bytes);
}

/**
 * The only syntax that a file with these first bytes can have, if any. Throws if `size` is over the limit for that
 * syntax.
 */
export function sniff(start: Buffer, size: number, input: string): keyof typeof LARGEST_MIB | undefined {
  const head = start.subarray(0, HEAD_BYTES);
  const text = decode(head);
  let syntax: keyof typeof LARGEST_MIB | undefined;
  if (BINARY.test(text)) syntax = mayBePprof(head) ? 'pprof' : undefined;
  else if (/^\{\s*["}]/.test(withoutWrapping(text))) syntax = 'json';
  else syntax = cannotBeFolded(text, input) ? undefined : 'folded';
  if (syntax && size > LARGEST_MIB[syntax] * 2 ** 20) {
    throw tooLarge(
      input,
      `it is over ${LARGEST_MIB[syntax]} MiB, the limit for a file that is imported as ${syntax}`,
    );
  }
  return syntax;
}

/** Checks the limits before parsing, because running out of memory inside JSON.parse ends the process. */
function checkJsonSize(text: string, input: string): void {
  let [depth, containers, values] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    switch (text[at]) {
      case '"':
        for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
        break;
      case '{':
      case '[':
        checkLimit(input, 'levels of JSON nesting', ++depth);
        checkLimit(input, 'JSON objects and arrays', ++containers);
        break;
      case '}':
      case ']':
        depth--;
        break;
      case ',':
        values++;
    }
  }
  checkLimit(input, 'JSON values', values);
}

const has = <Key extends string>(value: unknown, key: Key): value is Record<Key, unknown> =>
  typeof value === 'object' && value !== null && key in value;

function importJson(text: string, input: string): Imported | undefined {
  checkJsonSize(text, input);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    if (!PROFILE_KEY.test(text)) return undefined;
    throw malformed(
      input,
      'JSON',
      text.endsWith('}') ? (error as Error).message : 'it is cut off, or other text follows it',
    );
  }
  if (has(json, 'profiles') && has(json, 'shared')) return ['speedscope', importSpeedscope(json, input)];
  // The inspector's answer to Profiler.stop is often saved whole.
  const profile = has(json, 'profile') ? json.profile : json;
  const isV8 = (has(profile, 'nodes') || has(profile, 'head')) && PROFILE_KEY.test(text);
  return isV8 ? ['cpuprofile', importCpuProfile(profile, input)] : undefined;
}

function convert(bytes: Buffer, input: string): Imported | undefined {
  switch (sniff(bytes, bytes.length, input)) {
    case 'pprof':
      return ['pprof', importPprof(bytes, input)];
    case 'json':
      return importJson(withoutWrapping(decode(bytes)), input);
    case 'folded':
      return ['folded', importFolded(decode(bytes), input)];
    default:
      return undefined;
  }
}

/** Undefined if the bytes are in no known format. */
export function importFile(bytes: Buffer, input: string): ChunkedFile | undefined {
  const [importedFrom, chunks] = convert(bytes, input) ?? [];
  if (!chunks) return undefined;
  // Ids come from the content, so that a file given twice, or beside its saved copy, counts once.
  const content = createHash('sha256').update(bytes);
  const streams = chunks.map((chunk, index) => ({
    id: content.copy().update(String(index)).digest().toString('hex', 0, STREAM_ID_BYTES),
    payloads: [Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).subarray(CHUNK_HEADER_BYTES)],
  }));
  return { input, streams, tornBytes: 0, importedFrom };
}

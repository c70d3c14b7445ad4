// Recognizes other tools' formats by their content, and converts them into streams of our own format.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { CHUNK_HEADER_BYTES, STREAM_ID_BYTES } from '../../wire/chunk';
import type { ChunkedFile } from '../read/chunks';
import { RECORD_LESS, tooLarge } from '../refusals';
import { cannotBeFolded, importFolded, SPLIT_FOLDED } from './folded';
import { beginsLikeJson, type Imported, importJson } from './json';
import { LocalSources } from './local-sources';
import { importPprof } from './pprof';
import { mayBePprof } from './pprof-outline';
import { refuseKnownKinds } from './unsupported';

const HEAD_BYTES = 4096;
const LARGEST_MIB = { json: 256, folded: 256, pprof: 64 } as const;
// eslint-disable-next-line no-control-regex -- Text has none of these, and pprof is full of them.
const BINARY = /[\0-\x08\x0e-\x19]/;

/** docs/reference/exchange.md promises these encodings: UTF-8, UTF-16 with a byte order mark, and otherwise Latin-1. */
function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  // Invalid UTF-8 would decode to replacement characters, and different names could then become the same.
  if (encoding === 'utf-8' && mark !== 'efbb' && !isUtf8(bytes)) return bytes.toString('latin1');
  return new TextDecoder(encoding).decode(bytes);
}

/**
 * The only syntax that a file with these first bytes can have, if any. Throws if `size` is over the limit for that
 * syntax, or if the file is of a kind that is known and not read.
 */
export function sniff(start: Buffer, size: number, input: string): keyof typeof LARGEST_MIB | undefined {
  const head = start.subarray(0, HEAD_BYTES);
  const text = decode(head);
  refuseKnownKinds(head, text, input);
  let syntax: keyof typeof LARGEST_MIB | undefined;
  if (BINARY.test(text)) syntax = mayBePprof(head) ? 'pprof' : undefined;
  else if (beginsLikeJson(text)) syntax = 'json';
  else syntax = cannotBeFolded(text, input) ? undefined : 'folded';
  if (syntax && size > LARGEST_MIB[syntax] * 2 ** 20) {
    throw tooLarge(
      input,
      `it is over ${LARGEST_MIB[syntax]} MiB, the limit for a file that is imported as ${syntax}`,
      syntax === 'folded' ? SPLIT_FOLDED : RECORD_LESS,
    );
  }
  return syntax;
}

function convert(bytes: Buffer, input: string, sources?: LocalSources): Imported | undefined {
  switch (sniff(bytes, bytes.length, input)) {
    case 'pprof':
      return ['pprof', importPprof(bytes, input)];
    case 'json':
      return importJson(decode(bytes), input, sources);
    case 'folded':
      return ['folded', importFolded(decode(bytes), input)];
    default:
      return undefined;
  }
}

/** Undefined if the bytes are in no known format. */
export function importFile(bytes: Buffer, input: string, writtenAt?: number): ChunkedFile | undefined {
  const sources = writtenAt === undefined ? undefined : new LocalSources(writtenAt);
  const [importedFrom, chunks] = convert(bytes, input, sources) ?? [];
  if (!chunks) return undefined;
  // Ids come from the content, so that a file given twice, or beside its saved copy, counts once.
  const content = createHash('sha256').update(bytes);
  const streams = chunks.map((chunk, index) => ({
    id: content.copy().update(String(index)).digest().toString('hex', 0, STREAM_ID_BYTES),
    payloads: [Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).subarray(CHUNK_HEADER_BYTES)],
  }));
  return { input, streams, tornBytes: 0, importedFrom };
}

// What goes over a listener's socket. docs/internals/attach.md describes it.
import type { Clock } from '../profile/model';
import { CHUNK_HEADER_BYTES, CHUNK_MAGIC, readChunkHeader, readChunkPayload } from '../wire/chunk';

export const PROTOCOL_VERSION = 1;

const LONGEST_LINE = 128;
/** A chunk may hold a whole script, which takes at most two bytes for each character of V8's longest string. */
const LARGEST_PAYLOAD = 2 ** 30 + 2 ** 20;

export interface CaptureRequest {
  readonly rate: number;
  readonly clock: Clock;
  readonly sources: boolean;
  /** Lower-case hexadecimal digits and dashes. */
  readonly run: string;
  /** The mean bytes between sampled allocations. Without it, none are sampled. */
  readonly memoryGap?: number;
}

export type Reply = { chunk: Buffer } | { version: number; status: string } | { isGarbled: true };

export function requestLine(
  { rate, clock, sources, run, memoryGap }: CaptureRequest,
  millis: number,
): string {
  const numbers = [PROTOCOL_VERSION, Math.round(1000 * rate), Math.max(1, Math.round(millis))];
  return `profiler ${numbers.join(' ')} ${clock} ${Number(sources)} ${run}${memoryGap ? ` ${memoryGap}` : ''}\n`;
}

/** Cuts a listener's bytes into status lines and whole, checked chunks. Nothing follows a garbled reply. */
export class ReplyReader {
  #pieces: Buffer[] = [];
  #size = 0;
  /** How many bytes the next reply needs at least. Pieces are joined only then, so a large chunk is copied once. */
  #needed = 1;

  *take(piece: Buffer): Generator<Reply> {
    if (this.#needed === Infinity) return;
    this.#pieces.push(piece);
    this.#size += piece.length;
    if (this.#size < this.#needed) return;
    let bytes = Buffer.concat(this.#pieces);
    for (;;) {
      const { size, reply } = firstReplyIn(bytes);
      if (reply) yield reply;
      if (size > bytes.length) {
        [this.#pieces, this.#size, this.#needed] = [[bytes], bytes.length, size];
        return;
      }
      bytes = bytes.subarray(size);
    }
  }
}

const GARBLED = { size: Infinity, reply: { isGarbled: true } } as const;

/** The first reply and its size. If the reply is incomplete, `size` is how many bytes are needed to go on. */
function firstReplyIn(bytes: Buffer): { size: number; reply?: Reply } {
  if (bytes[0] !== CHUNK_MAGIC[0]) {
    const end = bytes.subarray(0, LONGEST_LINE).indexOf('\n');
    if (end < 0) return bytes.length < LONGEST_LINE ? { size: bytes.length + 1 } : GARBLED;
    const [, version, status] = /^profiler (\d+) ([ -~]+)$/.exec(bytes.toString('latin1', 0, end)) ?? [];
    return status ? { size: end + 1, reply: { version: Number(version), status } } : GARBLED;
  }
  if (bytes.length < CHUNK_HEADER_BYTES) return { size: CHUNK_HEADER_BYTES };
  const header = readChunkHeader(bytes, 0);
  if (!header || header.payloadEnd - header.payloadStart > LARGEST_PAYLOAD) return GARBLED;
  const size = header.payloadEnd;
  if (bytes.length < size) return { size };
  return readChunkPayload(bytes, header) ? { size, reply: { chunk: bytes.subarray(0, size) } } : GARBLED;
}

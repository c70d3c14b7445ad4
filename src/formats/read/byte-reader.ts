import { PACKED_TEXT, type RecordedPosition, TextEncoding } from '../../profile/records';
import { damaged, LIMITS, tooLarge } from '../refusals';
import { unpackText } from './packed-text';

/** Text still in its file's bytes, so that copies can be compared without decoding them. */
export interface EncodedText {
  readonly bytes: Buffer;
  readonly encoding: keyof typeof TextEncoding;
  /** Set if `bytes` is a zstd frame: the length of the bytes that it holds. */
  readonly unpackedLength?: number;
}

const ENCODINGS = Object.keys(TextEncoding) as (keyof typeof TextEncoding)[];
const LONGEST_NAME = 1024;
/** How many times its own size a packed text may hold. zstd itself allows 32,768. */
const LARGEST_RATIO = 2000;

export function unpackedBytes({ bytes, unpackedLength }: EncodedText, input: string): Buffer {
  return unpackedLength === undefined ? bytes : unpackText(bytes, unpackedLength, input);
}

export function decodeText(text: EncodedText, input: string): string {
  return unpackedBytes(text, input).toString(text.encoding);
}

/** Reads the values of docs/internals/format.md, and refuses any that is malformed. */
export class ByteReader {
  #at: number;

  /**
   * The reader takes offsets instead of a view of the bytes, since making a view for each of millions of records is
   * slow.
   */
  constructor(
    private readonly bytes: Buffer,
    readonly input: string,
    start = 0,
    private readonly end = bytes.length,
  ) {
    this.#at = start;
  }

  get remaining(): number {
    return this.end - this.#at;
  }

  /** A second reader of what remains. */
  fork(): ByteReader {
    return new ByteReader(this.bytes, this.input, this.#at, this.end);
  }

  /** A view of what remains. */
  view(): DataView {
    return new DataView(this.bytes.buffer, this.bytes.byteOffset + this.#at, this.remaining);
  }

  /** Moves past the next bytes, and returns a reader of them. */
  section(length: number): ByteReader {
    return new ByteReader(this.bytes, this.input, this.skip(length), this.#at);
  }

  uint(): number {
    const { bytes } = this;
    let at = this.#at;
    // Nearly every value fits in 28 bits, which integer arithmetic reads much faster.
    for (let small = 0, shift = 0; shift < 28 && at < this.end; shift += 7) {
      const byte = bytes[at++];
      small |= (byte & 127) << shift;
      if (byte < 128) {
        this.#at = at;
        return small;
      }
    }
    return this.#longUint();
  }

  #longUint(): number {
    const { bytes } = this;
    let value = 0;
    for (let scale = 1; scale < 2 ** 56; scale *= 128) {
      if (this.#at >= this.end) throw damaged(this.input, 'a record ends in the middle of a value');
      const byte = bytes[this.#at++];
      value += (byte & 127) * scale;
      if (value > Number.MAX_SAFE_INTEGER) break;
      if (byte < 128) return value;
    }
    throw damaged(this.input, 'a number is over 53 bits long');
  }

  int(): number {
    const value = this.uint();
    return value & 1 ? -(value + 1) / 2 : value / 2;
  }

  /** Reads an id, which must be 0 or one of the `defined` ids so far. `what` names its kind in the error. */
  optionalId(what: string, defined: number): number {
    const id = this.uint();
    if (id > defined) throw damaged(this.input, `a record refers to ${what} ${id}, which is not defined`);
    return id;
  }

  id(what: string, defined: number): number {
    const id = this.optionalId(what, defined);
    if (id === 0) throw damaged(this.input, `a record names no ${what} where it must`);
    return id;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.#at);
  }

  /** Returns where the skipped bytes start. */
  skip(length: number): number {
    if (length > this.remaining)
      throw damaged(this.input, 'a length runs past the end of its record or chunk');
    this.#at += length;
    return this.#at - length;
  }

  encodedText(): EncodedText {
    const head = this.uint();
    const body = this.section(Math.floor(head / 4));
    if (head % 4 !== PACKED_TEXT)
      return { encoding: this.#encodingOf(head), bytes: body.take(body.remaining) };
    const innerHead = body.uint();
    const encoding = this.#encodingOf(innerHead);
    const unpackedLength = Math.floor(innerHead / 4);
    if (unpackedLength > LARGEST_RATIO * body.remaining)
      throw damaged(this.input, `a packed text claims to hold over ${LARGEST_RATIO} times its size`);
    return { encoding, bytes: body.take(body.remaining), unpackedLength };
  }

  /** Also checks the length that the head of a text gives. */
  #encodingOf(head: number): EncodedText['encoding'] {
    const encoding = ENCODINGS.at(head % 4);
    const length = Math.floor(head / 4);
    if (!encoding || (encoding === 'utf16le' && length % 2 !== 0)) {
      throw damaged(this.input, 'a text has no valid encoding');
    }
    if (length > LIMITS.textBytes) {
      throw tooLarge(
        this.input,
        `one text in it is over ${LIMITS.textBytes / 2 ** 20} MiB`,
        'Record with PROFILER_SOURCES=0.',
      );
    }
    return encoding;
  }

  /** A text that may not be packed, such as a name. Nothing counts these against the limit on unpacked text. */
  text(): string {
    // A fast path for names, which are many and short. Making a view of each would cost more than decoding it.
    const start = this.#at;
    const head = this.uint();
    if (head < 4 * LONGEST_NAME && head % 4 <= TextEncoding.latin1)
      return head < 4 ? '' : this.bytes.toString(ENCODINGS[head % 4], this.skip(head >> 2), this.#at);
    if (head % 4 === PACKED_TEXT) throw damaged(this.input, 'a text is packed where none may be');
    this.#at = start;
    return decodeText(this.encodedText(), this.input);
  }

  position(): RecordedPosition | undefined {
    const value = this.uint();
    if (value === 0) return undefined;
    return value % 2 === 1 ? { offset: (value - 1) / 2 } : { line: value / 2, column: this.uint() };
  }
}

export interface RecordBody {
  readonly type: number;
  readonly body: ByteReader;
}

export function* recordsOf(payloads: readonly Buffer[], input: string): Generator<RecordBody> {
  for (const payload of payloads) {
    const reader = new ByteReader(payload, input);
    while (reader.remaining > 0) {
      const type = reader.uint();
      yield { type, body: reader.section(reader.uint()) };
    }
  }
}

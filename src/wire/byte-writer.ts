import { type RecordedPosition, TextEncoding } from '../profile/records';

const LONE_SURROGATE = /\p{Surrogate}/u;
const LONGEST_UINT_BYTES = 8;

/** Writes the values of docs/internals/format.md into a growing buffer. */
export class ByteWriter {
  #buffer = Buffer.alloc(256);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  uint(value: number): this {
    if (!Number.isSafeInteger(value) || value < 0) throw new RangeError(`${value} is not a uint.`);
    this.#reserve(LONGEST_UINT_BYTES);
    for (; value >= 128; value = Math.floor(value / 128)) this.#buffer[this.#length++] = (value % 128) + 128;
    this.#buffer[this.#length++] = value;
    return this;
  }

  int(value: number): this {
    return this.uint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  text(value: string): this {
    // UTF-8 cannot hold half a surrogate pair, and a script can.
    const encoding = LONE_SURROGATE.test(value) ? 'utf16le' : 'utf8';
    const bytes = Buffer.from(value, encoding);
    return this.uint(4 * bytes.length + TextEncoding[encoding]).bytes(bytes);
  }

  position(value: RecordedPosition | undefined): this {
    if (!value) return this.uint(0);
    if ('offset' in value) return this.uint(2 * value.offset + 1);
    return value.line > 0 ? this.uint(2 * value.line).uint(value.column) : this.uint(0);
  }

  bytes(value: Uint8Array): this {
    this.#reserve(value.length);
    this.#buffer.set(value, this.#length);
    this.#length += value.length;
    return this;
  }

  record(type: number, body: Uint8Array): this {
    return this.uint(type).uint(body.length).bytes(body);
  }

  /** Empties the writer. The result is valid until the next write. */
  take(): Uint8Array {
    const written = this.#buffer.subarray(0, this.#length);
    this.#length = 0;
    return written;
  }

  #reserve(bytes: number): void {
    if (this.#length + bytes <= this.#buffer.length) return;
    const grown = Buffer.alloc(Math.max(2 * this.#buffer.length, this.#length + bytes));
    this.#buffer.copy(grown, 0, 0, this.#length);
    this.#buffer = grown;
  }
}

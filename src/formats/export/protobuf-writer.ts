const VARINT = 0;
const WITH_LENGTH = 2;
/** A field's tag and a 64-bit number. Field numbers are below 16, so a tag is one byte. */
const LONGEST_FIELD_BYTES = 11;

type Integer = number | bigint;

/**
 * Writes protobuf fields straight into one buffer. Libraries first build an object for each message and then measure
 * it, which took more time than all the rest of pushing a file.
 */
export class ProtobufWriter {
  #bytes = Buffer.allocUnsafe(65_536);
  #length = 0;

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  /** A field of 0 is left out, as that is its default. */
  integer(field: number, value: Integer): void {
    if (!value) return;
    if (this.#length + LONGEST_FIELD_BYTES > this.#bytes.length) this.#grow(LONGEST_FIELD_BYTES);
    this.#bytes[this.#length++] = 8 * field + VARINT;
    this.#varint(value);
  }

  /** A packed repeated field. */
  integers(field: number, values: readonly Integer[]): void {
    if (values.length === 0) return;
    const start = this.begin(field, LONGEST_FIELD_BYTES * values.length);
    for (let index = 0; index < values.length; index++) this.#varint(values[index]);
    this.end(start);
  }

  text(field: number, value: string): void {
    // A UTF-16 unit takes at most 3 bytes of UTF-8.
    const start = this.begin(field, 3 * value.length);
    this.#length += this.#bytes.write(value, start);
    this.end(start);
  }

  /** Begins a nested message, with room for `bytes`. Returns what `end` needs. */
  begin(field: number, bytes = 0): number {
    if (this.#length + 2 + bytes > this.#bytes.length) this.#grow(2 + bytes);
    this.#bytes[this.#length] = 8 * field + WITH_LENGTH;
    // One byte is kept for the length, which is enough for most messages.
    return (this.#length += 2);
  }

  end(start: number): void {
    const size = this.#length - start;
    if (size < 128) return void (this.#bytes[start - 1] = size);
    const moreBytes = Math.floor((31 - Math.clz32(size)) / 7);
    if (this.#length + moreBytes > this.#bytes.length) this.#grow(moreBytes);
    this.#bytes.copyWithin(start + moreBytes, start, this.#length);
    this.#length = start - 1;
    this.#varint(size);
    this.#length += size;
  }

  #varint(value: Integer): void {
    if (typeof value !== 'number' || value < 0 || value > 0x7fffffff) return this.#longVarint(value);
    const bytes = this.#bytes;
    let at = this.#length;
    for (; value >= 128; value >>= 7) bytes[at++] = value | 128;
    bytes[at] = value;
    this.#length = at + 1;
  }

  #longVarint(value: Integer): void {
    let rest = BigInt.asUintN(64, typeof value === 'number' ? BigInt(Math.trunc(value)) : value);
    for (; rest >= 128n; rest >>= 7n) this.#bytes[this.#length++] = Number(rest & 127n) | 128;
    this.#bytes[this.#length++] = Number(rest);
  }

  #grow(moreBytes: number): void {
    const grown = Buffer.allocUnsafe(2 * this.#length + moreBytes + LONGEST_FIELD_BYTES);
    this.#bytes.copy(grown, 0, 0, this.#length);
    this.#bytes = grown;
  }
}

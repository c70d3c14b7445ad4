// Plain data with typed columns, as bytes that deflate well and read fast. Node packs and the page unpacks.

const COLUMNS = { Uint8Array, Int8Array, Uint16Array, Int16Array, Int32Array, Uint32Array, Float64Array };
type ColumnType = keyof typeof COLUMNS;
type Column = InstanceType<(typeof COLUMNS)[ColumnType]>;

/**
 * How a column is stored. 'raw' is its bytes as they are. The others are variable-length integers, in which a small
 * number takes a byte or two: 'values' stores each number, and 'steps' its difference from the one before.
 */
type Coding = 'raw' | 'values' | 'steps';
/** Stands in the JSON for what JSON cannot hold. */
type Tagged =
  | ['column', type: ColumnType, coding: Coding, length: number, start: number]
  | ['number', string]
  | ['set', unknown[]]
  | ['map', [unknown, unknown][]];

const TAG = '\0';
const LENGTH_BYTES = 4;

/** Maps 0, -1, 1, -2 … to 0, 1, 2, 3 …, so that small negative numbers are short too. */
const zigzag = (value: number) => ((value << 1) ^ (value >> 31)) >>> 0;

const MOST_BYTES_A_NUMBER = 5;

/** In bytes, each of which holds 7 bits. */
const codedSize = (value: number) => ((38 - Math.clz32(zigzag(value) | 1)) / 7) | 0;

/** The coding in which the numbers take the fewest bytes. */
function codingOf(numbers: Float64Array): Coding {
  let [asValues, asSteps] = [0, 0];
  for (let row = 0, last = 0; row < numbers.length; last = numbers[row++]) {
    const value = numbers[row];
    const step = value - last;
    if (!Number.isSafeInteger(value) || Object.is(value, -0)) return 'raw';
    asValues += value === (value | 0) ? codedSize(value) : Infinity;
    asSteps += step === (step | 0) ? codedSize(step) : Infinity;
  }
  if (asSteps < asValues) return 'steps';
  return asValues < Infinity ? 'values' : 'raw';
}

function encode(column: Column): [Coding, Uint8Array] {
  const raw = new Uint8Array(column.buffer, column.byteOffset, column.byteLength);
  if (column.BYTES_PER_ELEMENT === 1) return ['raw', raw];
  // V8 compiles a loop well only if it meets one type of array.
  const numbers = column instanceof Float64Array ? column : new Float64Array(column);
  const coding = codingOf(numbers);
  if (coding === 'raw') return [coding, raw];
  const bytes = new Uint8Array(MOST_BYTES_A_NUMBER * numbers.length);
  let at = 0;
  for (let row = 0, last = 0; row < numbers.length; row++) {
    let bits = zigzag(numbers[row] - last);
    if (coding === 'steps') last = numbers[row];
    for (; bits > 127; bits >>>= 7) bytes[at++] = bits | 128;
    bytes[at++] = bits;
  }
  return [coding, bytes.slice(0, at)];
}

function decode(column: Column, coding: Coding, bytes: Uint8Array): Column {
  if (coding === 'raw') {
    new Uint8Array(column.buffer).set(bytes.subarray(0, column.byteLength));
    return column;
  }
  const inSteps = coding === 'steps';
  for (let row = 0, at = 0, value = 0; row < column.length; row++) {
    let bits = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) bits |= ((byte = bytes[at++]) & 127) << shift;
    column[row] = value = (inSteps ? value : 0) + ((bits >>> 1) ^ -(bits & 1));
  }
  return column;
}

/** The length of the JSON, the JSON, and then the columns. JSON escapes lone surrogates, so they survive UTF-8. */
export function pack(root: unknown): Uint8Array[] {
  const columns: Uint8Array[] = [];
  let size = 0;
  const tagged = (value: unknown): Tagged | undefined => {
    if (typeof value === 'number') return Number.isFinite(value) ? undefined : ['number', String(value)];
    if (value instanceof Set) return ['set', [...value]];
    if (value instanceof Map) return ['map', [...value]];
    if (!ArrayBuffer.isView(value)) return undefined;
    const column = value as Column;
    const [coding, bytes] = encode(column);
    const start = size;
    columns.push(bytes);
    size += bytes.length;
    return ['column', column[Symbol.toStringTag], coding, column.length, start];
  };
  const json = new TextEncoder().encode(
    JSON.stringify(root, (_, value: unknown) => {
      const tag = tagged(value);
      return tag ? { [TAG]: tag } : value;
    }),
  );
  return [new Uint8Array(Uint32Array.of(json.length).buffer), json, ...columns];
}

export function unpack(bytes: Uint8Array): unknown {
  const jsonEnd = LENGTH_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const json = new TextDecoder().decode(bytes.subarray(LENGTH_BYTES, jsonEnd));
  return JSON.parse(json, (_, value: unknown) => {
    const tag = typeof value === 'object' ? (value as { [TAG]?: Tagged } | null)?.[TAG] : undefined;
    if (!tag) return value;
    if (tag[0] === 'number') return Number(tag[1]);
    if (tag[0] === 'set') return new Set(tag[1]);
    if (tag[0] === 'map') return new Map(tag[1]);
    const [, type, coding, length, start] = tag;
    return decode(new COLUMNS[type](length), coding, bytes.subarray(jsonEnd + start));
  });
}

// Checks the protobuf framing of a pprof file without building anything. This runs before the decoder, which makes an
// object of every message and has no limits.
import { checkLimit } from './checks';

const VARINT = 0;
const DELIMITED = 2;
const LONGEST_VARINT = 10;
/** Leaves room for fields that later versions add. */
const LAST_FIELD = 31;
const SAMPLE_TYPE = 1;
const LAST_MESSAGE_FIELD = 5;
const STRING_TABLE = 6;
/** A trace of Perfetto's is a list of packets with the same field number as sample types, of which pprof has few. */
const MOST_SAMPLE_TYPES = 64;

/** Calls `visit` with each length-delimited field, and says how the bytes ended. */
function walk(
  bytes: Buffer,
  from: number,
  to: number,
  visit: (field: number, from: number, to: number) => void,
) {
  let at = from;
  const varint = (): number => {
    for (let value = 0, index = 0; index < LONGEST_VARINT; index++) {
      const byte = at++ < to ? bytes[at - 1] : 0;
      value += (byte & 127) * 128 ** index;
      if (byte < 128) return value;
    }
    return NaN;
  };
  while (at < to) {
    const tag = varint();
    const value = varint();
    const [field, type] = [Math.floor(tag / 8), tag % 8];
    if (at > to) return 'cut';
    if (!(field >= 1 && field <= LAST_FIELD && value >= 0) || (type !== VARINT && type !== DELIMITED))
      return 'invalid';
    if (type === VARINT) continue;
    if (at + value > to) return 'cut';
    visit(field, at, (at += value));
  }
  return 'whole';
}

export function mayBePprof(head: Buffer): boolean {
  return walk(head, 0, head.length, () => undefined) !== 'invalid';
}

/**
 * Says whether the bytes are a whole pprof file, a broken one, a Perfetto trace or something else. Throws if they hold more messages
 * than would fit in memory.
 */
export function outlinePprof(bytes: Buffer, input: string): 'whole' | 'broken' | 'perfetto' | 'foreign' {
  const seen = new Set<number>();
  let [messages, types] = [0, 0];
  const count = () => checkLimit(input, 'pprof messages', ++messages);
  let isWhole = true;
  const ending = walk(bytes, 0, bytes.length, (field, from, to) => {
    seen.add(field);
    if (field === SAMPLE_TYPE && to > from && ++types > MOST_SAMPLE_TYPES) return;
    count();
    if (field <= LAST_MESSAGE_FIELD && walk(bytes, from, to, count) !== 'whole') isWhole = false;
  });
  if (types > MOST_SAMPLE_TYPES) return seen.size === 1 ? 'perfetto' : 'foreign';
  if (!seen.has(SAMPLE_TYPE)) return 'foreign';
  return isWhole && ending === 'whole' && seen.has(STRING_TABLE) ? 'whole' : 'broken';
}

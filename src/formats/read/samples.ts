// Decodes a stream's samples records into the columns of the model.
import { advanceTo } from '../../base/progress';
import { NONE, type SampleTable } from '../../profile/model';
import {
  BUSY_KINDS,
  SampleHead,
  SampleKind,
  Sign,
  SIGN_UNIT,
  ThreadState,
  Tier,
} from '../../profile/records';
import { checkCount, damaged, LIMITS, tooNew } from '../refusals';
import type { ByteReader } from './byte-reader';
import type { Columns, SampleStore } from './sample-store';

export interface SampleBatch {
  readonly body: ByteReader;
  /** How many stacks and label sets were defined when the batch was written. */
  readonly stacks: number;
  readonly labelSets: number;
  /** The body of the signs record that followed it. */
  signs?: ByteReader;
}

const FIRST_UNKNOWN_HEAD = 2 * SampleHead.hasLabels;
const FIRST_UNKNOWN_SIGN = SIGN_UNIT * (Sign.discardedOften + 1);
/** A sample has a head, a step in time and a stack. */
const FEWEST_NUMBERS = 3;
/** A plain sample has up to five numbers, each of up to four bytes. */
const LONGEST_PLAIN_BYTES = 20;
/** V8 optimizes a function that is called often better than one long loop. */
const ROWS_AT_A_TIME = 2048;
const LARGEST_SMALL_WEIGHT = 2 ** 16 - 1;
const LARGEST_CONTEXT = 2 ** 32 - 1;

/** The addon has the same limit, for the absences that only it can see. */
const SHORTEST_ABSENCE_MICROS = 250_000;

const kindOf = (head: number): number => head & 15;
const stateOf = (head: number): number => (head >> 4) & 7;

const isKnown = (head: number): boolean =>
  head < FIRST_UNKNOWN_HEAD && kindOf(head) <= SampleKind.absent && stateOf(head) <= ThreadState.unknown;

/** By head: 1 for a valid sample of one instant, which `decodePlain` can read. */
const IS_PLAIN = new Uint8Array(FIRST_UNKNOWN_HEAD).map((_, head) =>
  Number(isKnown(head) && !(head & SampleHead.hasWeight)),
);

function readHead(body: ByteReader): number {
  const head = body.uint();
  if (!isKnown(head)) throw tooNew(body.input, `it holds a sample of an unknown sort (${head})`);
  return head;
}

function countSamples(body: ByteReader): number {
  let count = 0;
  for (; body.remaining > 0; count++) {
    const head = readHead(body);
    const ids = (head & SampleHead.hasContext ? 1 : 0) + (head & SampleHead.hasLabels ? 1 : 0);
    const fields = 2 + (head & SampleHead.hasWeight ? 2 : 0) + ids;
    for (let field = 0; field < fields; field++) body.uint();
  }
  return count;
}

/** At least as many numbers as remain in a body. Each ends at a byte whose high bit is clear. */
function countNumbers(body: ByteReader): number {
  const words = body.view();
  let count = words.byteLength % 4;
  for (let at = 0, last = words.byteLength - 4; at <= last; at += 4)
    count += Math.imul((~words.getInt32(at, true) >> 7) & 0x01010101, 0x01010101) >> 24;
  return count;
}

/**
 * How many rows to allocate. Capacity that is never written costs no memory, so an upper bound will do. A slower and
 * closer bound is worked out only if the one before it is over the limit.
 */
function rowCapacity(batches: readonly SampleBatch[], input: string): number {
  for (const numbersIn of [(body: ByteReader) => body.remaining, countNumbers]) {
    const most = batches.reduce((sum, { body }) => sum + Math.ceil(numbersIn(body) / FEWEST_NUMBERS), 0);
    if (most <= LIMITS.samples) return most;
  }
  let count = 0;
  for (const { body } of batches) checkCount(input, 'samples', (count += countSamples(body.fork())));
  return count;
}

/** How far decoding has come. */
interface DecodeCursor {
  readonly firstRow: number;
  row: number;
  timeMicros: number;
  instants: number;
  /** The flags of `SampleHead` that any sample has had. */
  flags: number;
}

/**
 * Whether a thread was kept from running for one long stretch. Its stack then tells only where it happened to be
 * stopped. A row that has the time of the row before it shares its span with that row, and so is no single stretch.
 */
function isAbsence({ state, spanMicros, timeMicros }: Columns, row: number, firstRow: number): boolean {
  return (
    state[row] === ThreadState.waitingForCpu &&
    spanMicros[row] >= SHORTEST_ABSENCE_MICROS &&
    (row === firstRow || timeMicros[row] !== timeMicros[row - 1])
  );
}

/** Decodes any sample, and refuses one that is not valid. */
function decodeOne({ body, stacks, labelSets }: SampleBatch, table: Columns, cursor: DecodeCursor): void {
  const { hasWeight, hasContext, newTurn, hasLabels } = SampleHead;
  const { kind, stack } = table;
  const row = cursor.row++;
  const head = readHead(body);
  cursor.flags |= head;
  kind[row] = kindOf(head);
  table.state[row] = stateOf(head);
  table.timeMicros[row] = cursor.timeMicros += body.int();
  const stackId = body.optionalId('stack', stacks);
  stack[row] = kindOf(head) < BUSY_KINDS ? stackId - 1 : NONE;
  const weight = head & hasWeight ? body.uint() : 1;
  if (weight > LARGEST_SMALL_WEIGHT && table.weight instanceof Uint16Array) {
    const small = table.weight.subarray(0, row);
    (table.weight = new Float64Array(kind.length)).set(small);
  }
  cursor.instants += table.weight[row] = weight;
  if (head & hasWeight) {
    table.spanMicros[row] = body.uint();
    if (isAbsence(table, row, cursor.firstRow)) [kind[row], stack[row]] = [SampleKind.absent, NONE];
  }
  if (head & hasContext) {
    const id = body.uint();
    if (id > LARGEST_CONTEXT) throw damaged(body.input, 'a context id is over 32 bits long');
    table.context[row] = id;
  }
  if (head & newTurn) (table.newTurn ??= new Uint8Array(kind.length))[row] = 1;
  if (head & hasLabels)
    (table.labelSet ??= new Uint32Array(kind.length))[row] = body.optionalId('label set', labelSets);
}

// These read a variable-length number from a word of four bytes without a branch. The lengths of stack ids are
// random, so the processor would often mispredict one.

/** The bit that marks the number's last byte, or 0 if it is longer than the word. */
const endBitOf = (word: number): number => ~word & 0x80808080 & -(~word & 0x80808080);
const lengthUpTo = (endBit: number): number => (32 - Math.clz32(endBit)) >> 3;

function valueUpTo(word: number, endBit: number): number {
  const bits = word & ((endBit - 1) | 0);
  return (bits & 0x7f) | ((bits >> 1) & 0x3f80) | ((bits >> 2) & 0x1fc000) | ((bits >> 3) & 0xfe00000);
}

/**
 * The fast path. Decodes up to `ROWS_AT_A_TIME` samples from `words`, a view of all the batch's bytes. It stops before
 * one that has a weight, a long number or a fault, and leaves that to `decodeOne`.
 */
function decodePlain(batch: SampleBatch, words: DataView, table: Columns, cursor: DecodeCursor): void {
  const { body, stacks, labelSets } = batch;
  const { timeMicros, stack, kind, state, weight, context, newTurn, labelSet } = table;
  const lacking = (newTurn ? 0 : SampleHead.newTurn) | (labelSet ? 0 : SampleHead.hasLabels);
  const [start, lastStart] = [words.byteLength - body.remaining, words.byteLength - LONGEST_PLAIN_BYTES];
  let { row, timeMicros: time, flags } = cursor;
  let at = start;
  for (const endRow = row + ROWS_AT_A_TIME; row < endRow && at <= lastStart; row++) {
    // A head has one byte or two.
    let word = words.getInt32(at, true);
    let head = word & 0x7f;
    let next = at + 1;
    if (word & 0x80) {
      head |= (word >> 1) & 0x7f80;
      next++;
    }
    if (head >= IS_PLAIN.length || IS_PLAIN[head] === 0 || head & lacking) break;

    word = words.getInt32(next, true);
    let endBit = endBitOf(word);
    if (endBit === 0) break;
    const step = valueUpTo(word, endBit);
    // At the default rate nearly every step has two bytes. A branch for those lets the processor run ahead.
    if (endBit === 0x8000) next += 2;
    else next += lengthUpTo(endBit);

    endBit = endBitOf((word = words.getInt32(next, true)));
    const stackId = valueUpTo(word, endBit);
    if (endBit === 0 || stackId > stacks) break;
    next += lengthUpTo(endBit);

    if (head & SampleHead.hasContext) {
      if ((endBit = endBitOf((word = words.getInt32(next, true)))) === 0) break;
      context[row] = valueUpTo(word, endBit);
      next += lengthUpTo(endBit);
    }
    if (head & SampleHead.hasLabels) {
      endBit = endBitOf((word = words.getInt32(next, true)));
      if (endBit === 0 || valueUpTo(word, endBit) > labelSets) break;
      labelSet![row] = valueUpTo(word, endBit);
      next += lengthUpTo(endBit);
    }
    if (newTurn) newTurn[row] = head & SampleHead.newTurn ? 1 : 0;
    kind[row] = kindOf(head);
    state[row] = stateOf(head);
    timeMicros[row] = time += (step >> 1) ^ -(step & 1);
    stack[row] = kindOf(head) < BUSY_KINDS ? stackId - 1 : NONE;
    weight[row] = 1;
    flags |= head;
    at = next;
  }
  body.skip(at - start);
  cursor.instants += row - cursor.row;
  cursor.row = row;
  cursor.timeMicros = time;
  cursor.flags = flags;
}

/** For the rows from `first` up to `end`. A tier or a sign of a later release reads as none. */
function decodeSigns(body: ByteReader, table: Columns, first: number, end: number): void {
  const tiers = (table.tier ??= new Uint8Array(table.kind.length));
  const signs = (table.sign ??= new Uint8Array(table.kind.length));
  for (let row = first; row < end && body.remaining > 0; row++) {
    const value = body.uint();
    const tier = value & (SIGN_UNIT - 1);
    if (tier <= Tier.turbofan) tiers[row] = tier;
    if (value >= SIGN_UNIT && value < FIRST_UNKNOWN_SIGN) signs[row] = value / SIGN_UNIT;
  }
}

/** The `stack` column holds the stream's own ids minus one, and `labelSet` its own ids. The merger renumbers both. */
export function decodeSamples(
  batches: readonly SampleBatch[],
  input: string,
  store: SampleStore,
): SampleTable {
  const { block, firstRow } = store.roomFor(rowCapacity(batches, input));
  const cursor = { firstRow, row: firstRow, timeMicros: 0, instants: 0, flags: 0 };
  batches.forEach((batch, index) => {
    const [first, words] = [cursor.row, batch.body.view()];
    while (batch.body.remaining > 0) {
      decodePlain(batch, words, block, cursor);
      if (batch.body.remaining > 0) decodeOne(batch, block, cursor);
    }
    if (batch.signs) decodeSigns(batch.signs, block, first, cursor.row);
    advanceTo((index + 1) / batches.length);
  });
  checkCount(input, 'instants', cursor.instants);
  return store.take(cursor.row, [
    ...(cursor.flags & SampleHead.newTurn ? [] : ['newTurn']),
    ...(cursor.flags & SampleHead.hasLabels ? [] : ['labelSet']),
    ...(batches.some(({ signs }) => signs) ? [] : ['tier', 'sign']),
  ]);
}

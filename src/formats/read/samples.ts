// Decodes a stream's samples records into the columns of the model.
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

export interface SampleBatch {
  readonly body: ByteReader;
  /** How many stacks and label sets were defined when the batch was written. */
  readonly stacks: number;
  readonly labelSets: number;
  /** The body of the signs record that followed it. */
  signs?: ByteReader;
}

const FIRST_UNKNOWN_HEAD = 2 * SampleHead.hasLabels;
const SHORTEST_SAMPLE_BYTES = 3;
/**
 * Up to this many rows, samples are decoded into reused columns and then copied out at their exact size. Spare
 * capacity in a small column would cost memory, because it shares its pages with other data.
 */
const COPIED_UP_TO = 250_000;
const ROWS_AT_A_TIME = 2048;
const LARGEST_CONTEXT = 2 ** 32 - 1;

/** The addon has the same limit, for the absences that only it can see. */
const SHORTEST_ABSENCE_MICROS = 250_000;

const kindOf = (head: number): number => head & 15;
const stateOf = (head: number): number => (head >> 4) & 7;

function readHead(body: ByteReader): number {
  const head = body.uint();
  if (head >= FIRST_UNKNOWN_HEAD || kindOf(head) > SampleKind.absent || stateOf(head) > ThreadState.unknown) {
    throw tooNew(body.input, `it holds a sample of an unknown sort (${head})`);
  }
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

/**
 * How many rows to allocate. Capacity that is never written costs no memory, so an upper bound will do. The samples
 * are counted only if that bound is over the limit.
 */
function rowCapacity(batches: readonly SampleBatch[], input: string): number {
  const most = batches.reduce((sum, { body }) => sum + Math.ceil(body.remaining / SHORTEST_SAMPLE_BYTES), 0);
  if (most <= LIMITS.samples) return most;
  let count = 0;
  for (const { body } of batches) checkCount(input, 'samples', (count += countSamples(body.fork())));
  return count;
}

/** The optional columns are made when a sample first needs them. */
type Columns = { -readonly [Name in keyof SampleTable]: SampleTable[Name] };

/** How far decoding has come. */
interface DecodeCursor {
  rows: number;
  timeMicros: number;
  instants: number;
}

/**
 * Whether a thread was kept from running for one long stretch. Its stack then tells only where it happened to be
 * stopped. A row that has the time of the row before it shares its span with that row, and so is no single stretch.
 */
function isAbsence({ state, spanMicros, timeMicros }: Columns, row: number): boolean {
  return (
    state[row] === ThreadState.waitingForCpu &&
    spanMicros[row] >= SHORTEST_ABSENCE_MICROS &&
    timeMicros[row] !== timeMicros[row - 1]
  );
}

/** Decodes up to `ROWS_AT_A_TIME` samples. V8 optimizes a function that is called often better than one long loop. */
function decodeSome({ body, stacks, labelSets }: SampleBatch, table: Columns, cursor: DecodeCursor): void {
  const { timeMicros, stack, kind, state, weight, spanMicros, context } = table;
  const { hasWeight, hasContext, newTurn, hasLabels } = SampleHead;
  let { rows: row, timeMicros: time, instants } = cursor;
  for (const end = row + ROWS_AT_A_TIME; row < end && body.remaining > 0; row++) {
    const head = readHead(body);
    kind[row] = kindOf(head);
    state[row] = stateOf(head);
    timeMicros[row] = time += body.int();
    const stackId = body.optionalId('stack', stacks);
    stack[row] = kindOf(head) < BUSY_KINDS ? stackId - 1 : NONE;
    instants += weight[row] = head & hasWeight ? body.uint() : 1;
    if (head & hasWeight) {
      spanMicros[row] = body.uint();
      if (isAbsence(table, row)) [kind[row], stack[row]] = [SampleKind.absent, NONE];
    }
    if (head & hasContext) {
      const id = body.uint();
      if (id > LARGEST_CONTEXT) throw damaged(body.input, 'a context id is over 32 bits long');
      context[row] = id;
    }
    if (head & newTurn) (table.newTurn ??= new Uint8Array(kind.length))[row] = 1;
    if (head & hasLabels)
      (table.labelSet ??= new Uint32Array(kind.length))[row] = body.optionalId('label set', labelSets);
  }
  Object.assign(cursor, { rows: row, timeMicros: time, instants });
}

/** For the rows from `first` up to `end`. A tier or a sign of a later release reads as none. */
function decodeSigns(body: ByteReader, table: Columns, first: number, end: number): void {
  const tiers = (table.tier ??= new Uint8Array(table.kind.length));
  const signs = (table.sign ??= new Uint8Array(table.kind.length));
  for (let row = first; row < end && body.remaining > 0; row++) {
    const value = body.uint();
    const tier = value % SIGN_UNIT;
    const sign = (value - tier) / SIGN_UNIT;
    if (tier <= Tier.turbofan) tiers[row] = tier;
    if (sign <= Sign.discardedOften) signs[row] = sign;
  }
}

function columnsOf(rows: number): Columns {
  return {
    timeMicros: new Float64Array(rows),
    stack: new Int32Array(rows),
    kind: new Uint8Array(rows),
    state: new Uint8Array(rows),
    weight: new Float64Array(rows),
    spanMicros: new Float64Array(rows),
    context: new Uint32Array(rows),
    newTurn: undefined,
    labelSet: undefined,
    tier: undefined,
    sign: undefined,
  };
}

let scratch: Columns | undefined;

function emptyScratch(rows: number): Columns {
  if (!scratch || scratch.kind.length < rows) scratch = columnsOf(rows);
  scratch.spanMicros.fill(0, 0, rows);
  scratch.context.fill(0, 0, rows);
  return { ...scratch };
}

/** The `stack` column holds the stream's own ids minus one, and `labelSet` its own ids. The merger renumbers both. */
export function decodeSamples(batches: readonly SampleBatch[], input: string): SampleTable {
  const capacity = rowCapacity(batches, input);
  const isSmall = capacity <= COPIED_UP_TO;
  const table = isSmall ? emptyScratch(capacity) : columnsOf(capacity);
  const cursor = { rows: 0, timeMicros: 0, instants: 0 };
  for (const batch of batches) {
    const first = cursor.rows;
    while (batch.body.remaining > 0) decodeSome(batch, table, cursor);
    if (batch.signs) decodeSigns(batch.signs, table, first, cursor.rows);
  }
  checkCount(input, 'instants', cursor.instants);
  const columns = (Object.entries(table) as [string, Float64Array | undefined][]).flatMap(([name, column]) =>
    column ? [[name, isSmall ? column.slice(0, cursor.rows) : column.subarray(0, cursor.rows)]] : [],
  );
  return Object.fromEntries(columns) as SampleTable;
}

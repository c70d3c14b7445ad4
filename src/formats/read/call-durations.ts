// Adds up the durations records of one name into a single histogram. The records hold bins of various widths, which may
// overlap. The histogram's cells do not.
import { partitionPoint } from '../../base/search';
import { type Durations, EXACT_CALLS } from '../../profile/calls';
import { widthOfBin } from '../../wire/duration-bins';
import { checkCount, damaged } from '../refusals';
import type { ByteReader } from './byte-reader';
import type { DecodedName } from './call-decoder';

/** The calls are split into this many consecutive blocks, whose medians show how durations drift over a run. */
const BLOCKS = 10;
const FEWEST_CALLS_FOR_BLOCKS = 1000;
/**
 * The grid has 2 ** 7 cells for each doubling of the duration, and at least twice that many from the shortest to the
 * longest.
 */
const GRID_BITS = 7;
const INT32_LIMIT = 2 ** 31;

interface BatchTotals {
  readonly count: number;
  readonly total: number;
  readonly shortest: number;
  readonly longest: number;
  /** Where its pairs end in `bins`. They start where those of the batch before it end. */
  readonly end: number;
}

const widthOf = (key: number) => (key < INT32_LIMIT ? key & -key : widthOfBin(key));

/**
 * The bins of all of one name's records, as pairs of key and count. The array is reused, since a folder has millions
 * of bins.
 */
let bins = new Float64Array(0);

function readBatch(record: ByteReader, start: number): BatchTotals {
  const body = record.fork();
  const [total, shortest, longest] = [body.uint(), body.uint(), body.uint()];
  const pairs = bins;
  let [count, at] = [0, start];
  for (let key = 0; body.remaining > 0; at += 2) {
    const step = body.uint();
    const calls = body.uint();
    if (step === 0 || calls === 0 || (key += step) > Number.MAX_SAFE_INTEGER)
      throw damaged(body.input, 'a bin of durations is empty or out of order');
    const width = widthOf(key);
    if (key - width > 2 * longest || key + width <= 2 * shortest)
      throw damaged(body.input, 'a bin of durations lies outside their range');
    pairs[at] = key;
    count += pairs[at + 1] = calls;
  }
  if (count === 0 || shortest > longest) throw damaged(body.input, 'a record of durations holds none');
  return { count, total, shortest, longest, end: at };
}

function readBatches(records: readonly ByteReader[]): BatchTotals[] {
  const most = records.reduce((sum, { remaining }) => sum + remaining, 0);
  if (most > bins.length) bins = new Float64Array(most);
  let end = 0;
  return records.map((record) => {
    const batch = readBatch(record, end);
    end = batch.end;
    return batch;
  });
}

/** Cells that do not overlap, in rising order. In nanoseconds. */
interface Cells {
  readonly low: Float64Array;
  readonly width: Float64Array;
  cellOf(nanos: number): number;
}

/** A cell of 1 ns for each distinct duration. */
class ExactCells implements Cells {
  readonly low: Float64Array;
  readonly width: Float64Array;

  constructor(end: number) {
    const lows = new Float64Array(end / 2).map((_, bin) => (bins[2 * bin] - 1) / 2).sort();
    this.low = lows.filter((nanos, at) => at === 0 || nanos > lows[at - 1]);
    this.width = new Float64Array(this.low.length).fill(1);
  }

  cellOf(nanos: number): number {
    return partitionPoint(this.low.length - 1, (cell) => this.low[cell] < nanos);
  }
}

/** The logarithm to base 2, rounded down; 0 below 1. */
function doublingsIn(value: number): number {
  return value < INT32_LIMIT ? 31 - Math.clz32(value | 0 || 1) : 31 + doublingsIn(value / INT32_LIMIT);
}

/** Cells that grow wider with the duration, so that each has about the same relative precision. */
class LogGrid implements Cells {
  readonly low: Float64Array;
  readonly width: Float64Array;
  readonly #widestShift: number;
  readonly #first: number = 0;

  constructor(shortest: number, longest: number) {
    this.#widestShift = doublingsIn((longest - shortest) / (2 << GRID_BITS));
    this.#first = this.cellOf(shortest);
    this.low = new Float64Array(this.cellOf(longest) + 1);
    this.width = new Float64Array(this.low.length);
    let nanos = shortest - (shortest % 2 ** this.#shiftAt(shortest));
    for (let cell = 0; cell < this.low.length; cell++) {
      this.low[cell] = nanos;
      nanos += this.width[cell] = 2 ** this.#shiftAt(nanos);
    }
  }

  cellOf(nanos: number): number {
    const shift = this.#shiftAt(nanos);
    return (
      (shift << GRID_BITS) +
      (nanos < INT32_LIMIT ? nanos >> shift : Math.floor(nanos / 2 ** shift)) -
      this.#first
    );
  }

  #shiftAt(nanos: number): number {
    return Math.min(this.#widestShift, Math.max(0, doublingsIn(nanos) - GRID_BITS));
  }
}

function addBins(
  counts: Float64Array,
  start: number,
  end: number,
  cells: Cells,
  widest: number,
  input: string,
): void {
  const pairs = bins;
  for (let at = start; at < end; at += 2) {
    const width = widthOf(pairs[at]);
    const cell = cells.cellOf((pairs[at] - width) / 2);
    if (!(width <= widest && width <= cells.width[cell]))
      throw damaged(input, 'a bin of durations is too wide');
    counts[cell] += pairs[at + 1];
  }
}

function medianCell(counts: Float64Array): number {
  let left = counts.reduce((sum, calls) => sum + calls, 0) / 2;
  return counts.findIndex((calls) => calls > 0 && (left -= calls) <= 0);
}

/** Adds up a name's records. Past `exactCalls`, every bin is widened to one grid, so that none overlap. */
export function durationsOf(
  { text, open, batches: records }: DecodedName,
  input: string,
  exactCalls: number,
): Durations {
  const batches = readBatches(records);
  const count = batches.reduce((sum, batch) => sum + batch.count, 0);
  checkCount(input, 'timedCalls', count);
  const longest = batches.reduce((most, batch) => Math.max(most, batch.longest), 0);
  const shortest = batches.reduce((least, batch) => Math.min(least, batch.shortest), longest);
  const cells =
    count <= exactCalls ? new ExactCells(batches.at(-1)?.end ?? 0) : new LogGrid(shortest, longest);

  const hasBlocks =
    count >= FEWEST_CALLS_FOR_BLOCKS && batches.every((batch) => batch.count <= count / BLOCKS / 2);
  const blocks = Array.from({ length: hasBlocks ? BLOCKS : 1 }, () => new Float64Array(cells.low.length));
  let [before, start] = [0, 0];
  for (const batch of batches) {
    const block = blocks[Math.floor((blocks.length * (before + batch.count / 2)) / count)];
    before += batch.count;
    addBins(block, start, (start = batch.end), cells, count <= EXACT_CALLS ? 1 : Infinity, input);
  }
  const all = new Float64Array(cells.low.length);
  for (const block of blocks) for (let cell = 0; cell < all.length; cell++) all[cell] += block[cell];

  const low = (cell: number) => Math.max(cells.low[cell], shortest) / 1000;
  const high = (cell: number) => Math.min(cells.low[cell] + cells.width[cell] - 1, longest) / 1000;
  const used = all.map((_, cell) => cell).filter((cell) => all[cell] > 0);
  return {
    name: text,
    count,
    totalMicros: batches.reduce((sum, batch) => sum + batch.total, 0) / 1000,
    shortestMicros: shortest / 1000,
    longestMicros: longest / 1000,
    open,
    bins: { low: used.map(low), high: used.map(high), count: used.map((cell) => all[cell]) },
    blockMediansMicros: hasBlocks ? blocks.map(medianCell).map((cell) => (low(cell) + high(cell)) / 2) : [],
  };
}

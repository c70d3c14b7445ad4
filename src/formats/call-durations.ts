import { type Durations, EXACT_CALLS } from '../profile/calls';
import { widthOfBin, widthUpTo } from '../profile/duration-bins';
import type { ByteReader } from './byte-reader';
import type { DecodedName } from './call-decoder';
import { checkCount, damaged } from './refusals';

const BLOCKS = 10;
const FEWEST_CALLS_FOR_BLOCKS = 1000;
/** A cell of the grid is at most this part of the durations in it, and half this part of their whole range. */
const CELLS_PER_DOUBLING = 128;

interface Batch {
  readonly count: number;
  readonly total: number;
  readonly shortest: number;
  readonly longest: number;
  /** Its bins are from the last batch's end to here. */
  readonly end: number;
}

/** The bins of all a name's records, in nanoseconds. */
class Bins {
  readonly low: Float64Array;
  readonly width: Float64Array;
  readonly count: Float64Array;
  length = 0;

  constructor(records: readonly ByteReader[]) {
    const most = records.reduce((sum, { remaining }) => sum + Math.ceil(remaining / 2), 0);
    [this.low, this.width, this.count] = [most, most, most].map((room) => new Float64Array(room));
  }

  read(record: ByteReader): Batch {
    const body = record.fork();
    const [total, shortest, longest] = [body.uint(), body.uint(), body.uint()];
    let [count, at] = [0, this.length];
    for (let key = 0; body.remaining > 0; at++) {
      const step = body.uint();
      const calls = body.uint();
      if (step === 0 || calls === 0 || (key += step) > Number.MAX_SAFE_INTEGER)
        throw damaged(body.input, 'a bin of durations is empty or out of order');
      const width = (this.width[at] = key < 2 ** 31 ? key & -key : widthOfBin(key));
      const low = (this.low[at] = (key - width) / 2);
      if (low > longest || low + width <= shortest)
        throw damaged(body.input, 'a bin of durations lies outside their range');
      count += this.count[at] = calls;
    }
    if (count === 0 || shortest > longest) throw damaged(body.input, 'a record of durations holds none');
    return { count, total, shortest, longest, end: (this.length = at) };
  }
}

/** Cells that do not overlap, in rising order, and the one that each bin falls in. */
interface Cells {
  readonly ofBin: Int32Array;
  readonly low: Float64Array;
  readonly width: Float64Array;
}

function exactCells({ low, length }: Bins): Cells {
  const lows = low.slice(0, length).sort().filter((nanos, at, all) => at === 0 || nanos > all[at - 1]);
  const ofBin = new Int32Array(length);
  for (let bin = 0; bin < length; bin++) {
    let [from, to] = [0, lows.length - 1];
    while (from < to) {
      const middle = (from + to) >> 1;
      if (lows[middle] < low[bin]) from = middle + 1;
      else to = middle;
    }
    ofBin[bin] = from;
  }
  return { ofBin, low: lows, width: lows.map(() => 1) };
}

function gridCells(bins: Bins, shortest: number, longest: number): Cells {
  const widest = widthUpTo((longest - shortest) / (2 * CELLS_PER_DOUBLING));
  const widthAt = (nanos: number) => Math.min(widest, widthUpTo(nanos / CELLS_PER_DOUBLING));
  const doublingsIn = (width: number) => (width < 2 ** 31 ? 31 - Math.clz32(width) : Math.round(Math.log2(width)));
  const placeOf = (nanos: number, width: number) => CELLS_PER_DOUBLING * doublingsIn(width) + Math.floor(nanos / width);
  const first = placeOf(shortest, widthAt(shortest));
  const count = placeOf(longest, widthAt(longest)) - first + 1;
  const cells = { ofBin: new Int32Array(bins.length), low: new Float64Array(count), width: new Float64Array(count) };
  for (let bin = 0; bin < bins.length; bin++) {
    const nanos = bins.low[bin];
    const width = widthAt(nanos);
    const cell = (cells.ofBin[bin] = placeOf(nanos, width) - first);
    cells.width[cell] = width;
    cells.low[cell] = width * Math.floor(nanos / width);
  }
  return cells;
}

function medianCell(counts: Float64Array): number {
  let left = counts.reduce((sum, calls) => sum + calls, 0) / 2;
  return counts.findIndex((calls) => calls > 0 && (left -= calls) <= 0);
}

/** Adds up a name's records. Past `exactCalls`, every bin is widened to one grid, so that none overlap. */
export function durationsOf({ text, open, batches: records }: DecodedName, input: string, exactCalls: number): Durations {
  const bins = new Bins(records);
  const batches = records.map((record) => bins.read(record));
  const count = batches.reduce((sum, batch) => sum + batch.count, 0);
  checkCount(input, 'timedCalls', count);
  const longest = batches.reduce((most, batch) => Math.max(most, batch.longest), 0);
  const shortest = batches.reduce((least, batch) => Math.min(least, batch.shortest), longest);
  const cells = count <= exactCalls ? exactCells(bins) : gridCells(bins, shortest, longest);

  const hasBlocks =
    count >= FEWEST_CALLS_FOR_BLOCKS && batches.every((batch) => batch.count <= count / BLOCKS / 2);
  const all = new Float64Array(cells.low.length);
  const blocks = Array.from({ length: hasBlocks ? BLOCKS : 1 }, () => new Float64Array(all.length));
  let [before, bin] = [0, 0];
  for (const batch of batches) {
    const block = blocks[Math.floor((blocks.length * (before + batch.count / 2)) / count)];
    before += batch.count;
    for (; bin < batch.end; bin++) {
      const cell = cells.ofBin[bin];
      if (!(bins.width[bin] <= (count <= EXACT_CALLS ? 1 : cells.width[cell])))
        throw damaged(input, 'a bin of durations is too wide');
      block[cell] += bins.count[bin];
      all[cell] += bins.count[bin];
    }
  }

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

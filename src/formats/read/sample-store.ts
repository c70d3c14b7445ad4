// Gives streams the room for their samples.
import type { SampleTable } from '../../profile/model';

/** The optional columns are made when a sample first needs them. */
export type Columns = { -readonly [Name in keyof SampleTable]: SampleTable[Name] } & {
  weight: Uint16Array | Float64Array;
};

/** A block is freed only with the last of its streams, so it is not made larger than this for the sake of later ones. */
const MOST_SHARED_ROWS = 2 ** 20;

function columnsOf(rows: number): Columns {
  return {
    timeMicros: new Float64Array(rows),
    stack: new Int32Array(rows),
    kind: new Uint8Array(rows),
    state: new Uint8Array(rows),
    weight: new Uint16Array(rows),
    spanMicros: new Float64Array(rows),
    context: new Uint32Array(rows),
    newTurn: undefined,
    labelSet: undefined,
    tier: undefined,
    sign: undefined,
  };
}

/**
 * Lays the samples of many streams end to end in large blocks. They are then decoded in place, and the pages of a column
 * that stay zero, as most of `spanMicros` and `context` do, take no memory.
 */
export class SampleStore {
  #block = columnsOf(0);
  #usedRows = 0;

  /** A block that has at least this many unused rows, from `firstRow` on. */
  roomFor(rows: number): { block: Columns; firstRow: number } {
    const size = this.#block.kind.length;
    if (this.#usedRows + rows > size) {
      this.#block = columnsOf(Math.max(rows, Math.min(4 * size, MOST_SHARED_ROWS)));
      this.#usedRows = 0;
    }
    return { block: this.#block, firstRow: this.#usedRows };
  }

  /** The rows that have been written since `roomFor`, as a table that lacks the `unused` columns. */
  take(endRow: number, unused: readonly string[]): SampleTable {
    const table: Record<string, Float64Array> = {};
    for (const [name, column] of Object.entries(this.#block) as [string, Float64Array][])
      if (!unused.includes(name)) table[name] = column.subarray(this.#usedRows, endRow);
    this.#usedRows = endRow;
    return table as unknown as SampleTable;
  }
}

import { PairTable } from '../../base/pair-table';
import { toStarts } from '../../base/sums';
import type { SampleTable } from '../../profile/model';
import { SampleKind } from '../../profile/records';

/** A sample's kind and thread state are packed into one number, its `kindState`: kind × STATES + state. */
export const STATES = 8;
export const KIND_STATES = Object.keys(SampleKind).length * STATES;

const MOST_IN_A_CELL = 255;

/** One row for each distinct stack, kind and state. */
export interface TallyColumns {
  readonly stack: Int32Array;
  readonly kind: Uint8Array;
  readonly state: Uint8Array;
  readonly weight: Float64Array;
}

/**
 * Sums the weights of samples by stack, kind and state.
 *
 * Nearly every sample weighs 1. Those are counted in cells of one byte, so that the counts stay in the processor's
 * cache. Other weights, and what a cell cannot hold, are summed in a slower table.
 */
export class TallyRows {
  /** By `kindState`, for those that occur: a cell for each slot, which is stack + 1 so that NONE has one too. */
  readonly #cells = new Array<Uint8Array | undefined>(KIND_STATES).fill(undefined);
  /** The slower table: numbers each pair of slot and `kindState`. `#otherWeights` has their sums. */
  readonly #others = new PairTable();
  readonly #otherWeights: number[] = [];

  constructor(private readonly stackCount: number) {}

  /**
   * The fast path. Adds samples from `row` on, while they weigh 1, fit in a cell, and `isCounted` has a 1 for their
   * `kindState`. Returns the first row that it did not add.
   */
  addUsual({ stack, kind, state, weight }: SampleTable, row: number, isCounted: Uint8Array): number {
    const cellsOf = this.#cells;
    for (; row < stack.length; row++) {
      const kindState = STATES * kind[row] + state[row];
      const cells = cellsOf[kindState];
      if (cells === undefined || weight[row] !== 1 || isCounted[kindState] === 0) break;
      const slot = stack[row] + 1;
      if (cells[slot] === MOST_IN_A_CELL) break;
      cells[slot]++;
    }
    return row;
  }

  add(stack: number, kindState: number, weight: number): void {
    const slot = stack + 1;
    if (weight !== 1) return this.#addOther(slot, kindState, weight);
    const cells = (this.#cells[kindState] ??= new Uint8Array(this.stackCount + 1));
    if (cells[slot] === MOST_IN_A_CELL) {
      this.#addOther(slot, kindState, MOST_IN_A_CELL);
      cells[slot] = 0;
    }
    cells[slot]++;
  }

  #addOther(slot: number, kindState: number, weight: number): void {
    const row = this.#others.intern(slot, kindState);
    if (row === this.#otherWeights.length) this.#otherWeights.push(weight);
    else this.#otherWeights[row] += weight;
  }

  /** The sums in order of stack, so that later passes read their own tables in order. `round` is applied to each. */
  finish(round: (sum: number) => number): TallyColumns {
    const { firsts: slots, seconds: kindStates } = this.#others;
    const sums = this.#otherWeights;
    // A counting sort. This first has the number of each slot's rows, and then the place of its next row.
    const nextRow = new Int32Array(this.stackCount + 1);
    for (let other = 0; other < sums.length; other++) {
      const cells = this.#cells[kindStates[other]];
      nextRow[slots[other]]++;
      if (!cells) continue;
      sums[other] += cells[slots[other]];
      cells[slots[other]] = 0;
    }
    for (const cells of this.#cells) if (cells) countUsed(cells, nextRow);
    const rows = toStarts(nextRow);

    const [stack, weight] = [new Int32Array(rows), new Float64Array(rows)];
    const [kind, state] = [new Uint8Array(rows), new Uint8Array(rows)];
    const addRow = (slot: number, kindState: number, sum: number) => {
      const row = nextRow[slot]++;
      stack[row] = slot - 1;
      kind[row] = kindState / STATES;
      state[row] = kindState % STATES;
      weight[row] = round(sum);
    };
    sums.forEach((sum, other) => addRow(slots[other], kindStates[other], sum));
    this.#cells.forEach((cells, kindState) => {
      if (!cells) return;
      for (let slot = 0; slot < cells.length; slot++)
        if (cells[slot] > 0) addRow(slot, kindState, cells[slot]);
    });
    return { stack, kind, state, weight };
  }
}

function countUsed(cells: Uint8Array, counts: Int32Array): void {
  for (let slot = 0; slot < cells.length; slot++) if (cells[slot] > 0) counts[slot]++;
}

import { PairTable } from '../../base/pair-table';
import type { SampleTable } from '../../profile/model';

/** A sample's kind and thread state are packed into one number, its `kindState`: kind × STATES + state. */
export const STATES = 8;

/** A cell has 16 bits: a `kindState` in the low 7, and a count of samples in the high 9. */
const KIND_STATE_MASK = 127;
const ONE_SAMPLE = KIND_STATE_MASK + 1;
const FULL_CELL = 2 ** 16 - ONE_SAMPLE;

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
 * Nearly every sample is "usual": it weighs 1, and has the same kind and state as most samples of its stack. Those are
 * counted in one two-byte cell for each stack, so that the counts stay in the processor's cache. All other samples are
 * summed in a slower table.
 */
export class TallyRows {
  /** Indexed by slot, which is stack + 1 so that NONE has a cell too. */
  readonly #cells: Uint16Array;
  /** The slower table: numbers each pair of slot and `kindState`. `#otherWeights` has their sums. */
  readonly #others = new PairTable();
  readonly #otherWeights: number[] = [];

  constructor(stackCount: number) {
    this.#cells = new Uint16Array(stackCount + 1);
  }

  /**
   * The fast path. Adds samples from `row` on, while they are usual and `isCounted` has a 1 for their `kindState`.
   * Returns the first row that it did not add.
   */
  addUsual({ stack, kind, state, weight }: SampleTable, row: number, isCounted: Uint8Array): number {
    const cells = this.#cells;
    for (; row < stack.length; row++) {
      const kindState = STATES * kind[row] + state[row];
      const cell = cells[stack[row] + 1];
      if (
        weight[row] !== 1 ||
        isCounted[kindState] === 0 ||
        (cell & KIND_STATE_MASK) !== kindState ||
        cell >= FULL_CELL
      )
        break;
      cells[stack[row] + 1] = cell + ONE_SAMPLE;
    }
    return row;
  }

  add(stack: number, kindState: number, weight: number): void {
    const cell = this.#cells[stack + 1];
    if (weight === 1 && (cell & KIND_STATE_MASK) === kindState && cell < FULL_CELL)
      this.#cells[stack + 1] = cell + ONE_SAMPLE;
    else this.#addUnusual(stack + 1, kindState, weight);
  }

  #addUnusual(slot: number, kindState: number, weight: number): void {
    const cell = this.#cells[slot];
    // A cell with two samples or more keeps its `kindState`. With only one, that may not be the usual one, so the cell
    // is moved to the slower table and starts again. A full cell is moved too.
    if (weight !== 1 || (cell >= 2 * ONE_SAMPLE && cell < FULL_CELL))
      return this.#addOther(slot, kindState, weight);
    if (cell >= ONE_SAMPLE) this.#addOther(slot, cell & KIND_STATE_MASK, Math.floor(cell / ONE_SAMPLE));
    this.#cells[slot] = ONE_SAMPLE + kindState;
  }

  #addOther(slot: number, kindState: number, weight: number): void {
    const row = this.#others.intern(slot, kindState);
    if (row === this.#otherWeights.length) this.#otherWeights.push(weight);
    else this.#otherWeights[row] += weight;
  }

  /** The sums in order of stack, so that later passes read their own tables in order. `round` is applied to each. */
  finish(round: (sum: number) => number): TallyColumns {
    const cells = this.#cells;
    const { firsts: slots, seconds: kindStates } = this.#others;
    const sums = this.#otherWeights;
    /**
     * A linked list of each slot's rows in the slower table. `latest` is its head. Links are row + 1, and 0 ends it.
     */
    const latest = new Int32Array(cells.length);
    const earlier = new Int32Array(sums.length);
    for (let row = 0; row < sums.length; row++) {
      earlier[row] = latest[slots[row]];
      latest[slots[row]] = row + 1;
    }

    const room = sums.length + cells.length;
    const [stack, weight] = [new Int32Array(room), new Float64Array(room)];
    const [kind, state] = [new Uint8Array(room), new Uint8Array(room)];
    let rows = 0;
    const addRow = (slot: number, kindState: number, sum: number) => {
      stack[rows] = slot - 1;
      kind[rows] = kindState / STATES;
      state[rows] = kindState % STATES;
      weight[rows++] = round(sum);
    };
    for (let slot = 0; slot < cells.length; slot++) {
      const usual = cells[slot] & KIND_STATE_MASK;
      let count = Math.floor(cells[slot] / ONE_SAMPLE);
      for (let row = latest[slot] - 1; row >= 0; row = earlier[row] - 1) {
        if (kindStates[row] === usual) count += sums[row];
        else addRow(slot, kindStates[row], sums[row]);
      }
      if (count > 0) addRow(slot, usual, count);
    }
    return {
      stack: stack.slice(0, rows),
      kind: kind.slice(0, rows),
      state: state.slice(0, rows),
      weight: weight.slice(0, rows),
    };
  }
}

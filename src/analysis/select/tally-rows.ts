import { PairTable } from '../../base/pair-table';
import type { SampleTable } from '../../profile/model';

/** A sort is a kind and a state: kind × STATES + state. */
export const STATES = 8;

/** A cell is a sort, and above it a count. */
const SORT_MASK = 63;
const ONE = SORT_MASK + 1;
const FULL = 2 ** 16 - ONE;

export interface Rows {
  readonly stack: Int32Array;
  readonly kind: Uint8Array;
  readonly state: Uint8Array;
  readonly weight: Float64Array;
}

/**
 * Sums weights by stack and sort. Nearly every sample weighs 1 and is of its stack's usual sort, so those are
 * counted in two bytes a stack, which stay in the processor's cache.
 */
export class TallyRows {
  /** By stack + 1. */
  readonly #cells: Uint16Array;
  /** (stack + 1, sort) */
  readonly #others = new PairTable();
  readonly #otherWeights: number[] = [];

  constructor(stackCount: number) {
    this.#cells = new Uint16Array(stackCount + 1);
  }

  /** Adds samples from `row` on while they are usual, and of a sort that `counts`. Returns the first that is not. */
  addUsual({ stack, kind, state, weight }: SampleTable, row: number, counts: Uint8Array): number {
    const cells = this.#cells;
    for (; row < stack.length; row++) {
      const sort = STATES * kind[row] + state[row];
      const cell = cells[stack[row] + 1];
      if (weight[row] !== 1 || counts[sort] === 0 || (cell & SORT_MASK) !== sort || cell >= FULL) break;
      cells[stack[row] + 1] = cell + ONE;
    }
    return row;
  }

  add(stack: number, sort: number, weight: number): void {
    const cell = this.#cells[stack + 1];
    if (weight === 1 && (cell & SORT_MASK) === sort && cell < FULL) this.#cells[stack + 1] = cell + ONE;
    else this.#addUnusual(stack + 1, sort, weight);
  }

  #addUnusual(place: number, sort: number, weight: number): void {
    const cell = this.#cells[place];
    // A sort that was seen once may not be the usual one.
    if (weight !== 1 || (cell >= 2 * ONE && cell < FULL)) return this.#addOther(place, sort, weight);
    if (cell >= ONE) this.#addOther(place, cell & SORT_MASK, Math.floor(cell / ONE));
    this.#cells[place] = ONE + sort;
  }

  #addOther(place: number, sort: number, weight: number): void {
    const row = this.#others.intern(place, sort);
    if (row === this.#otherWeights.length) this.#otherWeights.push(weight);
    else this.#otherWeights[row] += weight;
  }

  /** In order of stack, as later passes then read their own tables in order. `round` is applied to each sum. */
  finish(round: (sum: number) => number): Rows {
    const cells = this.#cells;
    const { firsts: places, seconds: sorts } = this.#others;
    const sums = this.#otherWeights;
    /** By place: its latest other row + 1, from which `earlier` leads to the rest. */
    const latest = new Int32Array(cells.length);
    const earlier = new Int32Array(sums.length);
    for (let row = 0; row < sums.length; row++) {
      earlier[row] = latest[places[row]];
      latest[places[row]] = row + 1;
    }

    const room = sums.length + cells.length;
    const [stack, weight] = [new Int32Array(room), new Float64Array(room)];
    const [kind, state] = [new Uint8Array(room), new Uint8Array(room)];
    let rows = 0;
    const addRow = (place: number, sort: number, sum: number) => {
      stack[rows] = place - 1;
      kind[rows] = sort / STATES;
      state[rows] = sort % STATES;
      weight[rows++] = round(sum);
    };
    for (let place = 0; place < cells.length; place++) {
      const usual = cells[place] & SORT_MASK;
      let count = Math.floor(cells[place] / ONE);
      for (let row = latest[place] - 1; row >= 0; row = earlier[row] - 1) {
        if (sorts[row] === usual) count += sums[row];
        else addRow(place, sorts[row], sums[row]);
      }
      if (count > 0) addRow(place, usual, count);
    }
    return {
      stack: stack.slice(0, rows),
      kind: kind.slice(0, rows),
      state: state.slice(0, rows),
      weight: weight.slice(0, rows),
    };
  }
}

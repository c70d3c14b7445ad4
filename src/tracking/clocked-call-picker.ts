import { random as ownRandom } from './random';

/** This many first calls of a name are all clocked. After them, calls are picked at random. */
const ALL_CLOCKED_CALLS = 1000;

/**
 * Picks the calls of one name that are clocked, which means that their waits are recorded. A call's chance depends only
 * on how many calls came before it. One random number gives the gap to the next picked call, so the calls in the gap
 * need none.
 */
export class ClockedCallPicker {
  /** About how many calls to pick in a period, which is the time between two regular flushes. */
  wanted = 1;
  #certainLeft = ALL_CLOCKED_CALLS;
  /** The calls in this period, including those still to come in the current gap. */
  #inPeriod = 0;
  #inLastPeriod = 0;
  /** The calls left in the current gap. The last of them is picked, and has the weight `#weight`. */
  #leftInGap = 0;
  #weight = 0;

  constructor(private readonly random: () => number = ownRandom) {}

  /** The weight of the next call: 1 divided by its chance if it is picked, and 0 if it is not. */
  draw(): number {
    if (this.#leftInGap === 0) this.#drawGap();
    return --this.#leftInGap === 0 ? this.#weight : 0;
  }

  nextPeriod(): void {
    this.#inLastPeriod = this.#inPeriod - this.#leftInGap;
    this.#inPeriod = this.#leftInGap = 0;
  }

  /** Clocks every call again for a while, as at the start. */
  startOver(): void {
    this.#certainLeft = ALL_CLOCKED_CALLS;
    this.#inPeriod -= this.#leftInGap;
    this.#leftInGap = 0;
  }

  #drawGap(): void {
    const calls = Math.max(this.#inPeriod + 1, this.#inLastPeriod);
    if (this.#certainLeft > 0 || calls <= this.wanted) {
      this.#certainLeft = Math.max(this.#certainLeft - 1, 0);
      this.#leftInGap = this.#weight = 1;
    } else {
      const weight = calls / this.wanted;
      this.#leftInGap = (1 + Math.log(1 - this.random()) / Math.log1p(-1 / weight)) | 0;
      this.#weight = weight;
    }
    this.#inPeriod += this.#leftInGap;
  }
}

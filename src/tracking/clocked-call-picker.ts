import { random as ownRandom } from './random';

/** So many calls of a name are clocked before lots are drawn. */
const ALL_CLOCKED_CALLS = 1000;

/**
 * Draws the calls of one name that have their waits clocked. A call's chance depends only on how many came before
 * it. The gap to the next one is drawn at once, which spares the others a random number.
 */
export class ClockedCallPicker {
  /** About how many calls to draw in a period. */
  wanted = 1;
  #certainLeft = ALL_CLOCKED_CALLS;
  /** Counts the whole of the current gap. */
  #inPeriod = 0;
  #inLastPeriod = 0;
  /** The calls left in the gap, and the weight of the last of them. */
  #leftInGap = 0;
  #weight = 0;

  constructor(private readonly random: () => number = ownRandom) {}

  /** 1 over the call's chance if it is drawn, and 0 if not. */
  draw(): number {
    if (this.#leftInGap === 0) this.#drawGap();
    return --this.#leftInGap === 0 ? this.#weight : 0;
  }

  nextPeriod(): void {
    this.#inLastPeriod = this.#inPeriod - this.#leftInGap;
    this.#inPeriod = this.#leftInGap = 0;
  }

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

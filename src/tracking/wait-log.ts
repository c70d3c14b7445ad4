/** The most waits and resumptions, taken together, that one call may have. */
export const LONGEST_LOG = 20_000;

/** The waits of one clocked call, and the `await`s that it came back from. */
export class WaitLog {
  /** Pairs of start and end. */
  readonly times: number[] = [];
  /**
   * Triples: the number under which the engine saved the `await`'s stack, its first wait, and one past its last wait.
   */
  readonly resumptions: number[] = [];
  /** The thread's tick as each wait ended. */
  readonly #ticks: number[] = [];

  get isFull(): boolean {
    return this.#ticks.length + this.resumptions.length / 3 >= LONGEST_LOG;
  }

  addWait(start: number, end: number, tick: number): void {
    this.times.push(start, end);
    this.#ticks.push(tick);
  }

  hasWaitedSince(tick: number): boolean {
    return this.#ticks[this.#ticks.length - 1] > tick;
  }

  /** Charges the waits that ended after the tick `since` to the `await` that the engine knows as `number`. */
  addResumption(number: number, since: number): void {
    let first = this.#ticks.length;
    while (first > 0 && this.#ticks[first - 1] > since) first--;
    this.resumptions.push(number, first, this.#ticks.length);
  }
}

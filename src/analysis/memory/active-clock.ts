import { countUpTo } from '../../base/search';
import type { Lives } from './lives';

/** A pause in allocating counts for at most this long, or for this many of the usual pauses if that is more. */
const LONGEST_PAUSE = { ms: 2000, usual: 20 };

/**
 * Time that stands still while the thread allocates nothing. A leak stops when the load does, so the wait before or
 * after a load test must not look like a heap that has levelled off.
 */
export class ActiveClock {
  /** The active milliseconds of the whole recording. */
  readonly length: number;
  readonly #from: number;
  /** For each long pause: the time from which it no longer counts, its end, and the time left out before it. */
  readonly #pauses = { from: [] as number[], to: [] as number[], leftOutBefore: [] as number[] };

  constructor({ from, to, births }: Lives) {
    this.#from = from;
    const times = Float64Array.from([from, ...births, to]);
    const pauses = times.subarray(1).map((time, index) => time - times[index]);
    const longest = Math.max(LONGEST_PAUSE.ms, LONGEST_PAUSE.usual * pauses.toSorted()[pauses.length >> 1]);
    let leftOut = 0;
    pauses.forEach((pause, index) => {
      if (pause <= longest) return;
      this.#pauses.from.push(times[index] + longest);
      this.#pauses.to.push(times[index + 1]);
      this.#pauses.leftOutBefore.push(leftOut);
      leftOut += pause - longest;
    });
    this.length = to - from - leftOut;
  }

  /** The active milliseconds from the start to a Unix time. */
  at(time: number): number {
    const { from, to, leftOutBefore } = this.#pauses;
    const pause = countUpTo(from, time) - 1;
    const leftOut = pause < 0 ? 0 : leftOutBefore[pause] + Math.min(time, to[pause]) - from[pause];
    return time - this.#from - leftOut;
  }

  /** The first Unix time at which the clock reads `active`. */
  timeOf(active: number): number {
    const { from, to, leftOutBefore } = this.#pauses;
    const pause = from.findLastIndex((time) => this.at(time) < active);
    return this.#from + active + (pause < 0 ? 0 : leftOutBefore[pause] + to[pause] - from[pause]);
  }
}

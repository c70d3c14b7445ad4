// Works out what V8's samples stand for from the times at which they were taken.
import { span } from '../../base/numbers';
import { BUSY_KINDS, SampleKind } from '../../profile/records';
import type { SampleLeaf } from '../../wire/v8-stacks';
import type { ImportedStream } from './imported-stream';

/** A gap between samples of more than this many usual gaps is counted as time in which nothing was observed. */
const LONGEST_GAP = 5;

/** One thread's samples in order of time. A negative delta makes that differ from their order in the file. */
export class SampleTiming {
  /** The samples' indexes, by time. */
  readonly #order: number[];
  /** The time from each sample in that order to the next. */
  readonly #gaps: Float64Array;
  /** Infinity if the times are too coarse to give a usual gap. */
  readonly #longestGap: number;

  constructor(private readonly times: Float64Array) {
    const order = (this.#order = Array.from(times.keys()).sort((a, b) => times[a] - times[b]));
    this.#gaps = Float64Array.from(order.slice(1), (sample, rank) => times[sample] - times[order[rank]]);
    this.#longestGap = LONGEST_GAP * (this.#gaps.toSorted().at(this.#gaps.length >> 1) || Infinity);
  }

  /**
   * The mean gap after a busy sample, so that the busy samples add up to the time that the file gives them. V8 keeps
   * another pace while a thread is idle. Undefined if the times do not tell.
   */
  period(isBusy: (sample: number) => boolean): number | undefined {
    if (this.#longestGap === Infinity) return undefined;
    const meanOf = (gaps: Float64Array) => gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length;
    const busy = this.#gaps.filter((gap, rank) => gap <= this.#longestGap && isBusy(this.#order[rank]));
    return meanOf(busy) >= 1 ? meanOf(busy) : meanOf(this.#gaps.filter((gap) => gap <= this.#longestGap));
  }

  /**
   * Idle and unobserved time count by their length. A busy sample counts once, or with `byLength` also by the time
   * until the next one.
   */
  write(stream: ImportedStream, leaves: readonly SampleLeaf[], byLength: boolean): void {
    const { periodMicros } = stream;
    const origin = Math.min(0, this.times[this.#order[0]]);
    let unobservedMicros = 0;
    const periods = { busy: 0, idle: 0 };
    this.#order.forEach((sample, rank) => {
      const gap = this.#gaps.at(rank) ?? periodMicros;
      const isLong = gap > this.#longestGap;
      let weight = 1;
      const state = leaves[sample].kind < BUSY_KINDS ? 'busy' : 'idle';
      if ((byLength || state === 'idle') && !isLong && this.#longestGap < Infinity) {
        // The running total is rounded, so that short gaps still add up.
        const before = Math.round(periods[state]);
        weight = Math.round((periods[state] += gap / periodMicros)) - before;
      }
      stream.sample(leaves[sample], weight, this.times[sample] - origin);
      if (!isLong) return;
      unobservedMicros += gap;
      stream.sample({ kind: SampleKind.missed, stack: 0 }, Math.max(0, Math.round(gap / periodMicros) - 1));
    });
    if (unobservedMicros === 0) return;
    stream.writer.notice(
      0,
      `${span(unobservedMicros / 1000)} went unobserved, in gaps of over ${LONGEST_GAP} times the usual one between samples. ` +
        'Shares leave that time out.',
    );
  }
}

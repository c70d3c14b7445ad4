import { ProfilerError } from '../../base/errors';
import type { Notice, ProfileData, Stretch } from '../../profile/model';
import {
  ALL_TIME,
  checkOrder,
  hasRange,
  hull,
  resolveRange,
  stretchPhrase,
  type TimeRange,
} from '../../profile/stretch';
import { missingParts } from './missing-parts';
import type { Outline } from './rotated-file';

/** Keeps account of the time that the streams on offer cover, and tells which of them a range wants. */
export class Coverage {
  readonly #seen: Outline[] = [];
  /** Offsets mean nothing until the first start is known. */
  #range: Stretch | undefined;

  constructor(private readonly asked: TimeRange) {
    checkOrder(asked);
    if (typeof asked.from !== 'number' && typeof asked.to !== 'number')
      this.#range = resolveRange(asked, NaN);
  }

  /** Settles the range: no stream is to come but these. */
  expect(outlines: readonly Outline[]): Stretch {
    const origin = [...this.#seen, ...outlines].reduce(
      (first, one) => Math.min(first, one.startedAt),
      Infinity,
    );
    if (origin < Infinity) checkOrder(this.asked, origin);
    return (this.#range = resolveRange(this.asked, origin));
  }

  see(outline: Outline): void {
    this.#seen.push(outline);
  }

  /** The times of some imports, and the counts of calls, cannot be cut. A later step says so. */
  wants({ startedAt, endedAt, unknown, counting }: Outline): boolean {
    const { from, to } = this.#range ?? ALL_TIME;
    return (startedAt < to && endedAt > from) || counting === true || unknown?.includes('times') === true;
  }

  finish(streamsRead: number): Pick<ProfileData, 'range' | 'covers'> & { notices: Notice[] } {
    const range = this.#range ?? this.expect([]);
    const notices = missingParts(this.#seen, range);
    if (!hasRange(this.asked) || this.#seen.length === 0) return { notices };
    const covers = hull(this.#seen.map((one) => ({ from: one.startedAt, to: endOf(one) })));
    if (streamsRead > 0) return { range, covers, notices };
    const hasGap = range.from < covers.to && covers.from < range.to;
    throw new ProfilerError(
      'ERR_PROFILER_EMPTY_RANGE',
      `Nothing was recorded in the range asked for, ${stretchPhrase(range)}. ` +
        `The files cover ${stretchPhrase(covers)}${hasGap ? ', with a gap there' : ''}.`,
    );
  }
}

/** A part that was not read and has no end reaches at most to its cut. */
function endOf({ startedAt, endedAt, rotate = 0 }: Outline): number {
  return endedAt < Infinity ? endedAt : Math.max(startedAt, Math.min(Date.now(), startedAt + rotate));
}

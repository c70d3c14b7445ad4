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

/** Tracks the time that the given streams cover, and decides which of them `--from` and `--to` need. */
export class TimeCoverage {
  readonly #seen: Outline[] = [];
  /** The range in Unix time. A range given as offsets is undefined until the earliest start is known. */
  #range: Stretch | undefined;

  constructor(private readonly asked: TimeRange) {
    checkOrder(asked);
    if (typeof asked.from !== 'number' && typeof asked.to !== 'number')
      this.#range = resolveRange(asked, NaN);
  }

  /** Fixes the range. The caller promises that no streams remain to be seen other than these. */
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

  /**
   * Whether a stream overlaps the range. Imports without times and streams whose calls were counted cannot be cut, so
   * they are always read. Analysis then says so.
   */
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

/** The end of a stream. An unread part without an end record reaches at most to when it was due to rotate. */
function endOf({ startedAt, endedAt, rotate = 0 }: Outline): number {
  return endedAt < Infinity ? endedAt : Math.max(startedAt, Math.min(Date.now(), startedAt + rotate));
}

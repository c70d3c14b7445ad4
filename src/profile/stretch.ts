// Stretches of wall-clock time.
import { ProfilerError } from '../base/errors';
import type { ProfileData, Stream, Stretch } from './model';

export interface TimeRange {
  /** A date, or seconds since the first recording began. */
  readonly from?: number | Date;
  readonly to?: number | Date;
}

export const ALL_TIME: Stretch = { from: -Infinity, to: Infinity };

export function hasRange({ from, to }: TimeRange): boolean {
  return from !== undefined || to !== undefined;
}

/** The time that a stream covers, after any range of time has clipped it. */
export function stretchOf({ startedAt, durationMicros, clip }: Stream): Stretch {
  const from = startedAt + (clip?.fromMicros ?? 0) / 1000;
  return { from, to: from + durationMicros / 1000 };
}

/** From the first start to the last end. */
export function hull(stretches: readonly Stretch[]): Stretch {
  return {
    from: stretches.reduce((first, { from }) => Math.min(first, from), Infinity),
    to: stretches.reduce((last, { to }) => Math.max(last, to), -Infinity),
  };
}

/** The milliseconds that at least one of them covers. */
export function coveredMillis(stretches: readonly Stretch[]): number {
  let [sum, reached] = [0, -Infinity];
  for (const { from, to } of stretches.toSorted((a, b) => a.from - b.from)) {
    sum += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return sum;
}

export function overlaps(a: Stretch, b: Stretch): boolean {
  return a.from < b.to && b.from < a.to;
}

/** The time that the profile's files cover, including files that were not read. Offsets count from its start. */
export function coverageOf({ covers, streams }: ProfileData): Stretch {
  return covers ?? hull(streams.map(stretchOf));
}

/** A range in Unix milliseconds. Offsets count from `origin`. */
export function resolveRange({ from = -Infinity, to = Infinity }: TimeRange, origin: number): Stretch {
  const millis = (time: number | Date) => {
    if (typeof time !== 'number') return time.getTime();
    return Number.isFinite(time) ? origin + 1000 * time : time;
  };
  return { from: millis(from), to: millis(to) };
}

/** Throws unless the range ends after it starts. An offset and a date are compared only if `origin` is given. */
export function checkOrder({ from = 0, to = Infinity }: TimeRange, origin = NaN): void {
  const range = resolveRange({ from, to }, typeof from === typeof to ? 0 : origin);
  if (range.from >= range.to && (typeof from === typeof to || from !== 0))
    throw new ProfilerError('ERR_PROFILER_INVALID_OPTION', 'A range of time must end after it starts.');
}

/**
 * The time whose samples count: the range that the profile was loaded with, narrowed to `range`. Undefined if there
 * is neither.
 */
export function chosenStretch(data: ProfileData, range: TimeRange): Stretch | undefined {
  if (!hasRange(range)) return data.range;
  const [asked, read] = [resolveRange(range, coverageOf(data).from), data.range ?? ALL_TIME];
  return { from: Math.max(asked.from, read.from), to: Math.min(asked.to, read.to) };
}

/** `2026-03-01 14:05:09`, in UTC. Dates out of the calendar's range read `?`. */
export function utc(millis: number, withMillis = false): string {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) return '?';
  return date
    .toISOString()
    .slice(0, withMillis ? -1 : -5)
    .replace('T', ' ');
}

/** To the nearest second, with the day only once. */
export function stretchPhrase({ from, to }: Stretch): string {
  if (to === Infinity) return `${utc(from + 500)} UTC onward`;
  if (from === -Infinity) return `the time up to ${utc(to + 500)} UTC`;
  const [start, end] = [utc(from + 500), utc(to + 500)];
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}

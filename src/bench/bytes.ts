// The bytes that a benchmark's function allocates, and how finely to sample them.
import { ByteMeter, type Bytes } from '../analysis/shares/bytes';
import { select } from '../analysis/shares/selection';
import { modelOf } from '../api/models';
import type { Profile } from '../api/types';
import { canCount } from '../profile/stream-metrics';
import { samplesForHalfWidth } from '../stats/share';
import type { BenchmarkSettings } from './options';

/** The limits of `memoryEvery`. */
const GAP_KB = { least: 4, most: 64_000 };
/** A sample takes a few microseconds. More of them than this would disturb the times. */
const MOST_SAMPLES_A_MS = 10;

/** Undefined if the engine did not measure them. */
export function bytesAllocatedIn(profile: Profile): Bytes | undefined {
  const data = modelOf(profile)!;
  if (!data.streams.some((stream) => canCount(stream, 'allocated') && stream.durationMicros > 0))
    return undefined;
  return ByteMeter.of(select(data, { metric: 'allocated' }))!.total;
}

/** The `memoryEvery` that gives the bytes per call to within `precision` of themselves, in the time that sampling takes. */
export function gapFor(bytesPerMs: number, { precision, timeLimitMs, sampling }: BenchmarkSettings): string {
  const expectedMs = Math.min((1000 * samplesForHalfWidth(precision)) / sampling.rate, timeLimitMs);
  // A count needs four times the samples of a share of one half, to be as precise relative to its size.
  const samplesPerMs = Math.min((4 * samplesForHalfWidth(precision)) / expectedMs, MOST_SAMPLES_A_MS);
  const kilobytes = Math.round(bytesPerMs / samplesPerMs / 1000);
  return `${Math.min(Math.max(kilobytes, GAP_KB.least), GAP_KB.most)}KB`;
}

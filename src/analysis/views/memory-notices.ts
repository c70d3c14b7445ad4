// The checks of notices.ts that are for bytes. Each gives its messages.
import { duration, percent, size } from '../../base/numbers';
import type { Stream } from '../../profile/model';
import { stretchOf } from '../../profile/stretch';
import { unixTime } from '../select/on-metric';
import { isApproximate } from '../select/tally';
import { FIRST_NODE_THAT_PLACES, hidesInlinedBytes } from '../shares/bytes';
import type { Selection } from '../shares/selection';
import type { Overview } from './overview';

/** Leaving out the young objects gets a notice if they were born over more than this share of the recording. */
const LONG_UNCHECKED_SHARE = 0.1;

const FINER = 'a smaller --memory-every (PROFILER_MEMORY_EVERY)';

/** The caller has found that the samples are few. */
export function fewAllocations({ metric, samples, filteredOut, bytesPerHit }: Overview): string[] {
  if (samples > 0) return [`Too few samples to rank sites closely. Record with ${FINER}.`];
  if (filteredOut !== null || !bytesPerHit) return ['No sampled allocation passes the filter.'];
  const none = metric === 'retained' ? 'No sampled object is still alive' : 'No allocation was sampled';
  return [`${none}, at one sample in ${size(bytesPerHit)}. To see smaller amounts, record with ${FINER}.`];
}

export function unplacedBytes({ samples, instants }: Overview, { streams }: Selection): string[] {
  const whose = hidesInlinedBytes(streams)
    ? `They count for the function that was optimized, but may be those of any that it calls. Node ${FIRST_NODE_THAT_PLACES} and later place most of them.`
    : 'They count for their function and its callers, and widen the intervals of its sites.';
  return [
    `${percent(instants.unplaced / samples)} of the bytes are unplaced: V8 did not tell the line that allocated them. ${whose}`,
  ];
}

/** Retained objects that may be garbage, as no full collection has looked at them. */
export function uncheckedObjects(_: Overview, { streams }: Selection): string[] {
  return streams
    .filter((stream) => !isApproximate(stream))
    .filter(({ retainedBefore, samples }) => retainedBefore === Infinity && samples.weight.some(Boolean))
    .map(({ ended, inProgress, clip }) =>
      ended || inProgress || clip
        ? 'No full collection has checked these objects, so some may be garbage that was not yet collected.'
        : 'The recording was cut off, so objects count that no full collection has checked. Some may be garbage.',
    );
}

/** Whether an object was born too late to count as retained, and was still alive at `end`. */
function hasYoungSurvivor(stream: Stream, end: number): boolean {
  const { bornMicros, diedMicros, bytes } = stream.allocations!.rows;
  return bornMicros.some((micros, row) => {
    const born = unixTime(stream, micros);
    return (
      bytes[row] > 0 &&
      born >= stream.retainedBefore! &&
      born < end &&
      unixTime(stream, diedMicros[row]) >= end
    );
  });
}

/** Objects that are left out of the retained bytes, because the last full collection was long before the end. */
export function oldCollection(_: Overview, { streams }: Selection): string[] {
  // A fallback engine knows nothing of what came after its last reading of V8's sampler.
  const lastReading = streams
    .find((one) => one.metric && isApproximate(one) && !one.ended)
    ?.collections?.at(-1);
  if (lastReading) {
    return [
      `The recording was cut off, so the bytes are those of its last reading, ${duration(lastReading.beganMicros / 1000)} after its start.`,
    ];
  }
  const began = streams.reduce((first, stream) => Math.min(first, stretchOf(stream).from), Infinity);
  const longestMs = streams.reduce((longest, stream) => {
    const end = stretchOf(stream).to;
    const uncheckedMs = end - (stream.retainedBefore ?? Infinity);
    const isLong = uncheckedMs > Math.max(longest, LONG_UNCHECKED_SHARE * (end - began));
    return isLong && hasYoungSurvivor(stream, end) ? uncheckedMs : longest;
  }, 0);
  if (longestMs === 0) return [];
  return [
    `The last full collection began ${duration(longestMs)} before the end. Objects born since are left out, as they may be garbage.`,
  ];
}

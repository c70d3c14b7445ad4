// When a thread collected garbage. Times are Unix milliseconds.
import { countUpTo } from '../../base/search';
import type { FullCollection } from '../../profile/memory';
import { timeAt } from '../../profile/metric';
import { NONE, type ProfileData, type Stream, type Stretch } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { type MemoryStream, unixTime } from '../select/on-metric';

export interface Collection extends Omit<FullCollection, 'beganMicros' | 'endedMicros'> {
  readonly began: number;
  readonly ended: number;
}

export function fullCollectionsOf(parts: readonly Stream[], { from, to }: Stretch): Collection[] {
  return parts
    .flatMap((part) =>
      // A part repeats the last collection from before it began.
      (part.collections ?? [])
        .filter(({ endedMicros }) => endedMicros >= 0)
        .map(({ beganMicros, endedMicros, ...sizes }) => ({
          began: unixTime(part, beganMicros),
          ended: unixTime(part, endedMicros),
          ...sizes,
        })),
    )
    .filter(({ ended }) => ended >= from && ended <= to);
}

export const GENERATIONS = ['young', 'full'] as const;
export type Generation = (typeof GENERATIONS)[number];

/** The kind of collection that a sample's stack ends in. Marking counts for the full collection that it leads to. */
export function generationOf({ stacks, frames, functions }: ProfileData, stack: number): Generation {
  return functions[frames.function[stacks.frame[stack]]].name === 'scavenge' ? 'young' : 'full';
}

/** The samples of time that fell in a collection. */
export function* collectorSamplesOf(data: ProfileData, parts: readonly Stream[]) {
  for (const part of parts) {
    const { kind, stack, weight, timeMicros } = part.samples;
    const time = timeAt(part.rate, 'ms');
    for (let row = kind.indexOf(SampleKind.gc); row >= 0; row = kind.indexOf(SampleKind.gc, row + 1)) {
      if (stack[row] === NONE) continue;
      const generation = generationOf(data, stack[row]);
      yield { at: unixTime(part, timeMicros[row]), generation, ms: time.amountOf(weight[row]) };
    }
  }
}

/** The ends of the full collections, and of the scavenges in which a sampled object died. */
function knownEndsOf(parts: readonly MemoryStream[], full: readonly Collection[]): Float64Array {
  const times = new Set<number>();
  for (const part of parts) {
    const { diedMicros, offHeap } = part.allocations.rows;
    diedMicros.forEach((died, row) => {
      if (died < Infinity && !offHeap[row]) times.add(unixTime(part, died));
    });
  }
  // The deaths in a full collection are stamped just before its end, and must not count as a second collection.
  const ends = full.map(({ ended }) => ended);
  const isJustBeforeAnEnd = (time: number) => ends[countUpTo(ends, time)] - time < 1;
  return Float64Array.from(
    new Set([...[...times].filter((time) => !isJustBeforeAnEnd(time)), ...ends]),
  ).sort();
}

/**
 * In rising order. Scavenges are not recorded, so each is known by a death in it or by a sample of time. One in which
 * everything survives has no death, but takes long enough to be sampled.
 */
export function collectionTimesOf(
  data: ProfileData,
  parts: readonly MemoryStream[],
  full: readonly Collection[],
): Float64Array {
  const ends = knownEndsOf(parts, full);
  const births = Float64Array.from(
    parts.flatMap((part) => Array.from(part.allocations.rows.bornMicros, (born) => unixTime(part, born))),
  ).sort();
  // Nothing is born during a collection, so all that falls between two births is taken for the same one.
  const counted = new Set(ends.map((time) => countUpTo(births, time)));
  const times = [...ends];
  for (const { at, generation } of collectorSamplesOf(data, parts)) {
    const birthsBefore = countUpTo(births, at);
    if (generation !== 'young' || counted.has(birthsBefore)) continue;
    counted.add(birthsBefore);
    times.push(at);
  }
  return Float64Array.from(times).sort();
}

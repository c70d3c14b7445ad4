// A heap with two generations, sampled as the engine samples it. Times are seconds.
import { seededRandom } from '../../../src/base/seeded-random';
import type { ProfileData } from '../../../src/profile/model';
import { fileOf, read } from '../../support/drawn';
import { DRAWN_GAP, type DrawnAllocation, drawMemory } from '../../support/drawn-memory';

export interface Source extends Pick<DrawnAllocation, 'stack' | 'type' | 'labels' | 'offHeap'> {
  readonly bytesPerSecond: number | ((time: number) => number);
  /** How long an object that is born at this time stays reachable. By default, no time. */
  readonly life?: (born: number, random: () => number) => number;
  readonly size?: number;
}

export interface Heap {
  readonly seconds: number;
  readonly sources: readonly Source[];
  /** Objects that are not drawn at random, with when they are born and when they become garbage. */
  readonly objects?: readonly { stack: string; size: number; born: number; until: number }[];
  /** By default, one every minute, and one at the end. */
  readonly fullCollections?: readonly number[];
  /** The bytes on the heap that are from before the recording. */
  readonly unseenBytes?: (time: number) => number;
  readonly isKilled?: boolean;
  readonly description?: object;
  /** The text of files, by path. */
  readonly texts?: Record<string, string>;
}

export const forever = () => Infinity;
export const between = (from: number, to: number, rate: number) => (time: number) =>
  time >= from && time < to ? rate : 0;

const STEPS = 1000;
const SCAVENGES = 200;

function sampledObjects({ seconds, sources }: Heap, random: () => number) {
  return sources.flatMap(({ bytesPerSecond, life = () => 0, size = 100, ...rest }) => {
    const samplesPerByte = -Math.expm1(-size / DRAWN_GAP) / size;
    const objects = [];
    let untilNext = -Math.log(1 - random());
    for (let step = 0; step < STEPS; step++) {
      const time = (step * seconds) / STEPS;
      const rate = typeof bytesPerSecond === 'number' ? bytesPerSecond : bytesPerSecond(time);
      const expected = (rate * samplesPerByte * seconds) / STEPS;
      for (; untilNext < expected; untilNext -= Math.log(1 - random())) {
        const born = time + ((untilNext / expected) * seconds) / STEPS;
        objects.push({ ...rest, size, born, until: born + life(born, random) });
      }
      untilNext -= expected;
    }
    return objects;
  });
}

export function simulateStream(heap: Heap, seed: number) {
  const { seconds, unseenBytes = () => 4e6 } = heap;
  const minutes = Array.from({ length: Math.ceil(seconds / 60) - 1 }, (_, minute) => 60 * (minute + 1));
  const full = heap.fullCollections ?? [...minutes, seconds];
  const between = seconds / SCAVENGES;
  const deathOf = (born: number, until: number) => {
    const [first, next] = [born, until].map((time) => (Math.floor(time / between) + 1) * between);
    const scavenged = next < first + 1.5 * between && next < seconds ? next : Infinity;
    return Math.min(scavenged, full.find((time) => time > until) ?? Infinity);
  };
  const objects = [...sampledObjects(heap, seededRandom(seed)), ...(heap.objects ?? [])]
    .map((object) => ({ ...object, died: deathOf(object.born, object.until) }))
    .sort((a, b) => a.born - b.born);
  const heldAt = (time: number) =>
    objects.reduce(
      (sum, { born, died, size }) => (born <= time && died > time ? sum + Math.max(size, DRAWN_GAP) : sum),
      0,
    );
  return drawMemory({
    allocations: objects.map((object) => ({
      ...object,
      bornMicros: 1e6 * object.born,
      diedMicros: object.died < Infinity ? 1e6 * object.died : undefined,
    })),
    collections: full.map((time) => {
      const heapBytes = Math.round(unseenBytes(time) + heldAt(time));
      return { endedMicros: 1e6 * time, heapBytes, residentBytes: heapBytes + 50e6 };
    }),
    description: heap.description,
    sources: heap.texts,
    endMicros: heap.isKilled ? null : 1e6 * seconds,
    samples: `- x${1000 * seconds - 1} idle\n- x1 idle`,
  });
}

export function simulate(heap: Heap, seed = 1): ProfileData {
  return read(fileOf(simulateStream(heap, seed)));
}

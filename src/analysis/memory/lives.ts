// Follows each sampled allocation from birth to death, through the parts of a series. Times are Unix milliseconds.
import { countUpTo } from '../../base/search';
import { NONE, type ProfileData, type Stretch, type Weights } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { type MemoryStream, unixTime } from '../select/on-metric';
import { type Collection, collectionTimesOf, fullCollectionsOf } from './collections';

export interface Life {
  readonly born: number;
  /** When its death was seen. Infinity if it was not. */
  died: number;
  readonly bytes: number;
  readonly stack: number;
  readonly isOffHeap: boolean;
  /** The last part that lists it, and its row there. */
  part: MemoryStream;
  row: number;
}

/** What one thread allocated in one recording. */
export interface Lives extends Stretch {
  readonly parts: readonly MemoryStream[];
  readonly gap: number;
  /** The samples that pass the filters, without most of those that died young. In order of birth. */
  readonly lives: readonly Life[];
  /** When every sample was born, whatever the filters. In rising order. */
  readonly births: Float64Array;
  readonly fullCollections: readonly Collection[];
  /** When each known collection of any kind came, in rising order. */
  readonly collectionTimes: Float64Array;
}

/** A part, with the stack of each of its allocations after the filters. The weight is 0 for those left out. */
export interface FilteredPart {
  readonly part: MemoryStream;
  readonly stack: Int32Array;
  readonly weight: Weights;
}

/** One thread's allocations. */
export interface Recorded {
  readonly filtered: readonly FilteredPart[];
  readonly recording: Lives;
}

/** V8 frees dead buffers on another thread, just after the collection that found them. */
const BUFFERS_FREED_WITHIN_MS = 100;
/** An object that dies in its first collection is not kept as a Life, unless it lasted for this share of the time. */
const SHORT_LIFE = 0.01;

/** A search for holders follows the last collection. The program stands still for it, and that is no lull in a leak. */
function endOfWork({ allocations, collections, samples, durationMicros }: MemoryStream): number {
  const collected = collections?.at(-1)?.endedMicros;
  if (!allocations.holders || collected === undefined) return durationMicros;
  // Stopping may allocate a little too. It is told from a program that runs on by its instants, which are our own.
  let ownOverOthers = 0;
  samples.timeMicros.forEach((time, row) => {
    if (time > collected)
      ownOverOthers += (samples.kind[row] === SampleKind.own ? 1 : -1) * samples.weight[row];
  });
  const hasAllocatedSince = (allocations.rows.bornMicros.at(-1) ?? 0) > collected;
  return ownOverOthers > 0 || !hasAllocatedSince ? collected : durationMicros;
}

/** Joins the parts of one series, as far as they lie in `stretch`. `data` has the stacks of the samples of time. */
export function livesOf(data: ProfileData, filtered: readonly FilteredPart[], stretch: Stretch): Lives {
  const parts = filtered.map(({ part }) => part);
  const last = parts[parts.length - 1];
  const from = Math.max(stretch.from, parts[0].startedAt);
  const to = Math.min(stretch.to, unixTime(last, endOfWork(last)));
  const fullCollections = fullCollectionsOf(parts, stretch);
  const collectionTimes = collectionTimesOf(data, parts, fullCollections);

  const deathOf = (part: MemoryStream, row: number, born: number) => {
    const seen = unixTime(part, part.allocations.rows.diedMicros[row]);
    const collected = collectionTimes[countUpTo(collectionTimes, seen) - 1];
    const isLate =
      part.allocations.rows.offHeap[row] && collected > born && seen - collected < BUFFERS_FREED_WITHIN_MS;
    const died = isLate ? collected : seen;
    return died > stretch.to ? Infinity : died;
  };
  const diedYoung = (born: number, died: number) =>
    died - born < SHORT_LIFE * (to - from) && !(collectionTimes[countUpTo(collectionTimes, born)] < died);

  const [lives, births]: [Life[], number[]] = [[], []];
  let living = new Map<number, Life>();
  for (const { part, stack, weight } of filtered) {
    const { rows } = part.allocations;
    const earlier = living;
    living = new Map();
    for (let row = 0; row < weight.length; row++) {
      const born = unixTime(part, rows.bornMicros[row]);
      if (born > stretch.to) continue;
      if (born >= from && !rows.carried[row]) births.push(born);
      const died = deathOf(part, row, born);
      let life = earlier.get(rows.number[row]);
      earlier.delete(rows.number[row]);
      if (life) Object.assign(life, { died, part, row });
      else if (weight[row] > 0 && died > from && !diedYoung(born, died)) {
        const isOffHeap = rows.offHeap[row] === 1;
        lives.push((life = { born, died, bytes: rows.bytes[row], stack: stack[row], isOffHeap, part, row }));
      }
      if (life && died === Infinity) living.set(rows.number[row], life);
    }
    // These died in a part that is missing.
    for (const life of earlier.values()) life.died = part.startedAt;
  }
  const { gap } = last.allocations;
  return {
    parts,
    gap,
    from,
    to,
    lives,
    births: Float64Array.from(births).sort(),
    fullCollections,
    collectionTimes,
  };
}

/** Visits each allocation that was made in the stretch and passes the filters. */
export function forEachMade(
  filtered: readonly FilteredPart[],
  { from, to }: Stretch,
  visit: (part: FilteredPart, row: number) => void,
): void {
  for (const one of filtered) {
    const { bornMicros, carried } = one.part.allocations.rows;
    for (let row = 0; row < one.weight.length; row++) {
      const born = unixTime(one.part, bornMicros[row]);
      if (one.weight[row] > 0 && !carried[row] && born >= from && born < to) visit(one, row);
    }
  }
}

export function typeOf({ part: { allocations }, row }: Life): string | null {
  const type = allocations.rows.type[row];
  return type === NONE ? null : allocations.types[type];
}

export function bytesOf(lives: readonly Life[]): number {
  return lives.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** Those that were born by `time`, and were not yet seen to be dead. */
export function aliveAt(lives: readonly Life[], time: number): Life[] {
  return lives.filter(({ born, died }) => born <= time && died > time);
}

/** How many collections, of any kind, it lived through. */
export function collectionsSurvived({ born, died }: Life, { collectionTimes, to }: Lives): number {
  const until = Math.min(died, to + 1);
  const ended =
    countUpTo(collectionTimes, until) -
    Number(collectionTimes[countUpTo(collectionTimes, until) - 1] === died);
  return Math.max(0, ended - countUpTo(collectionTimes, born));
}

// What a thread's collections are owed to. docs/internals/memory.md explains the model.
import { countUpTo } from '../../base/search';
import { NONE, type Stream } from '../../profile/model';
import { hull, stretchOf } from '../../profile/stretch';
import { usageWithin } from '../select/usage';
import { fullCollectionsOf, type Generation } from './collections';
import { collectionsSurvived, type Life, type Lives } from './lives';

/** Shares of a cost that is owed to some objects. `brief` and `avoidable` are parts of `all`, as in `SavingTerms`. */
export interface Owed {
  all: number;
  brief: number;
  avoidable: number;
}

/** Divides the cost of one kind of collection. The shares add up to 1. */
export interface CostShares {
  /** It goes with the number of collections, and so belongs to the calls that set them off. */
  readonly setOff: number;
  /** By the stack that allocated the objects. NONE has those whose stack is not known. */
  readonly owed: ReadonlyMap<number, Owed>;
}

/** A scavenge in which nothing survives costs as much as copying this many bytes. */
const EMPTY_SCAVENGE_BYTES = 30_000;
/** V8 copies a survivor within the young generation, and at its next scavenge into the old one. */
const COPIES_UNTIL_OLD = 2;
/** V8 never copies an object of this size. It becomes old where it is, at its first scavenge. */
const LARGE_OBJECT_BYTES = 128 * 1024;
/** V8 lets the old generation grow by this share at least, before it collects it of its own accord. */
const LEAST_GROWTH = 0.1;
/** With fewer sampled survivors than this, each gets one part in this many, and the rest is left unknown. */
const FEWEST_SURVIVORS = 10;

export interface Survival {
  readonly scavenges: number;
  readonly keptYoungBytes: number;
  readonly promotedBytes: number;
}

/** What the engine measured. Null if it did not. */
export function measuredSurvival(parts: readonly Stream[]): Survival | null {
  const sum = { scavenges: 0, keptYoungBytes: 0, promotedBytes: 0 };
  for (const usage of parts.map(usageWithin)) {
    sum.scavenges += usage?.scavenges ?? 0;
    sum.keptYoungBytes += usage?.keptYoungBytes ?? 0;
    sum.promotedBytes += usage?.promotedBytes ?? 0;
  }
  return sum.scavenges > 0 ? sum : null;
}

function isCopied({ isOffHeap, part, row }: Life): boolean {
  const { bytes, objects } = part.allocations.rows;
  return !isOffHeap && bytes[row] < LARGE_OBJECT_BYTES * objects[row];
}

/**
 * A full collection keeps much garbage that was born while it marked, and makes it old. That is a cost of the
 * collection, and no cause of it. Such an object counts only once it has survived the next full collection too.
 */
function mayBeFloating(
  { born, died }: Life,
  { fullCollections, collectionTimes }: Lives,
  fullEnds: number[],
): boolean {
  const next = countUpTo(fullEnds, born);
  const metFullFirst =
    next < fullEnds.length && collectionTimes[countUpTo(collectionTimes, born)] === fullEnds[next];
  return metFullFirst && born > fullCollections[next].began && !(fullEnds[next + 1] < died);
}

/** The bytes that each stack's objects had copied, and had promoted. */
function sampledWork(recording: Lives) {
  const work = { young: new Map<number, Owed>(), full: new Map<number, Owed>() };
  const survival = { scavenges: recording.collectionTimes.length, keptYoungBytes: 0, promotedBytes: 0 };
  const fullEnds = recording.fullCollections.map(({ ended }) => ended);
  // A program lets go of all that it kept as it ends. So an old object that dies then was not short-lived.
  const endOfProgram = fullEnds.length > 1 ? recording.fullCollections.at(-1)!.began : Infinity;
  for (const life of recording.lives) {
    const survived = life.born < recording.from ? 0 : collectionsSurvived(life, recording);
    if (survived === 0 || mayBeFloating(life, recording, fullEnds)) continue;
    const isOld = survived >= COPIES_UNTIL_OLD || !(isCopied(life) || life.isOffHeap);
    const add = (generation: Generation, bytes: number) => {
      const owed = work[generation].get(life.stack) ?? { all: 0, brief: 0, avoidable: 0 };
      owed.all += bytes;
      if (!isOld && life.died < Infinity) owed.brief += bytes;
      else if (generation === 'young' || life.died < endOfProgram) owed.avoidable += bytes;
      work[generation].set(life.stack, owed);
    };
    if (isCopied(life)) add('young', Math.min(survived, COPIES_UNTIL_OLD) * life.bytes);
    if (isOld) add('full', life.bytes);
    if (isCopied(life)) survival.keptYoungBytes += life.bytes;
    if (isOld) survival.promotedBytes += life.bytes;
  }
  return { work, survival };
}

/** Gives the share `owedShare` to the stacks, by their work. */
function dividedBy(work: ReadonlyMap<number, Owed>, leastWork: number, owedShare: number): CostShares {
  const seen = [...work.values()].reduce((sum, { all }) => sum + all, 0);
  const scale = owedShare / Math.max(seen, leastWork);
  const owed = new Map<number, Owed>();
  for (const [stack, { all, brief, avoidable }] of work)
    if (stack !== NONE)
      owed.set(stack, { all: scale * all, brief: scale * brief, avoidable: scale * avoidable });
  const unknown = scale * (Math.max(0, leastWork - seen) + (work.get(NONE)?.all ?? 0));
  return { setOff: 1 - owedShare, owed: owed.set(NONE, { all: unknown, brief: 0, avoidable: unknown }) };
}

const owedToUnknown = (share: number) => dividedBy(new Map(), 1, share);

/**
 * The share of full collections that promotion explains. The more of the heap is alive, the more one costs, and the
 * more V8 lets it grow before the next. So their cost follows the bytes that were promoted. Any others were asked
 * for, or were due to buffers that die young.
 */
function promotionShare(parts: readonly Stream[], promotedBytes: number): number {
  const collections = fullCollectionsOf(parts, hull(parts.map(stretchOf)));
  const leastPromoted = collections.reduce((sum, { heapBytes }) => sum + LEAST_GROWTH * heapBytes, 0);
  return promotedBytes >= leastPromoted ? 1 : promotedBytes / leastPromoted;
}

/** `parts` are those of one series. `recording` has their lives, if allocations were sampled. */
export function costSharesOf(parts: readonly Stream[], recording?: Lives): Record<Generation, CostShares> {
  const sampled = recording && sampledWork(recording);
  const survival = measuredSurvival(parts) ?? sampled?.survival;
  if (!survival) return { young: owedToUnknown(1), full: owedToUnknown(1) };
  // Some objects are born old, and were never copied.
  const copied = survival.keptYoungBytes + Math.min(survival.promotedBytes, survival.keptYoungBytes);
  const scavenging = Math.max(1, survival.scavenges) * EMPTY_SCAVENGE_BYTES + copied;
  // Only the samples see buffers, which make the old generation due as well.
  const promoted = Math.max(survival.promotedBytes, sampled?.survival.promotedBytes ?? 0);
  const owed = { young: copied / scavenging, full: promotionShare(parts, promoted) };
  if (!sampled) return { young: owedToUnknown(owed.young), full: owedToUnknown(owed.full) };
  const leastWork = FEWEST_SURVIVORS * recording.gap;
  return {
    young: dividedBy(sampled.work.young, leastWork, owed.young),
    full: dividedBy(sampled.work.full, leastWork, owed.full),
  };
}

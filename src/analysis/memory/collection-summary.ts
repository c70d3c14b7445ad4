// What is known of a run's collections as a whole.
import { percent, size } from '../../base/numbers';
import { addTo } from '../../base/sums';
import { NONE, type Stream } from '../../profile/model';
import { SampleKind } from '../../profile/records';
import { hull, stretchOf } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import type { Remark } from '../findings/remark';
import { hasAllocations } from '../select/on-metric';
import type { Selection } from '../shares/selection';
import { Blame, type MemorySite } from './blame';
import { measuredSurvival } from './collection-cost';
import { fullCollectionsOf, generationOf } from './collections';

/** What is known of garbage collection. The fractions are of all samples. */
export interface CollectionSummary {
  /** The samples in collections. */
  fraction: number;
  /** The two parts of `fraction`. Null with a fallback engine or an imported profile. */
  youngFraction: number | null;
  fullFraction: number | null;
  /** The part that is in no gain, since the calls whose objects survived are not known. */
  unchargedFraction: number;
  /** How much the old generation grew between collections, in all. Null if that was not measured. */
  promotedBytes: number | null;
  /** The heap after the first full collection, and its largest size after any. Null with fewer than two. */
  heap: { firstBytes: number; largestBytes: number } | null;
  /** The site whose surviving objects cost most, and that cost. Null unless memory was sampled. */
  costliest: { site: MemorySite; fraction: number } | null;
}

/** The remark is made when collections surely take the first share, or when the second is owed to other calls. */
const LARGE_SHARE = 0.2;
const NOTABLE_UNCHARGED_SHARE = 0.05;
/** A heap is said to grow if it gets this many times as large as it began. */
const GROWN = 1.25;

/** After the first full collection, and the most after any, summed over the threads that had two. */
function heapOf(streams: readonly Stream[]): CollectionSummary['heap'] {
  const heap = { firstBytes: 0, largestBytes: 0 };
  for (const parts of seriesOf(streams)) {
    const collections = fullCollectionsOf(parts, hull(parts.map(stretchOf)));
    if (collections.length < 2) continue;
    heap.firstBytes += collections[0].heapBytes;
    heap.largestBytes += collections.reduce((most, { heapBytes }) => Math.max(most, heapBytes), 0);
  }
  return heap.largestBytes > 0 ? heap : null;
}

function costliestOf({ data, charges, tally }: Selection): CollectionSummary['costliest'] {
  const arrivals = charges?.byStack.filter(({ stack, arrived }) => stack !== NONE && arrived > 0) ?? [];
  if (arrivals.length === 0) return null;
  const [blame, byKey] = [new Blame(data), new Map<number, number>()];
  for (const { stack, arrived } of arrivals) addTo(byKey, blame.keyOf(stack), arrived);
  const [key, hits] = [...byKey].reduce((a, b) => (b[1] > a[1] ? b : a));
  return key === NONE ? null : { site: blame.describe(key), fraction: hits / tally.samples };
}

/** `charged` is `selection` with its collections charged. Null for bytes, or if no sample fell in a collection. */
export function collectionSummaryOf(selection: Selection, charged: Selection): CollectionSummary | null {
  const { data, tally, streams } = selection;
  const hits = { all: 0, young: 0, full: 0 };
  tally.kind.forEach((kind, row) => {
    if (kind !== SampleKind.gc) return;
    hits.all += tally.weight[row];
    const generation = tally.stack[row] === NONE ? undefined : generationOf(data, tally.stack[row]);
    if (generation) hits[generation] += tally.weight[row];
  });
  if (hits.all === 0) return null;
  // A fallback engine does not tell the kinds apart.
  const isSplit = streams.every(({ engine }) => engine === 'native');
  const uncharged = charged.charges?.byStack.filter(({ stack }) => stack === NONE) ?? [];
  const promotedBytes = measuredSurvival(streams)?.promotedBytes;
  return {
    fraction: hits.all / tally.samples,
    youngFraction: isSplit ? hits.young / tally.samples : null,
    fullFraction: isSplit ? hits.full / tally.samples : null,
    unchargedFraction: uncharged.reduce((sum, { arrived }) => sum + arrived, 0) / tally.samples,
    promotedBytes: promotedBytes === undefined ? null : Math.round(promotedBytes),
    heap: heapOf(streams),
    costliest: costliestOf(charged),
  };
}

function heapSentence({ heap }: CollectionSummary): string[] {
  if (!heap) return [];
  return heap.largestBytes >= GROWN * heap.firstBytes
    ? [`The heap grew from ${size(heap.firstBytes)} to ${size(heap.largestBytes)}.`]
    : [`The heap stayed within ${size(heap.largestBytes)}.`];
}

function causeSentence({ fraction, unchargedFraction, costliest }: CollectionSummary, selection: Selection) {
  const survives = 'Its cost follows what survives';
  if (selection.keeps === 'samples') return `${survives}, but here it counts for the calls that set it off.`;
  if (costliest && costliest.fraction >= NOTABLE_UNCHARGED_SHARE / 2) {
    const { line, function: name } = costliest.site;
    return line === null
      ? `${survives}. The largest part was allocated at no known line of ${name || 'an anonymous function'}, so only calls of that function are charged with it.`
      : `${survives}, so the findings charge it to the calls whose objects did.`;
  }
  if (unchargedFraction < Math.min(NOTABLE_UNCHARGED_SHARE, fraction / 2))
    return 'Little survives, so allocate less, or enlarge the young generation.';
  const advice = selection.streams.some(hasAllocations)
    ? 'A smaller --memory-every may find'
    : 'Record with --memory to find';
  return `${survives}, not the call that sets it off, so ${percent(unchargedFraction)} is in no gain. ${advice} the calls whose objects survive.`;
}

export function collectionRemarks(summary: CollectionSummary | null, selection: Selection): Remark[] {
  if (!summary) return [];
  const { fraction, youngFraction, fullFraction, unchargedFraction, costliest } = summary;
  const { tally, intervals } = selection;
  const isSurelyOver = (share: number, least: number) => intervals.of(share * tally.samples)[0] > least;
  const moved = Math.max(unchargedFraction, costliest?.fraction ?? 0);
  if (!isSurelyOver(fraction, LARGE_SHARE) && !isSurelyOver(moved, NOTABLE_UNCHARGED_SHARE)) return [];
  const kinds =
    youngFraction === null || fullFraction === null
      ? ''
      : `: ${percent(youngFraction)} young and ${percent(fullFraction)} full`;
  const sentences = [
    `Garbage collection takes ${percent(fraction)}${kinds}.`,
    ...heapSentence(summary),
    causeSentence(summary, selection),
  ];
  return [{ code: 'gc', message: sentences.join(' '), fraction }];
}

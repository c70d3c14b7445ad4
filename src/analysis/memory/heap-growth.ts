// Notices a growing heap in a profile that sampled no allocations, from its size after each full collection.
import { duration, size } from '../../base/numbers';
import type { Stream } from '../../profile/model';
import { hull, stretchOf } from '../../profile/stretch';
import { seriesOf } from '../../profile/threads';
import type { Remark } from '../findings/remark';
import { type Collection, fullCollectionsOf } from './collections';

/** Collections in this first share of the time are left out. The last must come after the second share. */
const WARM_UP = 0.05;
const LATEST_AFTER = 0.35;
/** Each of the two steps must be this large, in bytes and as a share of the heap. */
const SMALLEST_STEP = { bytes: 4e6, share: 0.05 };
/** The heap is levelling off if the second step's rate is below this share of the first's. */
const SLOWEST_SECOND_STEP = 1 / 3;

const heldAt = ({ heapBytes, externalBytes }: Collection) => heapBytes + externalBytes;

/** The smallest heap in each third of the collections, if those keep rising. Peaks would follow the load. */
function risingFloors(parts: readonly Stream[]): Collection[] | null {
  const { from, to } = hull(parts.map(stretchOf));
  const collections = fullCollectionsOf(parts, { from: from + WARM_UP * (to - from), to });
  if (collections.length < 3 || collections[collections.length - 1].ended < from + LATEST_AFTER * (to - from))
    return null;
  const floors = [0, 1, 2].map((third) =>
    collections
      .filter((_, index) => Math.floor((3 * index) / collections.length) === third)
      .reduce((a, b) => (heldAt(b) < heldAt(a) ? b : a)),
  );
  const [first, second] = [1, 2].map((third) => {
    const [before, after] = [floors[third - 1], floors[third]];
    const bytes = heldAt(after) - heldAt(before);
    const isLarge = bytes >= Math.max(SMALLEST_STEP.bytes, SMALLEST_STEP.share * heldAt(before));
    return isLarge ? bytes / (after.ended - before.ended) : 0;
  });
  return first > 0 && second >= SLOWEST_SECOND_STEP * first ? floors : null;
}

/** `fraction` is the share of the samples that are in collections. */
export function heapGrowthRemarks(streams: readonly Stream[], fraction: number): Remark[] {
  const grown = seriesOf(streams.filter(({ allocations }) => !allocations)).flatMap((parts) => {
    const floors = risingFloors(parts);
    return floors ? { before: floors[0], after: floors[2] } : [];
  });
  const [worst] = grown.sort(
    (a, b) => heldAt(b.after) - heldAt(b.before) - (heldAt(a.after) - heldAt(a.before)),
  );
  if (grown.length === 0) return [];
  const { before, after } = worst;
  const message =
    `The heap keeps growing: full collections left ${size(heldAt(before))}, and ${duration(after.ended - before.ended)} later ` +
    `${size(heldAt(after))}. If that is not meant, record with --memory to find the call that leaks.`;
  return [{ code: 'heap-growth', message, fraction }];
}

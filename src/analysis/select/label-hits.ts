// Counts samples by their labels.
import { addTo } from '../../base/sums';
import { OTHER } from '../../profile/labels';
import { weightAt } from '../../profile/metric';
import type { Clock, LabelSet, ProfileData, Stream } from '../../profile/model';
import { countedKindStates } from './tally';
import { STATES } from './tally-rows';

/** The set's value for a key, or null. A set that lost labels to a limit may have had any key, so it gives OTHER. */
export function valueIn(set: LabelSet, key: string): string | null {
  return set.get(key) ?? (set.has(OTHER) ? OTHER : null);
}

/** Samples by row of `labelSets`, as if all were taken at `rate`. */
export function hitsBySet(
  streams: readonly Stream[],
  clock: Clock,
  rate: number | null,
): Map<number, number> {
  const sums: number[] = [];
  for (const stream of streams) {
    const { labelSet, kind, state, weight } = stream.samples;
    const scale = weightAt(rate, stream);
    const isInDenominator = countedKindStates(stream, clock);
    for (let row = 0; row < weight.length; row++) {
      const set = labelSet === undefined ? 0 : labelSet[row];
      while (sums.length <= set) sums.push(0);
      sums[set] += isInDenominator[STATES * kind[row] + state[row]] * scale * weight[row];
    }
  }
  const hits = new Map<number, number>();
  sums.forEach((sum, set) => sum > 0 && hits.set(set, sum));
  return hits;
}

/** The keys that occur in these rows of `labelSets`, in alphabetical order. */
export function keysOf({ labelSets = [] }: ProfileData, sets: Iterable<number> = labelSets.keys()): string[] {
  const keys = new Set<string>();
  for (const set of sets) for (const key of labelSets[set]?.keys() ?? []) keys.add(key);
  keys.delete(OTHER);
  return [...keys].sort();
}

export function hitsByValue(
  { labelSets = [] }: ProfileData,
  bySet: ReadonlyMap<number, number>,
  key: string,
): Map<string | null, number> {
  const hits = new Map<string | null, number>();
  for (const [set, weight] of bySet) addTo(hits, set === 0 ? null : valueIn(labelSets[set], key), weight);
  return hits;
}

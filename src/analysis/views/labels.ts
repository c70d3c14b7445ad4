// The share of each value of each label.
import { count, percent, plural } from '../../base/numbers';
import { addTo } from '../../base/sums';
import { OTHER } from '../../profile/labels';
import type { LabelSet } from '../../profile/model';
import { hitsBySet, hitsByValue, keysOf } from '../select/label-hits';
import { isApproximate } from '../select/tally';
import { groupStreams } from '../select/usage';
import { ByteMeter } from '../shares/bytes';
import type { Selection } from '../shares/selection';
import type { Share } from '../shares/share';

/** The samples that have one value of one key. A key's rows add up to all the samples. */
export interface LabelRow {
  key: string;
  /** Null for the samples without the key, and `(other)` for those whose value was past a limit. */
  value: string | null;
  total: Share;
}

export interface LabelOptions {
  /** By default, every key. */
  readonly key?: string;
  /** The most rows of each key. */
  readonly top?: number;
}

interface LabelHits {
  /** Each thread's hits by label set. Threads are kept apart because the limits on labels apply to each by itself. */
  readonly threads: readonly ReadonlyMap<number, number>[];
  readonly all: ReadonlyMap<number, number>;
  /** The samples of engines that record no labels. */
  readonly unrecorded: number;
}

const cache = new WeakMap<Selection, LabelHits>();

function labelHitsOf(selection: Selection): LabelHits {
  let hits = cache.get(selection);
  if (hits) return hits;
  const { streams, clock, tally } = selection;
  const threads = groupStreams(streams, 'thread').map((parts) => hitsBySet(parts, clock, tally.rate));
  const all = new Map<number, number>();
  for (const thread of threads) for (const [set, weight] of thread) addTo(all, set, weight);
  const withoutLabels = streams.filter((stream) => isApproximate(stream) && !stream.samples.labelSet);
  hits = { threads, all, unrecorded: hitsBySet(withoutLabels, clock, tally.rate).get(0) ?? 0 };
  cache.set(selection, hits);
  return hits;
}

function hitsWhere(selection: Selection, test: (set: LabelSet) => boolean): number {
  const { labelSets } = selection.data;
  if (!labelSets) return 0;
  let sum = 0;
  for (const [set, weight] of labelHitsOf(selection).all) if (test(labelSets[set])) sum += weight;
  return sum;
}

function rowsOfKey(selection: Selection, key: string, top: number | undefined): LabelRow[] {
  const { data, clock, tally, intervals } = selection;
  const { threads, all, unrecorded } = labelHitsOf(selection);
  const hits = hitsByValue(data, all, key);
  // `other` counts the samples whose value reads as OTHER. `lost` counts those among them that may lack the key.
  const [other, lost] = [
    hits.get(OTHER) ?? 0,
    hitsWhere(selection, (set) => set.has(OTHER) && !set.has(key)),
  ];

  // The samples under OTHER may hide more of any value, which widens its interval. But a thread that has kept a value
  // once always keeps it, so that thread's OTHER samples are ruled out for that value.
  const ruledOut = new Map<string | null, number>([[null, other - lost]]);
  for (const thread of other > lost ? threads : []) {
    const overflowed = [...thread].filter(([set]) => data.labelSets![set].get(key) === OTHER);
    const overflowHits = overflowed.reduce((sum, [, weight]) => sum + weight, 0);
    for (const value of hitsByValue(data, thread, key).keys())
      if (value !== null) addTo(ruledOut, value, overflowHits);
  }

  const meter = ByteMeter.of(selection);
  const variances = meter && hitsByValue(data, hitsBySet(meter.varianceStreams, clock, tally.rate), key);
  return [...hits]
    .sort(([a, aHits], [b, bHits]) => bHits - aHits || (String(a) < String(b) ? -1 : 1))
    .slice(0, top)
    .map(([value, hits]) => {
      const hidden = value === OTHER ? 0 : Math.max(0, other - (ruledOut.get(value) ?? 0));
      const unknown = value === null ? unrecorded : 0;
      const possible = Math.max(0, Math.min(hidden + unrecorded, tally.samples - hits + unknown));
      const interval = intervals.of(hits - unknown, possible);
      const bytes = meter?.withVariance(hits, variances!.get(value) ?? 0, possible);
      return { key, value, total: { hits, fraction: Math.min(1, hits / tally.samples), interval, ...bytes } };
    });
}

/** By key, and within a key most samples first. Empty if no sample has a label, or the key that is asked for. */
export function labelRowsOf(selection: Selection, { key, top }: LabelOptions = {}): LabelRow[] {
  if (!selection.data.labelSets) return [];
  return keysOf(selection.data, labelHitsOf(selection).all.keys())
    .filter((one) => one === (key ?? one))
    .flatMap((one) => rowsOfKey(selection, one, top));
}

export function overflowNotices(selection: Selection): string[] {
  const hasOverflow = (set: LabelSet) => [...set.values()].includes(OTHER);
  if (!selection.data.labelSets?.some(hasOverflow)) return [];
  const hits = hitsWhere(selection, hasOverflow);
  if (hits === 0) return [];
  const causes = keysOf(selection.data, labelHitsOf(selection).all.keys())
    .map((key) => ({
      what: `a value of ${key}`,
      hits: hitsWhere(selection, (set) => set.get(key) === OTHER),
    }))
    .concat({ what: 'the number of keys or sets', hits: hitsWhere(selection, (set) => set.has(OTHER)) })
    .filter((cause) => cause.hits > 0)
    .map((cause) => `${cause.what} in ${count(cause.hits)}`);
  return [
    `Labels were past a limit, or were not text, in ${plural(hits, 'sample')} ` +
      `(${percent(hits / selection.tally.samples)}): ${causes.join(', ')}. They count as ${OTHER}.`,
  ];
}

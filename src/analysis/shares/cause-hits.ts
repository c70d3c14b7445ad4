// Counts samples by their cause and their tier, at each node of a selection's call tree.
import { addTo } from '../../base/sums';
import { weightAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { SampleKind, Tier } from '../../profile/records';
import { countedKindStates } from '../select/tally';
import { STATES } from '../select/tally-rows';
import type { Selection } from './selection';

/** Samples in JavaScript, by what ran it. */
export type HitsByTier = Record<keyof typeof Tier, number>;

export const TIER_NAMES = Object.keys(Tier) as (keyof HitsByTier)[];

const counted = new WeakMap<Selection, CauseHits>();

export class CauseHits {
  /** Whether any of the streams recorded causes and tiers. */
  readonly areRecorded: boolean;
  /** For each value of `Cause`, its hits by node. */
  readonly byCause = new Map<number, Map<number, number>>();
  /** Indexed by node × the number of tiers + tier. */
  readonly #tiers: Float64Array;

  static of(selection: Selection): CauseHits {
    if (!counted.has(selection)) counted.set(selection, new CauseHits(selection));
    return counted.get(selection)!;
  }

  private constructor(private readonly selection: Selection) {
    const { data, streams, tally, tree } = selection;
    this.areRecorded = streams.some(({ samples }) => samples.cause);
    this.#tiers = new Float64Array(this.areRecorded ? tree.frame.length * TIER_NAMES.length : 0);
    if (!this.areRecorded) return;
    const nodeOf = new Int32Array(data.stacks.frame.length);
    tally.stack.forEach((stack, row) => stack !== NONE && (nodeOf[stack] = tree.nodeOfRow[row]));
    for (const stream of streams) this.#add(stream, nodeOf);
  }

  #add(stream: Stream, nodeOf: Int32Array): void {
    const { stack, kind, state, weight, tier, cause } = stream.samples;
    const scale = weightAt(this.selection.tally.rate, stream);
    const isCounted = countedKindStates(stream, this.selection.clock);
    const [tiers, tierCount] = [this.#tiers, TIER_NAMES.length];
    for (let row = 0; row < stack.length; row++) {
      if (stack[row] === NONE || weight[row] === 0 || !isCounted[STATES * kind[row] + state[row]]) continue;
      const node = nodeOf[stack[row]];
      if (kind[row] === SampleKind.javascript)
        tiers[node * tierCount + (tier ? tier[row] : Tier.unknown)] += scale * weight[row];
      if (!cause || cause[row] === 0) continue;
      if (!this.byCause.has(cause[row])) this.byCause.set(cause[row], new Map());
      addTo(this.byCause.get(cause[row])!, node, scale * weight[row]);
    }
  }

  /** 1 for each node whose stack holds the site. */
  nodesBelow(site: number): Uint8Array {
    const { sites, tree } = this.selection;
    const isBelow = new Uint8Array(tree.frame.length);
    for (const top of sites.nodesOf(site)) isBelow.fill(1, top, tree.end[top]);
    return isBelow;
  }

  tiersBelow(site: number): HitsByTier {
    const { length } = TIER_NAMES;
    const sums = new Float64Array(length);
    this.selection.forEachEndBelow(site, (node) => {
      for (let tier = 0; tier < length; tier++) sums[tier] += this.#tiers[node * length + tier];
    });
    return Object.fromEntries(TIER_NAMES.map((name, tier) => [name, sums[tier]])) as HitsByTier;
  }
}

// The bytes behind a share of allocations. A large object weighs more than a small one, and is surer to be sampled. So
// an interval of bytes comes from the variances of the weights, and not from the number of samples.
import { weightAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { lacks } from '../../profile/unknowns';
import type { HitNodes, Interval } from '../../stats/share';
import { gammaInterval } from '../../stats/weighted-count';
import type { Selection } from './selection';

export interface Bytes {
  /** Only under a metric of memory. */
  bytes: number;
  /** The 95% confidence interval of `bytes`. */
  bytesInterval: Interval;
}

/** Before this major, V8 keeps no position for what optimized code allocates inline. */
export const FIRST_NODE_THAT_PLACES = 22;

/** Whether unplaced bytes may belong to any function that V8 inlined, and not only to the one that they are given to. */
export function hidesInlinedBytes(streams: readonly Stream[]): boolean {
  return streams.some((stream) => stream.metric && isTooOldToPlace(stream));
}

export const isTooOldToPlace = ({ node = '' }: Stream) => Number.parseInt(node) < FIRST_NODE_THAT_PLACES;

const meters = new WeakMap<Selection, ByteMeter>();

/** Turns the hits of a selection into bytes. `possibleHits` are samples that may or may not have been hits. */
export class ByteMeter {
  /** The selection's streams with other weights. What sums hits in the real streams sums their variances in these. */
  readonly varianceStreams: readonly Stream[];
  /** Like the tree's running totals, but of variances. */
  readonly #totals: Float64Array;
  /** An import that does not tell its gap says nothing of its precision. */
  readonly #lacksCounts: boolean;
  #variance = 0;

  /** Undefined if the selection counts time. */
  static of(selection: Selection): ByteMeter | undefined {
    if (selection.memoryMetric && !meters.has(selection)) meters.set(selection, new ByteMeter(selection));
    return meters.get(selection);
  }

  private constructor(private readonly selection: Selection) {
    const { data, streams, tally, tree } = selection;
    this.#lacksCounts = lacks(streams, 'counts');
    this.varianceStreams = streams.map((stream) => {
      const { samples } = stream;
      const scale = weightAt(tally.rate, stream);
      const weight = new Float64Array(samples.weight).map(
        (hits, row) => scale * hits * (samples.dispersion?.[row] ?? 1),
      );
      return { ...stream, samples: { ...samples, weight } };
    });

    const nodeOfStack = new Int32Array(data.stacks.frame.length);
    tally.stack.forEach((stack, row) => {
      if (stack !== NONE) nodeOfStack[stack] = tree.nodeOfRow[row];
    });
    const totals = (this.#totals = new Float64Array(tree.frame.length + 1));
    for (const stream of this.varianceStreams) {
      const { stack, weight } = stream.samples;
      const scale = weightAt(tally.rate, stream);
      for (let row = 0; row < stack.length; row++) {
        this.#variance += scale * weight[row];
        if (stack[row] !== NONE) totals[nodeOfStack[stack[row]] + 1] += scale * weight[row];
      }
    }
    for (let node = 1; node < totals.length; node++) totals[node] += totals[node - 1];
  }

  get total(): Bytes {
    return this.withVariance(this.selection.tally.samples, this.#variance);
  }

  /** Without `where`, every hit is taken to be a small object, which gives the widest interval. */
  at(hits: number, possibleHits: number, where?: HitNodes): Bytes {
    if (!where) return this.withVariance(hits, hits, possibleHits);
    const found = where();
    const { end } = this.selection.tree;
    const variance = Array.from('ends' in found ? found.ends : found).reduce(
      (sum, node) => sum + this.#totals['ends' in found ? node + 1 : end[node]] - this.#totals[node],
      0,
    );
    // A sum of many small variances can come out just below 0 after a subtraction.
    return this.withVariance(hits, Math.max(0, variance), possibleHits);
  }

  withVariance(hits: number, variance: number, possibleHits = 0): Bytes {
    const { metric } = this.selection;
    if (!metric) return { bytes: 0, bytesInterval: [0, 0] };
    if (this.#lacksCounts) {
      const [bytes, all] = [hits, this.selection.tally.samples].map((one) =>
        Math.round(metric.amountOf(one)),
      );
      return { bytes, bytesInterval: [0, all] };
    }
    const [low, high] = gammaInterval(hits, variance, 1);
    const most = possibleHits > 0 ? gammaInterval(hits + possibleHits, variance + possibleHits, 1)[1] : high;
    const { value, interval } = metric.quantityOf(hits, [low, most]);
    return { bytes: Math.round(value), bytesInterval: [Math.floor(interval[0]), Math.ceil(interval[1])] };
  }
}

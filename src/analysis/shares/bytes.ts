// The bytes behind a share of allocations.
import { countsBytes, weightAt } from '../../profile/metric';
import { NONE } from '../../profile/model';
import type { Interval } from '../../stats/share';
import { gammaInterval } from '../../stats/weighted-count';
import type { Selection } from './selection';

export interface Bytes {
  /** Only under a metric of memory. */
  bytes: number;
  /** The 95% confidence interval of `bytes`. */
  bytesInterval: Interval;
}

/** Like the tree's running totals, but of the variances of the weights. */
function runningVariances({ data, streams, tally, tree }: Selection): Float64Array {
  const nodeOfStack = new Int32Array(data.stacks.frame.length);
  tally.stack.forEach((stack, row) => {
    if (stack !== NONE) nodeOfStack[stack] = tree.nodeOfRow[row];
  });
  const totals = new Float64Array(tree.frame.length + 1);
  for (const stream of streams) {
    const { stack, weight, dispersion } = stream.samples;
    const scale = weightAt(tally.rate, stream) ** 2;
    for (let row = 0; row < stack.length; row++) {
      if (stack[row] !== NONE)
        totals[nodeOfStack[stack[row]] + 1] += scale * weight[row] * (dispersion?.[row] ?? 1);
    }
  }
  for (let node = 1; node < totals.length; node++) totals[node] += totals[node - 1];
  return totals;
}

/**
 * Gives a site's bytes from its hits, and from the samples that may have held it unseen. Undefined if the selection
 * counts time.
 */
export function bytesOfSites(selection: Selection) {
  const { metric, streams, sites } = selection;
  if (!metric || !countsBytes(streams)) return undefined;
  const variances = sites.hits(runningVariances(selection));
  return (site: number, hits: number, possibleHits: number): Bytes => {
    // A sum of many small variances can come out just below 0 after a subtraction.
    const variance = Math.max(0, variances[site]);
    const [low] = gammaInterval(hits, variance, 1);
    const [, high] = gammaInterval(hits + possibleHits, variance + possibleHits, 1);
    const { value, interval } = metric.quantityOf(hits, [low, high]);
    return { bytes: Math.round(value), bytesInterval: [Math.floor(interval[0]), Math.ceil(interval[1])] };
  };
}

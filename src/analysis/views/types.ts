// The view `--by type`: bytes by the constructor or kind of what was allocated.
import { optionError } from '../../base/options';
import { weightAt } from '../../profile/metric';
import { NONE, type Stream } from '../../profile/model';
import { stacksHolding } from '../select/stacks-holding';
import { ByteMeter, type Bytes } from '../shares/bytes';
import type { Selection } from '../shares/selection';
import type { Share } from '../shares/share';

/** The rows add up to all the bytes. */
export interface TypeRow {
  /** A constructor's name, or a kind in brackets such as `(string)`. Null where the type was not recorded. */
  type: string | null;
  /** An estimate of how many there were. Null if V8's own sampler gave only their bytes. */
  objects: number | null;
  total: Share & Bytes;
}

export interface TypeOptions {
  readonly top?: number;
}

export function typeOfAllocation({ allocations }: Stream, row: number): string | null {
  const type = allocations!.rows.type[row];
  return type === NONE ? null : allocations!.types[type];
}

function sumsByType({ data, streams, tally }: Selection, site: number | undefined) {
  const isAtSite = Uint8Array.from(data.frames.site, (one) => Number(one === site));
  const holds = site === undefined ? undefined : stacksHolding(data.stacks, isAtSite);
  const sums = new Map<string | null, { hits: number; variance: number; objects: number }>();
  for (const stream of streams) {
    const { allocation, weight, stack, dispersion } = stream.samples;
    const scale = weightAt(tally.rate, stream);
    allocation?.forEach((row, sample) => {
      if (weight[sample] === 0 || (holds && holds[stack[sample]] !== 1)) return;
      const type = typeOfAllocation(stream, row);
      const sum = sums.get(type) ?? { hits: 0, variance: 0, objects: 0 };
      sum.hits += scale * weight[sample];
      sum.variance += scale ** 2 * weight[sample] * dispersion![sample];
      sum.objects += stream.allocations!.rows.objects[row] || NaN;
      sums.set(type, sum);
    });
  }
  return sums;
}

/** Most bytes first. With `site`, only the samples that hold it count. Throws if the selection counts time. */
export function typeRowsOf(selection: Selection, { top }: TypeOptions, site?: number): TypeRow[] {
  const meter = ByteMeter.of(selection);
  if (!meter)
    throw optionError(
      'Only bytes have a type, and time has none. Choose the metric "allocated" or "retained".',
    );
  const { tally, intervals } = selection;
  const sums = sumsByType(selection, site);
  const unknown = sums.get(null)?.hits ?? 0;
  return [...sums]
    .sort(([, a], [, b]) => b.hits - a.hits)
    .slice(0, top)
    .map(([type, { hits, variance, objects }]) => {
      // An object of unknown type may be of any.
      const possibleHits = type === null ? 0 : unknown;
      const total = {
        hits,
        fraction: Math.min(1, hits / tally.samples),
        interval: intervals.of(Math.min(hits, tally.samples), possibleHits),
        ...meter.withVariance(hits, variance, possibleHits),
      };
      return { type, objects: Number.isNaN(objects) ? null : Math.round(objects), total };
    });
}

import { duration, size } from '../base/numbers';
import type { Metric, Unit } from '../profile/metric';

const MS_IN: Record<Exclude<Unit, 'B'>, number> = { s: 1e3, ms: 1, µs: 1e-3, ns: 1e-6 };

/** Roughly what so many samples stand for, with its unit. */
export function amountPhrase(metric: Metric, hits: number): string {
  const amount = metric.amountOf(hits);
  return metric.unit === 'B' ? size(amount) : duration(amount * MS_IN[metric.unit]);
}

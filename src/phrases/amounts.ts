import { duration } from '../base/numbers';
import type { Metric } from '../profile/metric';
import { type Unit } from '../profile/metric';

const MS_IN: Record<Unit, number> = { s: 1e3, ms: 1, µs: 1e-3, ns: 1e-6 };

/** Roughly what so many samples stand for, with its unit. */
export function amountPhrase(metric: Metric, hits: number): string {
  return duration(metric.amountOf(hits) * MS_IN[metric.unit]);
}

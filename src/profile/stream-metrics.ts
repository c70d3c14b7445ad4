// Which metrics a stream can count. Only the native engine measures all three.
import { METRICS, type MetricName } from './memory';
import type { Stream } from './model';
import { isImported } from './unknowns';

/** The stream's default comes first. */
export function metricsOf(stream: Stream): readonly MetricName[] {
  const { metrics, allocations, collections } = stream;
  if (!allocations) return ['time'];
  if (!metrics) return METRICS;
  // A fallback engine reads V8's sampler only after a collection of its own. Until then it has seen nothing.
  return isImported(stream) || collections ? metrics : ['time'];
}

export function canCount(stream: Stream, metric: MetricName): boolean {
  return metricsOf(stream).includes(metric);
}

/** Those that can be counted without an error. A sum of bytes must not lack any stream's part. */
export function commonMetrics(streams: readonly Stream[]): MetricName[] {
  const ofMemory = streams.filter(({ allocations }) => allocations);
  return METRICS.filter(
    (metric) =>
      streams.some((stream) => canCount(stream, metric)) &&
      (metric === 'time' || ofMemory.every((stream) => canCount(stream, metric))),
  );
}

/** Time, unless the profile is only of memory. */
export function defaultMetric(streams: readonly Stream[]): MetricName {
  if (streams.length === 0 || streams.some((stream) => canCount(stream, 'time'))) return 'time';
  const preferred = metricsOf(streams[0]);
  return preferred.find((metric) => streams.every((stream) => canCount(stream, metric))) ?? preferred[0];
}

// A metric that was not measured is refused, since it would read as zero.
import { optionError } from '../../base/options';
import type { MetricName } from '../../profile/memory';
import type { Stream } from '../../profile/model';
import { canCount, metricsOf } from '../../profile/stream-metrics';
import { isImported } from '../../profile/unknowns';

const MEANINGS: Record<MetricName, string> = {
  time: 'time',
  allocated: 'the bytes that were allocated',
  retained: 'the bytes that are still in use',
};

function notMeasured(stream: Stream, metric: MetricName): Error {
  const source = isImported(stream) ? `The imported ${stream.engine} file` : `The ${stream.engine} engine`;
  const others = metricsOf(stream).filter((other) => other !== 'time');
  if (others.length === 0)
    return optionError(
      `${source} was stopped before it had read any allocation, so there is no "${metric}".`,
    );
  const record = metric === 'time' ? '`profiler run`' : '`profiler run --memory` on the native engine';
  return optionError(
    `${source} gives only ${others.map((other) => MEANINGS[other]).join(' and ')}, and not ${MEANINGS[metric]}. ` +
      `Use --metric ${others.join(' or ')}, or record with ${record}.`,
  );
}

/**
 * The streams that measured a metric. Time leaves out imports that are only of memory, and the others leave out
 * streams that are only of time. Throws if no time is left, or if a sum of bytes would lack a stream's part.
 */
export function measuring(streams: readonly Stream[], metric: MetricName): Stream[] {
  const able = streams.filter((stream) => canCount(stream, metric));
  const unable = streams.find((stream) => stream.allocations && !canCount(stream, metric));
  if (unable && (metric !== 'time' || able.length === 0)) throw notMeasured(unable, metric);
  return able;
}

import type { NamedCalls } from '../../analysis/calls/summary';
import { count, plural, span, tick } from '../../base/numbers';
import type { DurationRange } from '../../profile/duration-range';
import { cssPercent } from '../parts/numbers';
import { Axis, RangeDrag } from '../parts/range-drag';
import { linearScale, logScale, roundValueAt, type Scale } from '../scale';

/** A drag that ends this near an end of the axis leaves that end open. */
const NEAR_THE_END = 0.005;

/** In microseconds. */
function scaleOf({ scale, edgesMs }: NamedCalls['histogram']): Scale {
  const edges = edgesMs.map((ms) => 1000 * ms);
  const [low, high] = [edges[0], edges[edges.length - 1]];
  if (low === high) return linearScale(0, 2 * high);
  // The first bucket also takes calls too short for a log scale.
  return scale === 'log' ? logScale(edges[1] ** 2 / edges[2], high) : linearScale(low, high);
}

const tickText = (micros: number) => tick(micros / 1000);

interface HistogramProps {
  readonly named: NamedCalls;
  readonly chosen?: DurationRange;
  /** Undefined for an end that is open. */
  readonly onChoose: (lowMicros?: number, highMicros?: number) => void;
}

export function Histogram({
  named: { histogram, captures, outliers, quantiles },
  chosen,
  onChoose,
}: HistogramProps) {
  const { edgesMs, counts } = histogram;
  const scale = scaleOf(histogram);
  const tallest = captures.reduce((most, capture) => Math.max(most, ...capture.counts), 1);
  const heights = linearScale(0, 1.08 * tallest);
  const choose = (range?: readonly [number, number]) => {
    if (!range) return onChoose();
    const [isFromStart, isToEnd] = [
      scale.place(range[0]) < NEAR_THE_END,
      scale.place(range[1]) > 1 - NEAR_THE_END,
    ];
    if (isFromStart && isToEnd) return onChoose(Math.max(0, roundValueAt(scale, -0.001)));
    onChoose(isFromStart ? undefined : range[0], isToEnd ? undefined : range[1]);
  };
  const bucket = (total: number, index: number) => {
    const isOutlier =
      total > 0 && outliers !== null && outliers.count > 0 && edgesMs[index + 1] > outliers.fromMs;
    const top = Math.max(...captures.map((capture) => capture.counts[index]));
    return (
      <div
        class="bucket"
        title={`${span(edgesMs[index])} to ${span(edgesMs[index + 1])}: ${plural(total, 'call')}`}
      >
        {captures.map(
          (capture, order) =>
            capture.counts[index] > 0 && (
              <i
                class={order === 0 ? 'first' : 'second'}
                data-count={capture.counts[index]}
                style={{ height: cssPercent(heights.place(capture.counts[index])) }}
              />
            ),
        )}
        {isOutlier && <i class="outlier" style={{ bottom: cssPercent(heights.place(top)) }} />}
      </div>
    );
  };
  const median = quantiles.find(({ quantile }) => quantile === 0.5);
  return (
    <div class="histogram">
      {heights
        .ticks(4)
        .filter(Number.isInteger)
        .map((calls) => (
          <span class="level" style={{ bottom: `calc(${heights.place(calls)} * var(--plot) + var(--axis))` }}>
            <span>{count(calls)}</span>
          </span>
        ))}
      <RangeDrag scale={scale} chosen={chosen && [chosen.lowMicros, chosen.highMicros]} onChoose={choose}>
        <div
          class={counts.length === 1 ? 'buckets single' : 'buckets'}
          role="img"
          aria-label={`Calls by duration${median ? `, with a median of ${span(median.ms)}` : ''}`}
        >
          {counts.map(bucket)}
        </div>
      </RangeDrag>
      <Axis scale={scale} format={tickText} />
    </div>
  );
}

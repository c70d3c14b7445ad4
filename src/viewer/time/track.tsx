// A strip that shows what threads were doing over time, on which the reader can drag a range.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { tidy } from '../../base/numbers';
import { type Activity, binSums, CATEGORIES, type Range } from '../../html/activity';
import { usePage } from '../context';
import { type Brush, brushFor, snap, useWidth } from '../parts/canvas';
import { Axis, RangeDrag } from '../parts/range-drag';
import { linearScale } from '../scale';

/** Draws each bin as a column, divided by category. Idle is at the top, so the height of the rest is the busy time. */
function drawActivity(
  { pen, style }: Brush,
  { lanes, fullBin }: Activity,
  width: number,
  height: number,
): void {
  const bins = lanes[0].length;
  const sums = binSums(lanes);
  for (let bin = 0; bin < bins; bin++) {
    const [left, right] = [snap((width * bin) / bins), snap((width * (bin + 1)) / bins)];
    const total = fullBin ?? sums[bin];
    let below = 0;
    lanes.forEach((lane, index) => {
      if (lane[bin] === 0) return;
      const bottom = snap(height * (1 - below / total));
      const top = snap(height * (1 - (below += lane[bin]) / total));
      pen.fillStyle = style(CATEGORIES[index]);
      pen.fillRect(left, top, right - left, bottom - top);
    });
  }
}

interface TrackProps {
  readonly activity: Activity;
  readonly height: number;
  readonly label: string;
  readonly chosen?: Range;
  readonly onChoose: (range: Range | undefined) => void;
}

export function Track({ activity, height, label, chosen, onChoose }: TrackProps) {
  const { theme } = usePage();
  const canvas = useRef<HTMLCanvasElement>(null);
  const width = useWidth(canvas);
  useLayoutEffect(
    () => drawActivity(brushFor(canvas.current!, width, height), activity, width, height),
    [activity, width, height, theme],
  );
  return (
    <RangeDrag scale={linearScale(...activity.range)} chosen={chosen} onChoose={onChoose}>
      <canvas ref={canvas} role="img" aria-label={label} style={{ height: `${height}px` }} />
    </RangeDrag>
  );
}

export function TimeAxis({ range }: { range: Range }) {
  const inMilliseconds = range[1] < 1;
  return (
    <Axis
      scale={linearScale(...range)}
      format={(seconds) => (inMilliseconds ? `${tidy(1000 * seconds)} ms` : `${seconds} s`)}
    />
  );
}

import { FlameGraph } from '../flame/graph';
import { Legend, Swatch } from '../parts/text';
import type { DiffAnswer } from '../worker/views/diff';
import { ZoomOut } from './flame';

export function DiffFlames({ metric, flames }: DiffAnswer) {
  return (
    <div class="card">
      <div class="spread">
        <div class="toolbar">
          <p class="muted">
            Each box calls those below it. Width is the share of that side’s {metric ? 'bytes' : 'time'}.
          </p>
          <ZoomOut />
        </div>
        <Legend of={[]}>
          <Swatch of="slower">▲ {metric ? 'More' : 'Slower'}</Swatch>
          <Swatch of="faster">▼ {metric ? 'Less' : 'Faster'}</Swatch>
          <Swatch of="slower-pale">Pale: follows from another call</Swatch>
          <Swatch of="unchanged">No clear change</Swatch>
        </Legend>
      </div>
      <div class="side-by-side">
        {flames.map((picture) => (
          <section aria-label={`Flame graph ${picture.side} the change`}>
            <h4>{picture.side === 'before' ? 'Before' : 'After'}</h4>
            <FlameGraph picture={picture} mostRows={16} />
          </section>
        ))}
      </div>
    </div>
  );
}

// The strips of a diff, one for each side.
import type { Sides } from '../../analysis/diff/runs';
import type { Activity, Range } from '../../html/activity';
import { usePage } from '../context';
import { TimeAxis, Track } from '../time/track';

/** A drag that comes within this share of an end of the strip leaves that end of the range open. */
const END_ZONE = 0.01;

export function SideStrips({ sides }: { sides: Sides<Activity> }) {
  const { state, go } = usePage();
  const { range } = sides.after;
  const [, length] = range;
  const hasRange = state.from !== undefined || state.to !== undefined;
  const choose = ([from, to]: Range = range) =>
    go({
      from: from > END_ZONE * length ? from : undefined,
      to: to < (1 - END_ZONE) * length ? to : undefined,
    });
  return (
    <div class="strip side-strips">
      {(['before', 'after'] as const).map((side) => (
        <>
          <span class="muted">{side === 'before' ? 'Before' : 'After'}</span>
          <Track
            activity={sides[side]}
            height={20}
            label={`Activity ${side} the change. Drag to choose a range of time for both sides.`}
            chosen={hasRange ? [state.from ?? 0, state.to ?? length] : undefined}
            onChoose={choose}
          />
        </>
      ))}
      <TimeAxis range={range} />
    </div>
  );
}

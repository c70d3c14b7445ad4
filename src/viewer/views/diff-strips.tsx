// A diff takes a range of time from the start of each run. So its strips lay each side's runs over one another, on one
// axis that is as long as the longest run.
import { useMemo } from 'preact/hooks';
import { mapSides, profileOfRun, type RunInput, type Sides } from '../../analysis/diff/runs';
import { type Activity, activityOf, type Range, wholeRange } from '../../html/activity';
import { coverageOf } from '../../profile/stretch';
import { usePage } from '../context';
import { TimeAxis, Track } from '../time/track';

/** A drag that comes within this share of an end of the strip leaves that end of the range open. */
const END_ZONE = 0.01;

function fromItsStart(run: RunInput) {
  const { from } = coverageOf(profileOfRun(run));
  return run.streams.map((stream) => ({ ...stream, startedAt: stream.startedAt - from }));
}

/** Undefined outside the Diff view, and if the samples have no times. */
export function useSideActivities(): Sides<Activity> | undefined {
  const { opening, profile, state } = usePage();
  const runs = state.view === 'diff' && opening.activity ? profile?.contents.comparison?.runs : undefined;
  return useMemo(() => {
    if (!runs) return undefined;
    const range = wholeRange([...runs.before, ...runs.after].flatMap(fromItsStart), 0);
    return mapSides(runs, (side) => {
      const [{ data }] = side;
      // Runs of another model number their stacks differently.
      return activityOf(data, side.filter((run) => run.data === data).flatMap(fromItsStart), 0, range);
    });
  }, [runs]);
}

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

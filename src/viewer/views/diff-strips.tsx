// A diff takes a range of time from the start of each run. So its strips lay each side's runs over one another, on one
// axis that is as long as the longest run.
import { useMemo } from 'preact/hooks';
import { mapSides, profileOfRun, type RunInput, type Sides } from '../../analysis/diff/runs';
import { onMetric } from '../../analysis/select/on-metric';
import { type Activity, activityOf, type Range, wholeRange } from '../../html/activity';
import type { MemoryMetric } from '../../profile/memory';
import { coverageOf } from '../../profile/stretch';
import { memoryMetricIn } from '../applied-filters';
import { usePage } from '../context';
import { TimeAxis, Track } from '../time/track';

/** A drag that comes within this share of an end of the strip leaves that end of the range open. */
const END_ZONE = 0.01;

function fromItsStart(run: RunInput, metric?: MemoryMetric) {
  const { from } = coverageOf(profileOfRun(run));
  const streams = metric ? onMetric(run.data, run.streams, metric) : run.streams;
  return streams.map((stream) => ({ ...stream, startedAt: stream.startedAt - from }));
}

/** Undefined outside the Diff view, and if the samples have no times. */
export function useSideActivities(): Sides<Activity> | undefined {
  const { opening, profile, state } = usePage();
  const runs = state.view === 'diff' && opening.activity ? profile?.contents.comparison?.runs : undefined;
  const metric = memoryMetricIn(opening, state);
  return useMemo(() => {
    if (!runs) return undefined;
    const range = wholeRange(
      [...runs.before, ...runs.after].flatMap((run) => fromItsStart(run)),
      0,
    );
    // Runs of another model number their stacks differently.
    const drawn = mapSides(runs, (side) => side.filter(({ data }) => data === side[0].data));
    const sides = mapSides(drawn, (side) =>
      activityOf(
        side[0].data,
        side.flatMap((run) => fromItsStart(run, metric)),
        0,
        range,
      ),
    );
    if (!metric) return sides;
    // Both strips give the same height to the same bytes per run.
    const { before, after } = mapSides(sides, ({ fullBin = 0 }, side) => fullBin / drawn[side].length);
    return mapSides(sides, (one, side) => ({
      ...one,
      fullBin: Math.max(before, after) * drawn[side].length,
    }));
  }, [runs, metric]);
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

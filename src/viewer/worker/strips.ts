// The strips of activity above every view. No filter changes them.
import { mapSides, profileOfRun, type RunInput, type Sides } from '../../analysis/diff/runs';
import { onMetric } from '../../analysis/select/on-metric';
import { type Activity, activityOf, originOf, wholeRange } from '../../html/activity';
import type { MemoryMetric } from '../../profile/memory';
import { coverageOf } from '../../profile/stretch';
import { streamsOnMetric } from '../../query/follow-ups';
import { appliedIn, memoryMetricIn } from '../applied-filters';
import type { Asking } from './asking';

/** Of the whole recording, under the metric that the view counts. */
export function wholeActivity({ opening, profile, state }: Asking): Activity | null {
  const metric = memoryMetricIn(opening, appliedIn(state));
  const { activity } = opening;
  if (!metric || !activity) return activity;
  return profile.results.get(`activity ${metric}`, () => {
    const { data, samples } = profile.scope({ metric });
    return activityOf(data, streamsOnMetric(samples, data.streams), originOf(data.streams), activity.range);
  });
}

function fromItsStart(run: RunInput, metric?: MemoryMetric) {
  const { from } = coverageOf(profileOfRun(run));
  const streams = metric ? onMetric(run.data, run.streams, metric) : run.streams;
  return streams.map((stream) => ({ ...stream, startedAt: stream.startedAt - from }));
}

/**
 * A diff takes a range of time from the start of each run. So its strips lay each side's runs over one another, on one
 * axis that is as long as the longest run. Undefined outside the Diff view, and if the samples have no times.
 */
export function sideActivities({ opening, profile, state }: Asking): Sides<Activity> | undefined {
  const runs = state.view === 'diff' && opening.activity ? profile.contents.comparison?.runs : undefined;
  if (!runs) return undefined;
  const metric = memoryMetricIn(opening, state);
  return profile.results.get(`sides ${metric}`, () => {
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
  });
}

// Above every view: which samples it is about, and the means to choose others.
import { useMemo } from 'preact/hooks';
import { plural } from '../base/numbers';
import { type Activity, activityOf, CATEGORIES, originOf } from '../html/activity';
import { headline } from '../phrases/run';
import { streamsOnMetric } from '../query/follow-ups';
import { appliedIn, memoryMetricIn } from './applied-filters';
import { usePage, useStatus } from './context';
import { FilterMenus } from './filter-menus';
import { Legend } from './parts/text';
import { TimeAxis, Track } from './time/track';
import { SideStrips, useSideActivities } from './views/diff-strips';

const HINTS = {
  time: 'The run from left to right.',
  allocated: 'The bytes allocated over the run.',
  retained: 'When the retained bytes were allocated.',
};

function isVisible({ lanes }: Activity, lane: number): boolean {
  const sum = (values: Float64Array) => values.reduce((a, b) => a + b, 0);
  return sum(lanes[lane]) > 0.002 * sum(Float64Array.from(lanes, sum));
}

/** What the view's figures are about. Those of Durations are not samples. */
function Headline() {
  const { profile, state } = usePage();
  const { overview } = useStatus();
  if (state.view !== 'calls') return <>{headline(overview)}</>;
  const { count, nameCount } = profile!.scope(state).ask('callTotals', { top: 1 });
  return <>{`${plural(count, 'tracked call')} of ${plural(nameCount, 'name')}`}</>;
}

/** Of the whole recording, under the metric that the view counts. */
function useActivity(): Activity | null {
  const { opening, profile, state } = usePage();
  const metric = memoryMetricIn(opening, appliedIn(state));
  return useMemo(() => {
    if (!metric || !profile || !opening.activity) return opening.activity;
    const { data, samples } = profile.scope({ metric });
    const streams = streamsOnMetric(samples, data.streams);
    return activityOf(data, streams, originOf(data.streams), opening.activity.range);
  }, [metric, profile]);
}

export function SampleBar() {
  const { opening, state, go } = usePage();
  const sides = useSideActivities();
  const whole = useActivity();
  const activity = sides?.after ?? whole;
  const hasRange = state.from !== undefined || state.to !== undefined;
  if (opening.status.overview.threads.length === 0) return null;
  return (
    <section class="sample-bar" aria-label="Which samples">
      <div class="spread">
        <p class="headline" aria-live="polite">
          {state.view === 'diff' ? (
            'Filters apply to each run of both sides, from its own start'
          ) : (
            <Headline />
          )}
        </p>

        <FilterMenus range={activity?.range} />
      </div>
      {sides && <SideStrips sides={sides} />}
      {activity && !sides && (
        <div class="strip">
          <Track
            activity={activity}
            height={30}
            label="Activity over the whole recording. Drag to choose a range of time."
            chosen={hasRange ? [state.from ?? 0, state.to ?? activity.range[1]] : undefined}
            onChoose={(range) => go({ from: range?.[0], to: range?.[1] })}
          />
          <TimeAxis range={activity.range} />
          {(state.view ?? 'findings') === 'findings' && (
            <div class="spread">
              <p class="hint">
                {HINTS[memoryMetricIn(opening, state) ?? 'time']} Drag across it to choose a range of time for
                every view.
              </p>
              <Legend of={CATEGORIES.filter((_, lane) => isVisible(activity, lane))} />
            </div>
          )}
        </div>
      )}
    </section>
  );
}

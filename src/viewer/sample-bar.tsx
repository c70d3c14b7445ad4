// Above every view: which samples it is about, and the means to choose others.
import { type Activity, CATEGORIES } from '../html/activity';
import { memoryMetricIn } from './applied-filters';
import { usePage } from './context';
import { FilterMenus } from './filter-menus';
import { Legend } from './parts/text';
import { TimeAxis, Track } from './time/track';
import { SideStrips } from './views/diff-strips';

const HINTS = {
  time: 'The run from left to right.',
  allocated: 'The bytes allocated over the run.',
  retained: 'When the retained bytes were allocated.',
};

function isVisible({ lanes }: Activity, lane: number): boolean {
  const sum = (values: Float64Array) => values.reduce((a, b) => a + b, 0);
  return sum(lanes[lane]) > 0.002 * sum(Float64Array.from(lanes, sum));
}

export function SampleBar() {
  const { opening, screen, state, go } = usePage();
  const { sides } = screen;
  const activity = sides?.after ?? screen.activity;
  const hasRange = state.from !== undefined || state.to !== undefined;
  if (opening.status.overview.threads.length === 0) return null;
  return (
    <section class="sample-bar" aria-label="Which samples">
      <div class="spread">
        <p class="headline" aria-live="polite">
          {screen.headline}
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

// Above every view: which samples it is about, and the means to choose others.
import { FILTER_KINDS, type FilterKind } from '../analysis/select/filter';
import { type Activity, CATEGORIES, type Range } from '../html/activity';
import { KIND_LABELS, STATE_LABELS } from '../phrases/kinds';
import { headline } from '../phrases/run';
import { usePage, useStatus } from './context';
import { shown, threadName } from './names';
import { Choice, RangeFields } from './parts/controls';
import { Legend } from './parts/text';
import { filterKey, NO_FILTER } from './state';
import { TimeAxis, Track } from './time/track';
import { SideStrips, useSideActivities } from './views/diff-strips';

const KINDS: Record<string, string | undefined> = {
  javascript: 'JavaScript',
  ...KIND_LABELS,
  ...STATE_LABELS,
};

function Filters({ range }: { range?: Range }) {
  const { opening, state, go, href } = usePage();
  const { threads: all, clock, kinds, states, approximate } = opening.status.overview;
  const hits: Record<FilterKind, number> = { ...kinds, ...states };
  // Each run of a diff has process ids of its own.
  const withPid = state.view !== 'diff' && all.some(({ pid }) => pid !== all[0].pid);
  const threads = withPid ? all : [...new Map(all.map((one) => [one.threadId, one])).values()];
  const thread = threads.findIndex(
    ({ pid, threadId }) => threadId === state.thread && (!withPid || pid === state.pid),
  );
  return (
    <div class="filters">
      {filterKey(state) !== '' && <a href={href(NO_FILTER)}>Clear filters</a>}
      {state.label?.map((item, _, all) => (
        <a
          class="chip"
          href={href({ label: all.filter((other) => other !== item) })}
          title={`Remove the filter ${shown(item)}`}
        >
          <span>{shown(item.indexOf('=') === item.length - 1 ? `no ${item.slice(0, -1)}` : item)}</span>
          <span aria-hidden="true">×</span>
        </a>
      ))}
      {range && (
        <RangeFields
          what="time"
          unit="s"
          values={[state.from, state.to]}
          limits={range}
          onChange={(from, to) => go({ from, to })}
        />
      )}
      {(threads.length > 1 || thread >= 0) && (
        <Choice
          label="Thread"
          value={thread}
          options={[
            [-1, 'All threads'],
            ...threads.map((one, at) => [at, threadName(one, withPid)] as const),
          ]}
          onChange={(at) =>
            go({ pid: withPid ? threads[at]?.pid : undefined, thread: threads[at]?.threadId })
          }
        />
      )}
      <Choice<FilterKind | undefined>
        label="Kind of work"
        value={state.kind}
        options={[
          [undefined, 'All work'],
          ...FILTER_KINDS.filter((kind) => hits[kind] > 0 || kind === state.kind).map(
            (kind) => [kind, `Only ${KINDS[kind]}`] as const,
          ),
        ]}
        onChange={(kind) => go({ kind })}
      />
      {!approximate && (
        <Choice
          label="Clock"
          value={state.clock ?? clock}
          options={[
            ['wall', 'Busy time'],
            ['cpu', 'CPU time'],
          ]}
          onChange={(chosen) => go({ clock: chosen === clock ? undefined : chosen })}
        />
      )}
    </div>
  );
}

function isVisible({ lanes }: Activity, lane: number): boolean {
  const sum = (values: Float64Array) => values.reduce((a, b) => a + b, 0);
  return sum(lanes[lane]) > 0.002 * sum(Float64Array.from(lanes, sum));
}

function Headline() {
  return <>{headline(useStatus().overview)}</>;
}

export function SampleBar() {
  const { opening, state, go } = usePage();
  const sides = useSideActivities();
  const activity = sides?.after ?? opening.activity;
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

        <Filters range={activity?.range} />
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
                The run from left to right. Drag across it to choose a range of time for every view.
              </p>
              <Legend of={CATEGORIES.filter((_, lane) => isVisible(activity, lane))} />
            </div>
          )}
        </div>
      )}
    </section>
  );
}

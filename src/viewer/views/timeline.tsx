import { useCallback, useMemo } from 'preact/hooks';
import { groupStreams } from '../../analysis/select/usage';
import { count } from '../../base/numbers';
import { Recent } from '../../base/recent';
import { activityOf, CATEGORIES, originOf, type Range } from '../../html/activity';
import type { Stream } from '../../profile/model';
import { streamsAsFiltered, streamsOnMetric } from '../../query/follow-ups';
import { useKept, useReport } from '../context';
import { Chart, rowsInWindow } from '../flame/chart';
import { BoxSubject, lookOfKey } from '../flame/graph';
import { lastPart, shown, threadName } from '../names';
import { Toggle } from '../parts/controls';
import { Empty, Heading, Legend, Widen } from '../parts/text';
import { Rows } from '../rows';
import { linearScale, roundValueAt } from '../scale';
import { stackChart, stacksByColumn, type Stretch } from '../time/stack-chart';
import { TimeAxis, Track } from '../time/track';

const TRACKS_AT_A_TIME = 12;

interface ThreadProps {
  readonly streams: readonly Stream[];
  readonly range: Range;
}

function Stacks({ streams, range }: ThreadProps) {
  const { scope, state, names, go } = useReport();
  const { data } = scope;
  const rows = Rows.of(data, 'function');
  const scale = linearScale(...range);
  const rounded = (seconds: number) => roundValueAt(scale, scale.place(seconds));
  // All rows are laid out at once, and must stay the same boxes while the reader scrolls.
  const layOut = useMemo(() => {
    const last = new Recent(1);
    return (width: number) =>
      last.get(String(width), () => {
        const stacks = stacksByColumn(
          streamsAsFiltered(scope.samples, streamsOnMetric(scope.samples, streams)),
          originOf(data.streams),
          range,
          width,
        );
        return stackChart(data, rows, stacks, range, state.nodeFrames ?? false);
      });
  }, [scope, streams, range, state.nodeFrames]);
  const describe = (stretch: Stretch, withLinks: boolean) => (
    <>
      <BoxSubject rows={rows} box={stretch} withLinks={withLinks} />
      <p class="facts muted">
        Seen from about {rounded(stretch.from)} s to {rounded(stretch.to)} s. That may be many calls.
      </p>
    </>
  );
  return (
    <Chart
      label="Stacks in order of time"
      layOut={layOut}
      lookOf={useCallback(({ key }: Stretch) => lookOfKey(rows, names, key), [rows])}
      describe={describe}
      onPick={({ from, to }) => rounded(from) < rounded(to) && go({ from: rounded(from), to: rounded(to) })}
      onEscape={() => go({ from: undefined, to: undefined })}
      mostRows={rowsInWindow(520)}
    />
  );
}

function ThreadTrack({ streams, range }: ThreadProps) {
  const { scope, go } = useReport();
  const { data } = scope;
  const activity = useMemo(() => {
    const counted = streamsOnMetric(scope.samples, streams);
    return activityOf(
      data,
      counted,
      originOf(data.streams),
      range,
      streamsAsFiltered(scope.samples, counted),
    );
  }, [scope, streams, range]);
  return (
    <Track
      activity={activity}
      height={40}
      label={`Activity of ${threadName(streams[0], true)}. Drag to choose a range of time.`}
      onChoose={(chosen) => chosen && go({ from: chosen[0], to: chosen[1] })}
    />
  );
}

export function TimelineView() {
  const { opening, scope, state, go } = useReport();
  const { streams } = scope.data;
  const threads = useMemo(() => groupStreams(streams, 'thread'), [streams]);
  const end = opening.activity?.range[1] ?? 0;
  const range = useMemo(
    (): Range => [state.from ?? 0, Math.min(end, state.to ?? end)],
    [state.from, state.to],
  );
  const [limit, setLimit] = useKept('tracks', TRACKS_AT_A_TIME);
  if (!opening.activity) {
    return (
      <Empty title="This profile has no timeline">
        {streams.length > 0 ? 'It does not say when its samples were taken.' : 'Nothing was recorded.'}
      </Empty>
    );
  }
  if (range[0] >= range[1])
    return (
      <Empty title="The recording ended before this range">
        <Widen />
      </Empty>
    );
  const chosen = threads.filter(
    ([{ pid, threadId }]) => (state.pid ?? pid) === pid && (state.thread ?? threadId) === threadId,
  );
  const open = chosen.find((thread) => thread === threads[state.track ?? -1]) ?? chosen[0];
  const withPid = streams.some(({ pid }) => pid !== streams[0].pid);
  const { clock, metric } = scope.status.overview;
  const leavesOut = (state.kind ?? state.label) !== undefined || clock === 'cpu';
  const categories = CATEGORIES.filter(
    (one) => (one !== 'filtered' || leavesOut) && !(metric && (one === 'gc' || one === 'idle')),
  );
  return (
    <>
      <Heading title="Timeline">
        {metric
          ? `Tracks show when the ${metric === 'retained' ? 'retained ' : ''}bytes were allocated and by whose code, each on its own scale. Stacks have callers on top.`
          : 'Time runs left to right. Tracks show whose code ran, and stacks have callers on top.'}{' '}
        Drag a track to choose a range for every view.
      </Heading>
      <div class="card timeline">
        <div class="spread">
          <Legend of={categories} />
          <Toggle of="nodeFrames">All of Node’s frames</Toggle>
        </div>
        <div class="gutter above">
          <TimeAxis range={range} />
        </div>
        {chosen.slice(0, limit).map((thread) => (
          <section key={thread} aria-label={threadName(thread[0], withPid)}>
            <h3>
              <button
                aria-pressed={thread === open}
                title="Show its stacks below"
                onClick={() => go({ track: threads.indexOf(thread) }, 'replace')}
              >
                {threadName(thread[0], withPid)}
              </button>
              <span class="muted">{shown(lastPart(thread[0].main ?? ''))}</span>
            </h3>
            <div class="gutter">
              <ThreadTrack streams={thread} range={range} />
            </div>
          </section>
        ))}
        {chosen.length > limit && (
          <button class="more" onClick={() => setLimit(2 * limit)}>
            Show {count(Math.min(limit, chosen.length - limit))} more threads
          </button>
        )}
        {open && (
          <section aria-label="Stacks">
            <h3>
              Stacks <span class="muted">{threadName(open[0], withPid)}</span>
            </h3>
            <Stacks streams={open} range={range} />
          </section>
        )}
      </div>
    </>
  );
}

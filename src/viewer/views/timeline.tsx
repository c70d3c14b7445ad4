import { picksTags } from '../../analysis/select/filter';
import { count } from '../../base/numbers';
import { CATEGORIES, type Range } from '../../html/activity';
import { useAnswer, useFollowUp, usePage, useStatus } from '../context';
import { isAwaiting } from '../flame/box-key';
import { Chart, rowsInWindow } from '../flame/chart';
import { BoxSubject, NoFacts } from '../flame/graph';
import type { Cell } from '../flame/packed-layout';
import type { Picture } from '../flame/picture';
import { lastPart, shown, threadName } from '../names';
import { Toggle } from '../parts/controls';
import { Empty, Heading, Legend, Widen } from '../parts/text';
import { linearScale, roundValueAt } from '../scale';
import { TimeAxis, Track } from '../time/track';

function StretchFacts({
  cell,
  range: [from, to],
  withLinks,
}: {
  cell: Cell;
  range: Range;
  withLinks: boolean;
}) {
  const outcome = useFollowUp('function', { key: cell.key });
  if (!outcome?.answer) return <NoFacts outcome={outcome} />;
  return (
    <>
      <BoxSubject row={outcome.answer} awaiting={isAwaiting(cell.key)} withLinks={withLinks} />
      <p class="facts muted">
        Seen from about {from} s to {to} s. That may be many calls.
      </p>
    </>
  );
}

function Stacks({ picture, range }: { picture: Picture; range: Range }) {
  const { go } = usePage();
  const scale = linearScale(...range);
  const rounded = (seconds: number) => roundValueAt(scale, scale.place(seconds));
  const rangeOf = ({ start, size }: Cell): Range => [rounded(start), rounded(start + size)];
  const choose = ([from, to]: Range) => from < to && go({ from, to });
  return (
    <Chart
      label="Stacks in order of time"
      picture={picture}
      describe={(cell, _, withLinks) => (
        <StretchFacts cell={cell} range={rangeOf(cell)} withLinks={withLinks} />
      )}
      onPick={(cell) => choose(rangeOf(cell))}
      onEscape={() => go({ from: undefined, to: undefined })}
      mostRows={rowsInWindow(520)}
    />
  );
}

export function TimelineView() {
  const { opening, state, go, unfold } = usePage();
  const { clock, metric } = useStatus().overview;
  const answer = useAnswer<'timeline'>();
  if (!opening.activity) {
    return (
      <Empty title="This profile has no timeline">
        {opening.status.overview.threads.length > 0
          ? 'It does not say when its samples were taken.'
          : 'Nothing was recorded.'}
      </Empty>
    );
  }
  if (!answer)
    return (
      <Empty title="The recording ended before this range">
        <Widen />
      </Empty>
    );
  const { range, withPid, tracks, open } = answer;
  const { limit, length } = tracks;
  const leavesOut = state.kind !== undefined || picksTags(state) || clock === 'cpu';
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
        {tracks.items.map((thread) => (
          <section key={thread.track} aria-label={threadName(thread, withPid)}>
            <h3>
              <button
                aria-pressed={thread.track === open?.track}
                title="Show its stacks below"
                onClick={() => go({ track: thread.track }, 'replace')}
              >
                {threadName(thread, withPid)}
              </button>
              <span class="muted">{shown(lastPart(thread.main ?? ''))}</span>
            </h3>
            <div class="gutter">
              <Track
                activity={thread.activity}
                height={40}
                label={`Activity of ${threadName(thread, true)}. Drag to choose a range of time.`}
                onChoose={(chosen) => chosen && go({ from: chosen[0], to: chosen[1] })}
              />
            </div>
          </section>
        ))}
        {length > limit && (
          <button class="more" onClick={() => unfold(tracks.name, 2 * limit)}>
            Show {count(Math.min(limit, length - limit))} more threads
          </button>
        )}
        {open && (
          <section aria-label="Stacks">
            <h3>
              Stacks <span class="muted">{threadName(open, withPid)}</span>
            </h3>
            <Stacks picture={open.picture} range={range} />
          </section>
        )}
      </div>
    </>
  );
}

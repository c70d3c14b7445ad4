import { useMemo, useState } from 'preact/hooks';
import { type Stall, stallsOf } from '../../analysis/stalls/stalls';
import { bound, count, duration, percent, plural } from '../../base/numbers';
import { originOf } from '../../html/activity';
import { labelPhrases } from '../../report/label-blocks';
import { useReport } from '../context';
import { shown, threadName } from '../names';
import { cssPercent, ShareCell } from '../parts/numbers';
import { Heading } from '../parts/text';
import type { State } from '../state';
import { SiteSubject } from './waits';

const FIRST_ROWS = 20;

/** The filters that keep just a stall's samples. The range is rounded outward, and ends after the last of them. */
function choiceOf({ startedAt, ms, pid, threadId }: Stall, origin: number, hasThreads: boolean): State {
  const start = startedAt - origin;
  return {
    from: Math.max(0, Math.floor(start)) / 1000,
    to: (Math.floor(start + ms) + 1) / 1000,
    ...(hasThreads && { pid, thread: threadId }),
  };
}

function factsOf({ startUp, ongoing, shape, samples, states, calls, labels }: Stall): string[] {
  const isMost = ({ hits }: { hits: number }) => hits > samples / 2;
  return [
    startUp ? 'at start-up' : [],
    ongoing ? 'still going at the last sample' : [],
    shape === 'many' ? 'many short callbacks' : [],
    isMost({ hits: states.waitingForCpu })
      ? `${percent(states.waitingForCpu / samples)} waiting for a CPU`
      : [],
    calls.filter(isMost).map(({ name }) => name),
    labels.filter(isMost).flatMap((set) => labelPhrases(set.labels)),
  ].flat();
}

function Row({ stall, longestMs }: { stall: Stall; longestMs: number }) {
  const { opening, scope, state, href } = useReport();
  const { threads, processes } = opening.status.overview;
  const choice = choiceOf(stall, originOf(scope.data.streams), threads.length > 1);
  const isChosen = Object.entries(choice).every(([key, value]) => state[key as keyof State] === value);
  const facts = [...(threads.length > 1 ? [threadName(stall, processes > 1)] : []), ...factsOf(stall)];
  return (
    <li aria-current={isChosen || undefined}>
      <a class="when" href={href(choice)} title="Choose this range of time">
        <b>{bound(stall.ms)}</b> <small>at {choice.from!.toFixed(3)} s</small>
        <span class="bar" aria-hidden="true">
          <i class="fill" style={{ width: cssPercent(stall.ms / longestMs) }} />
        </span>
      </a>
      <div>
        {stall.sites.length === 0 && <p class="muted">No call site stands out.</p>}
        <ul class="measured">
          {stall.sites.slice(0, isChosen ? undefined : 1).map((site) => (
            <li>
              <SiteSubject site={site} />
              <ShareCell share={site} />
            </li>
          ))}
        </ul>
        {facts.length > 0 && <p class="muted">{facts.map(shown).join(' · ')}</p>}
        {isChosen && (
          <p>
            See its <a href={href({ view: 'findings' })}>findings</a>,{' '}
            <a href={href({ view: 'flame' })}>flame graph</a> or{' '}
            <a href={href({ view: 'timeline' })}>timeline</a>.
          </p>
        )}
      </div>
    </li>
  );
}

export function StallsView() {
  const { data } = useReport().scope;
  const [top, setTop] = useState(FIRST_ROWS);
  // Unfiltered, so that choosing one leaves the others in reach.
  const all = useMemo(() => stallsOf(data, { top }), [data, top]);
  return (
    <>
      <Heading title="Stalls of the event loop">
        The whole recording has {plural(all.count, 'stall')} of {duration(all.overMs)} or more,{' '}
        {duration(all.totalMs)} in all. Each lasted at least as long as shown. Choose one to narrow the other
        views to it.
      </Heading>
      <div class="card stalls">
        <ol>
          {all.stalls.map((stall) => (
            <Row stall={stall} longestMs={all.longestMs} />
          ))}
        </ol>
        {all.count > top && (
          <button class="more" onClick={() => setTop(2 * top)}>
            Show {count(Math.min(top, all.count - top))} more
          </button>
        )}
      </div>
    </>
  );
}

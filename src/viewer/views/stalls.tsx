import type { Stall } from '../../analysis/stalls/stalls';
import { bound, count, duration, percent, plural } from '../../base/numbers';
import { labelPhrases } from '../../phrases/labels';
import { withoutUnapplied } from '../applied-filters';
import { type Page, useAnswer, usePage } from '../context';
import { shown, threadName } from '../names';
import { NoticeList, useToldCodes } from '../parts/notices';
import { cssPercent, ShareCell } from '../parts/numbers';
import { Heading } from '../parts/text';
import { filterKey, type State } from '../state';
import { SiteSubject } from './waits';

/** The filters that keep a stall's samples, all and only. The range is rounded outward, and ends after the last. */
function choiceOf({ startedAt, ms, pid, threadId }: Stall, { opening, state }: Page, origin: number): State {
  const start = startedAt - origin;
  const { threads, processes } = opening.status.overview;
  return {
    ...withoutUnapplied(state),
    from: Math.max(0, Math.floor(start)) / 1000,
    to: (Math.floor(start + ms) + 1) / 1000,
    pid: processes > 1 ? pid : undefined,
    thread: threads.length > 1 ? threadId : undefined,
  };
}

const isChosenIn = (state: State, choice: State) => filterKey(state) === filterKey(choice);

function factsOf({ startUp, ongoing, shape, samples, states, calls, labels, traces = [] }: Stall): string[] {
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
    traces.filter(isMost).map(({ traceId }) => `trace ${traceId}`),
  ].flat();
}

function StallRow({ stall, longestMs, isOutside }: { stall: Stall; longestMs: number; isOutside: boolean }) {
  const page = usePage();
  const { opening, state, href } = page;
  const { threads, processes } = opening.status.overview;
  const choice = choiceOf(stall, page, useAnswer<'stalls'>().origin);
  const isChosen = isChosenIn(state, choice);
  const facts = [...(threads.length > 1 ? [threadName(stall, processes > 1)] : []), ...factsOf(stall)];
  return (
    <li class={isOutside ? 'outside' : undefined} aria-current={isChosen || undefined}>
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
              <SiteSubject site={site} filters={choice} />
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

const isSame = (a: Stall, b: Stall) =>
  a.startedAt === b.startedAt && a.pid === b.pid && a.threadId === b.threadId && a.host === b.host;

export function StallsView() {
  const page = usePage();
  const { state, unfold } = page;
  const { top, passing, all, counted, origin } = useAnswer<'stalls'>();
  const outside = all.stalls.filter((stall) => !passing.stalls.some((one) => isSame(one, stall)));
  const rows = [...passing.stalls, ...outside];
  // A row stays in its place when it is chosen. Under any other filter, the stalls that pass come first.
  if (passing.stalls.some((stall) => isChosenIn(state, choiceOf(stall, page, origin))))
    rows.sort((a, b) => b.ms - a.ms || a.startedAt - b.startedAt);
  const told = useToldCodes();
  return (
    <>
      <NoticeList notices={passing.notices.filter(({ code }) => !told.has(code))} />
      <Heading title="Stalls of the event loop">
        {passing.count < all.count ? 'The chosen time and threads have' : 'The whole recording has'}{' '}
        {plural(counted.count, 'stall')} of {duration(passing.overMs)} or more, {duration(counted.totalMs)} in
        all
        {passing.count > counted.count &&
          `, and ${count(passing.count - counted.count)} more at start-up, in a worker or in a script`}
        .{outside.length > 0 && ' The other stalls are faded.'} Each lasted at least as long as shown. Choose
        one to narrow the other views to it.
      </Heading>
      <div class="card stalls">
        <ol>
          {rows.map((stall) => (
            <StallRow stall={stall} longestMs={all.longestMs} isOutside={outside.includes(stall)} />
          ))}
        </ol>
        {all.count > rows.length && (
          <button class="more" onClick={() => unfold('stalls', 2 * top)}>
            Show more of the other {count(all.count - rows.length)}
          </button>
        )}
      </div>
    </>
  );
}

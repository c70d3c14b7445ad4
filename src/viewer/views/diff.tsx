import { useMemo, useState } from 'preact/hooks';
import type { AnyChange, AnyDiff, ChangeCause, SiteChange } from '../../analysis/diff/result';
import { count, plural } from '../../base/numbers';
import {
  basisSentences,
  COLLECTIONS_NAME,
  DEFAULT_ROWS,
  differencePhrase,
  movedPhrase,
  noiseSentences,
  noticesByPlace,
  positionOf,
  ratioPhrase,
  sectionsOf,
  shownCallers,
  timesPhrase,
  unexplainedSentences,
  verdictSentence,
} from '../../phrases/diff';
import { askDiff } from '../../query/diff';
import { type FilterLimit, unappliedNotices } from '../../query/filters';
import { useKept, useReport } from '../context';
import { shown } from '../names';
import { Search } from '../parts/controls';
import { NoticeList } from '../parts/notices';
import { cssPercent, WithInterval } from '../parts/numbers';
import { Prose } from '../parts/text';
import { logScale } from '../scale';
import { anyHolds, wantedBy } from '../search';
import { ARROWS, DiffFlames, toneOf } from './diff-flame';
import { SiteSubject } from './waits';

const TESTED_ROWS = 15;
const OWN_PIDS: FilterLimit = {
  filters: ['pid'],
  reason: 'each run has processes of its own, so all of them are compared',
};
const RATIOS = logScale(1 / 8, 8);

/** The ratio's interval, either side of a line at no change. */
function RatioBar({ change: { ratio, ratioInterval } }: { change: AnyChange }) {
  const [low, high] = [ratioInterval[0], ratioInterval[1] ?? Infinity].map((end) => RATIOS.place(end));
  return (
    <span class="ratio-bar" aria-hidden="true">
      <i
        class="whiskers"
        style={{ left: cssPercent(Math.min(low, 0.99)), right: cssPercent(1 - Math.max(high, 0.01)) }}
      />
      <i class="dot" style={{ left: cssPercent(RATIOS.place(ratio ?? Infinity)) }} />
    </span>
  );
}

function ChangedSite({ site }: { site: SiteChange<AnyChange> | ChangeCause<AnyChange> }) {
  const { names } = useReport();
  const moved = movedPhrase(site, names);
  return (
    <SiteSubject site={{ ...positionOf(site), text: site.text }} isGone={!site.after}>
      {moved && <span>({shown(moved)})</span>}
      {'callers' in site && shownCallers(site).map((caller) => <span>from {names.location(caller)}</span>)}
    </SiteSubject>
  );
}

interface ChangesProps {
  readonly title: string;
  readonly changes: readonly (SiteChange<AnyChange> | AnyChange)[];
  /** How many rows to show at first. */
  readonly rows: number;
}

function Changes({ title, changes, rows }: ChangesProps) {
  const [limit, setLimit] = useKept(title, rows);
  return (
    <section class="card" aria-label={title}>
      <table class="rows changes">
        <thead>
          <tr>
            <th class="name">{title}</th>
            <th class="times">Before → after</th>
            <th class="difference">Change</th>
            <th class="ratio">Ratio</th>
          </tr>
        </thead>
        <tbody>
          {changes.slice(0, limit).map((one) => (
            <tr class={`row ${toneOf(one)}`}>
              <td class="name">{'text' in one ? <ChangedSite site={one} /> : COLLECTIONS_NAME}</td>
              <td class="times">{timesPhrase(one)}</td>
              <td class="difference">
                <b>{differencePhrase(one)}</b>{' '}
                <small>{one.change ? `${ARROWS[one.change]} ${one.change}` : 'no clear change'}</small>
              </td>
              <td class="ratio">
                <WithInterval phrase={ratioPhrase(one)} />
                <RatioBar change={one} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {changes.length > limit && (
        <button class="more" onClick={() => setLimit(3 * limit)}>
          Show more of {count(changes.length)}
        </button>
      )}
    </section>
  );
}

/** Folded, since most of these sites did not change. */
function TestedSites({ diff }: { diff: AnyDiff }) {
  const { state, names } = useReport();
  const [isOpen, setOpen] = useState(state.search !== undefined);
  const matching = useMemo(() => {
    const wanted = wantedBy(state.search, names);
    const textsOf = (site: SiteChange<AnyChange>) => [
      site.text ?? '',
      positionOf(site).function || '(anonymous)',
      names.location(positionOf(site)),
    ];
    return diff.sites.filter((site) => !wanted || anyHolds(textsOf(site).map(shown), wanted));
  }, [diff, state.search]);
  return (
    <details class="tested" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Look up any of the {plural(diff.sites.length, 'site')} tested</summary>
      <div class="toolbar">
        <span class="grow" />
        <Search />
      </div>
      <Changes title="Every site tested" changes={matching} rows={TESTED_ROWS} />
    </details>
  );
}

export function DiffView() {
  const { profile, scope, state } = useReport();
  const { runs, units } = profile.contents.comparison!;
  const { filters } = scope.samples;
  const isInEveryRun = [...runs.before, ...runs.after].every(({ streams }) =>
    streams.some(({ pid }) => pid === state.pid),
  );
  const choice = isInEveryRun ? filters : { ...filters, pid: undefined };
  const diff = scope.results.get('diff', () => askDiff(runs, { ...choice, units }));
  const { onVerdict, others } = noticesByPlace(diff);
  const caveats = [...(isInEveryRun ? [] : unappliedNotices(filters, OWN_PIDS)), ...onVerdict];
  return (
    <div class="stack">
      <div class={`card verdict ${toneOf(diff.total)}`}>
        <h2>{shown(verdictSentence(diff))}</h2>
        {caveats.map((notice) => (
          <NoticeList key={notice.message} notices={[notice]} />
        ))}
        {[unexplainedSentences(diff), noiseSentences(diff), basisSentences(diff)]
          .filter((sentences) => sentences.length > 0)
          .map((sentences) => (
            <p class="muted">
              <Prose text={sentences.join(' ')} />
            </p>
          ))}
      </div>
      {sectionsOf(diff, { top: Infinity }).map(({ title, changes }) => (
        <Changes key={title} title={title} changes={changes} rows={DEFAULT_ROWS} />
      ))}
      <NoticeList notices={others} />
      <DiffFlames diff={diff} choice={choice} />
      {diff.sites.length > 0 && <TestedSites diff={diff} />}
    </div>
  );
}
